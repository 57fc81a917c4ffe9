//! What late work costs.

use super::{to_hundredths, without_float_error};
use model::{Grade, LatePenalty, Penalty, ScoreNotice, SubmissionResult};

/// Takes the penalty for `days` of lateness from a grade. The score never goes below 0.
pub fn apply_penalty(grade: &mut Grade, days: u32, penalty: Option<Penalty>) {
    if days == 0 {
        return;
    }
    grade.notices.push(ScoreNotice::Late { days }.into());
    let result = &mut grade.result;
    result.late = true;
    let Some(penalty) = penalty else { return };
    let score_before = result.score;
    let points = full_cost(result, days, penalty).min(score_before);
    result.score = without_float_error(score_before - points);
    let accepted = penalty != Penalty::NotAccepted;
    if !accepted {
        result.pending = 0.0;
    }
    result.late_penalty = Some(LatePenalty { days, points, score_before, accepted });
}

/// The penalty in points, which may be more than the score.
pub fn full_cost(result: &SubmissionResult, days: u32, penalty: Penalty) -> f64 {
    let days = f64::from(days);
    match penalty {
        Penalty::PointsEachDay(points) => to_hundredths(points * days),
        Penalty::PercentEachDay(percent) => {
            to_hundredths(result.max_score * percent * days / 100.0)
        }
        Penalty::NotAccepted => result.score,
    }
}
