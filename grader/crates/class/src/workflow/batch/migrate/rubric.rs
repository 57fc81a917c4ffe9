//! The rubric that a class was graded with. Format 1 did not store it, so it may be rebuilt.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::score;
use crate::workflow::batch::manifest::FinishedRun;
use crate::workflow::batch::publish::read_results;
use crate::workflow::batch::stale::RUN_AGAIN;
use model::text::quote;
use model::{
    Marks, PartResult, Record, Rubric, RubricPart, Scoring, SubmissionResult, Suite, Verdict,
};

/// The rubric of `run`, whose results are in `folders`. `suite` is `None` if it is gone.
pub fn of(
    run: &FinishedRun,
    suite: Option<&Suite>,
    folders: &[&Path],
    records: &[Record],
) -> Result<Rubric> {
    if let Some(rubric) = &run.rubric {
        return Ok(rubric.clone());
    }
    let suite = suite.context("the suite is gone, and the class cannot be scored without it")?;
    let mut stored = Vec::new();
    for folder in folders {
        let results = read_results(folder)?;
        ensure!(
            results.suite == run.suite_hash,
            "{} has no results for the suite that graded it: {RUN_AGAIN}",
            folder.display()
        );
        stored.extend(results.submissions);
    }
    let current = Rubric::from(suite);
    let rebuilt = rebuild(&stored, current.clone());
    let has_same_parts = current.parts.iter().map(outline).eq(rebuilt.parts.iter().map(outline));
    if has_same_parts && check_same_scores(&current, run, records, &stored).is_ok() {
        return Ok(current);
    }
    check_same_scores(&rebuilt, run, records, &stored)?;
    Ok(rebuilt)
}

/// What results show of a part.
fn outline(part: &RubricPart) -> impl PartialEq {
    (&part.name, part.points, part.manual, part.bonus, part.hidden, part.advisory, &part.checks)
}

/// Results do not show the deductions, or which parts are for each person. `current` gives those.
fn rebuild(stored: &[SubmissionResult], current: Rubric) -> Rubric {
    let Some(first) = stored.first() else { return current };
    let mut parts = Vec::new();
    for part in &first.parts {
        let is_all_or_nothing = stored.iter().any(|result| passed_some_for_nothing(result, part));
        parts.push(RubricPart {
            name: part.name.clone(),
            points: part.max_score,
            scoring: if is_all_or_nothing { Scoring::AllOrNothing } else { Scoring::Proportional },
            manual: part.manual,
            bonus: part.bonus,
            hidden: part.hidden,
            advisory: part.advisory,
            each_person: current.part(&part.name).is_some_and(|part| part.each_person),
            checks: first.cases_of(part).map(|case| case.name.clone()).collect(),
            ..RubricPart::default()
        });
    }
    Rubric { parts, ..current }
}

/// Whether the student earned some of a part's cases, and none of its points.
///
/// If nobody did, both ways of scoring give everyone the same points.
fn passed_some_for_nothing(result: &SubmissionResult, part: &PartResult) -> bool {
    let mut cases = result.cases_of(part);
    automatic_score(result, &part.name) == Some(0.0)
        && cases.any(|case| case.verdict == Verdict::Accepted || case.credit > 0.0)
}

/// A part's score before any override or voided case.
fn automatic_score(result: &SubmissionResult, name: &str) -> Option<f64> {
    let part = result.parts.iter().find(|part| part.name == name && !part.manual)?;
    Some(part.original_score.unwrap_or(part.score))
}

fn check_same_scores(
    rubric: &Rubric,
    run: &FinishedRun,
    records: &[Record],
    stored: &[SubmissionResult],
) -> Result<()> {
    let unmarked = Marks::default();
    for grade in score::class(rubric, &run.enrolment, records, &unmarked, run.author_rule)? {
        let Some(result) = stored.iter().find(|result| result.id == grade.result.id) else {
            continue;
        };
        for part in &grade.result.parts {
            ensure!(
                part.manual || automatic_score(result, &part.name) == Some(part.score),
                "the stored score of {} for {} does not follow from their record: {RUN_AGAIN}",
                quote(&grade.result.id),
                part.name
            );
        }
    }
    Ok(())
}
