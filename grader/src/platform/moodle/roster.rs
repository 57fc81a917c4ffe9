//! Moodle's grading worksheet, read as a roster.

use crate::model::Student;
use crate::roster::{Roster, columns};
use crate::table::Sheet;

/// The heading of the column whose cells read `Participant 12`.
pub const IDENTIFIER: &str = "identifier";

/// Whether the sheet is a grading worksheet in English.
pub fn is_worksheet(sheet: &Sheet) -> bool {
    sheet.column(IDENTIFIER).is_some()
}

/// The student in a row. Their platform id is their participant number.
pub fn student(sheet: &Sheet, row: usize) -> Student {
    let platform_id = sheet.cell(row, IDENTIFIER).chars().filter(char::is_ascii_digit).collect();
    Student { platform_id, ..columns::student(sheet, row) }
}

/// A team's folder has the group's name and number, and only the worksheet has its members.
pub fn team_members(worksheet: &Roster, team: &str) -> Vec<Student> {
    let mut members = Vec::new();
    for listed in &worksheet.people {
        if worksheet.sheet.cell(listed.row, "group").replace('_', " ") == team {
            members.push(listed.student.clone());
        }
    }
    members
}
