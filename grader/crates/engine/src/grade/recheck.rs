//! Tries a saved failure again, where a change to the machine may have fixed it.
//!
//! A record's key covers the compilers, but it cannot cover every header, library and module.

use super::{Grader, Runner};
use model::{CheckResult, FailureKind, Language, Record, Submission};

/// Whether the failures in `saved` that a missing library could cause still happen.
pub fn still_holds(grader: &Grader, submission: &Submission, saved: &Record) -> bool {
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
