//! Tests the tests: runs a suite on its examples, and compares what they get with what they should.

use rayon::prelude::*;

use super::pipeline::{HuntPlan, Pipeline};
use engine::grade::{Grader, Task, has_student_cases};
use engine::intake;
use engine::problem::Scope;
use explain::Hunt;
use explain::locate::Effort;
use model::text::{list, quote};
use model::{
    Audit, AuditOutcome, Audited, CaseResult, Check, Example, Expectation, Explanation, NoProgress,
    Outcome, PendingReason, Progress, Record, SkipReason, SubmissionResult,
};

/// A right program that uses this share of a limit may pass the limit on a slower machine.
const NEAR_A_LIMIT: f64 = 0.5;

/// How much of each example is checked.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Scores,
    /// Also its smallest failing input, and the name of its mistake.
    ScoresAndHunts,
}

/// Runs the suite on each example.
pub fn audit(
    pipeline: &Pipeline,
    examples: &[Example],
    depth: Depth,
    progress: &dyn Progress,
) -> Audit {
    let faults = faults(&pipeline.grader);
    progress.begin("auditing", examples.len());
    let audited = examples.iter().enumerate().par_bridge().map(|(index, example)| {
        let audited = audit_example(pipeline, example, depth);
        progress.advance();
        (index, audited)
    });
    let mut audited: Vec<_> = audited.collect();
    progress.end();
    audited.sort_by_key(|&(index, _)| index);
    let mut audit = Audit { faults, warnings: Vec::new(), examples: Vec::new() };
    for (_, (example, warnings)) in audited {
        audit.examples.push(example);
        for warning in warnings {
            if !audit.warnings.contains(&warning) {
                audit.warnings.push(warning);
            }
        }
    }
    for part in pipeline.grader.parts_without_proof() {
        let name = quote(&part.name);
        audit
            .warnings
            .push(format!("the reference does not cover {name}, so it proves nothing there"));
    }
    for task in pipeline.grader.tasks() {
        let part = pipeline.grader.part_of(task);
        let left_out = pipeline.grader.examples_left_out(task).unwrap_or_default();
        if let (Check::StudentCases(cases), [_, ..]) = (&part.check, &left_out[..]) {
            let is_all = left_out.len() == cases.wrong_examples.len();
            audit.warnings.push(format!(
                "{} leaves out {}, which the suite catches only in a way that a student cannot{}",
                quote(&part.name),
                list(&left_out, 5),
                if is_all { ". It uses mutants instead" } else { "" }
            ));
        }
    }
    let suite = &pipeline.grader.suite;
    if suite.validator.is_none() && suite.parts.iter().any(|it| it.check.facts().runs_student_cases)
    {
        let warning = "there is no `validator`, so a student's case that the handout rules out can earn points";
        audit.warnings.extend(suite.assignment().is_none().then(|| warning.to_owned()));
    }
    for (kind, expect) in [("right", Expectation::Right), ("wrong", Expectation::Wrong)] {
        if examples.iter().all(|example| example.expect != expect) {
            audit.warnings.push(format!("no example is {kind}, so the audit shows little"));
        }
    }
    audit
}

