//! Decides what of a saved record can be used again.

use super::{Grader, Runner, Task, trial};
use model::{CheckResult, FailureKind, Language, Outcome, PendingReason, Record, Submission};
use sandbox::fair::TimeoutStreak;

/// Whether `saved`, whose cache key is current, still shows how the submission builds.
pub fn is_usable(grader: &Grader, submission: &Submission, saved: &Record) -> bool {
    // Cases choose between entry points, so after the cases change, another file may be chosen.
    let saved_keys = saved.cases.iter().map(|case| &case.key);
    let may_choose_anew = trial::chosen_in(saved).is_some()
        && !saved_keys.eq(grader.tasks.iter().map(|task| &task.key));
    !may_choose_anew && still_fails(grader, submission, saved)
}

/// The saved result of `task`, if running it again would give the same.
pub fn result_of(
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
