//! Findings from what a tool reported: compile errors, valgrind, sanitizers and unit tests.

use std::collections::BTreeMap;

use super::{CAUSE_MAY_BE_EARLIER, Context, Locator};
use crate::traced::{slow_build_limits, sources};
use engine::build::SANITIZER_FLAGS;
use engine::grade::{self, Runner};
use engine::judge::sanitizer;
use model::text::{decode, pattern, quote};
use model::{
    Check, CheckResult, CommandTests, Execution, Failure, FailureKind, Finding, FindingKind,
    Language, LocatedFinding, Outcome, Part, Record, SourceSpan, Suite, UnitTests, file_name,
};
use source::syntax;

/// How many findings the failed checks may give together.
const MOST_FINDINGS: usize = 3;
/// How many failed unit tests are run again.
const MOST_RERUNS: usize = 6;

/// Whether a failed check in `record` may give a finding.
pub fn has_findings(suite: &Suite, record: &Record) -> bool {
    failed_checks(suite, record).any(|(part, _, failure)| {
        let has_place = failure.findings.iter().any(|finding| finding.at.is_some());
        has_place || part.check.facts().has_tests
    })
}

/// A finding for each of the first few lines at which a visible check failed.
pub fn findings(context: Context) -> Vec<Finding> {
    let Some(record) = context.record else { return Vec::new() };
    let runner = context.runner;
    let mut findings: Vec<Finding> = Vec::new();
    let mut reruns = 0;
    for (part, case, failure) in failed_checks(&runner.grader.suite, record) {
        let finding = finding_in(runner, failure).or_else(|| match &part.check {
            Check::Unit(tests) if reruns < MOST_RERUNS => {
                reruns += 1;
                in_unit_test(runner, part, tests, case, failure)
            }
            Check::Command(tests) => in_trace(runner, tests, case),
            _ => None,
        });
        findings.extend(finding.filter(|new| findings.iter().all(|old| old.at != new.at)));
        if findings.len() == MOST_FINDINGS {
            break;
        }
    }
    findings
}

/// The first error of a build, with its line.
pub fn build_error(runner: &Runner, failure: &Failure) -> Option<LocatedFinding> {
    let finding = finding_in(runner, failure)?;
    let code = sources::code_around(runner, finding.at.as_ref()?);
    Some(LocatedFinding { finding, code, failure: None })
}

/// The finding that a failure itself holds, if that is at one of the student's lines.
pub fn finding_in(runner: &Runner, failure: &Failure) -> Option<Finding> {
    let Finding { kind, message, at } = failure.findings.first()?;
    let at = at.as_ref()?;
    let message = match failure.kind {
        _ if matches!(kind, FindingKind::Signature | FindingKind::NoReturn) => {
            format!("Here, {message}.")
        }
        _ if *kind == FindingKind::Uninitialised => {
            format!("This line uses a name that has no value: {message}.")
        }
        FailureKind::BuildFailed => {
            // The compiler starts its message with the place.
            let error = message.split_once("error: ").map_or(&**message, |(_, error)| error);
            format!("This line does not compile: {error}")
        }
        FailureKind::Crashed => format!("It crashes here: {message}. {CAUSE_MAY_BE_EARLIER}"),
        FailureKind::MemoryError => format!("Valgrind reports this line: {message}."),
        _ => format!("It fails here: {message}. {CAUSE_MAY_BE_EARLIER}"),
    };
    Some(Finding::at(*kind, message, sources::place(runner, &at.file, at.line)?))
}

/// The checks that cost points, and that students may see.
fn failed_checks<'a>(
    suite: &'a Suite,
    record: &'a Record,
) -> impl Iterator<Item = (&'a Part, &'a CheckResult, &'a Failure)> {
    record.cases.iter().filter_map(|case| {
        let Outcome::Failed(failure) = &case.outcome else { return None };
        let part = suite.parts.iter().find(|part| part.name == case.part)?;
        if part.hides(&case.name) || part.advisory { None } else { Some((part, case, failure)) }
    })
}

