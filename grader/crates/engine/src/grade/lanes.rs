//! Runs a part's checks side by side, with the outcomes that running them in order would give.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;

use super::Task;
use model::CheckResult;
use sandbox::fair::TimeoutStreak;

/// Runs each task with `run`, on up to `lanes` threads.
///
/// Where time-outs can shorten later limits, the lanes stop at the first one, and the remaining
/// tasks run one after another.
pub fn run_in_order(
    tasks: &[Task],
    lanes: usize,
    streak: &mut TimeoutStreak,
    on_check: &(dyn Fn() + Sync),
    run: impl Fn(&Task, &TimeoutStreak) -> CheckResult + Sync,
) -> Vec<CheckResult> {
    let early: Vec<_> = tasks.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let is_stopped = AtomicBool::new(false);
    let lane = || {
        while !is_stopped.load(Relaxed) {
            let index = next.fetch_add(1, Relaxed);
            let Some(task) = tasks.get(index) else { return };
            let record = early[index].get_or_init(|| run(task, &TimeoutStreak::default()));
            is_stopped.fetch_or(streak.may_shorten() && record.timed_out(), Relaxed);
            on_check();
        }
    };
    if lanes > 1 && !streak.is_spent() {
        thread::scope(|scope| {
            for _ in 0..lanes {
                scope.spawn(lane);
            }
        });
    }
    let mut records = Vec::new();
    for (task, early) in tasks.iter().zip(early) {
        let early = early.into_inner();
        if early.is_none() {
            on_check();
        }
        let record = match early {
            Some(record) if !streak.is_spent() => record,
            _ => run(task, streak),
        };
        streak.observe(&record);
        records.push(record);
    }
    records
}
