//! A gradebook export, or any table with a row for each student.

use anyhow::Result;

use super::Directory;
use crate::model::{Platform, Student};
use crate::table::Sheet;

pub struct Roster {
    pub sheet: Sheet,
    pub platform: Option<Platform>,
    /// Each with their row in the sheet.
    pub people: Vec<(usize, Student)>,
    directory: Directory,
}

const EMAIL: [&str; 3] = ["email", "email address", "e-mail"];
const LOGIN: [&str; 5] = ["sis login id", "username", "user name", "login", "login_id"];
const NUMBER: [&str; 5] = ["sis user id", "student id", "sid", "id number", "student number"];
const NAME: [&str; 4] = ["student", "full name", "name", "student name"];

impl Roster {
    /// `None` for an empty file.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Option<Roster>> {
        let keys = [&["id", "identifier"][..], &EMAIL, &LOGIN, &NUMBER, &NAME[1..]].concat();
        Ok(Sheet::parse(name, bytes, &keys)?.map(Roster::new))
    }

    fn new(sheet: Sheet) -> Roster {
        let has = |heading| sheet.column(heading).is_some();
        let platform = match () {
            () if has("identifier") => Some(Platform::Moodle),
            () if has("id") && has("section") && (has("student") || has("lastname")) => {
                Some(Platform::Canvas)
            }
            () if has("username") => Some(Platform::Blackboard),
            () => None,
        };
        let people = sheet.filled_rows().map(|row| (row, student(&sheet, row, platform)));
        // Canvas puts rows of its own, such as "Points Possible", above the students.
        let is_person = |(_, it): &(usize, Student)| match platform {
            Some(Platform::Canvas) => !it.platform_id.is_empty() || it.label() != it.name,
            _ => !it.label().is_empty(),
        };
        let people: Vec<_> = people.filter(is_person).collect();
        let directory = Directory::new(people.iter().map(|(_, student)| ("", student)));
        Roster { sheet, platform, people, directory }
    }

    /// The place in `people` of the one person who can be meant. `platform` issued their id.
    pub fn find(&self, id: &str, student: &Student, platform: Option<Platform>) -> Option<usize> {
        let Student { name, platform_id, student_id, login, email, .. } = student;
        if platform.is_some() && platform == self.platform && !platform_id.is_empty() {
            return self.directory.on_platform(platform_id);
        }
        // Moodle's numbers are small, and belong to one assignment: they would match by chance.
        let canvas_id = if platform == Some(Platform::Canvas) { platform_id } else { "" };
        let mailbox = email.split('@').next().unwrap_or_default();
        let labels = [email, student_id, login, id, canvas_id, mailbox, name];
        labels.into_iter().find_map(|label| match self.directory.find(label)[..] {
            [only] => Some(only),
            _ => None,
        })
    }
}

fn student(sheet: &Sheet, row: usize, platform: Option<Platform>) -> Student {
    let first = |headings: &[&str]| {
        let mut cells = headings.iter().map(|heading| sheet.cell(row, heading));
        cells.find(|cell| !cell.is_empty()).unwrap_or_default().replace('\u{a0}', " ")
    };
    let or = |one: String, other: &str| if one.is_empty() { other.trim().to_owned() } else { one };
    let parts = [first(&["first name", "firstname"]), first(&["last name", "lastname", "surname"])];
    let plain_id = if platform == Some(Platform::Canvas) { "" } else { sheet.cell(row, "id") };
    Student {
        name: or(first(&NAME), &parts.join(" ")),
        platform_id: match platform {
            Some(Platform::Canvas) => first(&["id"]),
            Some(Platform::Moodle) => {
                first(&["identifier"]).chars().filter(char::is_ascii_digit).collect()
            }
            Some(_) => first(&LOGIN),
            None => String::new(),
        },
        student_id: or(first(&NUMBER), plain_id),
        login: first(&LOGIN),
        email: first(&EMAIL),
        ..Student::default()
    }
}
