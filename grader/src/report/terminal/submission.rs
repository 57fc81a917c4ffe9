//! One student's grade: what went wrong, then the rubric.

use anstyle::Style;

use super::{BAD, GOOD, HEADING, PLAIN, QUIET, Screen, WAITING};
use crate::model::{CaseResult, SubmissionResult, Verdict};
use crate::report::rubric::{self, Tone};
use crate::text::{excerpt, points};

pub fn submission(result: &SubmissionResult, verbose: bool, save: &str) -> Screen {
    let mut screen = Screen::default();
    if let Some(found) = &result.explanation {
        super::explanation(&mut screen, found, save);
        screen.gap();
    }
    if verbose {
        every_case(&mut screen, result);
    } else {
        first_failures(&mut screen, result);
    }
    screen.gap();
    screen.table(rubric::lines(result).into_iter().map(rubric_row));
    screen.gap();
    for note in result.flags.iter().chain(&result.notes) {
        screen.line(QUIET, format!("note: {note}"));
    }
    let pending = if result.pending > 0.0 {
        format!(", {} pending", points(result.pending))
    } else {
        String::new()
    };
    screen.heading(
        HEADING,
        format!("{}: {} of {}{pending}", result.id, points(result.score), points(result.max_score)),
    );
    screen
}

fn style(case: &CaseResult) -> Style {
    match case.verdict {
        Verdict::Accepted => GOOD,
        Verdict::Skipped => QUIET,
        _ if case.costs_points() => BAD,
        _ => WAITING,
    }
}

fn headline(screen: &mut Screen, case: &CaseResult) {
    screen.line(style(case), format!("{}/{}: {}", case.part, case.name, case.outcome()));
}

fn details(screen: &mut Screen, case: &CaseResult, lines: usize) {
    screen.block(4, &excerpt(&case.diff, lines));
    if !case.stderr.is_empty() {
        screen.line(QUIET, "    on stderr:");
        screen.block(4, &excerpt(&case.stderr, lines / 2));
    }
}

fn every_case(screen: &mut Screen, result: &SubmissionResult) {
    screen.block(0, &result.build_log);
    screen.gap();
    for case in &result.cases {
        headline(screen, case);
        details(screen, case, usize::MAX);
    }
    screen.gap();
    result.evidence.iter().for_each(|fact| screen.line(PLAIN, format!("for the marker: {fact}")));
}

/// One case for each part, and each cause only once.
fn first_failures(screen: &mut Screen, result: &SubmissionResult) {
    let is_unsettled =
        |case: &&CaseResult| case.verdict.is_failure() || case.verdict == Verdict::NotRun;
    let mut firsts: Vec<_> =
        result.parts.iter().filter_map(|part| result.cases_of(part).find(is_unsettled)).collect();
    firsts.sort_by_key(|case| (case.advisory, case.bonus));
    let mut shown: Vec<&CaseResult> = Vec::new();
    for case in firsts {
        if shown.iter().any(|earlier| earlier.outcome() == case.outcome()) {
            continue;
        }
        headline(screen, case);
        if shown.is_empty() && case.verdict == Verdict::BuildFailed {
            screen.block(4, &excerpt(&result.build_log, 10));
        } else if shown.is_empty() && result.explanation.is_none() {
            details(screen, case, 10);
        }
        shown.push(case);
    }
}

fn rubric_row(line: rubric::Line) -> (Style, Vec<String>) {
    let style = match line.tone {
        Tone::Good => GOOD,
        Tone::Bad => BAD,
        Tone::Wait => WAITING,
        Tone::Quiet => QUIET,
    };
    (style, vec![line.name, line.score, line.state])
}
