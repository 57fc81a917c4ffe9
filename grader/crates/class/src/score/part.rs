//! The points for one line of the rubric.

use super::{to_hundredths, without_float_error};
use model::{
    CheckResult, Contents, Outcome, PartResult, PendingReason, Record, RubricPart, Scoring,
    SkipReason, StudentMarks,
};

/// Whether a submission has passed all of a part, for the parts that require it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum PartStanding {
    Passed,
    Pending(PendingReason),
    /// The name of the part that was failed.
    Failed(String),
}

impl PartStanding {
    /// The standing in a part that is scored. `required` is that in the parts that it requires.
    pub fn of(
        result: &PartResult,
        counted: &[&CheckResult],
        required: PartStanding,
    ) -> PartStanding {
        let failed = || PartStanding::Failed(result.name.clone());
        if result.override_reason.is_some() {
            return if result.score >= result.max_score { PartStanding::Passed } else { failed() };
        }
        let standings = counted.iter().map(|check| match &check.outcome {
            Outcome::Passed { .. } | Outcome::Skipped(_) => PartStanding::Passed,
            Outcome::Pending(pending) => PartStanding::Pending(pending.reason),
            Outcome::Failed(_) => failed(),
        });
        standings.fold(required, PartStanding::max)
    }

    /// Takes a part's points away, or holds them, unless the parts that it requires are passed.
    fn apply_to(&self, result: &mut PartResult) {
        match *self {
            PartStanding::Passed => {}
            PartStanding::Pending(_) if result.score == 0.0 => {}
            PartStanding::Pending(reason) => {
                result.pending = without_float_error(result.pending + result.score);
                result.score = 0.0;
                result.reason = result.reason.max(Some(reason));
            }
            PartStanding::Failed(_) => {
                (result.score, result.pending, result.reason) = (0.0, 0.0, None)
            }
        }
    }
}

/// The results of a part's checks. The rubric may be newer than the record, and a check that the
/// record lacks is pending.
pub fn checks(part: &RubricPart, record: &Record) -> Vec<CheckResult> {
    let result_of = |name: &String| {
        let found = record.cases.iter().find(|case| case.name == *name && case.part == part.name);
        found.cloned().unwrap_or_else(|| CheckResult::default().named(&part.name, name))
    };
    part.checks.iter().map(result_of).collect()
}

/// Scores one part. `counted` are its `checks` that are not voided, and `required` is the standing
/// in the parts that it requires. An override replaces the score.
pub fn score(
    part: &RubricPart,
    checks: &[CheckResult],
    counted: &[&CheckResult],
    contents: Contents,
    marks: &StudentMarks,
    required: &PartStanding,
) -> PartResult {
    let mut result = unscored(part);
    if part.manual {
        add_mark(&mut result, marks.points.get(&part.name).copied(), contents);
    } else if checks.iter().all(|check| matches!(check.outcome, Outcome::Skipped(_))) {
        result.skipped = true;
    } else {
        set_points(&mut result, part, checks);
    }
    required.apply_to(&mut result);
    let original_score = result.score;
    if counted.len() < checks.len() {
        if !result.skipped {
            set_points(&mut result, part, counted.iter().copied());
            required.apply_to(&mut result);
        }
        result.original_score = Some(original_score);
    }
    result.automatic_score = result.score;
    if let Some(&score) = marks.overrides.get(&part.name) {
        result.score = score;
        result.pending = 0.0;
        result.reason = None;
        result.original_score = Some(original_score);
        result.override_reason = Some(marks.reasons.get(&part.name).cloned().unwrap_or_default());
    }
    result.items = marks.items.get(&part.name).cloned().unwrap_or_default();
    // The others are among the bonuses.
    result.items.retain(|item| item.deduct >= 0.0);
    result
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

fn add_mark(result: &mut PartResult, mark: Option<f64>, contents: Contents) {
    if let Some(score) = mark {
        result.score = score;
    } else if contents == Contents::Program {
        // A built program has no source to mark.
        result.skipped = true;
    } else {
        result.pending = result.max_score;
        result.reason = Some(PendingReason::Manual);
    }
}

fn set_points<'a>(
    result: &mut PartResult,
    part: &RubricPart,
    checks: impl IntoIterator<Item = &'a CheckResult>,
) {
    let mut tally = Tally::default();
    for check in checks {
        tally.add(&check.outcome, part.weight(&check.name));
    }
    let Points { earned, pending } = tally.points(part);
    result.score = earned;
    result.pending = pending;
    result.reason = tally.pending_reason.filter(|_| pending > 0.0);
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
