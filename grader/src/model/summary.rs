//! What a long command tells its user, while it runs and when it ends.

use std::time::Duration;

use super::{Expectation, Results, SubmissionResult};

/// Hears how a long job is going, from any thread.
pub trait Progress: Sync {
    fn begin(&self, doing: &'static str, steps: usize);
    fn advance(&self);
    fn end(&self);
}

/// What one run of `batch` did.
#[derive(Default)]
pub struct Summary {
    pub results: Results,
    pub moves: Vec<Move>,
    pub warnings: Vec<String>,
    /// How many submissions had to be built and run.
    pub regraded: usize,
    /// The CPU time of everything that ran in the sandbox.
    pub students_cpu: Duration,
}

/// A score that differs from the last run's.
pub struct Move {
    pub id: String,
    pub old: f64,
    /// `None` for a student who has gone.
    pub new: Option<f64>,
    pub why: String,
}

/// How well a suite tells right programs from wrong ones.
pub struct Audit {
    /// Cases whose input or golden file is not valid.
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
    pub examples: Vec<Audited>,
}

pub struct Audited {
    pub about: String,
    pub expect: Expectation,
    pub result: SubmissionResult,
    pub finding: AuditOutcome,
}

#[derive(Debug, PartialEq)]
pub enum AuditOutcome {
    AsDeclared,
    /// Some of its cases could not be run.
    Undecided(String),
    Differs(String),
}

impl Audit {
    pub fn passes(&self) -> bool {
        let differs = |example: &Audited| matches!(example.finding, AuditOutcome::Differs(_));
        self.faults.is_empty() && !self.examples.iter().any(differs)
    }
}
