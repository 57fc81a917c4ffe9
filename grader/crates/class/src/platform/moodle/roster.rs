//! Moodle's grading worksheet, read as a roster.

use crate::roster::{Listed, Roster, columns};
use engine::date::{Edge, Moment};
use engine::table::Sheet;
use model::Student;

/// The heading of the column whose cells read `Participant 12`.
pub const IDENTIFIER: &str = "identifier";

/// The heading of the column that has facts such as `Submitted for grading`, with ` - ` between.
const STATUS: &str = "status";
/// The heading of the column that a worksheet has when some student or group has an override.
const DUE_DATE: &str = "due date";

/// Whether the sheet is a grading worksheet in English.
pub fn is_worksheet(sheet: &Sheet) -> bool {
    let has = |heading| sheet.column(heading).is_some();
    has(IDENTIFIER) && (has("grade") || has("full name") || has("last modified (grade)"))
}

/// The student in a row. Their platform id is their participant number.
pub fn student(sheet: &Sheet, row: usize) -> Student {
    let platform_id = sheet.cell(row, IDENTIFIER).chars().filter(char::is_ascii_digit).collect();
    Student { platform_id, ..columns::student(sheet, row) }
}

/// The dates of the row's extension, and of an override that is later than someone else's date.
pub fn extensions(sheet: &Sheet, row: usize) -> Vec<&str> {
    let mut dates = Vec::new();
    for fact in sheet.cell(row, STATUS).split(" - ") {
        if let Some((_, date)) = fact.split_once("Extension granted until") {
            dates.push(date.trim_start_matches(':').trim());
        }
    }
    if let Some(own) = due_date(sheet, row) {
        let mut others = sheet.filled_rows().filter_map(|other| due_date(sheet, other));
        if others.any(|other| other.clock < own.clock) {
            dates.push(sheet.cell(row, DUE_DATE));
        }
    }
    dates
}

fn due_date(sheet: &Sheet, row: usize) -> Option<Moment> {
    Moment::parse(sheet.cell(row, DUE_DATE), Edge::End).ok()
}

/// Whether the student uploaded files, but did not press Submit.
pub fn is_draft(sheet: &Sheet, row: usize) -> bool {
    sheet.cell(row, STATUS).starts_with("Draft")
}

/// A team's folder has the group's name and number, and only the worksheet has its members.
pub fn team_members(worksheet: &Roster, team: &str) -> Vec<Student> {
    let mut members = Vec::new();
    for listed in &worksheet.people {
        if as_folder_name(worksheet.sheet.cell(listed.row, "group")) == as_folder_name(team)
            && !team.is_empty()
        {
            members.push(listed.student.clone());
        }
    }
    members
}

/// Whether a submission with the number of `listed` is a team's. Only a worksheet for teams has groups.
pub fn is_a_team(sheet: &Sheet, listed: &Listed, submitted: &Student) -> bool {
    let is_anonymous = listed.student.name.is_empty();
    let is_own_name =
        as_folder_name(&submitted.name).ends_with(&as_folder_name(&listed.student.name));
    !sheet.cell(listed.row, "group").is_empty() && !is_anonymous && !is_own_name
}

/// A name without what Moodle takes out of it for a folder.
fn as_folder_name(name: &str) -> String {
    let cleaned = name.replace([':', '&', '<', '>', '"', '\'', '|', '\\', '/', '`'], "");
    cleaned.replace('_', " ").split_whitespace().collect::<Vec<_>>().join(" ")
}