/// The sanitizers' line on the first of the suite's cases that the program fails.
pub(super) fn in_failed_case(locator: &Locator) -> Option<Finding> {
    let Locator { runner, context, .. } = locator;
    let grader = runner.grader;
    let (part, result, _) = failed_checks(&grader.suite, context.record?).find(|(part, ..)| {
        part.check.facts().runs_cases && part.interactor.is_none() && runner.is_for(part)
    })?;
    let mut tasks = grader.tasks().iter();
    let task = tasks.find(|it| it.name == result.name && grader.part_of(it).name == part.name)?;
    let case = grader.case_of(task)?.ok()?;
    let (meaning, at) = reported_line(runner, &locator.run_sanitized(&case, part)?)?;
    let name = quote(&result.name);
    let message = format!("On the case {name}, this line {meaning}. {CAUSE_MAY_BE_EARLIER}");
    Some(Finding::at(FindingKind::UndefinedBehaviour, message, at))
}

/// The sanitizers' line, or else the function that the test called last.
fn in_unit_test(
    runner: &Runner,
    part: &Part,
    tests: &UnitTests,
    case: &CheckResult,
    failure: &Failure,
) -> Option<Finding> {
    if failure.kind == FailureKind::BuildFailed {
        return None;
    }
    let limits = slow_build_limits(part.limits);
    let mut sanitized = tests.clone();
    sanitized.flags.extend(SANITIZER_FLAGS.split(' ').map(String::from));
    let rerun =
        grade::rerun_unit_test(runner, &sanitized, &case.name, limits, sanitizer::options());
    let (execution, report) = rerun
        .or_else(|| grade::rerun_unit_test(runner, tests, &case.name, limits, BTreeMap::new()))?;
    if let Some(finding) = sanitizer_report(runner, &execution, failure.kind) {
        return Some(finding);
    }
    let call = report.last_call?;
    let at = definition(runner, tests, call.split('(').next()?)?;
    let message = format!(
        "The test {} fails at its call of this function: {}. The cause may be in another one.",
        quote(&case.name),
        failure.message()
    );
    Some(Finding::at(FindingKind::FailedTest, message, at))
}

/// Where one of the files under test defines `function`.
fn definition(runner: &Runner, tests: &UnitTests, function: &str) -> Option<SourceSpan> {
    let files = sources::submitted(runner)?;
    tests.sources.iter().find_map(|name| {
        let path = files.find(name)?;
        let text = decode(files.get(path)?);
        let outline = syntax::outline(Language::of(path)?, &text)?;
        let start = outline.functions.iter().find(|it| it.name == function)?.span.start;
        sources::place(runner, path, text[..start].matches('\n').count() as u32 + 1)
    })
}

/// The student's innermost line in the trace that a course's own test printed.
fn in_trace(runner: &Runner, tests: &CommandTests, case: &CheckResult) -> Option<Finding> {
    let mut places = Vec::new();
    for frame in
        pattern(r#"([\w./-]+\.(?:py|java))(?::|", line )(\d+)"#).captures_iter(&case.details)
    {
        if tests.files.find(file_name(&frame[1])).is_none() {
            places.extend(sources::place(runner, &frame[1], frame[2].parse().ok()?));
        }
    }
    // Java prints the innermost call first, and Python prints it last.
    let is_java = Language::of(&places.first()?.file) == Some(Language::Java);
    let at = if is_java { places.swap_remove(0) } else { places.pop()? };
    let message = format!(
        "The test {} fails here: {}. {CAUSE_MAY_BE_EARLIER}",
        quote(&case.name),
        case.outcome.message()
    );
    Some(Finding::at(FindingKind::FailedTest, message, at))
}

/// What a sanitizer said about a run. `kind` is how the graded build failed on the same input.
pub fn sanitizer_report(
    runner: &Runner,
    execution: &Execution,
    kind: FailureKind,
) -> Option<Finding> {
    let (meaning, at) = reported_line(runner, execution)?;
    Some(if kind == FailureKind::Crashed {
        // A sanitizer stops at the first fault, which the graded build may have got past.
        let message =
            format!("It crashes here or later: this line {meaning}. {CAUSE_MAY_BE_EARLIER}");
        Finding::at(FindingKind::Crash, message, at)
    } else {
        let message = format!("On this input, this line {meaning}. {CAUSE_MAY_BE_EARLIER}");
        Finding::at(FindingKind::UndefinedBehaviour, message, at)
    })
}

/// What a sanitizer says that the student's code does, and its innermost line there.
fn reported_line(runner: &Runner, execution: &Execution) -> Option<(String, SourceSpan)> {
    let sanitizer::Report { meaning, frames } = sanitizer::Report::of(execution)?;
    let at = frames.iter().find_map(|frame| sources::place(runner, &frame.file, frame.line))?;
    Some((meaning.to_owned(), at))
}
