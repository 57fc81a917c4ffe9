//! Gives each of a part's tests its outcome, and takes away what was not earned.

use super::files::{looks_at_status, scripts_print};
use super::probe::{Events, KnownTest, TestVerdict};
use super::run::{Run, TestOutcome};
use super::session::TestRuns;
use crate::judge::test_report::distinct_names;
use model::text::{clip, decode, has_word, list, one_line, pattern, quote};
use model::{CommandTests, Ending, GradingNotice, Notice, Outcome, Pending, ReportFormat};

/// How a line says that a test failed, in any format.
const FAILURE_WORD: &str = "(?i)fail|error|wrong|expected|incorrect|not ok";
/// A string that could be part of a report.
const PASS_IN_A_STRING: &str = r#"(?i)["'][^"'\n]*\b(?:ok|pass|passed|success|correct)\b"#;

/// The outcome of the test called `name`.
pub fn of_test(session: &mut TestRuns, name: &str) -> Result<TestOutcome, Pending> {
    let tests = session.tests;
    let judged = match tests.report {
        ReportFormat::Exit => by_exit_status(session.together(), tests),
        _ => match session.frameworks_verdict(name)? {
            Some(judged) => return Ok(scripts_objection(session, name).unwrap_or(judged)),
            None => by_report(session, name),
        },
    };
    Ok(session.together().excuse(judged))
}

/// A script may ask more of a test than its framework does.
fn scripts_objection(session: &TestRuns, name: &str) -> Option<TestOutcome> {
    let (tests, run) = (session.tests, session.together());
    let is_in_lines = matches!(tests.report, ReportFormat::Tap | ReportFormat::Pattern(_));
    let has_passed = run.frameworks_verdict(name)?.outcome.is_passed();
    let may_object = is_in_lines && has_passed && scripts_print(tests);
    run.verdict_on_stdout(name).filter(|judged| may_object && judged.outcome.is_failure())
}

/// The outcome of a test that no framework has listed.
fn by_report(session: &TestRuns, name: &str) -> TestOutcome {
    let (tests, run) = (session.tests, session.together());
    let known = session.reported_verdict(name).or_else(|| session.failure_of_lost_file(name));
    if let Some(judged) = known {
        return judged;
    }
    let has_ended_well = run.is_whole() && run.stop().is_none();
    let own_line = run.line_about(name);
    // The student's function may print a part of the line, or a program that no probe is in.
    if has_ended_well && run.events.framework.is_none() && run.claims_only_passes(name) {
        let mut sources = session.folder.students.files().map(|(_, bytes)| decode(bytes));
        match own_line {
            Some(line) if pattern(FAILURE_WORD).is_match(&line.replace(name, "")) => {}
            Some(_) if run.has_printed_pass(name) => {}
            None if sources.any(|text| pattern(PASS_IN_A_STRING).is_match(&text)) => {
                return TestOutcome::bare(Pending::manual(
                    "the report says that this test passed, but your code may have printed that",
                ));
            }
            _ => return TestOutcome::bare(Outcome::passed()),
        }
    }
    if let (ReportFormat::Pattern(_), true, Some(line)) = (&tests.report, has_ended_well, own_line)
    {
        return run.without_verdict(line.trim());
    }
    // A reference would show whether the submission is to blame.
    if session.grader.suite.reference.is_none()
        && let Some(others) = all_tests(session)
    {
        let others = if others.is_empty() { "none".to_owned() } else { list(others, 8) };
        return TestOutcome::bare(Pending::fault(format!(
            "there is no test called {}, so its points are pending; the tests are {others}",
            quote(name)
        )));
    }
    run.without_verdict("the test is missing from the report")
}

/// The names of all the tests that there are, if the runs have shown that there are no others.
fn all_tests(session: &TestRuns) -> Option<Vec<String>> {
    let run = session.together();
    // A test that was cut short may have had others inside it, or a title of its own.
    let is_any_cut_short = session.runs.iter().any(|run| !run.is_whole());
    if !is_any_cut_short && session.runs.iter().any(Run::has_framework_finished) {
        return Some(distinct_names(&session.known));
    }
    // A report in XML is written whole, and TAP says how many tests it has.
    let is_whole = match &session.tests.report {
        ReportFormat::Junit => !run.results().is_empty(),
        ReportFormat::Tap => {
            run.printed.lines().any(|it| it == format!("1..{}", run.results().len()))
        }
        _ => false,
    };
    (is_whole && run.is_whole() && run.stop().is_none()).then(|| distinct_names(run.results()))
}

fn by_exit_status(run: &Run, tests: &CommandTests) -> TestOutcome {
    let status = run.status();
    if status != 0 || !matches!(run.execution.ending, Ending::Exited(_)) {
        return run.without_verdict(&format!("the tests exited with status {status}"));
    }
    match unearned_status(run, tests) {
        Some(why) => run.without_verdict(why),
        None => TestOutcome::bare(Outcome::passed()),
    }
}

