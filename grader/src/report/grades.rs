//! `grades.csv`: one row for each student, and a column for each line of the rubric.

use crate::model::{PartResult, Results, SubmissionResult};
use crate::table::csv;
use crate::text::points;

fn scored(result: &SubmissionResult) -> impl Iterator<Item = &PartResult> {
    result.parts.iter().filter(|part| !part.advisory)
}

pub fn table(results: &Results) -> Vec<u8> {
    let parts =
        results.submissions.first().into_iter().flat_map(scored).map(|part| part.name.as_str());
    let has_names = results.submissions.iter().any(|result| !result.student.name.is_empty());
    let header = ["id", "score", "pending", "max_score"]
        .into_iter()
        .chain(has_names.then_some("name"))
        .chain(parts);
    let header = header
        .chain(["deductions", "late_penalty", "score_before_penalty", "notes", "comment"])
        .map(csv::inert)
        .collect();
    let rows = results.submissions.iter().map(|result| {
        let mut row = vec![csv::inert(&result.id)];
        row.extend([result.score, result.pending, result.max_score].map(points));
        row.extend(has_names.then(|| csv::inert(&result.student.name)));
        row.extend(scored(result).map(|part| super::rubric::earned(part).unwrap_or_default()));
        row.push(points(result.deductions.iter().map(|deduction| deduction.points).sum()));
        let late = result.late_penalty.as_ref();
        row.extend(
            late.map_or([0.0, result.score], |late| [late.points, late.score_before]).map(points),
        );
        row.push(csv::inert(&[&result.flags[..], &result.notes].concat().join("; ")));
        row.push(csv::inert(&result.comment.replace('\n', " ")));
        row
    });
    csv::write(std::iter::once(header).chain(rows), b',')
}
