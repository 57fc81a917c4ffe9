//! What a comparison of a class's sources found. It is only for the staff, and changes no score.

use std::collections::BTreeMap;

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

/// Two or more submissions that are alike. It is one entry in the list.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SimilarGroup {
    /// Their ids. The class's are first, in order, and then those from outside it.
    pub members: Vec<String>,
    /// The score of its closest pair.
    pub score: f64,
    /// The closest pairs that together join all the members, the closest first.
    pub links: Vec<Pair>,
    /// Whether they share so little code that chance could explain it.
    pub is_weak: bool,
    /// A hash of the code that was compared, for each member who is in the class.
    pub versions: BTreeMap<String, String>,
}

/// The short list that a person should read.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SimilarityReport {
    /// How many submissions of the class were compared.
    pub compared: usize,
    /// The likeliest is first.
    pub listed: Vec<SimilarGroup>,
    /// How many of all the pairs have a score in each twentieth of the range.
    pub histogram: Vec<u64>,
    /// Whether the task leaves so little choice that only the likeliest few are listed.
    pub is_too_small: bool,
    /// Each `--against` and `--base` that it was given.
    pub flags: Vec<String>,
    /// How many entries are not listed because a marker has dismissed them.
    pub dismissed: usize,
    /// How many are not listed because other work now counts for a member.
    pub outdated: usize,
}

/// What the members of a [`SimilarGroup`] share. Its page needs nothing else.
#[derive(Serialize, Deserialize)]
pub struct GroupEvidence {
    /// By id, the files of each member who is in one of the `matches`.
    pub files: BTreeMap<String, Vec<ComparedFile>>,
    /// One for each of the group's first links.
    pub matches: Vec<PairPassages>,
    /// The rarest is first.
    pub shared: Vec<RareFeature>,
}

/// A source file, as it was compared.
#[derive(Serialize, Deserialize)]
pub struct ComparedFile {
    pub path: String,
    pub text: String,
}

/// The passages that match in two submissions.
#[derive(Serialize, Deserialize)]
pub struct PairPassages {
    pub pair: Pair,
    /// Each one's lines in `a` and in `b`. The heaviest is first.
    pub passages: Vec<[PassageLines; 2]>,
}

/// A range of lines in one of a submission's files.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct PassageLines {
    /// The file's place in the member's [`GroupEvidence::files`].
    pub file: usize,
    pub first: u32,
    pub last: u32,
}

/// Something that most of a group has, and few others do.
#[derive(Serialize, Deserialize)]
pub struct RareFeature {
    /// Such as "name".
    pub kind: String,
    pub text: String,
    /// How many of the group have it.
    pub members: usize,
    /// How many other submissions have it.
    pub others: usize,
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
    /// Nearly all of it is in a starter file, in `--base`, or in most of the class.
    HandedOut,
    /// Others have it too, and it is a separate program that the suite does not ask for.
    NotAskedFor,
}

impl SimilarGroup {
    /// The name of its page, without the ending.
    pub fn key(&self) -> String {
        fingerprint(&self.members)[..16].to_owned()
    }

    /// Whether both of the pair are members.
    pub fn has(&self, pair: &Pair) -> bool {
        self.members.contains(&pair.a) && self.members.contains(&pair.b)
    }
}
