//! Which case catches which mistake, and where a suite falls short.

use super::{BAD, GOOD, HEADING, PLAIN, Screen, WAITING};
use crate::model::{Audit, AuditOutcome, Audited, CaseResult, Expectation};
use crate::text::{count, list, points};

pub fn audit(audit: &Audit, verbose: bool) -> Screen {
    let mut screen = Screen::default();
    let heading = (HEADING, ["example", "score", "caught by"].map(String::from).to_vec());
    screen.table(
        std::iter::once(heading).chain(audit.examples.iter().map(|example| row(example, verbose))),
    );
    if verbose {
        screen.section(
            HEADING,
            "Wrong examples that each case catches",
            catches(audit),
            usize::MAX,
        );
    }
    let mut warnings = audit.warnings.clone();
    for example in &audit.examples {
        if let AuditOutcome::NotRun(why) = &example.outcome {
            warnings.extend(
                Some(format!("not decided: {why}")).filter(|line| !warnings.contains(line)),
            );
        }
    }
    let lines = |lines: &[String]| lines.iter().map(|line| vec![line.clone()]).collect();
    screen.section(WAITING, "Warnings", lines(&warnings), usize::MAX);
    screen.section(BAD, "Cases that are not valid", lines(&audit.faults), usize::MAX);
    for Audited { about, result, outcome, .. } in &audit.examples {
        if let AuditOutcome::Differs(how) = outcome {
            screen.heading(BAD, format!("{}: {how}", result.id));
            screen.block(2, about);
        }
    }
    conclude(&mut screen, audit);
    screen
}

/// Says how many examples were checked. An audit that could not run them all does not pass.
fn conclude(screen: &mut Screen, audit: &Audit) {
    let (mut agreed, mut not_run, mut known_misses) = (0, 0, Vec::new());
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

fn row(example: &Audited, verbose: bool) -> (anstyle::Style, Vec<String>) {
    let counts = |case: &&CaseResult| {
        case.costs_points() || (case.verdict.is_failure() && example.expect != Expectation::Wrong)
    };
    let caught = example.result.cases.iter().filter(counts).map(|case| &case.name);
    let caught = list(caught, if verbose { usize::MAX } else { 2 });
    let caught = if caught.is_empty() && example.expect == Expectation::Wrong {
        "nothing".to_owned()
    } else {
        caught
    };
    let style = match example.outcome {
        AuditOutcome::AsDeclared => PLAIN,
        AuditOutcome::NotRun(_) | AuditOutcome::KnownMiss => WAITING,
        AuditOutcome::Differs(_) => BAD,
    };
    let mut cells = vec![example.result.id.clone(), points(example.result.score), caught];
    if let Some(found) = &example.result.explanation {
        cells.push(found.about.clone());
        cells.extend(found.mistake.as_ref().map(|mistake| mistake.name.clone()));
    }
    (style, cells)
}

fn catches(audit: &Audit) -> Vec<Vec<String>> {
    let cases = audit.examples.first().into_iter().flat_map(|first| &first.result.cases);
    let row = |(index, case): (usize, &CaseResult)| {
        let results = audit.examples.iter().map(|example| &example.result);
        let caught: Vec<_> =
            results.filter(|result| result.cases[index].verdict.is_failure()).collect();
        let alone = caught
            .iter()
            .filter(|result| result.cases.iter().filter(|case| case.costs_points()).count() == 1);
        let alone = list(alone.filter(|_| !case.advisory).map(|result| &result.id), 3);
        let alone = if alone.is_empty() { alone } else { format!("the only one to catch {alone}") };
        vec![format!("{}/{}", case.part, case.name), caught.len().to_string(), alone]
    };
    cases.enumerate().map(row).collect()
}
