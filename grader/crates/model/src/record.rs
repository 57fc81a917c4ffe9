//! What grading one submission showed, before any points are given.

use serde::{Deserialize, Serialize};

use super::{
    Channel, CheckId, Execution, Explanation, FailureKind, Feedback, Layer, Limits, Notice,
    Outcome, SuiteFault, Violation,
};

/// The outcome of every check on one submission.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub id: String,
    pub cache_key: CacheKey,
    pub notices: Vec<Notice>,
    pub build_log: String,
    pub contents: Contents,
    /// The paths of the submission's files.
    pub sources: Vec<String>,
    /// A hash of the contents of the student's own source files. Empty if there are none.
    #[serde(default)]
    pub code_hash: String,
    pub cases: Vec<CheckResult>,
    #[serde(default)]
    pub violations: Vec<Violation>,
    /// `None` until a hunt has been run.
    pub hunt: Option<HuntRecord>,
}

/// What kind of thing was submitted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Contents {
    #[default]
    Code,
    /// A built program, with no source to mark.
    Program,
    /// Only a write-up, or nothing at all. A partner may have the code.
    NoCode,
}

/// Hashes of everything that a record depends on. If one changes, the record is made again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CacheKey {
    /// The submission's files.
    pub submission: String,
    /// The notices that intake gave it.
    pub packing: String,
    /// The suite's build settings, starter files and judge.
    pub rules: String,
    /// The grader's own program.
    pub grader: String,
    /// The machine's compilers and interpreters.
    #[serde(default)]
    pub tools: String,
    pub sandbox: Vec<Layer>,
}

/// The result of one check of any kind, from its run to the report.
///
/// A batch's folder stores it, so a new field needs a default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CheckResult {
    /// This and `name` are filled in when it goes into a [`Record`].
    pub part: String,
    pub name: String,
    pub outcome: Outcome,
    /// A short diff from the golden output to the student's.
    pub diff: String,
    /// What was run, a transcript or a test's own message, for a case that failed.
    #[serde(default)]
    pub details: String,
    /// The start of the input, for a case that failed.
    #[serde(default)]
    pub input: String,
    /// A shell command that shows a memory error, or a failure of the student's generator.
    #[serde(default)]
    pub command: String,
    /// The start of stderr, for a case that failed.
    pub stderr: String,
    /// A hash of the case and its limits.
    pub key: String,
    /// Whether it ran under the shorter limit that follows repeated time-outs.
    pub shortened: bool,
    /// Whether the sandbox ended it. A harness's own step limit does not count.
    pub was_stopped: bool,
    /// The largest share of its time limit or memory limit that it used.
    pub limit_usage: f64,
    /// Notices about the submission as a whole.
    pub notices: Vec<Notice>,
    /// The log of a failed build that only this case's part needed.
    pub log: String,
    /// `None` if nothing could be run, and in a [`Record`], which keeps only excerpts of it.
    #[serde(skip)]
    pub run: Option<Box<ProgramRun>>,
}

/// How a program was started for a check, and what it did.
#[derive(Clone, Debug, PartialEq)]
pub struct ProgramRun {
    pub argv: Vec<String>,
    pub limits: Limits,
    pub execution: Execution,
    /// Where it differs from a golden output.
    pub mismatch: Option<Channel>,
}

/// A finished hunt for a smallest failing input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HuntRecord {
    /// The suite that it ran under. Under another, its input may belong to a hidden case.
    pub suite_hash: String,
    pub result: HuntResult,
    /// A hash of what the suite gave the hunt. It is empty if it gave only its cases.
    #[serde(default)]
    pub sources_hash: String,
    #[serde(default)]
    pub faults: Vec<SuiteFault>,
    #[serde(default)]
    pub feedback: Feedback,
}

/// How a hunt ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HuntResult {
    Found(Box<Explanation>),
    /// Every input that was tried passed.
    NothingFound,
    /// The hunt itself failed, for this reason, so nothing is known.
    Failed(String),
}

impl HuntRecord {
    /// A hunt that had only the suite's cases or a built-in assignment, and found no fault in them.
    pub fn new(suite_hash: String, result: HuntResult) -> HuntRecord {
        HuntRecord {
            suite_hash,
            result,
            sources_hash: String::new(),
            faults: Vec::new(),
            feedback: Feedback::default(),
        }
    }
}

impl Record {
    /// The smallest failing input, if a hunt found one.
    pub fn explanation(&self) -> Option<&Explanation> {
        match &self.hunt.as_ref()?.result {
            HuntResult::Found(explanation) => Some(explanation),
            _ => None,
        }
    }

    /// What the hunt found wrong with the suite.
    pub fn suite_faults(&self) -> &[SuiteFault] {
        self.hunt.as_ref().map_or(&[], |hunt| &hunt.faults)
    }

    /// Why the hunt failed, if it did.
    pub fn hunt_failure(&self) -> Option<&str> {
        match &self.hunt.as_ref()?.result {
            HuntResult::Failed(reason) => Some(reason),
            _ => None,
        }
    }
}

impl CheckResult {
    /// Whether the sandbox ended it at its time limit.
    pub fn timed_out(&self) -> bool {
        self.outcome.failure_kind() == Some(FailureKind::TimeLimit) && self.was_stopped
    }

    /// The result of a check that ran nothing.
    pub fn without_run(outcome: impl Into<Outcome>) -> CheckResult {
        CheckResult { outcome: outcome.into(), ..CheckResult::default() }
    }

    /// The result of `run`. A failure may be excused by what the run was refused.
    pub fn after(run: ProgramRun, outcome: Outcome) -> CheckResult {
        let outcome = run.execution.excuse(outcome);
        CheckResult { outcome, run: Some(Box::new(run)), ..CheckResult::default() }
    }

    /// The same result, as that of the check `name` in `part`.
    pub fn named(self, part: &str, name: &str) -> CheckResult {
        CheckResult { part: part.to_owned(), name: name.to_owned(), ..self }
    }

    /// The full name of its check.
    pub fn id(&self) -> CheckId {
        CheckId { part: self.part.clone(), name: self.name.clone() }
    }
}
