//! Finds the assignment's column in a gradebook that has a column for every assignment.

use anyhow::{Result, bail};

use super::gradebook::{Gradebook, Table};
use super::upload::Options;
use crate::table::Sheet;
use crate::text::{list, points, quote};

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
    pub fn find(
        gradebook: &mut Gradebook,
        last_identity_heading: &str,
        options: &Options,
    ) -> Result<GradeColumn> {
        let sheet = gradebook.sheet;
        let identity_columns = sheet.column(last_identity_heading).unwrap_or_default() + 1;
        let wanted = options.column_title(gradebook.results);
        let candidates: Vec<usize> = (identity_columns..sheet.headings().len())
            .filter(|&column| !is_total(&sheet.headings()[column]))
            .collect();
        let matching = matching_columns(sheet, &candidates, wanted);
        if let [index] = matching[..] {
            let heading = sheet.headings()[index].clone();
            return Ok(GradeColumn { index: Some(index), heading, identity_columns });
        }
        if !matching.is_empty() {
            bail!(
                "{} could be any of {}: choose with --column",
                quote(wanted),
                list_headings(sheet, &matching)
            );
        }
        let assignments = columns_where(sheet, &candidates, is_assignment);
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

/// The candidates whose title is `wanted` or, if there are none, whose heading contains it.
fn matching_columns(sheet: &Sheet, candidates: &[usize], wanted: &str) -> Vec<usize> {
    let wanted = simplify(wanted);
    let exact = columns_where(sheet, candidates, |heading| {
        simplify(title(heading)) == wanted || simplify(heading) == wanted
    });
    if !exact.is_empty() {
        return exact;
    }
    columns_where(sheet, candidates, |heading| simplify(heading).contains(&wanted))
}

fn columns_where(sheet: &Sheet, columns: &[usize], is_wanted: impl Fn(&str) -> bool) -> Vec<usize> {
    columns.iter().copied().filter(|&column| is_wanted(&sheet.headings()[column])).collect()
}

fn list_headings(sheet: &Sheet, columns: &[usize]) -> String {
    list(columns.iter().map(|&column| quote(&sheet.headings()[column])), 8)
}

/// Only the letters and digits, in lower case.
fn simplify(text: &str) -> String {
    text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

/// A heading without its ending: `(123)` on Canvas, `[Total Pts: 45 Score] |123` on Blackboard.
fn title(heading: &str) -> &str {
    heading.rsplit_once(['(', '[']).map_or(heading, |(title, _)| title)
}

/// Whether the heading has an assignment's id in it.
fn is_assignment(heading: &str) -> bool {
    heading.ends_with(')') || heading.contains('|')
}

/// Whether the column is one that the platform works out, such as `Current Score`.
fn is_total(heading: &str) -> bool {
    ["Current ", "Final ", "Override "].iter().any(|word| heading.contains(word))
        && !heading.ends_with(')')
}
