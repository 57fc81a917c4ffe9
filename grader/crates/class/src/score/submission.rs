//! The points for one submission, apart from its group and its lateness.

use std::collections::HashMap;

use super::part::{self, PartStanding};
use super::without_float_error;
use model::text::quote;
use model::{
    CheckResult, Contents, DeductionResult, Grade, GradingNotice, Notice, Outcome, PartResult,
    PendingReason, Record, Rubric, RubricPart, ScoreNotice, Scoring, StudentMarks,
    SubmissionResult, Voided,
};

/// A submission's result before anyone has marked it.
pub fn unmarked(rubric: &Rubric, record: &Record) -> SubmissionResult {
    marked(rubric, record, &StudentMarks::default(), &Voided::default()).into_result()
}

/// A submission's grade with the markers' marks.
pub fn marked(rubric: &Rubric, record: &Record, marks: &StudentMarks, voided: &Voided) -> Grade {
    let mut grade = without_points(rubric, record);
    let mut standings: HashMap<&str, PartStanding> = HashMap::new();
    for line in &rubric.parts {
        let required = line.requires.iter().filter_map(|name| standings.get(name.as_str()));
        let required = required.max().cloned().unwrap_or(PartStanding::Passed);
        let checks = part::checks(line, record);
        let counted: Vec<_> = checks.iter().filter(|it| !voided.contains_key(&it.id())).collect();
        let part = part::score(line, &checks, &counted, record.contents, marks, &required);
        let notices = [
            rule_notice(line, &part, &checks, &required),
            override_notice(&part),
            // A submission with no code gets one notice, and not one for each part.
            needs_marking_notice(&part, &checks).filter(|_| record.contents != Contents::NoCode),
        ];
        grade.notices.extend(notices.into_iter().flatten().map(Notice::from));
        standings.insert(&line.name, PartStanding::of(&part, &counted, required));
        grade.result.cases.extend(checks.into_iter().map(|check| check.into_case(line, voided)));
        grade.result.parts.push(part);
    }
    grade.result.deductions = deductions(rubric, record, marks);
    grade.result.bonuses = bonuses(marks);
    grade.result.comment = marks.comments.join("\n");
    set_totals(&mut grade.result);
    grade
}

/// A grade with only the facts that the record holds.
fn without_points(rubric: &Rubric, record: &Record) -> Grade {
    let mut grade = Grade::of(record);
    let mut build_logs = vec![record.build_log.as_str()];
    let fakes_tests = |it: &Notice| matches!(it, Notice::Grading(GradingNotice::FakesTests(_)));
    for case in &record.cases {
        if !rubric.part(&case.part).is_some_and(|part| part.hides(&case.name)) {
            grade.notices.extend_from_slice(&case.notices);
            if !build_logs.contains(&case.log.as_str()) {
                build_logs.push(&case.log);
            }
        } else if case.notices.iter().any(fakes_tests) {
            // How it does so may name a hidden test.
            let place = format!("it does so in the part {}", quote(&case.part));
            grade.notices.push(GradingNotice::FakesTests(place).into());
        }
    }
    build_logs.retain(|log| !log.is_empty());
    grade.result.build_log = build_logs.join("\n");
    if let Some(reason) = record.hunt_failure() {
        grade.notices.push(GradingNotice::HuntFailed(reason.to_owned()).into());
    }
    for fault in record.suite_faults() {
        grade.notices.push(GradingNotice::SuiteFault(fault.clone()).into());
    }
    grade
}

/// Says why a part earned less than its own checks suggest.
fn rule_notice(
    line: &RubricPart,
    part: &PartResult,
    checks: &[CheckResult],
    required: &PartStanding,
) -> Option<ScoreNotice> {
    let earns_some = checks.iter().any(|check| check.outcome.credit() > 0.0);
    if line.advisory || !earns_some || part.override_reason.is_some() {
        return None;
    }
    let name = line.name.clone();
    if let PartStanding::Failed(required) = required {
        return Some(ScoreNotice::RequiredPartFailed { part: name, required: required.clone() });
    }
    let has_lost = part.score + part.pending < line.points;
    (line.scoring == Scoring::Lowest && has_lost)
        .then_some(ScoreNotice::LowestCheckCounts { part: name })
}

fn override_notice(part: &PartResult) -> Option<ScoreNotice> {
    let reason = part.override_reason.clone()?;
    let from = part.original_score?;
    Some(ScoreNotice::Overridden { part: part.name.clone(), from, to: part.score, reason })
}

/// A notice for the first check that waits for a person, if the part has points pending.
fn needs_marking_notice(part: &PartResult, checks: &[CheckResult]) -> Option<ScoreNotice> {
    for check in checks {
        if let Outcome::Pending(pending) = &check.outcome
            && pending.reason == PendingReason::Manual
            && part.pending > 0.0
        {
            let reason = pending.message.clone();
            return Some(ScoreNotice::NeedsMarking { part: part.name.clone(), reason });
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

/// A bonus is outside every part, so that a student with full points gets it too.
fn bonuses(marks: &StudentMarks) -> Vec<DeductionResult> {
    let items = marks.items.values().flatten().map(|item| (&item.text, &item.deduct));
    let given = items.chain(&marks.points).filter(|(_, taken)| **taken < 0.0);
    given.map(|(name, taken)| DeductionResult { name: name.clone(), points: -taken }).collect()
}

fn set_totals(result: &mut SubmissionResult) {
    let parts = result.parts.iter();
    let earned: f64 = parts.clone().map(|part| part.score).sum();
    let deducted: f64 = result.deductions.iter().map(|deduction| deduction.points).sum();
    let added: f64 = result.bonus_points();
    result.score = without_float_error(f64::max(earned + added - deducted, 0.0));
    result.pending = without_float_error(parts.clone().map(|part| part.pending).sum());
    let in_maximum = parts.filter(|part| !part.bonus && !part.skipped);
    result.max_score = without_float_error(in_maximum.map(|part| part.max_score).sum());
}
