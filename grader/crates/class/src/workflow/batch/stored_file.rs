//! A student's file as comments count its lines.

use model::text::{decode, with_line_feeds};
use model::{Anchor, Annotation, fingerprint};

/// One of a student's files. A file that is gone is empty.
pub struct StoredFile {
    pub text: String,
    pub hash: String,
}

impl StoredFile {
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
