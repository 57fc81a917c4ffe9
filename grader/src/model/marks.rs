//! What markers have entered for a class.

use std::collections::{BTreeMap, BTreeSet};

use super::CheckId;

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
    /// The reason for the overrides.
    pub reason: String,
    pub comments: Vec<String>,
    /// The [`version_label`] of each submission that a marker saw.
    pub versions: BTreeSet<String>,
}

/// A short name for the submission with this hash.
///
/// It starts with a letter, so that no spreadsheet takes it for a number.
pub fn version_label(submission_hash: &str) -> String {
    format!("v{}", submission_hash.get(..8).unwrap_or_default())
}
