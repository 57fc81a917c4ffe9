//! Time limits that give the same result on a busy machine, and a short one for where no point is at stake.

use std::time::Duration;

use super::{Dialogue, Job, Sandbox};
use model::{
    CheckResult, Ending, Execution, Limit, Limits, Outcome, Part, Pending, Scoring, SkipReason,
    Tree,
};

/// Sharing a core or a cache multiplies a program's CPU time by up to about this much.
const SHARING_SLOWDOWN: f64 = 1.25;

/// Runs a job. If it ends just past its time limit, it runs again while nothing else is running.
pub fn run(sandbox: &Sandbox, job: &Job) -> Result<Execution, Pending> {
    let limit = job.limits.time;
    let mut execution = sandbox.run(&with_allowance(job))?;
    if finished_over_limit(&execution, limit) {
        execution = sandbox.run_alone(job)?;
    }
    if finished_over_limit(&execution, limit) {
        execution.ending = Ending::Exceeded(Limit::Time);
    }
    Ok(execution)
}

/// Like [`run`], and also returns the working folder as the command left it.
pub fn run_and_keep(sandbox: &Sandbox, job: &Job) -> Result<(Execution, Tree), Pending> {
    let limit = job.limits.time;
    let (mut execution, mut files) = sandbox.run_and_keep(&with_allowance(job))?;
    if finished_over_limit(&execution, limit) {
        (execution, files) = sandbox.run_alone_and_keep(job)?;
    }
    if finished_over_limit(&execution, limit) {
        execution.ending = Ending::Exceeded(Limit::Time);
    }
    Ok((execution, files))
}

/// Like [`run`], for a program that talks with an interactor.
pub fn run_dialogue(sandbox: &Sandbox, job: &Job, interactor: &Job) -> Result<Dialogue, Pending> {
    let limit = job.limits.time;
    let mut dialogue = sandbox.run_dialogue(&with_allowance(job), interactor)?;
    if finished_over_limit(&dialogue.program, limit) {
        dialogue = sandbox.run_dialogue_alone(job, interactor)?;
    }
    if finished_over_limit(&dialogue.program, limit) {
        dialogue.program.ending = Ending::Exceeded(Limit::Time);
    }
    Ok(dialogue)
}

/// How long a run may go on past its time limit before it is stopped.
pub fn allowance(limits: Limits) -> Duration {
    limits.time.mul_f64(SHARING_SLOWDOWN - 1.0)
}

fn with_allowance(job: &Job) -> Job {
    let limits = job.limits.with_time(job.limits.time.mul_f64(SHARING_SLOWDOWN));
    Job { limits, ..job.clone() }
}

/// Whether a command used more CPU time than `limit`, but was not stopped by the sandbox.
fn finished_over_limit(execution: &Execution, limit: Duration) -> bool {
    execution.cpu > limit && !matches!(execution.ending, Ending::Exceeded(_))
}

/// Counts one submission's time-outs in a row, in suite order, to keep an endless loop cheap.
///
/// Only a run with the full limit can tell a hang from a slow right answer. So a limit is shortened
/// only for a check that cannot change the score.
#[derive(Default)]
pub struct TimeoutStreak {
    timeouts: u32,
    stake: Stake,
}

/// What the next check of a part can still change.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Stake {
    /// Each check counts.
    #[default]
    Points,
    /// Checks count until one fails.
    AllOrNothing,
    Nothing,
}

impl TimeoutStreak {
    const MAX_TIMEOUTS: u32 = 3;

    /// Goes on to the next part.
    pub fn begin(&mut self, stake: Stake) {
        self.stake = stake;
    }

    /// Whether a later check of this part could get a [`shortened`] limit.
    pub fn may_shorten(&self) -> bool {
        self.stake != Stake::Points
    }

    /// Whether the next check gets a [`shortened`] limit.
    pub fn is_spent(&self) -> bool {
        self.stake == Stake::Nothing && self.timeouts >= Self::MAX_TIMEOUTS
    }

    /// Counts a check. One that did not time out ends the streak.
    pub fn observe(&mut self, case: &CheckResult) {
        let is_cut_short = case.outcome == Outcome::Skipped(SkipReason::CutShort);
        self.timeouts = if case.timed_out() || is_cut_short { self.timeouts + 1 } else { 0 };
        if self.stake == Stake::AllOrNothing && case.outcome.is_failure() {
            self.stake = Stake::Nothing;
        }
    }

    /// The limits for the next check.
    pub fn allow(&self, limits: Limits) -> Limits {
        if self.is_spent() { shortened(limits) } else { limits }
    }
}

impl Stake {
    /// What is at stake at the start of `part`.
    pub fn of(part: &Part) -> Stake {
        match part.scoring() {
            _ if part.check.facts().shares_a_run => Stake::Points,
            _ if part.advisory => Stake::Nothing,
            Scoring::AllOrNothing => Stake::AllOrNothing,
            _ => Stake::Points,
        }
    }
}

/// The same limits, with only enough time to start up and answer a small case.
pub fn shortened(limits: Limits) -> Limits {
    const START_UP: Duration = Duration::from_millis(250);
    let short_time = (limits.time / 20).max(START_UP);
    limits.with_time(short_time.min(limits.time))
}
