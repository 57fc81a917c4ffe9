//! Who is who: the roster, groups, deadlines and extensions.
//!
//! A roster is a gradebook export, or any table with a row for each student.

mod attempts;
mod directory;
mod enrol;
mod enrolment;
mod extensions;
mod groups;
mod hand_ins;
mod history;
mod lateness;
mod matching;
mod standing;
mod times;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Result, bail};

use crate::platform::{ADAPTERS, Adapter, Platform};
pub use attempts::{
    Attempt, OnServer, Presence, ReceiptNames, StoredWork, TimeSource, Unopened, join_attempts,
};
use directory::{Directory, normal_form};
pub use directory::{Ids, is_same_name, mailbox};
use engine::files::read_table;
use engine::headings::{Columns, Field, heading_key};
use engine::table::Sheet;
pub use enrol::{Enrolled, Tables, enrol};
pub use enrolment::{Enrolment, Member, Shard};
pub use groups::Groups;
pub use hand_ins::{Calendar, HandIn, HandIns, Receipt};
pub use history::{Unpacked, Works, add_attempts};
pub use lateness::{Lateness, Overdue, Timing};
pub use matching::Match;
use model::Student;
use model::text::{list, quote};

/// GitHub Classroom's headings for whatever the instructor chose: an address, an id or a name.
const CLASSROOM_IDENTIFIERS: [&str; 2] = ["identifier", "roster_identifier"];

/// The headings of a student's section. The first that has a cell counts.
const SECTION_HEADINGS: [&str; 9] = [
    "section",
    "sections",
    "sectionname",
    "sectionnumber",
    "labsection",
    "recitation",
    "tutorial",
    "discussion",
    "childcourseid",
];

/// Reads a roster file. It must list at least one student.
pub fn read_roster(path: &Path) -> Result<Roster> {
    let (name, bytes) = read_table(path)?;
    match Roster::parse(&name, &bytes)? {
        Some(roster) if !roster.people.is_empty() => Ok(roster),
        Some(roster) => bail!("{name} lists no students{}", roster.unused_headings()),
        None => bail!("{name} lists no students"),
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
    columns: Columns,
    directory: Directory,
    /// Positions in `people`, by a GitHub user name in lower case.
    by_github_login: HashMap<String, usize>,
    /// Positions in `people`, by the name that the platform's download has for their team.
    teams: HashMap<String, Vec<usize>>,
    /// By row.
    extensions: BTreeMap<usize, Vec<String>>,
}

/// A student on a roster.
pub struct Listed {
    /// Their row in the sheet, counted from 0.
    pub row: usize,
    /// Their later rows. A form has one for each time that it was sent.
    pub more_rows: Vec<usize>,
    pub student: Student,
}

impl Listed {
    /// All of their rows.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        [self.row].into_iter().chain(self.more_rows.iter().copied())
    }
}

impl Roster {
    /// Parses the file called `name`. `None` for an empty file.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Option<Roster>> {
        let is_key = |heading: &str| {
            let mut own = ADAPTERS.iter().flat_map(|(_, adapter)| adapter.roster_key_headings());
            Field::of(heading).is_some_and(Field::names_a_student)
                || own.any(|key| *key == heading_key(heading))
        };
        Ok(Sheet::parse_people(name, bytes, is_key)?.map(Roster::new))
    }

    fn new(sheet: Sheet) -> Roster {
        let own = ADAPTERS.iter().find(|(_, adapter)| adapter.is_own_roster(&sheet));
        let adapter = own.map(|&(_, adapter)| adapter);
        let mut columns = Columns::new(sheet.headings());
        // Canvas's `ID` is its own. That of Microsoft Forms only counts the answers.
        let is_form = sheet.column("completion time").is_some();
        if is_form || own.is_some_and(|&(platform, _)| platform == Platform::Canvas) {
            columns.ignore(Field::Id);
        }
        let mut roster = Roster {
            platform: own.map(|&(platform, _)| platform),
            people: people_in(&sheet, &columns, adapter),
            extensions: adapter.map(|adapter| adapter.extensions(&sheet)).unwrap_or_default(),
            directory: Directory::default(),
            by_github_login: HashMap::new(),
            teams: HashMap::new(),
            columns,
            sheet,
        };
        for position in 0..roster.people.len() {
            roster.index(position, adapter);
        }
        roster
    }

    /// Lets a person be found by every id and name in their rows.
    fn index(&mut self, position: usize, adapter: Option<&dyn Adapter>) {
        use Field::*;
        let Roster { sheet, columns, directory, .. } = self;
        let listed = &self.people[position];
        directory.add(position, "", &listed.student);
        for row in listed.rows() {
            let cells = sheet.cells(row);
            let all = |field| columns.all(&cells, field);
            for id in [Id, Email, Login, GitHubLogin, StudentId, OtherId].into_iter().flat_map(all)
            {
                directory.add_id(position, id.trim_start_matches('#'));
            }
            for name in all(Name).chain([classroom_identifier(sheet, columns, row)]) {
                directory.add_name(position, &name);
            }
            for last in all(LastName) {
                for first in all(FirstName) {
                    directory.add_name(position, &format!("{last}, {first}"));
                }
            }
            for login in all(GitHubLogin) {
                self.by_github_login.entry(login.to_lowercase()).or_insert(position);
            }
        }
        if let Some(team) = adapter.and_then(|adapter| adapter.team_name(sheet, listed.row)) {
            self.teams.entry(team).or_default().push(position);
        }
    }

    /// The person to whom the roster's platform gave this id.
    pub fn with_platform_id(&self, id: &str) -> Option<&Listed> {
        Some(&self.people[self.directory.find_platform_id(id)?])
    }

    /// Whether `label` is the id, address or name of anyone on the roster.
    pub fn lists(&self, label: &str) -> bool {
        !self.directory.find(label).is_empty()
    }

    /// Whether anyone on the roster has this id or address.
    pub fn has_id(&self, id: &str) -> bool {
        !self.directory.with_id(id).is_empty()
    }

    /// The members of the team that the platform's download calls `name`.
    pub fn team(&self, name: &str) -> impl Iterator<Item = &Listed> {
        self.teams.get(name).into_iter().flatten().map(|&position| &self.people[position])
    }

    /// The section of the student in `row`.
    pub fn section(&self, row: usize) -> Option<String> {
        let cells = self.sheet.cells(row);
        SECTION_HEADINGS.iter().find_map(|wanted| {
            let column = self.sheet.headings().iter().position(|it| heading_key(it) == *wanted)?;
            let words = Vec::from_iter(cells.get(column)?.split_whitespace());
            (!words.is_empty()).then(|| words.join(" "))
        })
    }

    /// Each name by which the student in `row` has a section. Canvas writes several as "A, B and C".
    pub fn sections(&self, row: usize) -> Vec<String> {
        let Some(whole) = self.section(row) else { return Vec::new() };
        let each = whole.split(" and ").flat_map(|part| part.split([',', ';'])).map(str::trim);
        let each = each.filter(|name| !name.is_empty() && *name != whole).map(String::from);
        [whole.clone()].into_iter().chain(each).collect()
    }

    /// The same roster, as a course's: a time in it is not that of any one assignment.
    pub fn without_times(mut self) -> Roster {
        self.columns.ignore(Field::Time);
        self
    }

    /// The later due dates that the platform gives the student in `row`, as they are written.
    pub fn extensions(&self, row: usize) -> impl Iterator<Item = &str> {
        self.extensions.get(&row).into_iter().flatten().map(String::as_str)
    }

    /// A sentence to end an error with, which lists the headings that say nothing about who a
    /// student is. It starts with a full stop, and is empty if there are none.
    pub fn unused_headings(&self) -> String {
        let is_read = |heading: &str| {
            let key = heading_key(heading);
            let mut own = self.platform.iter().flat_map(|it| it.adapter().roster_key_headings());
            own.any(|own| *own == key)
                || (self.columns.has(Field::GitHubLogin)
                    && CLASSROOM_IDENTIFIERS.iter().any(|it| heading_key(it) == key))
        };
        let unused = self.columns.unused(&self.sheet).filter(|heading| !is_read(heading));
        match list(unused.map(quote), 20) {
            none if none.is_empty() => none,
            headings => format!(". These headings were not used: {headings}"),
        }
    }
}

