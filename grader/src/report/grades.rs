//! `grades.csv`: one row for each student, and a column for each line of the rubric.

use crate::model::text::{csv, points};
use crate::model::{PartResult, Results, SubmissionResult};

fn scored(result: &SubmissionResult) -> impl Iterator<Item = &PartResult> {
    result.parts.iter().filter(|part| !part.advisory)
}

pub fn table(results: &Results) -> Vec<u8> {
    let parts =
        results.submissions.first().into_iter().flat_map(scored).map(|part| part.name.as_str());
    let header = ["id", "score", "pending", "max_score"].into_iter().chain(parts);
    let header = header.chain(["deductions", "notes", "comment"]).map(csv::inert).collect();
    let rows = results.submissions.iter().map(|result| {
        let mut row = vec![csv::inert(&result.id)];
        row.extend([result.score, result.pending, result.max_score].map(points));
        // A blank tells a part that nobody has marked from one that earned nothing.
        let is_blank =
            |part: &PartResult| part.skipped || (part.pending > 0.0 && part.score == 0.0);
        row.extend(
            scored(result)
                .map(|part| if is_blank(part) { String::new() } else { points(part.score) }),
        );
        row.push(points(result.deductions.iter().map(|deduction| deduction.points).sum()));
        row.push(csv::inert(&[&result.flags[..], &result.notes].concat().join("; ")));
        row.push(csv::inert(&result.comment.replace('\n', " ")));
        row
    });
    csv::write(std::iter::once(header).chain(rows), b',')
}
