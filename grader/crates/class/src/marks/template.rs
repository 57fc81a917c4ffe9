//! Prepares `marks.csv` and `void.csv` for the markers. It changes nothing that they typed.

use std::collections::HashMap;

use super::MarkedClass;
use super::columns::{COMMENT, Column, ColumnKind, ID, REASON, VERSION};
use super::files::{MARKS, VOID};
use super::log::{Mark, Override};
use super::read::{Parsed, number_in};
use super::shown::keeps_old_version;
use crate::Results;
use engine::table::Sheet;
use model::{SubmissionResult, version_label};

/// A column that the grader fills in, to inform the marker.
#[derive(Clone, Copy)]
struct Fact {
    heading: &'static str,
    text: fn(&SubmissionResult) -> String,
}

const NAME: Fact = Fact { heading: "name", text: |result| result.student.name.clone() };
const PARTNERS: Fact = Fact { heading: "partners", text: |result| result.partners.join(", ") };
const EVIDENCE: Fact = Fact { heading: "evidence", text: |result| result.evidence.join("; ") };

/// What the sheets are prepared from.
pub struct Template<'a> {
    pub class: &'a MarkedClass,
    pub parsed: &'a Parsed,
    /// The last run's results, which tell our own cells from edited ones.
    pub before: &'a Results,
    /// Everyone who gets a row, whether they submitted or not.
    pub students: &'a [&'a SubmissionResult],
    /// The marks to write in. One with no value empties its cell.
    pub put_back: Vec<Mark>,
}

impl Template<'_> {
    /// `marks.csv` with every column of the rubric, a row for every student, and any lost marks.
    pub fn marks_sheet(&self) -> Sheet {
        let (mut sheet, mut rows) = self
            .parsed
            .sheets
            .get(MARKS)
            .cloned()
            .unwrap_or_else(|| (Sheet::new(MARKS, ID), HashMap::new()));
        // The name and the partners get a column only if some student has them.
        let mut labels = vec![NAME, PARTNERS];
        labels.retain(|fact| self.students.iter().any(|result| !(fact.text)(result).is_empty()));
        self.add_columns(&mut sheet, &labels);
        let earlier_results: HashMap<_, _> =
            self.before.submissions.iter().map(|result| (&result.id, result)).collect();
        for result in self.students {
            let row = self.row_for(&result.id, &mut sheet, &mut rows);
            let earlier = earlier_results.get(&result.id).copied();
            for &fact in labels.iter().chain(&[EVIDENCE]) {
                update_fact(&mut sheet, row, fact, earlier, result);
            }
            // A copy of this sheet then says which work its marker had.
            let version = version_label(&result.version);
            let cell = sheet.cell(row, VERSION);
            if cell != version && (cell.is_empty() || !keeps_old_version(result)) {
                sheet.set(row, VERSION, &version);
            }
        }
        for mark in &self.put_back {
            let Some(id) =
                mark.students().first().filter(|id| self.class.enrolment.member(id).is_some())
            else {
                continue;
            };
            let row = self.row_for(id, &mut sheet, &mut rows);
            self.put_back(mark, &mut sheet, row);
        }
        sheet
    }

    /// `void.csv`, with any voided cases that it lacks.
    pub fn void_sheet(&self) -> Sheet {
        let mut sheet = self
            .parsed
            .sheets
            .get(VOID)
            .map_or_else(|| Sheet::new(VOID, "case"), |it| it.0.clone());
        sheet.add_column("reason");
        for mark in &self.put_back {
            let Mark::Void { part, name, value } = mark else { continue };
            let Ok(check) = self.class.rubric.find_check(&format!("{part}/{name}")) else {
                continue;
            };
            let names_it = |row: &usize| {
                self.class.find_check(sheet.cell(*row, "case")).as_ref() == Ok(&check)
            };
            let row = sheet.filled_rows().find(names_it);
            let row = row.unwrap_or_else(|| sheet.add_row());
            sheet.set(
                row,
                "case",
                &value.as_ref().map(|_| format!("{part}/{name}")).unwrap_or_default(),
            );
            sheet.set(row, "reason", value.as_deref().unwrap_or_default());
        }
        sheet
    }

    /// The student's row. One that has a former id gets today's.
    fn row_for(&self, id: &str, sheet: &mut Sheet, rows: &mut HashMap<String, usize>) -> usize {
        if let Some(&row) = rows.get(id) {
            return row;
        }
        let mut former_ids =
            self.class.enrolment.member(id).into_iter().flat_map(|it| &it.former_ids);
        let row =
            former_ids.find_map(|id| rows.get(id).copied()).unwrap_or_else(|| sheet.add_row());
        sheet.set(row, ID, id);
        rows.insert(id.to_owned(), row);
        row
    }

    fn put_back(&self, mark: &Mark, sheet: &mut Sheet, row: usize) {
        if let Mark::Comment { value: Some(comment), .. } = mark {
            sheet.set(row, COMMENT, &comment.text);
        } else if let Some(column) = self.parsed.columns.iter().find(|column| column.holds(mark)) {
            let heading = column.heading_in(sheet).unwrap_or(&column.heading);
            sheet.set(
                row,
                heading,
                &number_in(mark).map(|number| number.to_string()).unwrap_or_default(),
            );
        }
        if let Mark::Override { value: Some(Override { reason, .. }), .. } = mark
            && sheet.cell(row, REASON).is_empty()
        {
            sheet.set(row, REASON, reason);
        }
    }

    /// Adds the columns that the sheet lacks. Overrides are rare, so they come after the evidence.
    fn add_columns(&self, sheet: &mut Sheet, labels: &[Fact]) {
        let columns = &self.parsed.columns;
        for label in labels {
            sheet.add_column(label.heading);
        }
        add_number_columns(sheet, columns, ColumnKind::Manual);
        add_number_columns(sheet, columns, ColumnKind::Deduction);
        sheet.add_column(COMMENT);
        sheet.add_column(EVIDENCE.heading);
        add_number_columns(sheet, columns, ColumnKind::Override);
        sheet.add_column(REASON);
        if self.class.enrolment.has_deadline {
            add_number_columns(sheet, columns, ColumnKind::Extension);
        }
        sheet.add_column(VERSION);
    }
}

fn add_number_columns(sheet: &mut Sheet, columns: &[Column], kind: ColumnKind) {
    for column in columns.iter().filter(|column| column.kind == kind) {
        let Some(old) = column.heading_in(sheet) else {
            sheet.add_column(&column.heading);
            continue;
        };
        let written = &sheet.headings()[sheet.column(old).unwrap_or_default()];
        let is_outdated = written.contains("(max ")
            && old == column.heading
            && !written.eq_ignore_ascii_case(old);
        if is_outdated || column.former_heading_in(sheet) == Some(old) {
            sheet.rename_column(old, &column.heading);
        }
    }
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
