//! A suite's automatic checks, as one list, and the code that runs each kind.

use std::sync::{Arc, OnceLock};

use super::{Runner, command, generator, output, student_cases, unit};
use crate::build::CannotRun;
use crate::judge::PreparedCase;
use model::{Case, Check, CheckResult, Limits, Part, Pending, Suite, fingerprint};

/// One automatic check.
pub struct Task {
    pub name: String,
    /// Its place among all the suite's tasks.
    pub(super) number: usize,
    /// Its part's place in the suite.
    pub(super) part: usize,
    /// Its place in its part.
    pub(super) index: usize,
    /// A hash of everything about the check that can change its outcome.
    pub(super) key: String,
    pub(super) prepared: OnceLock<Result<Arc<PreparedCase>, Pending>>,
}

impl Task {
    /// Its case in `part`, which must be its own part. `None` if it does not judge an output.
    pub fn case_in<'a>(&self, part: &'a Part) -> Option<&'a Case> {
        part.cases().get(self.index)
    }
}

/// Every automatic check of `suite`, in order.
pub fn tasks_of(suite: &Suite) -> Vec<Task> {
    let mut tasks = Vec::new();
    for (number, part) in suite.parts.iter().enumerate() {
        let keys = crate::suite::hash_of_part_keys(part);
        for (index, name) in part.check_names().into_iter().enumerate() {
            let content = match &part.check {
                Check::Output { cases, valgrind } => fingerprint(&(&cases[index], valgrind)),
                other => fingerprint(other),
            };
            let key = fingerprint(&(&keys, &name, part.limits, content, &part.interactor));
            let prepared = OnceLock::new();
            tasks.push(Task { name, number: tasks.len(), part: number, index, key, prepared });
        }
    }
    tasks
}

/// Runs one check. All that follows reads the result, and never asks what kind of check gave it.
pub fn run(runner: &Runner, task: &Task, limits: Limits) -> Result<CheckResult, CannotRun> {
    match &runner.grader.part_of(task).check {
        Check::Output { valgrind, .. } => output::check(runner, task, valgrind.as_ref(), limits),
        Check::Unit(tests) => unit::check(runner, task, tests, limits),
        Check::Generator(test) => generator::check(runner, task, test, limits),
        Check::Command(tests) => command::check(runner, task, tests, limits),
        Check::StudentCases(cases) => student_cases::check(runner, task, cases),
        Check::Manual => unreachable!("a manual part has no tasks"),
    }
}
