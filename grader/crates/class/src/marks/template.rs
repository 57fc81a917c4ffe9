//! Prepares `marks.csv` and `void.csv` for the markers. It changes nothing that they typed.

use std::collections::HashMap;

use super::MarkedClass;
use super::columns::{COMMENT, Column, ColumnKind, ID, REASON, VERSION};
use super::files::{MARKS, VOID};
use super::log::{Mark, Override};
use super::read::{Parsed, number_in};
use crate::Results;
use engine::table::Sheet;
use model::text::points;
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
    /// Each mark that is gone from its sheets, with those sheets.
    pub gone: Vec<(&'a [String], &'a Mark)>,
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
            if sheet.cell(row, VERSION) != version {
                sheet.set(row, VERSION, &version);
            }
        }
        for mark in self.gone_from(MARKS) {
            let row = self.row_for(&mark.students()[0], &mut sheet, &mut rows);
            self.put_back(mark, &mut sheet, row);
        }
        sheet
    }

    /// A new `void.csv`, with the cases that an earlier one voided.
    pub fn void_sheet(&self) -> Sheet {
        let mut sheet = Sheet::new(VOID, "case");
        sheet.add_column("reason");
        for mark in self.gone_from(VOID) {
            if let Mark::Void { part, name, value: Some(reason) } = mark
                && self.class.rubric.part(part).is_some_and(|part| part.checks.contains(name))
            {
                let row = sheet.add_row();
                sheet.set(row, "case", &format!("{part}/{name}"));
                sheet.set(row, "reason", reason);
            }
        }
        sheet
    }

    fn gone_from(&self, name: &str) -> impl Iterator<Item = &Mark> {
        self.gone
            .iter()
            .filter(move |(sheets, _)| sheets.iter().any(|it| it == name))
            .map(|it| it.1)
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
        } else if let Some(column) = self.parsed.columns.iter().find(|column| column.holds(mark))
            && let Some(number) = number_in(mark)
        {
            let heading = column.heading_in(sheet).unwrap_or(&column.heading);
            sheet.set(row, heading, &points(number));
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
        match column.heading_in(sheet) {
            None => drop(sheet.add_column(&column.heading)),
            Some(old) if column.former_heading_in(sheet) == Some(old) => {
                sheet.rename_column(old, &column.heading)
            }
            Some(_) => {}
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
