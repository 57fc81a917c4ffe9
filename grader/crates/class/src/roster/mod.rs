//! Who is who: the roster, groups, deadlines and extensions.
//!
//! A roster is a gradebook export, or any table with a row for each student.

mod directory;
mod enrolment;
mod groups;
mod lateness;

use std::path::Path;

use anyhow::{Result, bail};

use crate::platform::{ADAPTERS, Platform};
pub use directory::Ids;
use directory::{Directory, mailbox};
use engine::files::read_table;
use engine::table::Sheet;
pub use enrolment::{Enrolment, Member, Shard, enrol};
pub use groups::Groups;
use model::Student;

/// Reads a roster file. It must list at least one student.
pub fn read_roster(path: &Path) -> Result<Roster> {
    let (name, bytes) = read_table(path)?;
    match Roster::parse(&name, &bytes)? {
        Some(roster) if !roster.people.is_empty() => Ok(roster),
        _ => bail!("{name} lists no students"),
    }
}

/// Reads a groups file.
pub fn read_groups(path: &Path) -> Result<Groups> {
    let (name, bytes) = read_table(path)?;
    Groups::parse(&name, &bytes)
}

/// The students of a course, and the table that lists them.
pub struct Roster {
    pub sheet: Sheet,
    /// The platform that exported it. `None` for a plain table.
    pub platform: Option<Platform>,
    pub people: Vec<Listed>,
    directory: Directory,
}

/// A student on a roster.
pub struct Listed {
    /// Their row in the sheet, counted from 0.
    pub row: usize,
    pub student: Student,
}

impl Roster {
    /// Parses the file called `name`. `None` for an empty file.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Option<Roster>> {
        let mut keys = vec!["id"];
        for (_, adapter) in ADAPTERS {
            keys.extend(adapter.roster_key_headings());
        }
        keys.extend([&EMAIL[..], &LOGIN, &STUDENT_ID, &NAME].concat());
        Ok(Sheet::parse(name, bytes, &keys)?.map(Roster::new))
    }

    fn new(sheet: Sheet) -> Roster {
        let own = ADAPTERS.iter().find(|(_, adapter)| adapter.is_own_roster(&sheet));
        let mut people = Vec::new();
        for row in sheet.filled_rows() {
            let student = match own {
                Some((_, adapter)) => adapter.roster_student(&sheet, row),
                None => Some(student_in(&sheet, row)),
            };
            let Some(student) = student else { continue };
            if !student.label().is_empty() {
                people.push(Listed { row, student });
            }
        }
        let directory = Directory::new(people.iter().map(|listed| ("", &listed.student)));
        Roster { sheet, platform: own.map(|&(platform, _)| platform), people, directory }
    }

    /// The one person on the roster that the submission `id`, by `student`, can belong to.
    /// `platform` is the one that issued the student's `platform_id`.
    pub fn find(&self, id: &str, student: &Student, platform: Option<Platform>) -> Option<&Listed> {
        if platform.is_some() && platform == self.platform && !student.platform_id.is_empty() {
            let index = self.directory.find_platform_id(&student.platform_id)?;
            let listed = &self.people[index];
            let is_team = platform?.adapter().is_a_team(&self.sheet, listed, student);
            return if is_team { None } else { Some(listed) };
        }
        let mut labels = vec![student.email.as_str(), &student.student_id, &student.login, id];
        if platform.is_some_and(|platform| platform.adapter().ids_match_other_rosters()) {
            labels.push(&student.platform_id);
        }
        labels.push(mailbox(&student.email));
        labels.push(&student.name);
        for label in labels {
            if let [only] = self.directory.find(label)[..] {
                return Some(&self.people[only]);
            }
        }
        self.owner_of_repository(id)
    }

    /// GitHub Classroom calls a repository `ASSIGNMENT-USERNAME`. The longest user name that fits wins.
    fn owner_of_repository(&self, name: &str) -> Option<&Listed> {
        self.sheet.column("github_username")?;
        name.match_indices('-').find_map(|(dash, _)| {
            self.people.iter().find(|it| it.student.login.eq_ignore_ascii_case(&name[dash + 1..]))
        })
    }
}

// The columns that any roster may have, whichever platform made it.
const EMAIL: [&str; 3] = ["email", "email address", "e-mail"];
const LOGIN: [&str; 6] =
    ["sis login id", "username", "user name", "login", "login_id", "github_username"];
const STUDENT_ID: [&str; 6] =
    ["sis user id", "student id", "sid", "id number", "student number", "orgdefinedid"];
const NAME: [&str; 3] = ["full name", "name", "student name"];
const SUBMITTED: [&str; 3] = ["last modified (submission)", "submission time", "submitted"];

/// The student in a row. An `id` column gives their student id, if no other column does.
pub fn student_in(sheet: &Sheet, row: usize) -> Student {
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
        name: name_in(sheet, row),
        student_id: sheet.first_cell(row, &STUDENT_ID),
        login: sheet.first_cell(row, &LOGIN),
        email: sheet.first_cell(row, &EMAIL),
        ..Student::default()
    }
}

fn name_in(sheet: &Sheet, row: usize) -> String {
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
