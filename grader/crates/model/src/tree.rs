//! A folder held in memory, and functions on the paths inside it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

/// A folder held in memory: plain files under relative `/`-separated paths.
///
/// Stages pass student work in this form, so none can follow a link or change a submission.
/// Clones share their contents.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Tree(Arc<TreeContents>);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct TreeContents {
    files: BTreeMap<String, Bytes>,
    /// Kept even when empty, because a Makefile may expect its `obj/` to exist.
    folders: BTreeSet<String>,
}

impl TreeContents {
    fn insert_one_folder(&mut self, path: &str) {
        self.files.remove(path);
        self.folders.insert(path.to_owned());
    }
}

impl Tree {
    /// Adds a file and the folders above it. It replaces any file or folder at the same path.
    pub fn insert(&mut self, path: impl Into<String>, bytes: impl Into<Bytes>) {
        let path = path.into();
        if let Some((parent, _)) = path.rsplit_once('/') {
            self.insert_folder(parent);
        }
        let contents = Arc::make_mut(&mut self.0);
        if contents.folders.remove(&path) {
            let inside = format!("{path}/");
            contents.files.retain(|file, _| !file.starts_with(&inside));
            contents.folders.retain(|folder| !folder.starts_with(&inside));
        }
        contents.files.insert(path, bytes.into());
    }

    /// Adds a folder and the folders above it. Each replaces any file at the same path.
    pub fn insert_folder(&mut self, path: &str) {
        let contents = Arc::make_mut(&mut self.0);
        for (slash, _) in path.match_indices('/') {
            contents.insert_one_folder(&path[..slash]);
        }
        contents.insert_one_folder(path);
    }

    /// Copies all of `other` into `folder` (empty for the top), replacing files at the same paths.
    pub fn graft(&mut self, folder: &str, other: &Tree) {
        for path in other.folders() {
            self.insert_folder(&join(folder, path));
        }
        for (path, bytes) in other.files() {
            self.insert(join(folder, path), bytes.clone());
        }
    }

    /// Removes a file, and returns its contents. Its folder stays.
    pub fn remove(&mut self, path: &str) -> Option<Bytes> {
        Arc::make_mut(&mut self.0).files.remove(path)
    }

    /// A copy that has only the files whose paths are wanted. Every folder stays.
    pub fn only(&self, is_wanted: impl Fn(&str) -> bool) -> Tree {
        let mut kept = self.clone();
        for path in self.paths().filter(|path| !is_wanted(path)) {
            kept.remove(path);
        }
        kept
    }

    /// The contents of the file at `path`.
    pub fn get(&self, path: &str) -> Option<&Bytes> {
        self.0.files.get(path)
    }

    /// Each file's path and contents, sorted by path.
    pub fn files(&self) -> impl Iterator<Item = (&str, &Bytes)> {
        self.0.files.iter().map(|(path, bytes)| (path.as_str(), bytes))
    }

    /// Each file's path, sorted.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.files.keys().map(String::as_str)
    }

    /// Each folder's path, sorted, so a folder comes before those inside it.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.0.folders.iter().map(String::as_str)
    }

    /// Whether there are no files. There may still be folders.
    pub fn is_empty(&self) -> bool {
        self.0.files.is_empty()
    }

    /// The least deep file called `name`, in any letter case; the exact case wins a tie.
    pub fn find(&self, name: &str) -> Option<&str> {
        self.paths()
            .filter(|path| file_name(path).eq_ignore_ascii_case(name))
            .min_by_key(|path| (depth(path), file_name(path) != name))
    }

    /// The contents of `folder`, with paths relative to it.
    pub fn subtree(&self, folder: &str) -> Tree {
        let prefix = format!("{folder}/");
        let mut contents = TreeContents::default();
        for (path, bytes) in self.files() {
            if let Some(relative) = path.strip_prefix(&prefix) {
                contents.files.insert(relative.to_owned(), bytes.clone());
            }
        }
        for path in self.folders() {
            if let Some(relative) = path.strip_prefix(&prefix) {
                contents.folders.insert(relative.to_owned());
            }
        }
        Tree(Arc::new(contents))
    }

    /// Whether one is an unchanged clone of the other. Takes constant time.
    pub fn is_clone_of(&self, other: &Tree) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<P: Into<String>, B: Into<Bytes>> FromIterator<(P, B)> for Tree {
    fn from_iter<I: IntoIterator<Item = (P, B)>>(files: I) -> Self {
        let mut tree = Tree::default();
        for (path, bytes) in files {
            tree.insert(path, bytes);
        }
        tree
    }
}

/// The path of `path` inside `folder`, which is empty for the top.
pub fn join(folder: &str, path: &str) -> String {
    if folder.is_empty() { path.to_owned() } else { format!("{folder}/{path}") }
}

/// The folder that holds `path`. It is empty at the top.
pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The last part of `path`.
pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The file name without its extension. A name such as `.gitignore` has no extension.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    match name.rsplit_once('.') {
        Some((stem, _)) if !stem.is_empty() => stem,
        _ => name,
    }
}

/// The file's extension in lower case, without its dot. It is empty if there is none.
pub fn extension(path: &str) -> String {
    file_name(path)[stem(path).len()..].trim_start_matches('.').to_lowercase()
}

/// How many folders are above `path`.
pub fn depth(path: &str) -> usize {
    path.matches('/').count()
}
