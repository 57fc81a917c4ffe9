//! What markers have entered for a class.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{CheckId, RubricItem};

/// The checks that count for nobody, each with the reason.
pub type Voided = BTreeMap<CheckId, String>;

/// Everything that the markers of a class have entered.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Marks {
    /// By student id. A student with no mark and no comment is not listed.
    pub students: BTreeMap<String, StudentMarks>,
    /// By student id: the versions in the sheets that the grader prepared, marked or not.
    pub listed_versions: BTreeMap<String, BTreeSet<String>>,
    pub voided: Voided,
    /// A sentence for each thing that was entered, but is not counted.
    pub warnings: Vec<String>,
}

/// What the markers have entered for one student.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StudentMarks {
    /// By the name of a manual part or a deduction.
    pub points: BTreeMap<String, f64>,
    /// Scores that replace the automatic ones, by the name of the part.
    pub overrides: BTreeMap<String, f64>,
    /// The reason for any override that has none in `reasons`.
    pub reason: String,
    /// By the name of an overridden part.
    pub reasons: BTreeMap<String, String>,
    /// By the name of a manual part. `points` already allows for them.
    pub items: BTreeMap<String, Vec<RubricItem>>,
    pub comments: Vec<String>,
    pub line_comments: Vec<LineComment>,
    /// How many days do not count as late.
    pub extension: u32,
    pub patch: Option<Patch>,
    /// The [`version_label`] of each submission that a marker saw.
    pub versions: BTreeSet<String>,
}

/// A comment on some lines of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct LineComment {
    pub text: String,
    pub anchor: Anchor,
}

/// The lines that a comment is on, with what is needed to find them after a resubmission.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    /// The id of the student who submitted the file.
    pub student: String,
    pub file: String,
    /// A hash of the file as the marker saw it.
    pub file_hash: String,
    /// Counted from 1.
    pub line: u32,
    pub last_line: u32,
    /// The text of the lines.
    pub quoted: Vec<String>,
}

/// A marker's change to a copy of a submission, which is graded in its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    /// The hash of the submission that it is for.
    pub submission: String,
    /// The new text of each changed file, by its path.
    pub files: BTreeMap<String, String>,
    pub reason: String,
    pub by: String,
}

/// A short name for the submission with this hash.
///
/// It starts with a letter, so that no spreadsheet takes it for a number.
pub fn version_label(submission_hash: &str) -> String {
    format!("v{}", submission_hash.get(..8).unwrap_or_default())
}
