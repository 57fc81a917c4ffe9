//! Time limits that do not depend on how busy the machine is, or on how patient the TA is.

use std::time::Duration;

use super::{Job, Sandbox};
use crate::model::{Ending, Execution, Limit, Limits, Pending};

/// Sharing a core or a cache makes a program use more CPU time, by about this much.
const BORDERLINE: f64 = 1.25;

/// Runs a job. One that ends just past its time limit gets the machine to itself and a second try.
pub fn run(sandbox: &Sandbox, job: &Job) -> Result<Execution, Pending> {
    let limit = job.limits.time;
    let lenient = Job { limits: job.limits.with_time(limit.mul_f64(BORDERLINE)), ..job.clone() };
    let is_late = |run: &Execution| run.cpu > limit && !matches!(run.ending, Ending::Exceeded(_));
    let mut run = sandbox.run(&lenient)?;
    if is_late(&run) {
        run = sandbox.run_alone(job)?;
    }
    if is_late(&run) {
        run.ending = Ending::Exceeded(Limit::Time);
    }
    Ok(run)
}

/// Counts one program's time-outs in a row, in suite order.
#[derive(Default)]
pub struct TimeoutStreak {
    timeouts: u32,
}

impl TimeoutStreak {
    const TIMEOUTS: u32 = 3;

    pub fn is_spent(&self) -> bool {
        self.timeouts >= Self::TIMEOUTS
    }

    pub fn observe(&mut self, timed_out: bool) {
        self.timeouts = if timed_out { self.timeouts + 1 } else { 0 };
    }

    /// The limits for the next case.
    pub fn allow(&self, limits: Limits) -> Limits {
        if self.is_spent() { shortened(limits) } else { limits }
    }
}

/// Time enough to start up and answer a small case.
pub fn shortened(limits: Limits) -> Limits {
    limits.with_time((limits.time / 20).max(Duration::from_millis(250)).min(limits.time))
}
