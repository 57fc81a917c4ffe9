//! What a comparison of a class's sources found. It is only for the staff, and changes no score.

use serde::{Deserialize, Serialize};

use super::fingerprint;

/// Two submissions, and how alike they are.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pair {
    /// The id of a student in the class.
    pub a: String,
    /// Another's, or `FOLDER/ID` for work from outside the class.
    pub b: String,
    /// From 0 to 1.
    pub score: f64,
}

/// The short list that a person should read.
#[derive(Default, Serialize, Deserialize)]
pub struct SimilarityReport {
    pub assignment: String,
    /// How many submissions of the class were compared.
    pub compared: usize,
    /// The likeliest is first.
    pub listed: Vec<Pair>,
    /// How many of all the pairs have a score in each twentieth of the range.
    pub histogram: Vec<u64>,
    /// Whether the task leaves so little choice that nobody is listed.
    pub is_too_small: bool,
    pub left_out: Vec<LeftOut>,
}

/// A file that was not compared in the usual way.
#[derive(Clone, Serialize, Deserialize)]
pub struct LeftOut {
    pub id: String,
    pub file: String,
    pub reason: LeftOutReason,
}

/// Why, and what was done with it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LeftOutReason {
    TooLarge,
    Binary,
    Generated,
    /// It was compared as plain tokens.
    Unparsable,
    /// The submission's earlier files used up its share of tokens.
    Cut,
    /// Several submissions that otherwise differ have the very same file.
    HandedOut,
}

impl Pair {
    /// The name of its page, without the ending.
    pub fn key(&self) -> String {
        fingerprint(&(&self.a, &self.b))[..16].to_owned()
    }
}
