//! How a check ended, whose fault that was, and what it found in the student's work.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Judgement, PendingReason, Verdict};

/// How one check ended. Only [`Outcome::Failed`] can cost a student points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The work is right. The remark is usually empty.
    Passed { remark: String },
    /// The work is wrong.
    Failed(Failure),
    /// The check does not apply to this submission, and its points are not counted.
    Skipped(SkipReason),
    /// The check could not be judged, and the student is not at fault.
    Pending(Pending),
}

/// What is wrong with a student's work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    /// The share of the check's points that it still earns, from 0 up to but not including 1.
    pub credit: f64,
    /// What was found, the most important first.
    pub findings: Vec<Finding>,
    /// What a checker wrote for the staff alone. It is never part of the message.
    #[serde(default)]
    pub staff_message: String,
}

/// The ways in which a student's work can fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    WrongAnswer,
    Crashed,
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    MemoryError,
    BuildFailed,
}

/// Why a check does not apply to a submission.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum SkipReason {
    /// The submission is a program that is already built.
    #[error("it needs the sources")]
    NeedsSources,
    /// The submission is a whole program, and the check calls single functions.
    #[error("it does not apply to a whole program")]
    NeedsHarness,
    /// The student has not started an optional program.
    #[error("there is no {0} yet")]
    NotStarted(String),
    /// It could not change the score, and did not finish in a short time.
    #[error("not judged: its limit was shortened after three time-outs in a row")]
    CutShort,
    /// The reason as an earlier release stored it.
    #[error("{0}")]
    Stored(String),
}

/// Something that stops a check from being judged. It is never a grade.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Pending {
    pub reason: PendingReason,
    pub message: String,
}

impl Default for Outcome {
    fn default() -> Outcome {
        Pending::fault("it has not been run yet").into()
    }
}

impl Outcome {
    /// A pass with no remark.
    pub fn passed() -> Outcome {
        Outcome::Passed { remark: String::new() }
    }

    /// A failure that earns nothing.
    pub fn failed(kind: FailureKind, message: impl Into<String>) -> Outcome {
        Outcome::Failed(Failure::new(kind, message))
    }

    /// A wrong answer that earns nothing.
    pub fn wrong(message: impl Into<String>) -> Outcome {
        Outcome::failed(FailureKind::WrongAnswer, message)
    }

    /// Gives a failure a share of the points. Any other outcome is unchanged.
    pub fn with_credit(self, credit: f64) -> Outcome {
        match self {
            Outcome::Failed(failure) => Outcome::Failed(Failure { credit, ..failure }),
            other => other,
        }
    }

    /// Adds a remark to a pass or a failure. Any other outcome is unchanged.
    pub fn noting(self, added: &str) -> Outcome {
        match self {
            Outcome::Passed { remark } => Outcome::Passed { remark: join([&remark, added]) },
            Outcome::Failed(failure) => Outcome::Failed(failure.noting(added)),
            other => other,
        }
    }

    /// Whether the work is right.
    pub fn is_passed(&self) -> bool {
        matches!(self, Outcome::Passed { .. })
    }

    /// Whether the work is wrong.
    pub fn is_failure(&self) -> bool {
        matches!(self, Outcome::Failed(_))
    }

    /// How the work failed, if it did.
    pub fn failure_kind(&self) -> Option<FailureKind> {
        match self {
            Outcome::Failed(failure) => Some(failure.kind),
            _ => None,
        }
    }

    /// The verdict that `results.json` records.
    pub fn verdict(&self) -> Verdict {
        match self {
            Outcome::Passed { .. } => Verdict::Accepted,
            Outcome::Failed(failure) => failure.kind.into(),
            Outcome::Skipped(_) => Verdict::Skipped,
            Outcome::Pending(_) => Verdict::NotRun,
        }
    }

    /// The share of the check's points that it earns, from 0 to 1.
    pub fn credit(&self) -> f64 {
        match self {
            Outcome::Passed { .. } => 1.0,
            Outcome::Failed(failure) => failure.credit,
            Outcome::Skipped(_) | Outcome::Pending(_) => 0.0,
        }
    }

