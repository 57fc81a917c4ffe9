//! The columns of a sheet of marks.

use unicode_normalization::UnicodeNormalization;

use engine::table::{Sheet, plain_heading};
use model::Rubric;
use model::text::{points, quote};

/// The heading of the student's id.
pub const ID: &str = "id";
/// The heading of the marker's comment.
pub const COMMENT: &str = "comment";
/// The heading of the reason for the row's overrides.
pub const REASON: &str = "override reason";
/// The heading of the version of the submission that was marked.
pub const VERSION: &str = "version";
/// The headings of the columns that are not for a part or a deduction.
pub const OWN_HEADINGS: [&str; 7] = [ID, COMMENT, REASON, VERSION, "name", "partners", "evidence"];

/// A column that takes a number.
pub struct Column {
    pub kind: ColumnKind,
    /// The name of its part or deduction.
    pub name: String,
    pub heading: String,
    max: f64,
}

/// What the number in a column means.
#[derive(Clone, Copy, PartialEq)]
pub enum ColumnKind {
    /// The score for a manual part.
    Manual,
    /// Points to take off.
    Deduction,
    /// A score that replaces an automatic one.
    Override,
}

/// The columns that take a number: manual parts, then deductions, then overrides.
pub fn columns(rubric: &Rubric) -> Vec<Column> {
    let mut columns = Vec::new();
    for part in &rubric.parts {
        if part.manual && !part.advisory {
            columns.push(Column::new(ColumnKind::Manual, &part.name, part.points));
        }
    }
    for deduction in &rubric.deductions {
        columns.push(Column::new(ColumnKind::Deduction, &deduction.name, deduction.max));
    }
    for part in &rubric.parts {
        if !part.manual && !part.advisory {
            columns.push(Column::new(ColumnKind::Override, &part.name, part.points));
        }
    }
    columns
}

impl Column {
    fn new(kind: ColumnKind, name: &str, max: f64) -> Column {
        let prefix = match kind {
            ColumnKind::Manual if is_own_heading(name) => "part: ",
            ColumnKind::Manual => "",
            ColumnKind::Deduction => "deduct: ",
            ColumnKind::Override => "override: ",
        };
        let heading = format!("{prefix}{name} (max {})", points(max));
        Column { kind, name: name.to_owned(), heading, max }
    }

    /// Whether this plain heading is the name of its manual part or deduction.
    pub fn is_named(&self, plain: &str) -> bool {
        self.kind != ColumnKind::Override && plain_heading(&self.name) == plain
    }

    /// Its heading in `sheet`, or `None` if the sheet does not have this column.
    ///
    /// A deduction's heading may have no prefix, in a sheet that a marker made.
    pub fn heading_in(&self, sheet: &Sheet) -> Option<&str> {
        if sheet.column(&self.heading).is_some() {
            Some(&self.heading)
        } else if self.kind != ColumnKind::Override
            && !is_own_heading(&self.name)
            && sheet.column(&self.name).is_some()
        {
            Some(&self.name)
        } else {
            None
        }
    }

    /// Its cell in a row. It is empty if the sheet does not have this column.
    pub fn cell<'s>(&self, sheet: &'s Sheet, row: usize) -> &'s str {
        match self.heading_in(sheet) {
            Some(heading) => sheet.cell(row, heading),
            None => "",
        }
    }

    /// The number in a cell, which must be within the column's range.
    pub fn number(&self, cell: &str) -> Result<f64, String> {
        match parse_number(cell) {
            Some(value) if (0.0..=self.max).contains(&value) => Ok(value),
            _ => Err(format!(
                "{} should be a number from 0 to {}, not {}",
                self.name,
                points(self.max),
                quote(cell)
            )),
        }
    }
}

/// The number in a cell. It may have a decimal comma, or full-width digits.
pub fn parse_number(cell: &str) -> Option<f64> {
    cell.nfkc().collect::<String>().replace(',', ".").parse().ok()
}

fn is_own_heading(name: &str) -> bool {
    OWN_HEADINGS.contains(&plain_heading(name).as_str())
}
