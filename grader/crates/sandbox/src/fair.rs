//! Time limits that give the same result on a busy machine, and a short one for where no point is at stake.

use std::time::Duration;

use super::{Dialogue, FilesAfterRun, Job, Sandbox};
use model::{
    CheckResult, Ending, Execution, Limit, Limits, Outcome, Part, Pending, Scoring, SkipReason,
    Tree,
};

/// Sharing a core or a cache multiplies a program's CPU time by up to about this much.
const SHARING_SLOWDOWN: f64 = 1.25;

/// Runs a job. If it ends just past its time limit, it runs again while nothing else is running.
pub fn run(sandbox: &Sandbox, job: &Job) -> Result<Execution, Pending> {
    let run = |job: &Job| Ok(sandbox.run_with_retry(job, FilesAfterRun::Discard)?.0);
    fairly(sandbox, job, run, |execution| execution)
}

/// Like [`run`], and also returns the working folder as the command left it.
pub fn run_and_keep(sandbox: &Sandbox, job: &Job) -> Result<(Execution, Tree), Pending> {
    let run = |job: &Job| sandbox.run_with_retry(job, FilesAfterRun::Keep);
    fairly(sandbox, job, run, |(execution, _)| execution)
}

/// Like [`run`], for a program that talks with an interactor.
pub fn run_dialogue(sandbox: &Sandbox, job: &Job, interactor: &Job) -> Result<Dialogue, Pending> {
    let run = |job: &Job| sandbox.dialogue(job, interactor);
    fairly(sandbox, job, run, |dialogue| &mut dialogue.program)
}

/// `execution_in` finds the run of `job` in what `run` returns.
fn fairly<T>(
    sandbox: &Sandbox,
    job: &Job,
    run: impl Fn(&Job) -> Result<T, Pending>,
    execution_in: fn(&mut T) -> &mut Execution,
) -> Result<T, Pending> {
    let limit = job.limits.time;
    let limits = job.limits.with_time(limit.mul_f64(SHARING_SLOWDOWN));
    let mut result = sandbox.shared(|| run(&Job { limits, ..job.clone() }))?;
    if finished_over_limit(execution_in(&mut result), limit) {
        result = sandbox.alone(|| run(job))?;
    }
    if finished_over_limit(execution_in(&mut result), limit) {
        execution_in(&mut result).ending = Ending::Exceeded(Limit::Time);
    }
    Ok(result)
}

/// How long a run may go on past its time limit before it is stopped.
pub fn allowance(limits: Limits) -> Duration {
    limits.time.mul_f64(SHARING_SLOWDOWN - 1.0)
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
