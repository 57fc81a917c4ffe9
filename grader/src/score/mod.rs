//! Turns records and a marker's sheets into points.

mod class;
#[cfg(test)]
mod tests;

use crate::marks::{self, Marks, StudentMarks, Voided};
use crate::model::{
    CaseResult, Check, Contents, DeductionResult, Part, PartResult, Pending, PendingReason, Record,
    Scoring, SubmissionResult, Suite, Verdict,
};
use crate::text::points;
pub use class::{PARTNERS_CODE, class};

/// A submission's points before anyone has marked it.
pub fn unmarked(suite: &Suite, record: &Record) -> SubmissionResult {
    submission(suite, record, &StudentMarks::default(), &Voided::default())
}

fn submission(
    suite: &Suite,
    record: &Record,
    marks: &StudentMarks,
    voided: &Voided,
) -> SubmissionResult {
    let mut result = describe(suite, record);
    for part in &suite.parts {
        let mut cases = cases(part, record);
        let mut scored = match part.check {
            Check::Manual => manual(
                part,
                marks.points.get(&part.name).copied(),
                record.contents == Contents::Program,
            ),
            _ => automatic(part, &cases),
        };
        let original = scored.score;
        for case in &mut cases {
            case.voided = voided.get(&(part.name.clone(), case.name.clone())).cloned();
        }
        if cases.iter().any(|case| case.voided.is_some()) {
            scored = PartResult { original_score: Some(original), ..automatic(part, &cases) };
        }
        if let Some(&score) = marks.overrides.get(&part.name) {
            let (original_score, override_reason) = (Some(original), Some(marks.reason.clone()));
            scored = PartResult {
                score,
                pending: 0.0,
                reason: None,
                original_score,
                override_reason,
                ..scored
            };
            let (name, from, to) = (&part.name, points(original), points(score));
            result.notes.push(format!("{name} was changed from {from} to {to}: {}", marks.reason));
        }
        let wants_a_person = cases.iter().find(|case| case.reason == Some(PendingReason::Manual));
        if let Some(case) =
            wants_a_person.filter(|_| scored.pending > 0.0 && record.contents != Contents::NoCode)
        {
            result.flags.push(format!("{} needs marking by hand: {}", part.name, case.message));
        }
        result.cases.append(&mut cases);
        result.parts.push(scored);
    }
    let taken = suite.deductions.iter().filter_map(|deduction| {
        let points = marks.points.get(&deduction.name).copied().filter(|&points| points > 0.0)?;
        Some(DeductionResult { name: deduction.name.clone(), points })
    });
    result.deductions = taken.collect();
    result.comment = marks.comments.join("\n");
    if marks.versions.iter().any(|version| *version != marks::version(&result)) {
        let advice = "check the marks, then empty the row's version cell";
        result.flags.push(format!("resubmitted after it was marked: {advice}"));
    }
    if !result.parts.iter().any(|part| part.pending > 0.0 && !part.manual) {
        result.flags.retain(|flag| flag != class::NO_CODE);
    }
    total(&mut result);
    result
}

fn describe(suite: &Suite, record: &Record) -> SubmissionResult {
    use crate::model::Audience::*;
    let words = |wanted: &[crate::model::Audience]| -> Vec<String> {
        record
            .notices
            .iter()
            .filter(|it| wanted.contains(&it.audience()))
            .map(crate::report::notices::sentence)
            .collect()
    };
    let (mut notes, mut logs) = (words(&[Student, StudentAndMarker]), vec![&record.build_log]);
    let is_hidden = |name: &str| suite.parts.iter().any(|part| part.name == name && part.hidden);
    for case in record.cases.iter().filter(|case| !is_hidden(&case.part)) {
        let new: Vec<_> = case
            .notices
            .iter()
            .map(crate::report::notices::sentence)
            .filter(|note| !notes.contains(note))
            .collect();
        notes.extend(new);
        logs.extend(Some(&case.log).filter(|log| !logs.contains(log)));
    }
    let logs: Vec<_> = logs.into_iter().map(String::as_str).filter(|log| !log.is_empty()).collect();
    SubmissionResult {
        id: record.id.clone(),
        notes,
        flags: words(&[Staff])
            .into_iter()
            .chain(record.hunt_failure().map(|why| {
                crate::report::notices::sentence(
                    &crate::model::GradingNotice::HuntFailed(why.into()).into(),
                )
            }))
            .collect(),
        evidence: words(&[Marker, StudentAndMarker]),
        build_log: logs.join("\n"),
        sources: record.sources.clone(),
        explanation: record.explanation().cloned(),
        version: record.cache_key.submission.clone(),
        sandbox: record.cache_key.sandbox.iter().map(|layer| layer.name()).collect(),
        ..SubmissionResult::default()
    }
}

