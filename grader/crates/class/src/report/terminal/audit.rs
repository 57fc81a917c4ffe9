//! Which case catches which mistake, and where examples or a graded class show that a suite is weak.

use anstyle::Style;

use super::class::show_suspect_cases;
use super::screen::one_column;
use super::{BAD, GOOD, HEADING, PLAIN, QUIET, Screen, Verbosity, WAITING};
use crate::Results;
use crate::report::behaviour;
use model::text::{count, decode, excerpt, list, points};
use model::{
    Audit, AuditOutcome, Audited, CaseResult, CatchingInput, ClassAudit, Expectation,
    SubmissionResult,
};

/// The report of `grader audit`.
pub fn audit(audit: &Audit, verbosity: Verbosity) -> Screen {
    let mut screen = Screen::default();
    let mut titles = ["example", "score", "caught by"].map(String::from).to_vec();
    if audit.examples.iter().any(|example| example.result.explanation.is_some()) {
        titles.extend(["hunt found", "mistake"].map(String::from));
    }
    let mut rows = vec![(HEADING, titles)];
    for example in &audit.examples {
        rows.push(example_row(example, verbosity));
    }
    screen.table(rows);
    if verbosity == Verbosity::Verbose {
        let title = "Wrong examples that each case catches";
        screen.section(HEADING, title, case_rows(audit), usize::MAX);
    }
    screen.section(WAITING, "Warnings", one_column(&warnings(audit)), usize::MAX);
    screen.section(BAD, "Cases that are not valid", one_column(&audit.faults), usize::MAX);
    for example in &audit.examples {
        if let AuditOutcome::Differs(how) = &example.outcome {
            screen.heading(BAD, format!("{}: {how}", example.result.id));
            screen.block(2, &example.about);
        }
    }
    conclude(&mut screen, audit);
    screen
}

/// The audit's own warnings, and each reason why an example could not run.
fn warnings(audit: &Audit) -> Vec<String> {
    let mut warnings = audit.warnings.clone();
    for example in &audit.examples {
        if let AuditOutcome::NotRun(why) = &example.outcome {
            let warning = format!("not decided: {why}");
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
    }
    warnings
}

/// Says how many examples were checked. An audit that could not run them all does not pass.
fn conclude(screen: &mut Screen, audit: &Audit) {
    let mut agreed = 0;
    let mut not_run = 0;
    let mut known_misses = Vec::new();
    for example in &audit.examples {
        match example.outcome {
            AuditOutcome::AsDeclared => agreed += 1,
            AuditOutcome::NotRun(_) => not_run += 1,
            AuditOutcome::KnownMiss => known_misses.push(&example.result.id),
            AuditOutcome::Differs(_) => {}
        }
    }
    let all = count(audit.examples.len(), "example");
    let ran = audit.examples.len() - not_run;
    if audit.has_failed() {
        screen.heading(BAD, format!("The audit fails: {agreed} of {all} get what they should"));
    } else if not_run > 0 {
        screen.heading(WAITING, format!("The audit is incomplete: only {ran} of {all} could run"));
        screen.line(WAITING, format!("{agreed} of those get what they should"));
    } else {
        screen.heading(GOOD, format!("The audit passes: {agreed} of {all} get what they should"));
    }
    if audit.has_failed() && not_run > 0 {
        screen.line(WAITING, format!("{not_run} could not run"));
    }
    if !known_misses.is_empty() {
        let number = known_misses.len();
        let names = list(known_misses, usize::MAX);
        screen
            .line(WAITING, format!("Known misses, whose mistake is not named ({number}): {names}"));
    }
}

fn example_row(example: &Audited, verbosity: Verbosity) -> (Style, Vec<String>) {
    let style = match example.outcome {
        AuditOutcome::AsDeclared => PLAIN,
        AuditOutcome::NotRun(_) | AuditOutcome::KnownMiss => WAITING,
        AuditOutcome::Differs(_) => BAD,
    };
    let result = &example.result;
    let mut cells = vec![result.id.clone(), points(result.score), caught_by(example, verbosity)];
    if let Some(found) = &result.explanation {
        cells.push(found.about.clone());
        let mistakes = result.explanations().flat_map(|found| found.mistakes());
        cells.push(list(mistakes.map(|mistake| &mistake.name), usize::MAX));
    }
    (style, cells)
}

/// The cases that an example fails. A wrong example is caught only by a case that costs points.
fn caught_by(example: &Audited, verbosity: Verbosity) -> String {
    let is_wrong = example.expect == Expectation::Wrong;
    let mut names = Vec::new();
    for case in &example.result.cases {
        let catches = if is_wrong { case.costs_points() } else { case.verdict.is_failure() };
        if catches {
            names.push(&case.name);
        }
    }
    let broken_rules = example.result.findings.iter().filter(|finding| finding.is_rule());
    names.extend(broken_rules.map(|finding| &finding.message));
    if is_wrong && names.is_empty() {
        return "nothing".to_owned();
    }
    list(names, verbosity.limit(2))
}

fn case_rows(audit: &Audit) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    // Every example has the same cases, in the same order.
    if let Some(first) = audit.examples.first() {
        for (index, case) in first.result.cases.iter().enumerate() {
            rows.push(case_row(audit, index, case));
        }
    }
    rows
}

