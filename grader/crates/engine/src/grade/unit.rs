//! Unit tests: the suite's harness, linked with the student's files, in one process for each test.
//!
//! The harness reads a random token from stdin, and repeats it to report a pass. The student's
//! code does not know the token, so it cannot report a pass itself.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};

use super::command::disarming;
use super::command::verdicts::Fakery;
use super::{Runner, Task};
use crate::build::{self, Artifact, CannotRun, Flavour, Program};
use crate::harness::{Report, State, check_unit_test_is_current};
use crate::judge::failure;
use model::{
    CheckResult, Execution, Failure, Invocation, Limits, Outcome, Pending, SkipReason, Tree,
    UnitTests,
};
use sandbox::{Job, fair};

pub fn check(
    runner: &Runner,
    task: &Task,
    tests: &UnitTests,
    limits: Limits,
) -> Result<CheckResult, CannotRun> {
    let Some(files) = runner.sources()? else {
        return Ok(CheckResult::without_run(Outcome::Skipped(SkipReason::NeedsSources)));
    };
    let program = runner.part_program(task, || build_tests(runner, files, tests))?;
    let (job, token) = job(program, &task.name, limits);
    let execution = fair::run(&runner.grader.sandbox, &job)?;
    check_unit_test_is_current(&tests.harness, &execution, &token)?;
    let report = Report::of_unit_test(&execution, &token);
    let false_pass = report.has_false_pass.then(|| Fakery::Certain("it reports a pass".to_owned()));
    let fakery = false_pass.or_else(|| disarming::find(files, &tests.harness.files));
    let mut outcome = outcome(&task.name, report, failure(&execution, &limits));
    if let Some(fakery) = fakery.as_ref().filter(|_| outcome.is_passed()) {
        outcome = fakery.applied_to(outcome);
    }
    let notices = fakery.iter().map(Fakery::notice).collect();
    Ok(CheckResult { notices, ..CheckResult::after(job.into_run(execution), outcome) })
}

/// Runs one test of `tests`, which has other flags than the part's own. It changes no grade.
pub fn rerun_unit_test(
    runner: &Runner,
    tests: &UnitTests,
    name: &str,
    limits: Limits,
    env: BTreeMap<String, String>,
) -> Option<(Execution, Report)> {
    let program = build_tests(runner, runner.sources().ok()??, tests).program.ok()?;
    let (job, token) = job(&program, name, limits);
    let execution = runner.grader.sandbox.run(&Job { env, ..job }).ok()?;
    let report = Report::of_unit_test(&execution, &token);
    Some((execution, report))
}

/// The job for one test, and its token.
fn job(program: &Program, test: &str, limits: Limits) -> (Job, String) {
    let token = format!("{:016x}", RandomState::new().hash_one(()));
    let invocation = Invocation::new(&[test.to_owned()], format!("{token}\n"));
    (Job { stdin_is_pipe: true, ..program.job(&invocation, limits) }, token)
}

fn build_tests(runner: &Runner, files: &Tree, tests: &UnitTests) -> Artifact {
    let mut armed = files.clone();
    disarming::keep_asserts_on(&mut armed, files, &tests.harness.files);
    match build::plan_unit_tests(&armed, tests, &runner.grader.suite.build) {
        Ok(plan) => runner.grader.builder.build(&plan, Flavour::Graded, build::FIRST),
        Err(error) => Artifact::without_building(Err(error)),
    }
}

/// `stop` is the crash or the passed limit that ended the process, if there was one.
fn outcome(test: &str, report: Report, stop: Option<Failure>) -> Outcome {
    if let Some(failure) = report.failure() {
        return failure.into();
    }
    let when = match &report.state {
        State::Calling(call) => format!("in or after {call}"),
        _ => "before the first call".to_owned(),
    };
    match (report.state, stop) {
        (_, Some(stop)) => Outcome::failed(stop.kind, format!("{}, {when}", stop.message())),
        (State::Passed, None) => Outcome::passed(),
        (State::NoSuchTest, None) => {
            Pending::fault(format!("the suite's harness has no test called {test}")).into()
        }
        (_, None) => Outcome::wrong(format!("the program exited {when}")),
    }
}
