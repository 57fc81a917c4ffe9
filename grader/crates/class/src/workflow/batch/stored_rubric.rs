//! The rubric that a class was graded with. Format 1 did not store it, so it may be rebuilt.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::manifest::FinishedRun;
use super::publish::read_results;
use super::stale::RUN_AGAIN;
use crate::score;
use engine::suite;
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
    if suite::hash(suite) == run.suite_hash {
        return Ok(Rubric::from(suite));
    }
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
    let rubric = rebuild(&stored, Rubric::from(suite));
    check_same_scores(&rubric, run, records, &stored)?;
    Ok(rubric)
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
