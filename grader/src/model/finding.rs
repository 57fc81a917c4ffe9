//! One thing that a check found in a student's work.

use serde::{Deserialize, Serialize};

use super::FailureKind;

/// A fact about the work, with its place in the source where that is known.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub message: String,
    pub at: Option<SourceSpan>,
}

/// What a finding is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    WrongOutput,
    Crash,
    LimitExceeded,
    MemoryError,
    BuildError,
    /// The source breaks one of the suite's rules.
    Rule,
    /// Something more to know about an earlier finding.
    Remark,
}

/// A line in one of the student's files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceSpan {
    pub file: String,
    /// Counted from 1.
    pub line: u32,
}

impl From<FailureKind> for FindingKind {
    fn from(kind: FailureKind) -> FindingKind {
        match kind {
            FailureKind::WrongAnswer => FindingKind::WrongOutput,
            FailureKind::Crashed => FindingKind::Crash,
            FailureKind::TimeLimit | FailureKind::MemoryLimit | FailureKind::OutputLimit => {
                FindingKind::LimitExceeded
            }
            FailureKind::MemoryError => FindingKind::MemoryError,
            FailureKind::BuildFailed => FindingKind::BuildError,
        }
    }
}