/// The part's cases as the suite has them now, which may be later than the record.
fn cases(part: &Part, record: &Record) -> Vec<CaseResult> {
    let case = |name: String| match record
        .cases
        .iter()
        .find(|case| case.name == name && case.part == part.name)
    {
        Some(case) => CaseResult {
            diff: case.diff.clone(),
            stderr: case.stderr.clone(),
            ..CaseResult::new(part, &name, (&case.outcome).into())
        },
        None => CaseResult::new(
            part,
            &name,
            (&crate::model::Outcome::from(Pending::fault("it has not been run yet"))).into(),
        ),
    };
    part.check_names().into_iter().map(case).collect()
}

fn blank(part: &Part) -> PartResult {
    let Part { advisory, bonus, hidden, .. } = *part;
    PartResult {
        name: part.name.clone(),
        max_score: part.points,
        advisory,
        bonus,
        hidden,
        ..PartResult::default()
    }
}

fn manual(part: &Part, mark: Option<f64>, has_no_source: bool) -> PartResult {
    let blank = PartResult { manual: true, ..blank(part) };
    match mark {
        Some(score) => PartResult { score, ..blank },
        None if has_no_source => PartResult { skipped: true, ..blank },
        None => PartResult { pending: part.points, reason: Some(PendingReason::Manual), ..blank },
    }
}

fn automatic(part: &Part, cases: &[CaseResult]) -> PartResult {
    if cases.iter().all(|case| case.verdict == Verdict::Skipped) {
        return PartResult { skipped: true, ..blank(part) };
    }
    let counted =
        || cases.iter().filter(|case| case.voided.is_none() && case.verdict != Verdict::Skipped);
    let weight = |case: &CaseResult| part.weights.get(&case.name).copied().unwrap_or(1.0);
    let share = |of: fn(&CaseResult) -> f64| {
        counted().map(|case| weight(case) * of(case)).sum::<f64>()
            / counted().map(weight).sum::<f64>()
    };
    let has_failed = counted().any(|case| case.verdict.is_failure());
    let reason = counted().filter_map(|case| case.reason).max();
    let (score, pending) = match (part.scoring, has_failed, reason) {
        (_, false, None) => (part.points, 0.0),
        (Scoring::AllOrNothing, true, _) => (0.0, 0.0),
        (Scoring::AllOrNothing, false, Some(_)) => (0.0, part.points),
        (Scoring::Proportional, ..) => {
            // Rounding must not turn a failure into full marks.
            let most =
                if has_failed { (hundredths(part.points) - 0.01).max(0.0) } else { part.points };
            let at_best = share(|case| if case.reason.is_some() { 1.0 } else { case.credit });
            let [score, at_best] = [share(|case| case.credit), at_best]
                .map(|share| hundredths((part.points * share).min(most)));
            (score, hundredths(at_best - score))
        }
    };
    PartResult { score, pending, reason: reason.filter(|_| pending > 0.0), ..blank(part) }
}

fn total(result: &mut SubmissionResult) {
    let sum = |of: fn(&PartResult) -> f64| result.parts.iter().map(of).sum::<f64>();
    let taken: f64 = result.deductions.iter().map(|deduction| deduction.points).sum();
    result.score = exact((sum(|part| part.score) - taken).max(0.0));
    result.pending = exact(sum(|part| part.pending));
    result.max_score =
        exact(sum(|part| if part.bonus || part.skipped { 0.0 } else { part.max_score }));
}

fn hundredths(value: f64) -> f64 {
    (value * 100.0).round() / 100.0 + 0.0
}

/// Drops the binary noise of a sum, and nothing more.
fn exact(value: f64) -> f64 {
    (value * 1e6).round() / 1e6 + 0.0
}
