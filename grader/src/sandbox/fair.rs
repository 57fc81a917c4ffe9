//! Time limits that give the same result on a busy machine, and that keep an endless loop cheap.

use std::time::Duration;

use super::{Dialogue, Job, Sandbox};
use crate::model::{Ending, Execution, Limit, Limits, Pending, Tree};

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

fn with_allowance(job: &Job) -> Job {
    let limits = job.limits.with_time(job.limits.time.mul_f64(SHARING_SLOWDOWN));
    Job { limits, ..job.clone() }
}

/// Whether a command used more CPU time than `limit`, but was not stopped by the sandbox.
fn finished_over_limit(execution: &Execution, limit: Duration) -> bool {
    execution.cpu > limit && !matches!(execution.ending, Ending::Exceeded(_))
}

/// Counts one program's time-outs in a row, in suite order.
#[derive(Default)]
pub struct TimeoutStreak {
    timeouts: u32,
    never_shortens: bool,
}

impl TimeoutStreak {
    const MAX_TIMEOUTS: u32 = 3;

    /// A streak under which every case has its full limit.
    pub fn never_spent() -> TimeoutStreak {
        TimeoutStreak { timeouts: 0, never_shortens: true }
    }

    /// Whether the streak is so long that the next case gets a [`shortened`] limit.
    pub fn is_spent(&self) -> bool {
        !self.never_shortens && self.timeouts >= Self::MAX_TIMEOUTS
    }

    /// Counts a case. One that did not time out ends the streak.
    pub fn observe(&mut self, timed_out: bool) {
        self.timeouts = if timed_out { self.timeouts + 1 } else { 0 };
    }

    /// The limits for the next case.
    pub fn allow(&self, limits: Limits) -> Limits {
        if self.is_spent() { shortened(limits) } else { limits }
    }
}

/// The same limits, with only enough time to start up and answer a small case.
pub fn shortened(limits: Limits) -> Limits {
    const START_UP: Duration = Duration::from_millis(250);
    let short_time = (limits.time / 20).max(START_UP);
    limits.with_time(short_time.min(limits.time))
}
