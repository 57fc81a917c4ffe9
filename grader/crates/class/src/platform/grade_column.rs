//! Finds the assignment's column in a gradebook that has a column for every assignment.

use anyhow::{Result, bail};

use super::Platform;
use super::gradebook::{Gradebook, Table};
use super::upload::UploadRequest;
use engine::table::Sheet;
use model::text::{list, points, quote};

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
