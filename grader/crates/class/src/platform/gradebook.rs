//! What all gradebook uploads share. A student with no grade gets no cell from the grader.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};

use super::upload::{Upload, UploadRequest};
use crate::roster::Roster;
use engine::table::{Sheet, csv};
use model::SubmissionResult;
use model::text::{points, quote};

/// Rows of cells, with the header first.
pub type Table = Vec<Vec<String>>;

/// A platform's roster, with the result that belongs in each row.
pub struct Gradebook<'a> {
    pub sheet: &'a Sheet,
    pub request: &'a UploadRequest<'a>,
    /// The result for each row of the sheet that has one.
    pub graded: BTreeMap<usize, &'a SubmissionResult>,
    /// Takes the warnings, and the students who are left out.
    pub upload: &'a mut Upload,
}

impl<'a> Gradebook<'a> {
    /// Finds each result's row. Students who have none are left out of `upload`.
    pub fn new(
        request: &'a UploadRequest,
        roster: &'a Roster,
        upload: &'a mut Upload,
    ) -> Result<Self> {
        let (sheet, results) = (&roster.sheet, request.results);
        let mut graded = BTreeMap::new();
        let mut unlisted = Vec::new();
        for result in &results.submissions {
            let Some(listed) = roster.find(&result.id, &result.student, results.platform) else {
                unlisted.push(result.id.clone());
                continue;
            };
            if let Some(other) = graded.insert(listed.row, result) {
                bail!(
                    "{} and {} both match row {} of {}: take one of them out of the class",
                    quote(&result.id),
                    quote(&other.id),
                    listed.row + 1,
                    sheet.name
                );
            }
        }
        if graded.is_empty() {
            ensure!(unlisted.is_empty(), "nobody who was graded is on {}", sheet.name);
        }
        upload.leave_out(unlisted, "because they are not on the roster");
        Ok(Gradebook { sheet, request, graded, upload })
    }

    /// Leaves out the students in the rows that `is_left_out` picks. `why` starts with "because".
    pub fn leave_out_rows(&mut self, is_left_out: impl Fn(usize) -> bool, why: &str) {
        let mut ids = Vec::new();
        for (&row, result) in &self.graded {
            if is_left_out(row) {
                ids.push(result.id.clone());
            }
        }
        self.graded.retain(|&row, _| !is_left_out(row));
        self.upload.leave_out(ids, why);
    }

    /// Warns if the gradebook's maximum for the assignment is not the suite's.
    pub fn check_maximum(&mut self, maximum: f64) {
        let suite_maximum = self.request.results.max_score();
        if maximum != suite_maximum && !self.graded.is_empty() {
            self.upload.warnings.push(format!(
                "the gradebook's maximum is {} and the suite's is {}; scores are not scaled",
                points(maximum),
                points(suite_maximum)
            ));
        }
    }
}

/// The number in a cell, which may have a decimal comma.
pub fn parse_number(cell: &str) -> Option<f64> {
    cell.trim().replace(',', ".").parse().ok()
}

/// A row for a table that is made without a roster. No cell can act as a formula.
pub fn text_row(cells: &[&str]) -> Vec<String> {
    cells.iter().map(|cell| csv::inert(cell)).collect()
}

/// The best guess at a student's login, for a table that is made without a roster.
pub fn likely_login(result: &SubmissionResult) -> &str {
    if !result.student.login.is_empty() {
        &result.student.login
    } else if !result.student.email.is_empty() {
        &result.student.email
    } else {
        &result.id
    }
}

/// Warns that a table was made with neither a roster nor the platform's own ids.
pub fn warn_of_unknown_ids(upload: &mut Upload) {
    let warning = "the platform's ids are not known, so rows are matched by a name, an email or \
                   an id of yours; pass --roster with the platform's own gradebook export to be sure";
    upload.warnings.push(warning.to_owned());
}

/// The table as a CSV file, in which no cell can act as a formula.
pub fn to_csv(table: Table) -> Vec<u8> {
    to_csv_keeping(table, None)
}

/// The same, but the cells in the column `kept` are written as they are.
pub fn to_csv_keeping(table: Table, kept: Option<usize>) -> Vec<u8> {
    let rows = table.into_iter().map(|row| {
        let cells = row.into_iter().enumerate();
        cells.map(|(column, cell)| if Some(column) == kept { cell } else { escape_formula(cell) })
    });
    csv::write(rows, b',')
}

fn escape_formula(cell: String) -> String {
    // A platform's own "-" and negative numbers must go back as they came.
    let is_harmless = cell == "-" || cell.parse::<f64>().is_ok();
    if !is_harmless && cell.trim_start().starts_with(['=', '+', '-', '@']) {
        return format!("'{cell}");
    }
    cell
}