    /// The reason, on one line. It is empty for a pass with no remark.
    pub fn message(&self) -> String {
        match self {
            Outcome::Passed { remark } => remark.clone(),
            Outcome::Failed(failure) => failure.message(),
            Outcome::Skipped(reason) => reason.to_string(),
            Outcome::Pending(pending) => pending.message.clone(),
        }
    }
}

impl Failure {
    /// A failure with one finding, which earns nothing.
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Failure {
        let finding = Finding { kind: kind.into(), message: message.into(), at: None };
        Failure { kind, credit: 0.0, findings: vec![finding], staff_message: String::new() }
    }

    /// Sets where in the student's source the main finding is.
    pub fn at(mut self, place: Option<SourceSpan>) -> Failure {
        if let Some(finding) = self.findings.first_mut() {
            finding.at = place;
        }
        self
    }

    /// Adds a remark after the findings.
    pub fn noting(mut self, remark: &str) -> Failure {
        let message = remark.to_owned();
        self.findings.push(Finding { kind: FindingKind::Remark, message, at: None });
        self
    }

    /// Every finding's message, on one line.
    pub fn message(&self) -> String {
        join(self.findings.iter().map(|finding| finding.message.as_str()))
    }
}

impl Pending {
    /// The grader, the machine or the suite is at fault.
    pub fn fault(message: impl fmt::Display) -> Pending {
        Pending { reason: PendingReason::Fault, message: message.to_string() }
    }

    /// This machine lacks a tool.
    pub fn missing_tool(message: impl Into<String>) -> Pending {
        Pending { reason: PendingReason::MissingTool, message: message.into() }
    }

    /// A person has to decide.
    pub fn manual(message: impl Into<String>) -> Pending {
        Pending { reason: PendingReason::Manual, message: message.into() }
    }
}

fn join<'a>(sentences: impl IntoIterator<Item = &'a str>) -> String {
    let sentences: Vec<_> = sentences.into_iter().filter(|text| !text.is_empty()).collect();
    sentences.join("; ")
}

impl From<Failure> for Outcome {
    fn from(failure: Failure) -> Outcome {
        Outcome::Failed(failure)
    }
}

impl From<Pending> for Outcome {
    fn from(pending: Pending) -> Outcome {
        Outcome::Pending(pending)
    }
}

impl From<FailureKind> for Verdict {
    fn from(kind: FailureKind) -> Verdict {
        match kind {
            FailureKind::WrongAnswer => Verdict::WrongAnswer,
            FailureKind::Crashed => Verdict::Crashed,
            FailureKind::TimeLimit => Verdict::TimeLimit,
            FailureKind::MemoryLimit => Verdict::MemoryLimit,
            FailureKind::OutputLimit => Verdict::OutputLimit,
            FailureKind::MemoryError => Verdict::MemoryError,
            FailureKind::BuildFailed => Verdict::BuildFailed,
        }
    }
}

impl From<&Outcome> for Judgement {
    fn from(outcome: &Outcome) -> Judgement {
        let reason = match outcome {
            Outcome::Pending(pending) => Some(pending.reason),
            _ => None,
        };
        Judgement {
            verdict: outcome.verdict(),
            credit: outcome.credit(),
            message: outcome.message(),
            reason,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Judgement::from(self).fmt(f)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Outcome::Failed(self.clone()).fmt(f)
    }
}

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
    /// One small edit to the line mends this input, but is not shown to mend all.
    FirstEdit,
    /// The answer is right if this condition gives its opposite, or a loop's never does.
    Condition,
    /// The answer needs words that the program never prints.
    MissingCase,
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
    /// A function is not declared as the calls need it.
    Signature,
    /// A function ends without returning its answer.
    NoReturn,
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
        use FindingKind::*;
        let is_from_runs = matches!(self, OneEdit | FirstEdit | Condition | MissingCase | Printing);
        !is_from_runs && !matches!(self, BuildError | Rule | Uninitialised | Signature | NoReturn)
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
