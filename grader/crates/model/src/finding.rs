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
    /// One small edit to the line makes the program right.
    OneEdit,
    /// The line prints the answer in the wrong form, or prints something else with it.
    Printing,
    /// A variable is read before it has a value.
    Uninitialised,
    /// A sanitizer stopped a run that had not crashed by itself.
    UndefinedBehaviour,
    /// The program does not leave this loop.
    Hang,
    /// A unit test fails here.
    FailedTest,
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

impl Finding {
    /// A finding at a line.
    pub fn at(kind: FindingKind, message: impl Into<String>, at: SourceSpan) -> Finding {
        Finding { kind, message: message.into(), at: Some(at) }
    }
}

impl FindingKind {
    /// Whether the line is only where a failure shows, so that the cause may be elsewhere.
    pub fn is_symptom(self) -> bool {
        use FindingKind::{BuildError, OneEdit, Printing, Rule, Uninitialised};
        !matches!(self, BuildError | OneEdit | Printing | Rule | Uninitialised)
    }

    /// Its name in JSON.
    pub fn name(self) -> String {
        let name = serde_json::to_value(self).unwrap_or_default();
        name.as_str().unwrap_or_default().to_owned()
    }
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
