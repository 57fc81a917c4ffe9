//! Canvas's gradebook export, read as a roster.

use crate::roster::columns;
use engine::table::Sheet;
use model::Student;

/// Whether the sheet has the columns that Canvas exports.
pub fn is_gradebook_export(sheet: &Sheet) -> bool {
    let has_names = sheet.column("student").is_some() || sheet.column("lastname").is_some();
    has_names && sheet.column("id").is_some() && sheet.column("section").is_some()
}

/// The student in a row. `None` for a row of Canvas's own, such as "Points Possible".
pub fn student(sheet: &Sheet, row: usize) -> Option<Student> {
    let mut student = columns::student_ignoring_id_column(sheet, row);
    student.platform_id = sheet.first_cell(row, &["id"]);
    let has_only_a_name = student.platform_id.is_empty() && student.label() == student.name;
    if has_only_a_name || is_test_student(&student.name) { None } else { Some(student) }
}

/// Whether the name is that of the account with which a teacher tries the student's view.
pub fn is_test_student(name: &str) -> bool {
    ["Student, Test", "Test Student"].contains(&name)
}
