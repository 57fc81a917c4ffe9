//! A course's own tests, which one shell command runs.
//!
//! `probe` listens inside the processes that the command starts. `session` runs the command until
//! each test has stood alone, and `verdicts` says what each has earned.

pub(super) mod disarming;
mod files;
mod needs;
mod probe;
mod run;
mod session;
pub(super) mod verdicts;

use files::{WorkingFolder, in_named_folder, layouts_like_reference};
use run::TestOutcome;
use session::TestRuns;

use super::{Runner, Task};
use crate::build::CannotRun;
use crate::judge::test_report::distinct_names;
use model::{
    Check, CheckResult, CommandTests, Execution, GradingNotice, Limits, Notice, Outcome, Pending,
    ProgramRun, ReportFormat, SkipReason, Tree,
};

/// What the runs of a part's command showed.
pub struct CommandRun {
    /// For each of the part's tests.
    outcomes: Vec<TestOutcome>,
    /// The run of all the tests together.
    run: ProgramRun,
    notices: Vec<Notice>,
}

impl CommandRun {
    fn passes(&self) -> usize {
        self.outcomes.iter().filter(|judged| judged.outcome.is_passed()).count()
    }
}

/// Gives the outcome of one test. The first call decides those of the whole part.
pub fn check(
    runner: &Runner,
    task: &Task,
    tests: &CommandTests,
    limits: Limits,
) -> Result<CheckResult, CannotRun> {
    let Some(sources) = runner.sources()? else {
        return Ok(CheckResult::without_run(Outcome::Skipped(SkipReason::NeedsSources)));
    };
    let command = runner.builds.command_runs[task.part]
        .get_or_init(|| run_in_best_layout(runner, sources, tests, limits));
    let CommandRun { outcomes, run, notices } = command.as_ref().map_err(Pending::clone)?;
    let TestOutcome { outcome, details } = outcomes[task.index].clone();
    let result = CheckResult::after(run.clone(), outcome);
    Ok(CheckResult { details, notices: notices.clone(), ..result })
}

/// The command may find the work where it is, so only a run can tell whether to move it.
fn run_in_best_layout(
    runner: &Runner,
    sources: &Tree,
    tests: &CommandTests,
    limits: Limits,
) -> Result<CommandRun, Pending> {
    let as_it_is = run_part(runner, sources, tests, limits)?;
    if as_it_is.passes() < as_it_is.outcomes.len()
        && let Some(reference) = &runner.grader.suite.reference
        && let layouts = layouts_like_reference(sources, reference.files(), runner.spec)
        && let Some(moved) = best_on_visible_tests(runner, layouts)
        && let Ok(in_place) = run_part(runner, &moved, tests, limits)
        && in_place.passes() > as_it_is.passes()
    {
        return Ok(in_place);
    }
    Ok(as_it_is)
}

/// Hidden tests choose only if there are no others.
fn best_on_visible_tests(runner: &Runner, mut layouts: Vec<Tree>) -> Option<Tree> {
    if layouts.len() < 2 {
        return layouts.pop();
    }
    let parts = runner.grader.suite.parts.iter().filter_map(|part| match &part.check {
        Check::Command(tests) => Some((part, tests)),
        _ => None,
    });
    let mut parts: Vec<_> = parts.collect();
    if parts.iter().any(|(part, _)| !part.hidden) {
        parts.retain(|(part, _)| !part.hidden);
    }
    layouts.into_iter().max_by_key(|files| {
        let runs =
            parts.iter().flat_map(|(part, tests)| run_part(runner, files, tests, part.limits));
        runs.map(|run| run.passes()).sum::<usize>()
    })
}

