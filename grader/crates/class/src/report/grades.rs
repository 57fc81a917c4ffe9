//! `grades.csv`: one row for each student, and a column for each line of the rubric.

use super::overview::rubric_parts;
use crate::Results;
use engine::table::{inert, write_csv};
use model::SubmissionResult;
use model::text::points;

/// The bytes of the file.
pub fn table(results: &Results) -> Vec<u8> {
    let has_names = results.submissions.iter().any(|result| !result.student.name.is_empty());
    let has_bonuses = results.submissions.iter().any(|result| !result.bonuses.is_empty());
    let mut rows = vec![header(results, has_names)];
    rows[0].extend(has_bonuses.then(|| "bonuses".to_owned()));
    for result in &results.submissions {
        let mut cells = row(result, has_names);
        cells.extend(has_bonuses.then(|| points(result.bonus_points())));
        rows.push(cells);
    }
    write_csv(rows, b',')
}

fn header(results: &Results, has_names: bool) -> Vec<String> {
    let mut titles = vec!["id", "score", "pending", "max_score"];
    if has_names {
        titles.push("name");
    }
    for part in rubric_parts(results) {
        if !part.advisory {
            titles.push(&part.name);
        }
    }
    titles.extend(["deductions", "late_penalty", "score_before_penalty", "notes", "comment"]);
    titles.into_iter().map(inert).collect()
}

fn row(result: &SubmissionResult, has_names: bool) -> Vec<String> {
    let mut cells = vec![
        inert(&result.id),
        points(result.score),
        points(result.pending),
        points(result.max_score),
    ];
    if has_names {
        cells.push(inert(&result.student.name));
    }
    for part in &result.parts {
        if !part.advisory {
            cells.push(part.earned().unwrap_or_default());
        }
    }
    cells.push(points(result.deductions.iter().map(|deduction| deduction.points).sum()));
    match &result.late_penalty {
        Some(late) => cells.extend([points(late.points), points(late.score_before)]),
        None => cells.extend([points(0.0), points(result.score)]),
    }
    let holds = Vec::from_iter(result.holds.iter().map(|hold| format!("HELD: {}", hold.message)));
    let notes = [holds.as_slice(), &result.flags, &result.notes].concat();
    cells.push(inert(&notes.join("; ")));
    cells.push(inert(&result.comment.replace('\n', " ")));
    cells
}
