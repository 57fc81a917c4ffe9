//! The columns that any roster may have, whichever platform made it.

use engine::table::Sheet;
use model::Student;

const EMAIL: [&str; 3] = ["email", "email address", "e-mail"];
const LOGIN: [&str; 6] =
    ["sis login id", "username", "user name", "login", "login_id", "github_username"];
const STUDENT_ID: [&str; 6] =
    ["sis user id", "student id", "sid", "id number", "student number", "orgdefinedid"];
const NAME: [&str; 3] = ["full name", "name", "student name"];
const SUBMITTED: [&str; 3] = ["last modified (submission)", "submission time", "submitted"];

/// Headings that mark a roster's header row, besides `id` and the platforms' own.
pub fn key_headings() -> Vec<&'static str> {
    [&EMAIL[..], &LOGIN, &STUDENT_ID, &NAME].concat()
}

/// The student in a row. An `id` column gives their student id, if no other column does.
pub fn student(sheet: &Sheet, row: usize) -> Student {
    let mut student = student_ignoring_id_column(sheet, row);
    if student.student_id.is_empty() {
        student.student_id = sheet.cell(row, "id").to_owned();
    }
    // GitHub Classroom's `identifier` is whatever the instructor chose: an address, an id or a name.
    if sheet.column("github_username").is_some() {
        let identifier = sheet.first_cell(row, &["identifier"]);
        let field =
            if identifier.contains('@') { &mut student.email } else { &mut student.student_id };
        *field = identifier;
    }
    student
}

/// The student in a row, for a platform whose `id` column is not the student id.
pub fn student_ignoring_id_column(sheet: &Sheet, row: usize) -> Student {
    Student {
        name: name(sheet, row),
        student_id: sheet.first_cell(row, &STUDENT_ID),
        login: sheet.first_cell(row, &LOGIN),
        email: sheet.first_cell(row, &EMAIL),
        ..Student::default()
    }
}

fn name(sheet: &Sheet, row: usize) -> String {
    for headings in [&["student"][..], &NAME] {
        let whole_name = sheet.first_cell(row, headings);
        if !whole_name.is_empty() {
            return whole_name;
        }
    }
    let first = sheet.first_cell(row, &["first name", "firstname"]);
    let last = sheet.first_cell(row, &["last name", "lastname", "surname"]);
    format!("{first} {last}").trim().to_owned()
}

/// The cell that says when the student submitted. A single character, such as `-`, is no time.
pub fn submission_time(sheet: &Sheet, row: usize) -> Option<&str> {
    SUBMITTED.iter().map(|heading| sheet.cell(row, heading)).find(|cell| cell.len() > 1)
}