/// One example's result, and warnings of a near limit and of the suite's faults.
fn audit_example(pipeline: &Pipeline, example: &Example, depth: Depth) -> (Audited, Vec<String>) {
    let suite = &pipeline.grader.suite;
    let scope =
        if example.expect == Expectation::Advisory { Scope::Advisory } else { Scope::Scored };
    let effort = if example.crash_line.is_some() { Effort::Crashes } else { Effort::Inputs };
    let plan = match depth {
        Depth::Scores => HuntPlan::Nowhere,
        Depth::ScoresAndHunts => HuntPlan::EveryPart(Hunt { scope, ..Hunt::default() }, effort),
    };
    let mut record = pipeline.run(
        &example.name,
        || intake::from_files(&example.name, example.files.clone(), &suite.build),
        plan,
        &NoProgress,
    );
    // An example is a program, and need not bring cases of its own.
    for part in &suite.parts {
        if matches!(&part.check, Check::StudentCases(it) if !has_student_cases(&example.files, it))
        {
            for case in record.cases.iter_mut().filter(|case| case.part == part.name) {
                case.outcome = Outcome::Skipped(SkipReason::NotStarted("case".to_owned()));
            }
        }
    }
    let result = pipeline.score(&record);
    let mut outcome = compare_scores(example, &result);
    if depth == Depth::ScoresAndHunts && outcome == AuditOutcome::AsDeclared {
        outcome = compare_hunt(pipeline, example, &record, &result);
    }
    let mut warnings = Vec::from_iter(limit_warning(pipeline, example, &record));
    warnings.extend(record.suite_faults().iter().map(ToString::to_string));
    (Audited { about: example.about.clone(), expect: example.expect, result, outcome }, warnings)
}

/// The cases whose input or golden file is not valid, and the checks that the reference fails.
fn faults(grader: &Grader) -> Vec<String> {
    let mut faults = Vec::new();
    for task in grader.tasks() {
        if let Some(fault) = fault(grader, task) {
            faults.push(format!("{}/{fault}", grader.part_of(task).name));
        }
    }
    // A missing tool shows in each example's outcome, where the user may allow it.
    let mut of_reference = grader.reference_faults();
    of_reference.retain(|fault| fault.reason != PendingReason::MissingTool);
    faults.extend(of_reference.into_iter().map(|fault| fault.message));
    faults
}

fn fault(grader: &Grader, task: &Task) -> Option<String> {
    let case = match grader.case_of(task)? {
        Ok(case) => case,
        Err(pending) => return Some(pending.message),
    };
    let name = &task.name;
    // A missing tool shows in each example's outcome, where the user may allow it.
    if let Err(pending) = case.prove_golden(&grader.problem)
        && pending.reason != PendingReason::MissingTool
    {
        return Some(format!("{name}: {pending}"));
    }
    let part = grader.part_of(task);
    match grader.objection_to_case(part, task.case_in(part)?) {
        Ok(Some(why)) => return Some(format!("{name}: the validator rejects the input: {why}")),
        Err(pending) if pending.reason != PendingReason::MissingTool => {
            return Some(format!("{name}: {pending}"));
        }
        _ => {}
    }
    if part.advisory || case.golden.is_empty() {
        return None;
    }
    let why = grader.problem.objection(&case.input, Scope::Scored)?;
    Some(format!("{name}: it is scored, but the handout does not allow it: {why}"))
}

fn limit_warning(pipeline: &Pipeline, example: &Example, record: &Record) -> Option<String> {
    let advisory: Vec<_> =
        pipeline.grader.suite.parts.iter().filter(|part| part.advisory).collect();
    let scored =
        record.cases.iter().filter(|case| advisory.iter().all(|part| part.name != case.part));
    let worst = scored.max_by(|a, b| a.limit_usage.total_cmp(&b.limit_usage))?;
    if example.expect != Expectation::Right || worst.limit_usage <= NEAR_A_LIMIT {
        return None;
    }
    let percent = worst.limit_usage * 100.0;
    Some(format!("{} is right, and uses {percent:.0}% of a limit on {}", example.name, worst.name))
}

