//! Keeps `marks.csv` ready for the marker. It adds rows and columns, and changes nothing typed.

use std::collections::HashMap;

use super::columns::{COMMENT, Column, ColumnKind, ID, REASON, VERSION, columns};
use super::files::MARKS;
use super::read::Parsed;
use crate::Results;
use engine::table::Sheet;
use model::{Marks, Rubric, SubmissionResult, version_label};

/// A `void.csv` that voids nothing.
pub const EMPTY_VOID_SHEET: &str = "case,reason\n";

/// A column that the grader fills in, to inform the marker.
#[derive(Clone, Copy)]
struct Fact {
    heading: &'static str,
    text: fn(&SubmissionResult) -> String,
}

const NAME: Fact = Fact { heading: "name", text: |result| result.student.name.clone() };
const PARTNERS: Fact = Fact { heading: "partners", text: |result| result.partners.join(", ") };
const EVIDENCE: Fact = Fact { heading: "evidence", text: |result| result.evidence.join("; ") };

/// `marks.csv` with every column of the rubric, and a row for every student in `now`.
///
/// `before` is the last run's results, which tell our own cells from edited ones.
pub fn updated_sheet(parsed: &Parsed, rubric: &Rubric, before: &Results, now: &Results) -> Sheet {
    let mut sheet = parsed.main_sheet.clone().unwrap_or_else(|| Sheet::new(MARKS, ID));
    // The name and the partners get a column only if some student has them.
    let mut labels = vec![NAME, PARTNERS];
    labels.retain(|fact| now.submissions.iter().any(|result| !(fact.text)(result).is_empty()));
    add_columns(&mut sheet, &labels, &columns(rubric));
    let earlier_results: HashMap<_, _> =
        before.submissions.iter().map(|result| (&result.id, result)).collect();
    for result in &now.submissions {
        let row = match parsed.main_rows.get(&result.id) {
            Some(&row) => row,
            None => add_row(&mut sheet, &result.id),
        };
        let earlier = earlier_results.get(&result.id).copied();
        for &fact in labels.iter().chain(&[EVIDENCE]) {
            update_fact(&mut sheet, row, fact, earlier, result);
        }
        update_version(&mut sheet, row, &parsed.marks, result);
    }
    sheet
}

/// Adds the columns that the sheet lacks. Overrides are rare, so they come after the evidence.
fn add_columns(sheet: &mut Sheet, labels: &[Fact], columns: &[Column]) {
    for label in labels {
        sheet.add_column(label.heading);
    }
    add_number_columns(sheet, columns, ColumnKind::Manual);
    add_number_columns(sheet, columns, ColumnKind::Deduction);
    sheet.add_column(COMMENT);
    sheet.add_column(EVIDENCE.heading);
    add_number_columns(sheet, columns, ColumnKind::Override);
    sheet.add_column(REASON);
    sheet.add_column(VERSION);
}

fn add_number_columns(sheet: &mut Sheet, columns: &[Column], kind: ColumnKind) {
    for column in columns {
        if column.kind == kind && column.heading_in(sheet).is_none() {
            sheet.add_column(&column.heading);
        }
    }
}

fn add_row(sheet: &mut Sheet, id: &str) -> usize {
    let row = sheet.add_row();
    sheet.set(row, ID, id);
    row
}

/// Writes a fact, unless the marker has edited its cell.
fn update_fact(
    sheet: &mut Sheet,
    row: usize,
    fact: Fact,
    earlier: Option<&SubmissionResult>,
    result: &SubmissionResult,
) {
    let cell = sheet.cell(row, fact.heading).trim_start_matches('\'');
    let is_ours = cell.is_empty() || earlier.is_some_and(|earlier| (fact.text)(earlier) == cell);
    let text = (fact.text)(result);
    if is_ours && text != cell {
        sheet.set(row, fact.heading, &text);
    }
}

/// A marked student's row keeps the version that was marked, so that a resubmission is noticed.
fn update_version(sheet: &mut Sheet, row: usize, marks: &Marks, result: &SubmissionResult) {
    let version = version_label(&result.version);
    let cell = sheet.cell(row, VERSION);
    let is_marked = marks.students.contains_key(&result.id)
        || result.partners.iter().any(|id| marks.students.contains_key(id));
    if cell != version && (cell.is_empty() || !is_marked) {
        sheet.set(row, VERSION, &version);
    }
}
