//! Format 1 did not store its rubric. This takes it from the suite, or rebuilds it from the results.

use anyhow::{Result, ensure};

use crate::score;
use crate::workflow::batch::staleness::RUN_AGAIN;
use model::text::quote;
use model::{
    Deduction, PartResult, Record, Rubric, RubricPart, Scoring, SubmissionResult, Suite, Verdict,
};

/// The rubric that gave the `stored` results from `records`. `suite` is `None` if it is gone.
pub fn of_format_1(
    suite: Option<&Suite>,
    stored: &[SubmissionResult],
    records: &[&Record],
) -> Result<Rubric> {
    let current = suite.map(Rubric::from);
    let rebuilt = rebuild(stored, current.clone().unwrap_or_else(|| known_deductions(stored)));
    if let Some(current) = current
        && current.parts.iter().map(outline).eq(rebuilt.parts.iter().map(outline))
        && check_same_scores(&current, records, stored).is_ok()
    {
        return Ok(current);
    }
    check_same_scores(&rebuilt, records, stored)?;
    Ok(rebuilt)
}

/// With no suite, the results show only the deductions that were taken, and none's maximum.
fn known_deductions(stored: &[SubmissionResult]) -> Rubric {
    let mut rubric = Rubric::default();
    for taken in stored.iter().flat_map(|result| &result.deductions) {
        if rubric.deductions.iter().all(|known| known.name != taken.name) {
            rubric.deductions.push(Deduction {
                name: taken.name.clone(),
                max: stored[0].max_score.max(taken.points),
            });
        }
    }
    rubric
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

/// Each student's parts must be those of the record of someone in their group.
fn check_same_scores(
    rubric: &Rubric,
    records: &[&Record],
    stored: &[SubmissionResult],
) -> Result<()> {
    for result in stored {
        let group =
            records.iter().filter(|it| it.id == result.id || result.partners.contains(&it.id));
        let mut with_code =
            group.filter(|record| record.contents == model::Contents::Code).peekable();
        let is_explained = with_code.peek().is_none()
            || with_code.any(|record| {
                let parts = score::unmarked(rubric, record).parts;
                parts
                    .iter()
                    .all(|it| it.manual || automatic_score(result, &it.name) == Some(it.score))
            });
        ensure!(
            is_explained,
            "the stored score of {} does not follow from their record: {RUN_AGAIN}",
            quote(&result.id)
        );
    }
    Ok(())
}