/// The students in the sheet. Rows that are surely one student's give one person.
fn people_in(sheet: &Sheet, columns: &Columns, adapter: Option<&dyn Adapter>) -> Vec<Listed> {
    let mut people: Vec<Listed> = Vec::new();
    let mut by_identity = HashMap::new();
    for row in sheet.filled_rows() {
        let student = student_in(sheet, columns, row);
        let student = match adapter {
            Some(adapter) => adapter.roster_student(sheet, row, student),
            None => Some(student),
        };
        let Some(student) = student.filter(|student| !student.label().is_empty()) else { continue };
        if let Some(identity) = identity(&student) {
            let position = *by_identity.entry(identity).or_insert(people.len());
            if let Some(earlier) = people.get_mut(position)
                && !have_different_ids(&earlier.student, &student)
            {
                earlier.more_rows.push(row);
                continue;
            }
        }
        people.push(Listed { row, more_rows: Vec::new(), student });
    }
    people
}

/// What all of one student's rows share: an address, or else an id and a name. An id is not enough,
/// since it may be `N/A`. Nor is a name.
fn identity(student: &Student) -> Option<[String; 2]> {
    let Student { name, platform_id, student_id, login, email, .. } = student;
    let id = [email, login, student_id, platform_id].into_iter().find(|id| !id.is_empty())?;
    let name = if id.contains('@') { "" } else { name };
    Some([normal_form(id), normal_form(name)])
}

fn have_different_ids(one: &Student, other: &Student) -> bool {
    let ids = |it: &Student| [&it.platform_id, &it.student_id, &it.login].map(|id| normal_form(id));
    ids(one).iter().zip(ids(other)).any(|(a, b)| !a.is_empty() && !b.is_empty() && *a != b)
}

/// The student in a row. An `id` column gives their student id, if no other column does.
fn student_in(sheet: &Sheet, columns: &Columns, row: usize) -> Student {
    let cells = sheet.cells(row);
    let first_of = |fields: &[Field]| {
        fields.iter().find_map(|&field| columns.all(&cells, field).next()).unwrap_or_default()
    };
    let mut student = Student {
        name: columns.name(&cells),
        student_id: first_of(&[Field::StudentId, Field::Id]),
        login: first_of(&[Field::Login, Field::GitHubLogin]),
        email: first_of(&[Field::Email]),
        ..Student::default()
    };
    match classroom_identifier(sheet, columns, row) {
        none if none.is_empty() => {}
        address if address.contains('@') => student.email = address,
        id => student.student_id = id,
    }
    if student.label().is_empty() {
        student.login = first_of(&[Field::OtherId]);
    }
    student
}

/// Empty for a roster that is not GitHub Classroom's.
fn classroom_identifier(sheet: &Sheet, columns: &Columns, row: usize) -> String {
    if columns.has(Field::GitHubLogin) {
        sheet.first_cell(row, &CLASSROOM_IDENTIFIERS)
    } else {
        String::new()
    }
}
