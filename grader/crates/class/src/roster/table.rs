//! A gradebook export, or any table with a row for each student.

use anyhow::Result;

use super::columns;
use super::directory::{Directory, mailbox};
use crate::platform::{ADAPTERS, Platform};
use engine::table::Sheet;
use model::Student;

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
        keys.extend(columns::key_headings());
        Ok(Sheet::parse(name, bytes, &keys)?.map(Roster::new))
    }

    fn new(sheet: Sheet) -> Roster {
        let own = ADAPTERS.iter().find(|(_, adapter)| adapter.is_own_roster(&sheet));
        let mut people = Vec::new();
        for row in sheet.filled_rows() {
            let student = match own {
                Some((_, adapter)) => adapter.roster_student(&sheet, row),
                None => Some(columns::student(&sheet, row)),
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
