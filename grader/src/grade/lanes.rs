//! Runs a part's checks side by side, with the outcomes that running them in order would give.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;

use super::Task;
use crate::model::{CaseRecord, Verdict};
use crate::sandbox::fair::TimeoutStreak;

fn timed_out(case: &CaseRecord) -> bool {
    case.result.verdict == Verdict::TimeLimit && case.was_stopped
}

/// Time-outs decide later cases' limits, so the lanes stop at the first, and the rest go in order.
pub fn in_order(
    tasks: &[Task],
    lanes: usize,
    patience: &mut TimeoutStreak,
    settle: impl Fn(&Task, &TimeoutStreak) -> CaseRecord + Sync,
    step: impl Fn() + Sync,
) -> Vec<CaseRecord> {
    let ahead: Vec<_> = tasks.iter().map(|_| OnceLock::new()).collect();
    let (next, is_stopped) = (AtomicUsize::new(0), AtomicBool::new(false));
    let lane = || {
        while !is_stopped.load(Relaxed) {
            let place = next.fetch_add(1, Relaxed);
            let Some(task) = tasks.get(place) else { break };
            let case = ahead[place].get_or_init(|| settle(task, &TimeoutStreak::default()));
            is_stopped.fetch_or(timed_out(case), Relaxed);
            step();
        }
    };
    if lanes > 1 && !patience.is_spent() {
        thread::scope(|scope| (0..lanes).for_each(|_| drop(scope.spawn(lane))));
    }
    let conclude = |(task, early): (&Task, OnceLock<CaseRecord>)| {
        if early.get().is_none() {
            step();
        }
        let case = early
            .into_inner()
            .filter(|_| !patience.is_spent())
            .unwrap_or_else(|| settle(task, patience));
        patience.observe(timed_out(&case));
        case
    };
    tasks.iter().zip(ahead).map(conclude).collect()
}
