//! Turns the facts of a class into grades, each with its doubts. It does no I/O.

mod choice;
mod doubts;
mod group;
mod hidden;
mod late;
mod part;
#[cfg(test)]
pub mod samples;
mod submission;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use crate::roster::{Enrolment, Works};
pub use group::{GroupGrade, Subject};
pub use hidden::without_hidden_results;
pub use late::{Charge, SlipBalances, SlipDays, Terms};
use model::{Patch, Record, Rubric, StudentMarks, Voided, fingerprint};
pub use submission::{marked, unmarked};

/// All that a grade depends on, besides the marks.
#[derive(Clone, Copy)]
pub struct Scorer<'a> {
    pub rubric: &'a Rubric,
    pub enrolment: &'a Enrolment,
    pub works: &'a Works,
    pub records: &'a Records,
    pub author_rule: AuthorRule,
    pub slip_balances: &'a SlipBalances,
}

/// By [`record_key`].
pub type Records = HashMap<String, Record>;

/// What the markers of some students have entered.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Marks {
    /// By student id, each with what their group shares.
    pub students: BTreeMap<String, StudentMarks>,
    pub voided: Voided,
}

/// How the copies of a group are compared. A batch's folder stores it, so that its grades stay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AuthorRule {
    /// By the score before marks, voided checks and the late penalty, as in format 1.
    #[default]
    BeforePenalty,
    /// By the score that the group would get.
    AfterPenalty,
}

/// Names the record of a student's `work`, or of a patched copy of it.
pub fn record_key(student: &str, work: &str, patch: Option<&Patch>) -> String {
    let patch = patch.map(|patch| fingerprint(&patch.files)).unwrap_or_default();
    format!("{student}/{work}/{patch}")
}

/// The points that a record earns before any marks or lateness.
pub fn points(rubric: &model::Rubric, record: &model::Record) -> f64 {
    unmarked(rubric, record).score
}

/// Rounds to two decimal places. Adding zero turns -0 into 0.
pub fn to_hundredths(value: f64) -> f64 {
    (value * 100.0).round() / 100.0 + 0.0
}

/// Removes the floating-point error of a sum, and nothing more.
fn without_float_error(value: f64) -> f64 {
    (value * 1e6).round() / 1e6 + 0.0
}