/// How many examples the case at `index` catches, and which of them no other case catches.
fn case_row(audit: &Audit, index: usize, case: &CaseResult) -> Vec<String> {
    let mut caught = 0;
    let mut caught_only_here = Vec::new();
    for Audited { result, .. } in &audit.examples {
        if result.cases[index].verdict.is_failure() {
            caught += 1;
            if !case.advisory && loses_points_on_one_case(result) {
                caught_only_here.push(&result.id);
            }
        }
    }
    let mut remark = String::new();
    if !caught_only_here.is_empty() {
        remark = format!("the only one to catch {}", list(caught_only_here, 3));
    }
    vec![format!("{}/{}", case.part, case.name), caught.to_string(), remark]
}

fn loses_points_on_one_case(result: &SubmissionResult) -> bool {
    result.cases.iter().filter(|case| case.costs_points()).count() == 1
}

/// The report of `grader audit --class`, and whether it finds fault with the suite.
pub fn class_audit(audit: &ClassAudit, results: &Results, verbosity: Verbosity) -> (Screen, bool) {
    let mut screen = Screen::default();
    show_suspect_cases(&mut screen, results, verbosity);
    for input in audit.suspects.iter().take(verbosity.limit(1)) {
        show_suspect(&mut screen, input, audit.accepted, verbosity);
    }
    let faults: Vec<_> = audit.faults.iter().map(ToString::to_string).collect();
    screen.section(BAD, "Faults of the suite", one_column(&faults), usize::MAX);
    let not_hunted = audit.not_hunted.iter().map(|(id, why)| vec![id.clone(), why.clone()]);
    screen.section(WAITING, "Could not be hunted in", not_hunted.collect(), verbosity.limit(5));
    for (number, input) in (1..).zip(&audit.proposals) {
        let caught = count(input.catches.len(), "program");
        screen.heading(HEADING, format!("New case {number}, for {}, catches {caught}", input.part));
        screen.line(PLAIN, format!("  {}", list(&input.catches, verbosity.limit(5))));
        show_input(&mut screen, input, verbosity);
    }
    let accepted = count(audit.accepted, "program");
    if audit.wrong.is_empty() {
        let style = if audit.suspects.is_empty() { GOOD } else { WAITING };
        screen
            .heading(style, format!("Of {accepted} with full marks, none was shown to be wrong."));
    } else {
        let wrong = audit.wrong.len();
        screen.heading(BAD, format!("Wrong programs have full marks: {wrong} of {accepted}."));
        screen.line(PLAIN, list(&audit.wrong, usize::MAX));
    }
    if let Some(lack) = audit.lack {
        screen.line(WAITING, "Only the suite's own cases could be tried.");
        screen.line(WAITING, lack.to_string());
    }
    let is_sound = audit.wrong.is_empty()
        && audit.suspects.is_empty()
        && audit.faults.is_empty()
        && behaviour::suspect_cases(results).is_empty();
    (screen, !is_sound)
}

fn show_suspect(screen: &mut Screen, input: &CatchingInput, accepted: usize, verbosity: Verbosity) {
    let failing = input.catches.len();
    screen.heading(BAD, "The reference is the suspect");
    screen.line(PLAIN, format!("  {failing} of {accepted} with full marks disagree with it here."));
    screen.line(PLAIN, "  Check its answer, and that the handout allows this input.");
    screen.line(PLAIN, format!("  {}", list(&input.catches, verbosity.limit(5))));
    show_input(screen, input, verbosity);
}

fn show_input(screen: &mut Screen, input: &CatchingInput, verbosity: Verbosity) {
    let run = &input.case.run;
    let answer = input.case.answer().and_then(|golden| golden.bytes.clone()).unwrap_or_default();
    let mut texts = Vec::new();
    if !run.args.is_empty() {
        texts.push(("Arguments".to_owned(), run.args.join(" ")));
    }
    texts.push(("Input".to_owned(), decode(&run.stdin)));
    texts.push(("The reference's answer".to_owned(), decode(&answer)));
    if let Some((output, programs)) = &input.commonest {
        texts.push((format!("The answer of {}", count(*programs, "program")), output.clone()));
    }
    for (title, text) in texts {
        screen.line(QUIET, format!("  {title}:"));
        screen.block(4, &excerpt(&text, verbosity.limit(12)));
    }
}
