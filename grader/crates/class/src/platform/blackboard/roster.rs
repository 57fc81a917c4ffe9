//! Blackboard's Grade Center download, read as a roster.

use crate::platform::canvas;
use crate::roster::columns;
use engine::table::Sheet;
use model::Student;

/// Whether the sheet has a Username column. A Canvas export that also has one is still Canvas's.
pub fn is_grade_center_download(sheet: &Sheet) -> bool {
    sheet.column("username").is_some() && !canvas::roster::is_gradebook_export(sheet)
}

/// The student in a row. Their platform id is their user name.
pub fn student(sheet: &Sheet, row: usize) -> Student {
    let student = columns::student(sheet, row);
    Student { platform_id: student.login.clone(), ..student }
}
