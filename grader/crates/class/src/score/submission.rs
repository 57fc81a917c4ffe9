//! The points for one submission, apart from its group and its lateness.

use std::collections::HashMap;

use super::part::{self, Standing};
use super::rounding::without_float_error;
use model::text::quote;
use model::{
    CaseRecord, Contents, DeductionResult, Grade, GradingNotice, Notice, Outcome, PartGrade,
    PartResult, PendingReason, Record, Rubric, RubricPart, ScoreNotice, Scoring, StudentMarks,
    Voided, version_label,
};

/// A submission's grade before anyone has marked it.
pub fn unmarked(rubric: &Rubric, record: &Record) -> Grade {
    marked(rubric, record, &StudentMarks::default(), &Voided::default())
}

/// A submission's grade with the markers' marks.
pub fn marked(rubric: &Rubric, record: &Record, marks: &StudentMarks, voided: &Voided) -> Grade {
    let mut grade = without_points(rubric, record);
    let mut standings: HashMap<&str, Standing> = HashMap::new();
    for line in &rubric.parts {
        let required = line.requires.iter().filter_map(|name| standings.get(name.as_str()));
        let required = required.max().cloned().unwrap_or(Standing::Passed);
        let part = part::score(line, record, marks, voided, &required);
        grade.notices.extend(rule_notice(line, &part, &required).map(Notice::from));
        standings.insert(&line.name, Standing::of(&part, required));
        if let Some(notice) = override_notice(&part.result) {
            grade.notices.push(notice.into());
        }
        // A submission with no code gets one notice, and not one for each part.
        if record.contents != Contents::NoCode
            && let Some(notice) = needs_marking_notice(&part)
        {
            grade.notices.push(notice.into());
        }
        grade.parts.push(part);
    }
    grade.deductions = deductions(rubric, record, marks);
    grade.comments.clone_from(&marks.comments);
    let version = version_label(&grade.submission_hash);
    if marks.versions.iter().any(|marked_version| *marked_version != version) {
        grade.notices.push(ScoreNotice::Resubmitted.into());
    }
    set_totals(&mut grade);
    grade
}

/// A grade with only the facts that the record holds.
fn without_points(rubric: &Rubric, record: &Record) -> Grade {
    let mut grade = Grade {
        id: record.id.clone(),
        notices: record.notices.clone(),
        violations: record.violations.clone(),
        explanation: record.explanation().cloned(),
        feedback: record.hunt.as_ref().map(|hunt| hunt.feedback.clone()).unwrap_or_default(),
        sources: record.sources.clone(),
        submission_hash: record.cache_key.submission.clone(),
        sandbox: record.cache_key.sandbox.clone(),
        ..Grade::default()
    };
    add_build_log(&mut grade, &record.build_log);
    for case in &record.cases {
        if !is_hidden(rubric, case) {
            grade.notices.extend_from_slice(&case.notices);
            add_build_log(&mut grade, &case.log);
        } else if case
            .notices
            .iter()
            .any(|it| matches!(it, Notice::Grading(GradingNotice::FakesTests(_))))
        {
            // How it does so may name a hidden test.
            let place = format!("it does so in the part {}", quote(&case.part));
            grade.notices.push(GradingNotice::FakesTests(place).into());
        }
    }
    if let Some(reason) = record.hunt_failure() {
        grade.notices.push(GradingNotice::HuntFailed(reason.to_owned()).into());
    }
    for fault in record.suite_faults() {
        grade.notices.push(GradingNotice::SuiteFault(fault.clone()).into());
    }
    grade
}

fn is_hidden(rubric: &Rubric, case: &CaseRecord) -> bool {
    rubric.part(&case.part).is_some_and(|part| part.hides(&case.name))
}

fn add_build_log(grade: &mut Grade, log: &String) {
    if !log.is_empty() && !grade.build_logs.contains(log) {
        grade.build_logs.push(log.clone());
    }
}

/// Says why a part earned less than its own checks suggest.
fn rule_notice(line: &RubricPart, part: &PartGrade, required: &Standing) -> Option<ScoreNotice> {
    let earns_some = part.checks.iter().any(|check| check.outcome.credit() > 0.0);
    if line.advisory || !earns_some || part.result.override_reason.is_some() {
        return None;
    }
    let name = line.name.clone();
    if let Standing::Failed(required) = required {
        return Some(ScoreNotice::RequiredPartFailed { part: name, required: required.clone() });
    }
    let has_lost = part.result.score + part.result.pending < line.points;
    (line.scoring == Scoring::Lowest && has_lost)
        .then_some(ScoreNotice::LowestCheckCounts { part: name })
}

fn override_notice(part: &PartResult) -> Option<ScoreNotice> {
    let reason = part.override_reason.clone()?;
    let from = part.original_score?;
    Some(ScoreNotice::Overridden { part: part.name.clone(), from, to: part.score, reason })
}

/// A notice for the first check that waits for a person, if the part has points pending.
fn needs_marking_notice(part: &PartGrade) -> Option<ScoreNotice> {
    for check in &part.checks {
        if let Outcome::Pending(pending) = &check.outcome
            && pending.reason == PendingReason::Manual
            && part.result.pending > 0.0
        {
            let reason = pending.message.clone();
            return Some(ScoreNotice::NeedsMarking { part: part.result.name.clone(), reason });
        }
    }
    None
}

fn deductions(rubric: &Rubric, record: &Record, marks: &StudentMarks) -> Vec<DeductionResult> {
    let mut taken = Vec::new();
    for deduction in &rubric.deductions {
        let breaks_rule = record.violations.iter().any(|found| found.rule == deduction.name);
        let unmarked = if breaks_rule { deduction.max } else { 0.0 };
        let points = marks.points.get(&deduction.name).copied().unwrap_or(unmarked);
        if points > 0.0 {
            taken.push(DeductionResult { name: deduction.name.clone(), points });
        }
    }
    // A marker may take a deduction that the suite did not foresee.
    for (name, &points) in &marks.points {
        let is_foreseen = rubric.deductions.iter().any(|deduction| deduction.name == *name);
        if points > 0.0 && !is_foreseen && rubric.part(name).is_none() {
            taken.push(DeductionResult { name: name.clone(), points });
        }
    }
    taken
}

fn set_totals(grade: &mut Grade) {
    let mut earned = 0.0;
    let mut pending = 0.0;
    let mut max_score = 0.0;
    for PartGrade { result, .. } in &grade.parts {
        earned += result.score;
        pending += result.pending;
        if !result.bonus && !result.skipped {
            max_score += result.max_score;
        }
    }
    let deducted: f64 = grade.deductions.iter().map(|deduction| deduction.points).sum();
    grade.score = without_float_error(f64::max(earned - deducted, 0.0));
    grade.pending = without_float_error(pending);
    grade.max_score = without_float_error(max_score);
}
