//! What a long command tells its user, while it runs and when it ends.

use super::{Expectation, SubmissionResult};

/// Hears how a long job is going, from any thread.
pub trait Progress: Sync {
    /// A job of so many steps has begun.
    fn begin(&self, doing: &'static str, steps: usize);
    /// One step is done.
    fn advance(&self);
    /// The job has ended.
    fn end(&self);
}

/// Ignores progress.
pub struct NoProgress;

impl Progress for NoProgress {
    fn begin(&self, _doing: &'static str, _steps: usize) {}
    fn advance(&self) {}
    fn end(&self) {}
}

/// How well a suite tells right programs from wrong ones.
pub struct Audit {
    /// Cases whose input or golden file is not valid.
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
    pub examples: Vec<Audited>,
}

/// One example, and what it got.
pub struct Audited {
    pub about: String,
    pub expect: Expectation,
    pub result: SubmissionResult,
    pub outcome: AuditOutcome,
}

/// How an example compares with what the suite declares for it.
#[derive(Debug, PartialEq)]
pub enum AuditOutcome {
    AsDeclared,
    /// Some of its cases could not be run, for this reason.
    NotRun(String),
    /// Its scores are right, and its mistake is not named, as the suite already knows.
    KnownMiss,
    Differs(String),
}

impl Audit {
    /// Whether a case is not valid, or an example that was run did not get what it should.
    pub fn has_failed(&self) -> bool {
        let mut outcomes = self.examples.iter().map(|example| &example.outcome);
        !self.faults.is_empty()
            || outcomes.any(|outcome| matches!(outcome, AuditOutcome::Differs(_)))
    }
}
