//! The points for one line of the rubric.

use super::rounding::{to_hundredths, without_float_error};
use model::{
    CaseRecord, CheckGrade, CheckId, Contents, Outcome, PartGrade, PartResult, Pending,
    PendingReason, Record, RubricPart, Scoring, SkipReason, StudentMarks, Voided,
};

/// Whether a submission has passed all of a part, for the parts that require it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Passed,
    Pending(PendingReason),
    /// The name of the part that was failed.
    Failed(String),
}

impl Standing {
    /// The standing in a part that is scored. `required` is that in the parts that it requires.
    pub fn of(part: &PartGrade, required: Standing) -> Standing {
        let result = &part.result;
        let failed = || Standing::Failed(result.name.clone());
        if result.override_reason.is_some() {
            return if result.score >= result.max_score { Standing::Passed } else { failed() };
        }
        let counted = part.checks.iter().filter(|check| check.voided.is_none());
        let standings = counted.map(|check| match &check.outcome {
            Outcome::Passed { .. } | Outcome::Skipped(_) => Standing::Passed,
            Outcome::Pending(pending) => Standing::Pending(pending.reason),
            Outcome::Failed(_) => failed(),
        });
        standings.fold(required, Standing::max)
    }

    /// Takes a part's points away, or holds them, unless the parts that it requires are passed.
    fn apply_to(&self, result: &mut PartResult) {
        match *self {
            Standing::Passed => {}
            Standing::Pending(_) if result.score == 0.0 => {}
            Standing::Pending(reason) => {
                result.pending = without_float_error(result.pending + result.score);
                result.score = 0.0;
                result.reason = result.reason.max(Some(reason));
            }
            Standing::Failed(_) => (result.score, result.pending, result.reason) = (0.0, 0.0, None),
        }
    }
}

/// Scores one part. Voided checks are left out, and an override replaces the score.
///
/// `required` is the standing in the parts that it requires.
pub fn score(
    part: &RubricPart,
    record: &Record,
    marks: &StudentMarks,
    voided: &Voided,
    required: &Standing,
) -> PartGrade {
    let checks: Vec<_> = part.checks.iter().map(|name| check(part, name, record, voided)).collect();
    let mut result = if part.manual {
        manual(part, marks.points.get(&part.name).copied(), record.contents)
    } else {
        automatic(part, &checks, VoidedChecks::Counted)
    };
    required.apply_to(&mut result);
    let original_score = result.score;
    if checks.iter().any(|check| check.voided.is_some()) {
        result = automatic(part, &checks, VoidedChecks::LeftOut);
        required.apply_to(&mut result);
        result.original_score = Some(original_score);
    }
    if let Some(&score) = marks.overrides.get(&part.name) {
        result.score = score;
        result.pending = 0.0;
        result.reason = None;
        result.original_score = Some(original_score);
        result.override_reason =
            Some(marks.reasons.get(&part.name).unwrap_or(&marks.reason).clone());
    }
    result.items = marks.items.get(&part.name).cloned().unwrap_or_default();
    PartGrade { result, checks }
}

/// The rubric may be newer than the record. A check that the record lacks is pending.
fn check(part: &RubricPart, name: &str, record: &Record, voided: &Voided) -> CheckGrade {
    let id = CheckId { part: part.name.clone(), name: name.to_owned() };
    let voided = voided.get(&id).cloned();
    let found = record.cases.iter().find(|case| case.name == name && case.part == part.name);
    let CaseRecord { outcome, diff, details, input, command, stderr, .. } = match found {
        Some(case) => case.clone(),
        None => CaseRecord::new(&part.name, name, Pending::fault("it has not been run yet").into()),
    };
    let hidden = part.hides(name);
    CheckGrade { name: id.name, hidden, outcome, voided, diff, details, input, command, stderr }
}

/// A result with nothing earned and nothing pending.
fn unscored(part: &RubricPart) -> PartResult {
    PartResult {
        name: part.name.clone(),
        max_score: part.points,
        manual: part.manual,
        advisory: part.advisory,
        bonus: part.bonus,
        hidden: part.hidden,
        cap: match part.scoring {
            Scoring::Proportional | Scoring::Lowest => None,
            Scoring::AllOrNothing => Some(0.0),
            Scoring::Capped { cap } => Some(cap),
        },
        ..PartResult::default()
    }
}

