//! Which of a suite's files students may not have. Files are compared by content, not by name.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::text::as_utf8;

/// A hash of a file that ignores its encoding, its line ends and the amount of space.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ContentDigest(String);

/// A set of files, by content.
pub type Digests = BTreeSet<ContentDigest>;

/// A suite's secrets.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SecretFiles {
    pub files: BTreeMap<ContentDigest, Secret>,
    /// The files that visible parts get in any case, because one names them by their full paths.
    pub listed: Digests,
    /// The files that a hidden part names, and does not only match with a pattern.
    pub named_by_hidden: Digests,
    /// By the name of a visible part, its cases that a hidden part has too.
    pub cases: BTreeMap<String, BTreeSet<String>>,
    /// The files of a solution that a wildcard matches, and that students are meant to have.
    pub scaffolding: Digests,
    /// The files of a solution that runs get, where they might be all of it. Each is described.
    pub suspects: BTreeMap<ContentDigest, String>,
    /// A sentence for each file of a solution that was taken out of every run.
    pub left_out: BTreeSet<String>,
}

/// One secret file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Secret {
    pub kind: SecretKind,
    /// What it is, such as "the generator gen.py".
    pub description: String,
}

/// What a secret is. A file that is several of these counts as the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SecretKind {
    /// A hidden case's golden file.
    Answer,
    /// Any other file of a hidden part's, or a solution's header or data.
    Data,
    /// A source file of an example, of a reference that is a folder, or one that a program imports.
    Source,
    /// The main file of the reference or of a generator. No kit may hold it, even if it is listed.
    Program,
}

impl ContentDigest {
    /// `None` for a blank file, which tells nobody anything.
    pub fn of(bytes: &[u8]) -> Option<ContentDigest> {
        let text = as_utf8(bytes);
        let words: Vec<_> =
            text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect();
        let hash = blake3::hash(&words.join(&b' '));
        (!words.is_empty()).then(|| ContentDigest(hash.to_hex()[..32].to_owned()))
    }
}

impl SecretFiles {
    /// Makes a file secret.
    pub fn add(&mut self, bytes: &[u8], kind: SecretKind, description: String) {
        if let Some(digest) = ContentDigest::of(bytes)
            && self.files.get(&digest).is_none_or(|earlier| earlier.kind < kind)
        {
            self.files.insert(digest, Secret { kind, description });
        }
    }

    /// Lets visible parts have a file.
    pub fn list(&mut self, bytes: &[u8]) {
        self.listed.extend(ContentDigest::of(bytes));
    }

    /// The file's digest, if it is secret and not listed.
    pub fn unlisted(&self, bytes: &[u8]) -> Option<ContentDigest> {
        let digest = ContentDigest::of(bytes)?;
        (self.files.contains_key(&digest) && !self.listed.contains(&digest)).then_some(digest)
    }
}