fn run_part(
    runner: &Runner,
    sources: &Tree,
    tests: &CommandTests,
    limits: Limits,
) -> Result<CommandRun, Pending> {
    let mut session = start(runner, sources, tests, limits)?;
    session.resume()?;
    let mut outcomes = Vec::new();
    let the_command = [String::new()];
    for name in if tests.report == ReportFormat::Exit { &the_command[..] } else { &tests.tests } {
        outcomes.push(verdicts::of_test(&mut session, name)?);
    }
    if !outcomes.iter().any(|judged| judged.outcome.is_passed()) {
        needs::check(&session)?;
    }
    for judged in &mut outcomes {
        if let Err(pending) = needs::check_import(&session, &judged.outcome) {
            judged.outcome = pending.into();
        }
    }
    let WorkingFolder { students, suites, left_out, .. } = &session.folder;
    let found = [disarming::find(students, suites), verdicts::fakery(&session, &outcomes)];
    let fakery = found.into_iter().flatten().min();
    let mut notices = Vec::new();
    if let Some(fakery) = fakery {
        for judged in outcomes.iter_mut().filter(|judged| !judged.outcome.is_failure()) {
            judged.outcome = fakery.applied_to(judged.outcome.clone());
        }
        notices.push(fakery.notice());
    }
    if !left_out.is_empty() {
        notices.push(GradingNotice::LeftOutOfTests(left_out.clone()).into());
    }
    let together = session.runs.swap_remove(0);
    // Each test's outcome and details have all of these that is about it.
    let (stderr, report, refusal) = Default::default();
    let execution = Execution { stderr, report, refusal, ..together.execution };
    Ok(CommandRun { outcomes, run: together.job.into_run(execution), notices })
}

fn start<'a>(
    runner: &'a Runner,
    sources: &Tree,
    tests: &'a CommandTests,
    limits: Limits,
) -> Result<TestRuns<'a>, Pending> {
    let start_in = |mut folder: WorkingFolder| {
        disarming::keep_asserts_on(&mut folder.files, &folder.students, &folder.suites);
        TestRuns::start(runner.grader, tests, folder, limits)
    };
    let sources = in_named_folder(sources, runner.submission, tests);
    let folder = WorkingFolder::new(&sources, tests, runner.spec);
    let mut session = start_in(folder.clone())?;
    let builds = |it: &TestRuns| it.together().build_error().is_none() && !it.has_lost_tests();
    // The work may need a file that only looks like a test.
    if !builds(&session)
        && let fuller = folder.with_seeming_tests(&sources, tests)
        && fuller.left_out != folder.left_out
        && let second = start_in(fuller)?
        && builds(&second)
    {
        session = second;
    }
    match &session.together().events.unusable {
        Some(why) => Err(Pending::missing_tool(format!("{why}, so the points are pending"))),
        None => Ok(session),
    }
}

/// The names of the tests that the command runs. It is an error if one of them fails.
pub fn list_tests(
    runner: &Runner,
    tests: &CommandTests,
    limits: Limits,
) -> Result<Vec<String>, CannotRun> {
    let sources = runner.sources()?.ok_or_else(|| Pending::fault("the tests need sources"))?;
    let session = start(runner, sources, tests, limits)?;
    let run = session.together();
    let names = if run.events.framework.is_some() {
        let own: Vec<_> = run.events.tests.iter().filter(|test| !test.is_group).collect();
        distinct_names(&own)
    } else {
        distinct_names(run.results())
    };
    let mut passed = Vec::new();
    for name in names {
        let judged = run.frameworks_verdict(&name).or_else(|| run.reported_verdict(&name));
        match judged.map(|judged| judged.outcome) {
            Some(Outcome::Passed { .. }) => passed.push(name),
            Some(Outcome::Failed(failure)) if !run.has_skipped(&name) => {
                let message = format!("it fails {name}: {}", failure.message());
                return Err(Pending::fault(message).into());
            }
            _ => {}
        }
    }
    if passed.is_empty() || !run.is_whole() || run.stop().is_some() || session.has_lost_tests() {
        needs::check(&session)?;
        let printed = run.last_lines();
        return Err(Pending::fault(format!("the command gave no whole report:\n{printed}")).into());
    }
    Ok(passed)
}
