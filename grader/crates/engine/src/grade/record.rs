//! Makes a submission's record: runs its checks side by side, and uses a saved record's results
//! again where they still hold.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;

use super::{Grader, Runner, Task, evidence, repeat, trial};
use model::text::{decode, excerpt};
use model::{
    CacheKey, CheckResult, Ending, FailureKind, GradingNotice, Language, Outcome, PendingReason,
    Record, SkipReason, Submission, fingerprint,
};
use sandbox::fair::{Stake, TimeoutStreak};

impl Grader {
    /// Runs every check whose outcome is not already in `saved`. Calls `on_check` after each.
    pub fn grade(
        &self,
        runner: &Runner,
        saved: Option<&Record>,
        on_check: &(dyn Fn() + Sync),
    ) -> Record {
        let cache_key = CacheKey {
            submission: runner.submission.work.version(),
            packing: fingerprint(&runner.submission.notices),
            ..self.cache_key.clone()
        };
        let saved = saved.filter(|saved| {
            saved.cache_key == cache_key && is_usable(self, runner.submission, saved)
        });
        let streak = &mut TimeoutStreak::default();
        let mut cases = Vec::new();
        for tasks in self.tasks.chunk_by(|a, b| a.part == b.part) {
            let part = self.part_of(&tasks[0]);
            streak.begin(if self.has_full_limits { Stake::Points } else { Stake::of(part) });
            let lanes = if part.check.facts().shares_a_run { 1 } else { self.lanes };
            cases.extend(run_in_order(tasks, lanes, streak, on_check, |task, streak| {
                saved_result(saved, task, streak).unwrap_or_else(|| self.run(runner, task, streak))
            }));
        }
        let mut record = match saved {
            Some(saved) if !runner.was_used() => Record { cases, ..saved.clone() },
            _ => Record { cache_key, cases, ..runner.describe_submission() },
        };
        repeat::flag_if_unrepeatable(runner, saved, &mut record);
        evidence::name_bad_encoding(runner.submission, &self.suite.build, &mut record);
        trial::flag_if_costly(self, &mut record);
        record
    }

    /// Runs a check, and keeps what a record holds of it.
    fn run(&self, runner: &Runner, task: &Task, streak: &TimeoutStreak) -> CheckResult {
        let part = self.part_of(task);
        let limits = streak.allow(part.limits);
        let mut result = runner.check(task, limits).named(&part.name, &task.name);
        let id = runner.submission.id.escape_debug();
        let cpu = result.run.as_ref().map(|run| run.execution.cpu).unwrap_or_default();
        log::debug!("{id}: {}/{}: {} ({cpu:.0?})", part.name, task.name, result.outcome);
        result.key.clone_from(&task.key);
        result.shortened = streak.is_spent();
        if limits != part.limits && result.outcome.failure_kind() == Some(FailureKind::TimeLimit) {
            // It may only be slow, so it has not failed.
            result.outcome = Outcome::Skipped(SkipReason::CutShort);
            result.notices.push(GradingNotice::LimitShortened(limits.time).into());
        }
        if !result.outcome.is_failure() {
            result.details.clear();
        }
        if let Some(run) = result.run.take() {
            let execution = &run.execution;
            if result.outcome.is_failure() {
                result.stderr = excerpt(&decode(&execution.stderr), 12);
            }
            result.was_stopped = matches!(execution.ending, Ending::Exceeded(_));
            let time_usage = execution.cpu.div_duration_f64(run.limits.time.max(part.limits.time));
            let memory_usage = execution.peak_memory as f64 / part.limits.memory as f64;
            result.limit_usage = time_usage.max(memory_usage);
        }
        result
    }
}

/// Whether `saved`, whose cache key is current, still shows how the submission builds.
fn is_usable(grader: &Grader, submission: &Submission, saved: &Record) -> bool {
    // Cases choose between entry points, so after the cases change, another file may be chosen.
    let saved_keys = saved.cases.iter().map(|case| &case.key);
    let may_choose_anew = trial::chosen_in(saved).is_some()
        && !saved_keys.eq(grader.tasks.iter().map(|task| &task.key));
    !may_choose_anew && still_fails(grader, submission, saved)
}

/// The saved result of `task`, if running it again would give the same.
fn saved_result(
    saved: Option<&Record>,
    task: &Task,
    streak: &TimeoutStreak,
) -> Option<CheckResult> {
    let case = saved?.cases.iter().find(|case| case.key == task.key)?;
    // A fault or a missing tool may be gone by now. What waits for a person still does.
    let may_be_decided =
        matches!(&case.outcome, Outcome::Pending(why) if why.reason != PendingReason::Manual);
    if may_be_decided || (case.shortened && !streak.is_spent()) { None } else { Some(case.clone()) }
}

/// Whether the failures that a missing library could cause still happen. A record's key covers the
/// compilers, but it cannot cover every header, library and module.
fn still_fails(grader: &Grader, submission: &Submission, saved: &Record) -> bool {
    // With a runner of its own, a submission that fails as before does not count as regraded.
    let runner = Runner::new(grader, submission);
    for case in doubtful_cases(saved) {
        let Some(task) = grader.tasks().iter().find(|task| task.key == case.key) else { continue };
        let outcome = runner.check(task, grader.part_of(task).limits).outcome;
        if outcome.failure_kind() != case.outcome.failure_kind() {
            return false;
        }
    }
    true
}

/// Each case that did not build, and the first case of a Python program that always crashed.
fn doubtful_cases(saved: &Record) -> Vec<&CheckResult> {
    let mut cases: Vec<_> =
        saved.cases.iter().filter(|case| has_failed_as(case, FailureKind::BuildFailed)).collect();
    // Python finds that a module is missing only when it runs.
    let has_python = saved.sources.iter().any(|path| Language::of(path) == Some(Language::Python));
    if has_python && !saved.cases.iter().any(|case| case.outcome.is_passed()) {
        cases.extend(saved.cases.iter().find(|case| has_failed_as(case, FailureKind::Crashed)));
    }
    cases
}

fn has_failed_as(case: &CheckResult, kind: FailureKind) -> bool {
    case.outcome.failure_kind() == Some(kind)
}

/// Runs each task with `run`, on up to `lanes` threads, with the outcomes that running them in
/// order would give.
///
/// Where time-outs can shorten later limits, the lanes stop at the first one, and the remaining
/// tasks run one after another.
fn run_in_order(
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