fn manual(part: &RubricPart, mark: Option<f64>, contents: Contents) -> PartResult {
    let mut result = unscored(part);
    if let Some(score) = mark {
        result.score = score;
    } else if contents == Contents::Program {
        // A built program has no source to mark.
        result.skipped = true;
    } else {
        result.pending = part.points;
        result.reason = Some(PendingReason::Manual);
    }
    result
}

#[derive(Clone, Copy, PartialEq)]
enum VoidedChecks {
    Counted,
    LeftOut,
}

fn automatic(part: &RubricPart, checks: &[CheckGrade], voided: VoidedChecks) -> PartResult {
    let mut result = unscored(part);
    if checks.iter().all(is_skipped) {
        result.skipped = true;
        return result;
    }
    let mut tally = Tally::default();
    for check in checks {
        let is_left_out = check.voided.is_some() && voided == VoidedChecks::LeftOut;
        if !is_left_out {
            tally.add(&check.outcome, part.weight(&check.name));
        }
    }
    let points = tally.points(part);
    result.score = points.earned;
    result.pending = points.pending;
    if points.pending > 0.0 {
        result.reason = tally.pending_reason;
    }
    result
}

fn is_skipped(check: &CheckGrade) -> bool {
    matches!(check.outcome, Outcome::Skipped(_))
}

/// The sums over the checks that count in one part.
#[derive(Default)]
struct Tally {
    total_weight: f64,
    earned_weight: f64,
    /// What `earned_weight` would be if every pending check passed.
    possible_weight: f64,
    has_failure: bool,
    /// The largest share that one check lost.
    largest_loss: f64,
    /// The most serious reason why a check is pending.
    pending_reason: Option<PendingReason>,
}

struct Points {
    earned: f64,
    pending: f64,
}

impl Tally {
    fn add(&mut self, outcome: &Outcome, weight: f64) {
        match outcome {
            // It counts after all if the failures before it are voided.
            Outcome::Skipped(SkipReason::CutShort) => {
                self.possible_weight += weight;
                self.pending_reason = self.pending_reason.max(Some(PendingReason::Manual));
            }
            Outcome::Skipped(_) => return,
            Outcome::Passed { .. } => {
                self.earned_weight += weight;
                self.possible_weight += weight;
            }
            Outcome::Failed(failure) => {
                self.earned_weight += weight * failure.credit;
                self.possible_weight += weight * failure.credit;
                self.has_failure = true;
                self.largest_loss = self.largest_loss.max(1.0 - failure.credit);
            }
            Outcome::Pending(pending) => {
                self.possible_weight += weight;
                self.pending_reason = self.pending_reason.max(Some(pending.reason));
            }
        }
        self.total_weight += weight;
    }

    fn points(&self, part: &RubricPart) -> Points {
        // This includes a part whose checks are all voided.
        if !self.has_failure && self.pending_reason.is_none() {
            return Points { earned: part.points, pending: 0.0 };
        }
        match part.scoring {
            Scoring::AllOrNothing if self.has_failure => Points { earned: 0.0, pending: 0.0 },
            Scoring::AllOrNothing => Points { earned: 0.0, pending: part.points },
            Scoring::Lowest => {
                let share = 1.0 - self.largest_loss;
                let points = to_hundredths((part.points * share).min(self.highest_score(part)));
                match self.pending_reason {
                    Some(_) => Points { earned: 0.0, pending: points },
                    None => Points { earned: points, pending: 0.0 },
                }
            }
            Scoring::Proportional | Scoring::Capped { .. } => {
                let mut earned = self.points_for(self.earned_weight, part);
                // A pending check may yet fail, and then the cap applies.
                if let Scoring::Capped { cap } = part.scoring {
                    earned = earned.min(to_hundredths(part.points * cap));
                }
                let possible = self.points_for(self.possible_weight, part);
                Points { earned, pending: to_hundredths(possible - earned) }
            }
        }
    }

    /// The part's points, in proportion to `weight`.
    fn points_for(&self, weight: f64, part: &RubricPart) -> f64 {
        let mut share = weight / self.total_weight;
        if let Scoring::Capped { cap } = part.scoring
            && self.has_failure
        {
            share = share.min(cap);
        }
        to_hundredths((part.points * share).min(self.highest_score(part)))
    }

    /// A failure costs at least 0.01, so that rounding cannot turn it into full points.
    fn highest_score(&self, part: &RubricPart) -> f64 {
        if self.has_failure { (to_hundredths(part.points) - 0.01).max(0.0) } else { part.points }
    }
}