fn compare_scores(example: &Example, result: &SubmissionResult) -> AuditOutcome {
    let lost = result.cases.iter().find(|case| case.costs_points());
    let pending = result.cases.iter().find(|case| case.reason.is_some());
    let is_wrong = example.expect == Expectation::Wrong;
    if !is_wrong && let Some(case) = lost {
        return differs(format!("it should get everything, but fails {}", describe(case)));
    }
    let broken_rule = result.findings.iter().find(|finding| finding.is_rule());
    if !is_wrong && let Some(finding) = broken_rule {
        return differs(format!("it should be right, but breaks a rule: {}", finding.message));
    }
    if let Some(case) = pending {
        if case.reason != Some(PendingReason::Manual) {
            return AuditOutcome::NotRun(case.message.clone());
        }
        if !is_wrong {
            let case = describe(case);
            return differs(format!("it should get everything, but is left to a person on {case}"));
        }
    }
    let fails_any = result.cases.iter().any(|case| case.verdict.is_failure());
    if example.expect == Expectation::Advisory && !fails_any {
        return differs("it should fail an advisory case, but fails none");
    }
    let is_left_to_a_person =
        example.loses.iter().flatten().any(|part| waits_for_a_person(result, part));
    if is_wrong && lost.is_none() && broken_rule.is_none() && !is_left_to_a_person {
        return differs("it is wrong, but no scored case catches it");
    }
    compare_parts(example, result)
}

fn compare_parts(example: &Example, result: &SubmissionResult) -> AuditOutcome {
    let Some(declared) = &example.loses else { return AuditOutcome::AsDeclared };
    let losing =
        result.parts.iter().filter(|part| result.cases_of(part).any(CaseResult::costs_points));
    let losing: Vec<_> = losing.map(|part| &part.name).collect();
    let is_caught_in = |part: &String| losing.contains(&part) || waits_for_a_person(result, part);
    if declared.iter().all(is_caught_in) && losing.iter().all(|part| declared.contains(part)) {
        return AuditOutcome::AsDeclared;
    }
    let declared = list(declared, 9);
    differs(format!("it should lose points in {declared}, but does in {}", list(losing, 9)))
}

/// Such a part gives no points until a marker has looked, so it has caught the example too.
fn waits_for_a_person(result: &SubmissionResult, part: &str) -> bool {
    result.cases.iter().any(|case| case.part == part && case.reason == Some(PendingReason::Manual))
}

fn compare_hunt(
    pipeline: &Pipeline,
    example: &Example,
    record: &Record,
    result: &SubmissionResult,
) -> AuditOutcome {
    if let Some(reason) = record.hunt_failure() {
        return differs(format!("the hunt failed: {reason}"));
    }
    let lines: Vec<_> = result.findings.iter().filter_map(|finding| finding.line).collect();
    if let Some(line) = example.crash_line.filter(|line| !lines.contains(line)) {
        let given =
            lines.first().map_or("no line is given".to_owned(), |it| format!("{it} is given"));
        return differs(format!("it should crash on line {line}, but {given}"));
    }
    match record.explanation() {
        Some(found) if example.expect == Expectation::Right => differs(format!(
            "it should be right, but fails on a {}: {}",
            found.about,
            found.outcome()
        )),
        None if explain::is_sure_to_find(&pipeline.grader.suite, record) => {
            differs("it fails a case, but the hunt finds nothing")
        }
        _ => {
            let mistakes = result.explanations().flat_map(Explanation::mistakes);
            let names = list(mistakes.map(|mistake| &mistake.name), usize::MAX);
            compare_mistake(example, Some(names.as_str()).filter(|names| !names.is_empty()))
        }
    }
}

fn compare_mistake(example: &Example, named: Option<&str>) -> AuditOutcome {
    let declared = example.mistake.as_deref();
    if example.known_miss && named.is_none() {
        return AuditOutcome::KnownMiss;
    }
    if example.known_miss && named == declared {
        return differs("its mistake is named rightly, so remove its `known_miss`");
    }
    if named == declared {
        return AuditOutcome::AsDeclared;
    }
    let named = named.unwrap_or("none");
    let declared = declared.unwrap_or("none");
    differs(format!("its mistake should be named as {declared}, but is named as {named}"))
}

fn differs(how: impl Into<String>) -> AuditOutcome {
    AuditOutcome::Differs(how.into())
}

fn describe(case: &CaseResult) -> String {
    format!("{}/{}: {}", case.part, case.name, case.outcome())
}
