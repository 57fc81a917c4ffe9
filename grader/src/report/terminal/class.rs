//! A graded class on one screen: what needs the TA first, then how the class did.

use std::collections::BTreeMap;
use std::path::Path;

use super::{BAD, HEADING, PLAIN, Screen, WAITING};
use crate::model::text::{clip, count, list, points};
use crate::model::{CaseResult, PendingReason, Results, Summary};

pub fn class(summary: &Summary, folder: &Path, verbose: bool) -> Screen {
    let Summary { results, moves, warnings, regraded } = summary;
    let (most, width) = if verbose { (usize::MAX, usize::MAX) } else { (5, 90) };
    let mut screen = Screen::default();
    screen.section(BAD, "Could not be graded", holds(results), most);
    let flags = results.submissions.iter().flat_map(|result| {
        result.flags.iter().map(|flag| vec![clip(&result.id, 32), clip(flag, width)])
    });
    screen.section(WAITING, "Needs a look", flags.collect(), most);
    let strays = (!results.strays.is_empty())
        .then(|| format!("in no submission: {}", list(&results.strays, most)));
    screen.section(
        WAITING,
        "Passed over",
        strays.iter().chain(warnings).map(|line| vec![line.clone()]).collect(),
        most,
    );
    let failed = results.submissions.iter().filter_map(|result| {
        let case = result.cases.iter().find(|case| case.costs_points())?;
        Some((
            result.score,
            vec![
                clip(&result.id, 32),
                points(result.score),
                clip(&case.outcome(), width.saturating_sub(10)),
            ],
        ))
    });
    let mut failed: Vec<_> = failed.collect();
    failed.sort_by(|a, b| a.0.total_cmp(&b.0));
    screen.section(
        HEADING,
        "Lowest scores",
        failed.into_iter().map(|(_, row)| row).collect(),
        most,
    );
    let moved = moves.iter().map(|moved| {
        let new = moved.new.map_or("none".to_owned(), points);
        vec![clip(&moved.id, 32), format!("{} -> {new}", points(moved.old)), moved.why.clone()]
    });
    screen.section(HEADING, "Scores that moved", moved.collect(), most.max(10));
    screen.section(HEADING, "Full points", pass_rates(results), usize::MAX);

    let all = &results.submissions;
    let mean = all.iter().map(|result| result.score).sum::<f64>() / all.len().max(1) as f64;
    let max = points(all.first().map_or(0.0, |result| result.max_score));
    screen.heading(
        HEADING,
        format!("{} ({regraded} run now): mean {mean:.1} of {max}", count(all.len(), "submission")),
    );
    let unmarked = all.iter().filter(|result| result.waits_for(PendingReason::Manual)).count();
    if unmarked > 0 {
        screen.line(
            PLAIN,
            format!(
                "{unmarked} to mark: fill in {}, then run this command again",
                folder.join("marks.csv").display()
            ),
        );
    }
    screen.line(PLAIN, format!("Grades: {}", folder.join(crate::report::GRADES).display()));
    screen
}

/// Each cause once, with the students whom it holds up.
fn holds(results: &Results) -> Vec<Vec<String>> {
    let mut held: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for result in &results.submissions {
        let is_ours = |reason| reason != PendingReason::Manual && result.waits_for(reason);
        for case in result.cases.iter().filter(|case| case.reason.is_some_and(is_ours)) {
            held.entry(&case.message).or_default().push(&result.id);
        }
    }
    let row = |(message, mut ids): (&str, Vec<&str>)| {
        ids.dedup();
        vec![format!("{message} ({})", list(ids, 2))]
    };
    held.into_iter().map(row).collect()
}

fn pass_rates(results: &Results) -> Vec<Vec<String>> {
    let all = &results.submissions;
    let parts = all.first().into_iter().flat_map(|first| &first.parts);
    let rates = parts.filter(|part| !part.manual && !part.advisory).map(|part| {
        let is_settled = |case: &CaseResult| !case.costs_points() && case.reason.is_none();
        let passed = all.iter().filter(|result| result.cases_of(part).all(is_settled)).count();
        vec![part.name.clone(), passed.to_string(), format!("of {}", all.len())]
    });
    rates.collect()
}
