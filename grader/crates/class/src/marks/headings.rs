//! Finds the columns whose marks would not be counted, because their headings are not understood.

use similar::TextDiff;

use super::columns::{COMMENT, Column, ID, OWN_HEADINGS, REASON, VERSION, parse_number};
use engine::table::{Sheet, plain_heading};
use model::Rubric;
use model::text::{list, quote};

/// Starts the heading of a column that the marker keeps for their own use.
const PRIVATE: char = '#';
/// The share of its letters that a misspelt heading has in common with the right one.
const MISSPELLING_SIMILARITY: f32 = 0.8;

/// A sentence for each column that is not counted.
#[derive(Default)]
pub struct HeadingFaults {
    /// These columns look like marks.
    pub errors: Vec<String>,
    /// These columns hold numbers, which may be the marker's own.
    pub warnings: Vec<String>,
}

/// Checks every heading of a sheet of marks.
pub fn check(sheet: &Sheet, columns: &[Column], rubric: &Rubric) -> HeadingFaults {
    let mut faults = HeadingFaults::default();
    let name = &sheet.name;
    let has_mark_column = columns.iter().any(|column| column.heading_in(sheet).is_some());
    for (index, heading) in sheet.headings().iter().enumerate() {
        let plain = plain_heading(heading);
        let shown = quote(heading);
        let cells = filled_cells(sheet, index);
        let has_number = cells.iter().any(|cell| parse_number(cell).is_some());
        if is_read(sheet, columns, &plain) && sheet.column(heading) != Some(index) {
            faults.errors.push(format!("{name}: two columns are called {shown}"));
        } else if OWN_HEADINGS.contains(&plain.as_str()) {
            if let Some(column) = columns.iter().find(|column| column.is_named(&plain))
                && has_number
                && plain != ID
            {
                faults.errors.push(format!(
                    "{name}: the column {shown} is the grader's own, so its numbers are not \
                     marks. Put them under {}",
                    quote(&column.heading)
                ));
            }
        } else if is_read(sheet, columns, &plain) || cells.is_empty() || plain.starts_with(PRIVATE)
        {
            continue;
        } else if has_our_form(heading)
            || is_similar(&plain, COMMENT)
            || (has_number && (!has_mark_column || is_like_a_part(&plain, rubric)))
        {
            let mut headings: Vec<_> =
                columns.iter().map(|column| quote(&column.heading)).collect();
            headings.push(quote(COMMENT));
            faults.errors.push(format!(
                "{name}: the column {shown} would not be counted. Move its cells to one of {}, \
                 or start its heading with {PRIVATE} to leave it out",
                list(headings, 12)
            ));
        } else if has_number {
            faults.warnings.push(format!(
                "{name}: the suite has no {shown}, so that column is not counted. Start its \
                 heading with {PRIVATE} if that is right"
            ));
        }
    }
    faults
}

/// Whether marks, or the texts that go with them, are read from under this plain heading.
fn is_read(sheet: &Sheet, columns: &[Column], plain: &str) -> bool {
    let mut headings = columns.iter().filter_map(|column| column.heading_in(sheet));
    [ID, COMMENT, REASON, VERSION].contains(&plain)
        || headings.any(|heading| plain_heading(heading) == plain)
}

fn filled_cells(sheet: &Sheet, column: usize) -> Vec<String> {
    let mut cells = Vec::new();
    for row in sheet.filled_rows() {
        let cell = sheet.cells(row)[column].trim().to_owned();
        if !cell.is_empty() {
            cells.push(cell);
        }
    }
    cells
}

/// Whether a heading is written like those that the grader gives to columns of marks.
fn has_our_form(heading: &str) -> bool {
    let plain = plain_heading(heading);
    heading.to_lowercase().contains("(max")
        || ["overrid", "deduct", "part:"].iter().any(|prefix| plain.starts_with(prefix))
}

/// Whether a plain heading holds the name of a part or a deduction, or a misspelling of one.
fn is_like_a_part(plain: &str, rubric: &Rubric) -> bool {
    let parts = rubric.parts.iter().map(|part| &part.name);
    let deductions = rubric.deductions.iter().map(|deduction| &deduction.name);
    let mut names = parts.chain(deductions).map(|name| plain_heading(name));
    names.any(|name| has_words(plain, &name) || is_similar(plain, &name))
}

fn has_words(text: &str, words: &str) -> bool {
    format!(" {text} ").contains(&format!(" {words} "))
}

fn is_similar(first: &str, second: &str) -> bool {
    TextDiff::from_chars(first, second).ratio() >= MISSPELLING_SIMILARITY
}
