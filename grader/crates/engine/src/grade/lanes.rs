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
    let queue = Queue::new(tasks, streak.may_shorten());
    if lanes > 1 && !streak.is_spent() {
        thread::scope(|scope| {
            for _ in 0..lanes {
                scope.spawn(|| queue.work(&run, on_check));
            }
        });
    }
    let mut records = Vec::new();
    for (task, early) in tasks.iter().zip(queue.records) {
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

/// The tasks that the lanes share.
struct Queue<'a> {
    tasks: &'a [Task],
    records: Vec<OnceLock<CheckResult>>,
    next: AtomicUsize,
    stops_at_timeout: bool,
    is_stopped: AtomicBool,
}

impl<'a> Queue<'a> {
    fn new(tasks: &'a [Task], stops_at_timeout: bool) -> Queue<'a> {
        Queue {
            tasks,
            records: tasks.iter().map(|_| OnceLock::new()).collect(),
            next: AtomicUsize::new(0),
            stops_at_timeout,
            is_stopped: AtomicBool::new(false),
        }
    }

    /// Takes tasks until there are no more, or until a time-out stops the lanes.
    fn work(&self, run: &impl Fn(&Task, &TimeoutStreak) -> CheckResult, on_check: &dyn Fn()) {
        while !self.is_stopped.load(Relaxed) {
            let index = self.next.fetch_add(1, Relaxed);
            let Some(task) = self.tasks.get(index) else { return };
            let record = self.records[index].get_or_init(|| run(task, &TimeoutStreak::default()));
            self.is_stopped.fetch_or(self.stops_at_timeout && record.timed_out(), Relaxed);
            on_check();
        }
    }
}
