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
        if let AuditOutcome::Undecided(why) = &example.finding {
            warnings.extend(
                Some(format!("not decided: {why}")).filter(|line| !warnings.contains(line)),
            );
        }
    }
    let lines = |lines: &[String]| lines.iter().map(|line| vec![line.clone()]).collect();
    screen.section(WAITING, "Warnings", lines(&warnings), usize::MAX);
    screen.section(BAD, "Cases that are not valid", lines(&audit.faults), usize::MAX);
    for Audited { about, result, finding, .. } in &audit.examples {
        if let AuditOutcome::Differs(how) = finding {
            screen.heading(BAD, format!("{}: {how}", result.id));
            screen.block(2, about);
        }
    }
    let agreed =
        audit.examples.iter().filter(|example| example.finding == AuditOutcome::AsDeclared).count();
    let (style, verdict) = if audit.passes() { (GOOD, "passes") } else { (BAD, "fails") };
    let examples = count(audit.examples.len(), "example");
    screen.heading(
        style,
        format!("The audit {verdict}: {agreed} of {examples} get what they should"),
    );
    screen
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
    let style = match example.finding {
        AuditOutcome::AsDeclared => PLAIN,
        AuditOutcome::Undecided(_) => WAITING,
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