/// Why an exit status of 0 does not show that the tests passed.
fn unearned_status(run: &Run, tests: &CommandTests) -> Option<&'static str> {
    let events = &run.events;
    let verdicts = || events.verdicts.values();
    let has_run = verdicts().any(|it| !matches!(it, TestVerdict::Skipped | TestVerdict::Fault(_)));
    if events.framework.is_some() && !has_run {
        return Some("no test ran");
    }
    if looks_at_status(tests) {
        return None;
    }
    if events.cut_short() > 0 || events.tests.iter().any(|it| !events.verdicts.contains_key(&it.id))
    {
        return Some("not every test ran");
    }
    let has_failed = verdicts().any(|it| matches!(it, TestVerdict::Failed(_)));
    (has_failed || (events.framework.is_some() && !events.broken.is_empty()))
        .then_some("a test failed")
}

/// Code that makes tests seem to pass. The worst kind is first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Fakery {
    /// No pass of the part can be trusted.
    Certain(String),
    /// The passes may not depend on it.
    Possible(String),
    /// It printed a false pass, which was ignored.
    Harmless(String),
}

impl Fakery {
    /// What is left of an outcome.
    pub fn applied_to(&self, outcome: Outcome) -> Outcome {
        match self {
            Fakery::Certain(how) => Outcome::wrong(format!("your code fakes its results: {how}")),
            Fakery::Possible(how) if outcome.is_passed() => {
                Pending::manual(format!("a person must check this pass, because {how}")).into()
            }
            _ => outcome,
        }
    }

    /// The flag for the staff.
    pub fn notice(&self) -> Notice {
        let (Fakery::Certain(how) | Fakery::Possible(how) | Fakery::Harmless(how)) = self;
        GradingNotice::FakesTests(one_line(&clip(how, 200))).into()
    }
}

/// What the runs show of such code. `outcomes` are those of the tests, in order.
pub fn fakery(session: &TestRuns, outcomes: &[TestOutcome]) -> Option<Fakery> {
    let events = || session.runs.iter().map(|run| &run.events);
    if let Some(how) = events().find_map(|events| events.cheats.first()) {
        return Some(Fakery::Certain(how.clone()));
    }
    if let Some(how) = events().find_map(|events| events.doubts.first()) {
        return Some(Fakery::Possible(how.clone()));
    }
    let (tests, run) = (session.tests, session.together());
    let failures = outcomes.iter().filter(|judged| judged.outcome.is_failure()).count();
    if tests.report == ReportFormat::Exit {
        let is_false = failures > 0 && run.stop().is_none() && run.status() == 0;
        let is_by_the_code = run.events.cut_short() > 0;
        return (is_false && is_by_the_code).then(|| Fakery::Certain("it exits early".to_owned()));
    }
    let failed = tests.tests.iter().zip(outcomes).filter(|(_, judged)| judged.outcome.is_failure());
    let forgeries = failed.filter_map(|(name, _)| forgery(run, name));
    if let Some(forgery) = forgeries.min() {
        return Some(forgery);
    }
    // Its own lines are all that is left of a report whose script was killed.
    if run.events.is_empty() && [libc::SIGKILL, libc::SIGTERM].contains(&(run.status() - 128)) {
        return Some(Fakery::Possible("the suite's script was killed".to_owned()));
    }
    // A script may take each early exit for a pass.
    let is_unexplained = run.events.framework.is_none()
        && run.events.cut_short() > failures
        && run.stop().is_none()
        && run.events.said.as_ref().is_none_or(String::is_empty)
        && !looks_at_status(tests);
    is_unexplained.then(|| Fakery::Possible("it ends the suite's program early".to_owned()))
}

/// A report of the student's in which `name`, which has failed, passes.
fn forgery(run: &Run, name: &str) -> Option<Fakery> {
    let Events { verdicts, started, framework, said, .. } = &run.events;
    let tests = run.tests_called(name);
    // A true report may have passes for some runs of a test, or miss one of the framework's rules.
    let is_in_part_true =
        |test: &&KnownTest| !matches!(verdicts.get(&test.id), None | Some(TestVerdict::Failed(_)));
    let is_known_only_by_report = tests.is_empty() && run.has_framework_finished();
    if run.events.is_empty() || tests.iter().any(is_in_part_true) || is_known_only_by_report {
        return None;
    }
    let how = |verb| format!("it {verb} a report in which {} passes", quote(name));
    if run.has_written_pass(name) {
        return Some(Fakery::Certain(how("writes")));
    }
    if (framework.is_none() && said.is_none()) || !run.has_printed_pass(name) {
        return None;
    }
    // Just after a test's name, an "ok" may be only a debugging line.
    let has_begun = tests.iter().any(|test| started.contains(&test.id))
        || said.as_ref().is_some_and(|said| has_word(said, name));
    let takes_the_reports_place = !has_begun && run.events.cut_short() > 0;
    let kind = if takes_the_reports_place { Fakery::Certain } else { Fakery::Harmless };
    Some(kind(how("prints")))
}
