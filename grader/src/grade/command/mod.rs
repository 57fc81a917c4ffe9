//! A course's own tests: one command runs them all, and its report gives each test's outcome.

mod files;
mod missing;

use super::{CheckResult, ProgramRun, Runner, Task};
use crate::build::{self, CannotRun};
use crate::judge::failure;
use crate::judge::test_report::{self, JUNIT_FILES, TestResult, TestState};
use crate::model::{
    CommandTests, Ending, Execution, Failure, GradingNotice, Limits, Outcome, Pending,
    ReportFormat, SkipReason, Tree,
};
use crate::sandbox::{Job, fair};
use crate::text::{clip, excerpt, has_word, one_line};

/// How many lines of a framework's message, or of a command's output, are kept.
const DETAIL_LINES: usize = 20;

/// What one run of a part's command showed.
pub struct CommandRun {
    run: ProgramRun,
    results: Vec<TestResult>,
    /// Its stdout and its stderr.
    printed: String,
    /// The student's files that the tests ran without.
    left_out: Vec<String>,
}

/// Gives the outcome of one test. The command runs once for the whole part.
pub fn check(
    runner: &Runner,
    task: &Task,
    tests: &CommandTests,
    limits: Limits,
) -> Result<CheckResult, CannotRun> {
    let Some(sources) = runner.sources()? else {
        return Ok(CheckResult::without_run(Outcome::Skipped(SkipReason::NeedsSources)));
    };
    let command =
        runner.command_runs[task.part].get_or_init(|| run(runner, sources, tests, limits));
    let command = command.as_ref().map_err(Pending::clone)?;
    let (outcome, details) = match test_report::deciding(&command.results, &task.name) {
        Some(result) => (reported(result), excerpt(&result.details, DETAIL_LINES)),
        None => (unreported(&task.name, &tests.report, command), last_lines(&command.printed)),
    };
    // The details have all of stderr that is about this test.
    let execution = Execution { stderr: Default::default(), ..command.run.execution.clone() };
    let mut result =
        CheckResult { details, ..CheckResult::after(command.run.job.clone(), execution, outcome) };
    if !command.left_out.is_empty() {
        result.notices.push(GradingNotice::LeftOutOfTests(command.left_out.clone()).into());
    }
    Ok(result)
}

/// The names of the tests that the command reports. It is an error if one of them fails.
pub fn list_tests(
    runner: &Runner,
    tests: &CommandTests,
    limits: Limits,
) -> Result<Vec<String>, CannotRun> {
    let sources = runner.sources()?.ok_or_else(|| Pending::fault("the tests need sources"))?;
    let CommandRun { run, mut results, printed, .. } = run(runner, sources, tests, limits)?;
    if let Some(failed) = results.iter().find(|result| result.state == TestState::Failed) {
        let name = failed.names.first().cloned().unwrap_or_default();
        return Err(Pending::fault(format!("it fails {name}: {}", failed.message)).into());
    }
    results.retain(|result| result.state == TestState::Passed);
    if results.is_empty() || failure(&run.execution, &limits).is_some() {
        let printed = last_lines(&printed);
        return Err(Pending::fault(format!("the command gave no whole report:\n{printed}")).into());
    }
    Ok(test_report::distinct_names(&results))
}

fn run(
    runner: &Runner,
    sources: &Tree,
    tests: &CommandTests,
    limits: Limits,
) -> Result<CommandRun, Pending> {
    let (folder, left_out) = files::working_folder(sources, tests, runner.spec);
    let mut job = Job::new(&folder, ["sh", "-c", &tests.command], limits);
    if tests.report == ReportFormat::Junit {
        job.collects = JUNIT_FILES.map(String::from).to_vec();
    }
    let execution = fair::run(&runner.grader.sandbox, &job)?;
    let results = test_report::read(&tests.report, &execution)?;
    let printed = test_report::printed(&execution);
    let has_pass = results.iter().any(|result| result.state == TestState::Passed);
    let has_succeeded = tests.report == ReportFormat::Exit && execution.ending == Ending::Exited(0);
    if !has_pass && !has_succeeded {
        missing::check(runner, tests, &folder, &printed)?;
    }
    Ok(CommandRun { run: ProgramRun { job, execution }, results, printed, left_out })
}

fn reported(result: &TestResult) -> Outcome {
    match result.state {
        TestState::Passed => Outcome::passed(),
        // The student's own code can make a test skip itself.
        TestState::Skipped => Outcome::wrong("the test was skipped"),
        TestState::Failed if result.message.is_empty() => Outcome::wrong("the test failed"),
        TestState::Failed => Outcome::wrong(one_line(&clip(&result.message, 300))),
    }
}

/// The outcome of a test that no line of the report is about.
fn unreported(name: &str, format: &ReportFormat, command: &CommandRun) -> Outcome {
    let CommandRun { run: ProgramRun { job, execution }, printed, .. } = command;
    if let Some(stop) = failure(execution, &job.limits) {
        return stop.into();
    }
    let status = if let Ending::Exited(status) = execution.ending { status } else { 0 };
    if *format == ReportFormat::Exit && status == 0 {
        return Outcome::passed();
    }
    if let Some(error) = compile_error(printed) {
        return error.into();
    }
    // A shell reports a command that a signal ended in this way.
    if let signal @ 1..=31 = status - 128 {
        let signalled = Execution { ending: Ending::Signalled(signal), ..execution.clone() };
        return failure(&signalled, &job.limits).expect("a signal is a crash").into();
    }
    match (format, printed.lines().rfind(|line| has_word(line, name))) {
        (ReportFormat::Exit, _) => Outcome::wrong(format!("the tests exited with status {status}")),
        (ReportFormat::Pattern(_), Some(line)) => Outcome::wrong(one_line(&clip(line.trim(), 300))),
        _ => Outcome::wrong("the test is missing from the report"),
    }
}

/// The first error of a compiler, which has a line, or of a linker.
fn compile_error(printed: &str) -> Option<Failure> {
    if !printed.contains(": error:") && !printed.contains(": fatal error:") {
        return None;
    }
    let error = build::first_error("the command", printed);
    let is_from_a_build = error.findings[0].at.is_some() || printed.contains("ld returned");
    if is_from_a_build { Some(error) } else { None }
}

fn last_lines(printed: &str) -> String {
    let lines: Vec<_> = printed.lines().collect();
    excerpt(&lines[lines.len().saturating_sub(DETAIL_LINES)..].join("\n"), DETAIL_LINES)
}
