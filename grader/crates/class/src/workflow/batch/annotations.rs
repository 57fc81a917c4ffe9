//! Puts the markers' comments at their lines in the stored sources.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path};

use super::store::sources_path;
use model::text::{decode, with_line_feeds};
use model::{Anchor, AnnotatedFile, Annotation, LineComment, fingerprint};

/// One of a student's files, as comments count its lines. A file that is gone is empty.
pub struct StoredFile {
    pub text: String,
    pub hash: String,
}

impl StoredFile {
    /// Reads a file from the batch's folder `root`.
    pub fn read(root: &Path, student: &str, path: &str) -> StoredFile {
        // A log may come from another machine, so its paths are not trusted.
        let names = Path::new(student).components().chain(Path::new(path).components());
        let mut bytes = Vec::new();
        if names.into_iter().all(|name| matches!(name, Component::Normal(_))) {
            bytes = fs::read(sources_path(root, student).join(path)).unwrap_or_default();
        }
        StoredFile::new(&bytes)
    }

    /// The file that has these bytes.
    pub fn new(bytes: &[u8]) -> StoredFile {
        let text = with_line_feeds(&decode(bytes));
        StoredFile { hash: fingerprint(&text), text }
    }

    /// The comment `text`, at the lines that `anchor` means in this version of the file.
    pub fn place(&self, anchor: &Anchor, text: &str) -> Annotation {
        anchor.place(text, &self.text, &self.hash)
    }
}

/// Each file that one of the comments is on.
pub fn files(root: &Path, comments: &[LineComment]) -> Vec<AnnotatedFile> {
    let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for comment in comments {
        by_file.entry((&comment.anchor.file, &comment.anchor.student)).or_default().push(comment);
    }
    let mut files = Vec::new();
    for ((path, student), own) in by_file {
        let file = StoredFile::read(root, student, path);
        let mut comments: Vec<_> = own.iter().map(|it| file.place(&it.anchor, &it.text)).collect();
        comments.sort_by_key(|comment| comment.line);
        files.push(AnnotatedFile { path: path.clone(), text: file.text, comments });
    }
    files
}
