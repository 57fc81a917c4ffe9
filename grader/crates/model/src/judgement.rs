//! The released forms of an outcome, which `results.json` and the library show.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How one case ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Accepted,
    WrongAnswer,
    Crashed,
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    MemoryError,
    BuildFailed,
    /// The case does not apply to this submission, and its points are not counted.
    Skipped,
    /// The case could not be judged, through no fault of the student's.
    #[default]
    NotRun,
}

impl Verdict {
    /// Whether the work under test is to blame.
    pub fn is_failure(self) -> bool {
        !matches!(self, Verdict::Accepted | Verdict::Skipped | Verdict::NotRun)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Verdict::Accepted => "accepted",
            Verdict::WrongAnswer => "wrong answer",
            Verdict::Crashed => "crashed",
            Verdict::TimeLimit => "time limit",
            Verdict::MemoryLimit => "memory limit",
            Verdict::OutputLimit => "output limit",
            Verdict::MemoryError => "memory error",
            Verdict::BuildFailed => "build failed",
            Verdict::Skipped => "skipped",
            Verdict::NotRun => "not run",
        })
    }
}

/// Why points are neither earned nor lost yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PendingReason {
    /// A person has to mark them.
    Manual,
    /// This machine lacks a tool.
    MissingTool,
    /// The grader or the suite is at fault.
    Fault,
}

/// A verdict with its reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    pub verdict: Verdict,
    /// The share of the case's points that it earns, from 0 to 1.
    pub credit: f64,
    /// One sentence. Empty for a plain pass.
    pub message: String,
    /// Set when the verdict is [`Verdict::NotRun`].
    pub reason: Option<PendingReason>,
}

impl Judgement {
    /// A verdict and its message as one line of text.
    pub fn describe(verdict: Verdict, message: &str) -> String {
        if message.is_empty() { verdict.to_string() } else { format!("{verdict}: {message}") }
    }
}

impl fmt::Display for Judgement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Judgement::describe(self.verdict, &self.message))
    }
}
