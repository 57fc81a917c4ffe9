//! Turns the suite's points into the assignment's.

use anyhow::{Result, ensure};

use crate::Results;
use crate::platform::canvas::api::Assignment;
use model::SubmissionResult;
use model::text::{points, quote};

/// What full marks are here and in Canvas, where they differ.
#[derive(Clone, Copy)]
pub struct Scale {
    pub here: f64,
    pub there: f64,
}

impl Scale {
    /// One scale for the whole class, so that skipping a part never raises a grade.
    /// `is_whole_class` is false if some students were left out of `results`.
    pub fn find(
        assignment: &Assignment,
        results: &Results,
        is_whole_class: bool,
    ) -> Result<Option<Scale>> {
        let name = quote(assignment.name.as_deref().unwrap_or_default());
        ensure!(
            !matches!(assignment.grading_type.as_deref(), Some("pass_fail" | "not_graded")),
            "{name} is not graded in points in Canvas: change its \"Display Grade as\" there"
        );
        let (here, there) = (results.max_score(), assignment.points_possible.unwrap_or(0.0));
        let suites =
            results.submissions.iter().map(maximum_with_skipped_parts).fold(here, f64::max);
        if results.submissions.is_empty() || is_same(suites, there) {
            return Ok(None);
        }
        ensure!(
            there > 0.0,
            "{name} has no points in Canvas, where any score would be extra credit: set its Points \
             there, to {} for example",
            points(suites)
        );
        ensure!(
            here > 0.0,
            "the grades are out of 0, so they cannot be scaled to {}: give the suite's parts points",
            points(there)
        );
        ensure!(
            is_whole_class || is_same(here, suites),
            "everyone whose grade is final skipped a part, so the scale to {} depends on the \
             others: settle their grades first",
            points(there)
        );
        Ok(Some(Scale { here, there }).filter(|_| !is_same(here, there)))
    }

    /// The score in Canvas's points, which have two decimals.
    pub fn apply(self, score: f64) -> f64 {
        (score * self.there / self.here * 100.0).round() / 100.0
    }
}

/// Whether two scores are the same to Canvas, which keeps two decimals.
pub fn is_same(one: f64, other: f64) -> bool {
    (one - other).abs() < 0.0051
}

/// Whether its 0 is no grade, because nothing that has points applied to the work.
pub fn has_only_skipped_parts(result: &SubmissionResult) -> bool {
    result.max_score == 0.0 && result.score == 0.0 && maximum_with_skipped_parts(result) > 0.0
}

fn maximum_with_skipped_parts(result: &SubmissionResult) -> f64 {
    result.parts.iter().filter(|part| !part.bonus).map(|part| part.max_score).sum()
}

#[cfg(test)]
mod tests {
    use model::PartResult;

    use super::*;

    /// What 30 points become, in a suite of 30 + 10 where each student did or did not skip the 10.
    fn scaled(skips: &[bool], there: Option<f64>, is_whole_class: bool) -> Option<f64> {
        let part = |max_score, skipped| PartResult { max_score, skipped, ..PartResult::default() };
        let results = skips.iter().map(|&skips| SubmissionResult {
            max_score: if skips { 30.0 } else { 40.0 },
            parts: vec![
                part(30.0, false),
                part(10.0, skips),
                PartResult { bonus: true, ..part(5.0, false) },
            ],
            ..SubmissionResult::default()
        });
        let results = Results { submissions: results.collect(), ..Results::default() };
        let assignment = Assignment { points_possible: there, ..Assignment::default() };
        let scale = Scale::find(&assignment, &results, is_whole_class).ok()?;
        Some(scale.map_or(30.0, |scale| scale.apply(30.0)))
    }

    #[test]
    fn a_skipped_part_leaves_the_scale_only_if_everyone_skipped_it() {
        assert_eq!(scaled(&[true, false], Some(100.0), true), Some(75.0));
        assert_eq!(scaled(&[true, false], Some(100.0), false), Some(75.0));
        assert_eq!(scaled(&[true, false], Some(30.0), true), Some(22.5));
        assert_eq!(scaled(&[true], Some(100.0), true), Some(100.0));
        assert_eq!(scaled(&[true], Some(100.0), false), None);
        assert_eq!(scaled(&[true], Some(40.0), false), Some(30.0));
        assert_eq!(scaled(&[true], Some(30.0), true), Some(30.0));
        assert_eq!(scaled(&[true], Some(30.0), false), None);
    }
}
