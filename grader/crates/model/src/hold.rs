//! A doubt about a grade, which keeps it from being exported until a person settles it.

use serde::{Deserialize, Serialize};

/// The id of a hold that the class shares.
pub const WHOLE_CLASS: &str = "class";

/// One question for the staff.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    /// The student's id, or [`WHOLE_CLASS`].
    pub id: String,
    pub kind: HoldKind,
    /// The reason, and what settles it.
    pub message: String,
}

/// What a hold is about. A release may add more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HoldKind {
    /// An input has changed since the last batch, or some work is not graded yet.
    Outdated,
    /// The suite may be wrong.
    Suite,
    /// A mark or a patch is for other files than those that count.
    Resubmitted,
    /// The score depends on a time that is not known.
    TimeUnknown,
    /// Another attempt may be the one that should count.
    Attempt,
    /// It is not certain whose work it is, or who shares it.
    Roster,
    /// Some of the work was not run, or may have been misread.
    Files,
    /// The program's score varies from run to run.
    Unrepeatable,
    /// A student who handed in nothing has some marks.
    NoWork,
    /// Two markers disagree.
    Conflict,
    /// A mark may be lost, or no longer fits the suite.
    Marks,
    /// The score depends on how many slip days an earlier assignment takes, which is not settled.
    SlipDays,
    /// The course's server took no work just before a deadline.
    Outage,
}
