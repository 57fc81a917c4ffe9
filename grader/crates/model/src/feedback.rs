//! What explains a failure, besides its first failing input. None of it changes a score.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Explanation, Finding};
use crate::text::points;

/// The further failures of one submission, and the lines behind them all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Feedback {
    /// The distinct failures after the first.
    pub other_failures: Vec<Explanation>,
    /// The likeliest is first.
    pub findings: Vec<LocatedFinding>,
    pub repair: Option<Repair>,
    /// How much of this the student may see.
    pub hints: Hints,
}

/// A finding, with the student's code around it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LocatedFinding {
    pub finding: Finding,
    pub code: Vec<CodeLine>,
    /// Which failing input shows it, where 0 is the first. `None` if one of the suite's checks does.
    pub failure: Option<usize>,
}

/// One line of a student's file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CodeLine {
    /// Counted from 1.
    pub number: u32,
    pub text: String,
}

/// One small edit that makes a program right. It is only for the staff.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error(
    "one edit would earn {} automatic points: at {file}:{line}, `{before}` becomes `{after}`",
    points(*.score)
)]
pub struct Repair {
    pub file: String,
    pub line: u32,
    /// The line as the student wrote it.
    pub before: String,
    /// The line with the edit.
    pub after: String,
    /// The automatic points that the edited program would earn.
    pub score: f64,
}

/// What students see of an explanation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Hints {
    /// The failing inputs, and the lines behind them.
    #[default]
    Line,
    /// Only the failing inputs.
    Input,
    /// Neither.
    None,
}

impl Hints {
    /// Whether it is the default.
    pub fn shows_lines(&self) -> bool {
        *self == Hints::Line
    }
}
