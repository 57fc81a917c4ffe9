//! A graded class on one screen: what needs the TA first, then how the class did.

use std::path::Path;

use super::{BAD, HEADING, PLAIN, Screen, WAITING};
use crate::model::{CaseResult, PendingReason, Results, Summary};
use crate::report::overview::{self, Students};
use crate::report::{GRADES, INDEX};
use crate::text::{clip, count, list, points, seconds};

pub fn class(summary: &Summary, folder: &Path, verbose: bool) -> Screen {
    let Summary { results, moves, warnings, regraded, students_cpu } = summary;
    let (most, few) = if verbose { (usize::MAX, usize::MAX) } else { (5, 3) };
    let short = |text: &str, width| if verbose { text.to_owned() } else { clip(text, width) };
    let by_cause = |groups: Vec<(String, Students)>| {
        let row = |(why, students): (String, Students)| {
            vec![format!(
                "{}: {why}",
                list(students.iter().map(|result| short(&result.id, 32)), few - 1)
            )]
        };
        groups.into_iter().map(row).collect()
    };
    let mut screen = Screen::default();
    screen.section(BAD, "Could not be graded", by_cause(overview::holds(results)), most);
    let mut concerns: Vec<_> =
        by_cause([overview::flags(results), overview::unbuilt(results)].concat());
    concerns.extend(
        overview::loose_ends(results, few).iter().chain(warnings).map(|line| vec![line.clone()]),
    );
    screen.section(WAITING, "Needs a look", concerns, most);
    let moved = moves.iter().map(|moved| {
        let new = moved.new.map_or("none".to_owned(), points);
        vec![short(&moved.id, 32), format!("{} -> {new}", points(moved.old)), moved.why.clone()]
    });
    screen.section(HEADING, "Scores that moved", moved.collect(), most.max(20));
    let failed = results.submissions.iter().filter_map(|result| {
        let case = result.cases.iter().find(|case| case.costs_points())?;
        Some((
            result.score,
            vec![short(&result.id, 28), points(result.score), short(&case.outcome(), 42)],
        ))
    });
    let mut failed: Vec<_> = failed.collect();
    failed.sort_by(|a, b| a.0.total_cmp(&b.0));
    screen.section(HEADING, "Lowest scores", failed.into_iter().map(|(_, row)| row).collect(), few);
    let mistakes = overview::mistakes(results).into_iter().take(few);
    let mistakes =
        mistakes.map(|(mistake, students)| vec![mistake.name.clone(), students.len().to_string()]);
    screen.section(HEADING, "Commonest mistakes", mistakes.collect(), usize::MAX);
    screen.section(
        HEADING,
        "Full points",
        pass_rates(results).into_iter().filter(|_| verbose).collect(),
        usize::MAX,
    );

    let all = &results.submissions;
    screen.heading(
        HEADING,
        format!(
            "{} ({regraded} run now): {}",
            count(all.len(), "submission"),
            overview::average(results)
        ),
    );
    if verbose {
        screen.line(PLAIN, format!("Builds and runs took {} of CPU time.", seconds(*students_cpu)));
    }
    screen.line(PLAIN, format!("See {} and {GRADES} beside it.", folder.join(INDEX).display()));
    let unmarked = all.iter().filter(|result| result.waits_for(PendingReason::Manual)).count();
    if unmarked > 0 {
        screen.line(
            PLAIN,
            format!(
                "{unmarked} to mark: fill in {}, then run this again or `grader export`.",
                folder.join("marks.csv").display()
            ),
        );
    }
    screen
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
