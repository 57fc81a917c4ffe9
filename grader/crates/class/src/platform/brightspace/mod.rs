//! Brightspace (D2L): its zip of submissions, and the export and import of its grades.

mod download;
pub mod upload;

use anyhow::Result;

use super::Adapter;
use super::download::Download;
use crate::roster::columns;
use engine::intake::Item;
use engine::table::Sheet;
use model::{Platform, Student};

/// What follows a grade item's name in the heading of its column.
const GRADE_ENDING: &str = " Points Grade";
const LAST_HEADING: &str = "End-of-Line Indicator";

/// The name of the grade item whose column has this heading.
pub fn item_title(heading: &str) -> Option<&str> {
    let end = heading.to_ascii_lowercase().rfind(&GRADE_ENDING.to_ascii_lowercase())?;
    Some(&heading[..end])
}

/// The adapter for Brightspace.
pub struct Brightspace;

impl Adapter for Brightspace {
    fn platform(&self) -> Platform {
        Platform::Brightspace
    }

    fn read_download(&self, items: &[Item]) -> Result<Option<Download>> {
        Ok(download::read(items))
    }

    fn is_own_roster(&self, sheet: &Sheet) -> bool {
        sheet.column(LAST_HEADING).is_some() || sheet.column("orgdefinedid").is_some()
    }

    /// Its ids start with a `#`, so that a spreadsheet keeps their zeros.
    fn roster_student(&self, sheet: &Sheet, row: usize) -> Option<Student> {
        let mut student = columns::student(sheet, row);
        for id in [&mut student.student_id, &mut student.login] {
            *id = id.trim_start_matches('#').to_owned();
        }
        Some(student)
    }
}
