//! What all gradebook uploads share: finding each student's row, and the assignment's column.
//!
//! A student with no grade gets no cell from the grader.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};

use super::Platform;
use super::upload::{Upload, UploadRequest};
use crate::roster::Roster;
use engine::table::{Sheet, inert, write_csv};
use model::SubmissionResult;
use model::text::{list, points, quote};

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
        let left_out = self.graded.iter().filter(|&(&row, _)| is_left_out(row));
        self.upload.leave_out(left_out.map(|(_, result)| result.id.clone()).collect(), why);
        self.graded.retain(|&row, _| !is_left_out(row));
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
    cells.iter().map(|cell| inert(cell)).collect()
}

/// The best guess at a student's login, for a table that is made without a roster.
pub fn likely_login(result: &SubmissionResult) -> &str {
    let labels = [&result.student.login, &result.student.email];
    labels.into_iter().find(|label| !label.is_empty()).unwrap_or(&result.id)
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
    write_csv(rows, b',')
}

fn escape_formula(cell: String) -> String {
    // A platform's own "-" and negative numbers must go back as they came.
    let is_harmless = cell == "-" || cell.parse::<f64>().is_ok();
    if !is_harmless && cell.trim_start().starts_with(['=', '+', '-', '@']) {
        return format!("'{cell}");
    }
    cell
}

/// The one column of grades in an upload.
///
/// The upload has only the columns that say who a student is, and this one. Any other column could
/// undo a newer grade.
pub struct GradeColumn {
    /// Its index in the gradebook. `None` if the upload adds it.
    pub index: Option<usize>,
    pub heading: String,
    /// How many columns, from the left, say who a student is.
    identity_columns: usize,
}

impl GradeColumn {
    /// Looks for the column to the right of `last_identity_heading`.
    pub fn find(gradebook: &mut Gradebook, last_identity_heading: &str) -> Result<GradeColumn> {
        let UploadRequest { format, results, options, .. } = gradebook.request;
        let platform = format.platform();
        let sheet = gradebook.sheet;
        let identity_columns = sheet.column(last_identity_heading).unwrap_or_default() + 1;
        let identity = &sheet.headings()[..identity_columns];
        if let Some(heading) = identity.iter().find(|heading| title(platform, heading) != *heading)
        {
            bail!(
                "in {}, {} is left of the students' ids: keep the export's order of columns",
                sheet.name,
                quote(heading)
            );
        }
        let wanted = options.column_title(results);
        let candidates: Vec<usize> = (identity_columns..sheet.headings().len())
            .filter(|&column| !is_total(&sheet.headings()[column]))
            .collect();
        let matching =
            columns_where(sheet, &candidates, |heading| is_called(platform, heading, wanted));
        if let [index] = matching[..] {
            let heading = sheet.headings()[index].clone();
            gradebook.upload.column = Some(heading.clone());
            return Ok(GradeColumn { index: Some(index), heading, identity_columns });
        }
        if !matching.is_empty() {
            bail!(
                "{} could be any of {}: choose with --column",
                quote(wanted),
                list_headings(sheet, &matching)
            );
        }
        let near = columns_where(sheet, &candidates, |heading| is_near(platform, heading, wanted));
        if !near.is_empty() {
            bail!(
                "no column of {} is called exactly {}. The nearest are {}: give the whole title \
                 with --column, or make the column on the platform first",
                sheet.name,
                quote(wanted),
                list_headings(sheet, &near)
            );
        }
        let assignments =
            columns_where(sheet, &candidates, |heading| is_assignment(platform, heading));
        if options.column.is_none() && !assignments.is_empty() {
            bail!(
                "no column of {} is called {}: choose one of {} with --column, or name a new one",
                sheet.name,
                quote(wanted),
                list_headings(sheet, &assignments)
            );
        }
        let warning =
            format!("{} has no column {}, so the upload adds one", sheet.name, quote(wanted));
        gradebook.upload.warnings.push(warning);
        gradebook.upload.column = Some(wanted.to_owned());
        Ok(GradeColumn { index: None, heading: wanted.to_owned(), identity_columns })
    }

    /// A row of the upload: the identity columns of `cells`, and then `grade`.
    pub fn row(&self, mut cells: Vec<String>, grade: String) -> Vec<String> {
        cells.resize(self.identity_columns, String::new());
        cells.push(grade);
        cells
    }

    /// The upload's header row.
    pub fn header(&self, sheet: &Sheet) -> Vec<String> {
        self.row(sheet.headings().to_vec(), self.heading.clone())
    }

    /// A row for each graded student. Those whom the gradebook excuses are left out.
    pub fn student_rows(&self, gradebook: &mut Gradebook) -> Table {
        let sheet = gradebook.sheet;
        if let Some(column) = self.index {
            gradebook.leave_out_rows(
                |row| sheet.cells(row)[column].trim().eq_ignore_ascii_case("ex"),
                "because the gradebook excuses them",
            );
        }
        let mut rows = Table::new();
        for (&row, result) in &gradebook.graded {
            rows.push(self.row(sheet.cells(row), points(result.score)));
        }
        rows
    }
}

/// Whether `wanted` is the column's whole heading, or its title apart from case and punctuation.
pub fn is_called(platform: Option<Platform>, heading: &str, wanted: &str) -> bool {
    heading.trim().eq_ignore_ascii_case(wanted.trim())
        || simplify(title(platform, heading)) == simplify(wanted)
}

/// Whether a person who wrote `wanted` may have meant this column.
fn is_near(platform: Option<Platform>, heading: &str, wanted: &str) -> bool {
    let wanted_title = simplify(title(platform, wanted)).replace('0', "");
    simplify(heading).replace('0', "").contains(&wanted_title)
}

fn columns_where(sheet: &Sheet, columns: &[usize], is_wanted: impl Fn(&str) -> bool) -> Vec<usize> {
    columns.iter().copied().filter(|&column| is_wanted(&sheet.headings()[column])).collect()
}

fn list_headings(sheet: &Sheet, columns: &[usize]) -> String {
    list(columns.iter().map(|&column| quote(&sheet.headings()[column])), 8)
}

/// Only the letters and digits, in lower case. Two numbers stay apart, so `1.1` is not `11`.
fn simplify(text: &str) -> String {
    let mut simple = String::new();
    for word in text.to_lowercase().split(|c: char| !c.is_alphanumeric()) {
        if simple.ends_with(char::is_numeric) && word.starts_with(char::is_numeric) {
            simple.push('.');
        }
        simple += word;
    }
    simple
}

/// A heading without the ending that the platform adds.
fn title(platform: Option<Platform>, heading: &str) -> &str {
    platform.and_then(|platform| platform.adapter().column_title(heading)).unwrap_or(heading)
}

/// Whether the heading has an assignment's id in it.
fn is_assignment(platform: Option<Platform>, heading: &str) -> bool {
    heading.ends_with(')') || heading.contains('|') || title(platform, heading) != heading
}

/// Whether the column is one that the platform works out, such as `Current Score`.
fn is_total(heading: &str) -> bool {
    let mut words = heading.rsplit(' ');
    words.next().is_some_and(|last| ["Score", "Points", "Grade", "Status"].contains(&last))
        && words.next().is_some_and(|word| ["Current", "Final", "Override"].contains(&word))
}
