//! The groups file: a row for each group, or a row for each student with a `group` column.

use std::collections::BTreeMap;

use anyhow::Result;

use engine::table::{Sheet, plain_heading};

const GROUP_HEADINGS: [&str; 6] =
    ["group", "group name", "group_name", "team", "team name", "pair"];
/// The most reliable is first.
const PERSON_HEADINGS: [&str; 10] = [
    "canvas_user_id",
    "id",
    "email",
    "email address",
    "login_id",
    "username",
    "student id",
    "student",
    "full name",
    "name",
];

/// A groups file, split into cells.
pub struct Groups {
    /// The file's name, for messages.
    pub name: String,
    rows: Vec<Vec<String>>,
}

/// A student, as a groups file names them.
pub struct Mention {
    /// An id, an email address or a name.
    pub label: String,
    /// The file and the row, for messages.
    pub place: String,
}

/// What the members of one group have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum GroupKey {
    Name(String),
    Row(usize),
}

/// What each column holds. The default is for a file with no header.
#[derive(Default)]
struct Columns {
    group_name: Option<usize>,
    person: Option<usize>,
    /// Columns such as `Member 1` and `Partner`.
    members: Vec<usize>,
}

impl Groups {
    /// Parses the file called `name`.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Groups> {
        Ok(Groups { name: name.to_owned(), rows: Sheet::bare_rows(name, bytes)? })
    }

    /// The members of each group of two or more.
    ///
    /// `is_a_student` tells a pair called student1 and student2 from a header that says the same.
    pub fn list(&self, is_a_student: impl Fn(&str) -> bool) -> Vec<Vec<Mention>> {
        let (columns, first_row) = match self.header_row(is_a_student) {
            Some(header) => (Columns::from_header(&self.rows[header]), header + 1),
            None => (Columns::default(), 0),
        };
        let mut groups: BTreeMap<GroupKey, Vec<Mention>> = BTreeMap::new();
        for (row, cells) in self.rows.iter().enumerate().skip(first_row) {
            let group = groups.entry(columns.group_key(row, cells)).or_default();
            for (column, cell) in cells.iter().enumerate() {
                let label = cell.trim();
                if columns.holds_a_member(column) && !label.is_empty() {
                    let place = format!("{}, row {}", self.name, row + 1);
                    group.push(Mention { label: label.to_owned(), place });
                }
            }
        }
        // A row of one is a title, or someone who works alone.
        groups.into_values().filter(|group| group.len() > 1).collect()
    }

    /// The first row with a known heading, if it is above every student.
    fn header_row(&self, is_a_student: impl Fn(&str) -> bool) -> Option<usize> {
        for (row, cells) in self.rows.iter().enumerate() {
            if cells.iter().any(|cell| is_a_student(cell)) {
                return None;
            }
            if cells.len() > 1 && cells.iter().any(|cell| is_known_heading(&plain_heading(cell))) {
                return Some(row);
            }
        }
        None
    }
}

impl Columns {
    fn from_header(cells: &[String]) -> Columns {
        let headings: Vec<String> = cells.iter().map(|cell| plain_heading(cell)).collect();
        Columns {
            group_name: find_column(&headings, &GROUP_HEADINGS),
            person: find_column(&headings, &PERSON_HEADINGS),
            members: (0..headings.len()).filter(|&at| is_member_heading(&headings[at])).collect(),
        }
    }

    fn group_key(&self, row: usize, cells: &[String]) -> GroupKey {
        let cell = self.group_name.and_then(|column| cells.get(column));
        let name = cell.map(|cell| plain_heading(cell)).unwrap_or_default();
        if name.is_empty() { GroupKey::Row(row) } else { GroupKey::Name(name) }
    }

    fn holds_a_member(&self, column: usize) -> bool {
        let is_person = self.person == Some(column);
        if !self.members.is_empty() {
            // Under `id,partner`, both columns hold a member.
            return self.members.contains(&column) || (self.group_name.is_none() && is_person);
        }
        if self.group_name.is_some() && self.person.is_some() {
            // Each row is one student, and the other columns say more about the same student.
            return is_person;
        }
        self.group_name != Some(column)
    }
}

/// The column of the first of `wanted` that is among the headings.
fn find_column(headings: &[String], wanted: &[&str]) -> Option<usize> {
    wanted.iter().find_map(|name| headings.iter().position(|heading| heading == name))
}

fn is_known_heading(heading: &str) -> bool {
    is_member_heading(heading)
        || GROUP_HEADINGS.contains(&heading)
        || PERSON_HEADINGS.contains(&heading)
}

/// Whether the heading is for one member of a group, as `partner` and `student 2` are.
fn is_member_heading(heading: &str) -> bool {
    let word = heading.trim_end_matches(|c: char| c.is_ascii_digit() || " _-#".contains(c));
    let is_numbered = word != heading;
    ["member", "partner", "code", "write-up", "writeup"].contains(&word)
        || (is_numbered && PERSON_HEADINGS.contains(&word))
}

#[cfg(test)]
mod tests {
    use super::Groups;

    #[test]
    fn each_shape_of_file_gives_the_same_groups() {
        for text in [
            "a,b\nc,d\n",
            "a b\nc  d",
            "\u{feff}Pairs for project 3\r\n\r\na; b;\r\n;;\r\nc;d;\r\ne;;\r\n",
            "Pairs, by section\nGROUP\tMember 1\tMember 2\tNotes\n1\ta\tb\tlate\n2\tc\td\n",
            "id,partner\na,b\nc,d\n",
            "name,canvas_user_id,group_name\nA,a,One\nC,c,Two\nB,b,one\nD,d,Two\nE,e,\nF,f,\n",
        ] {
            let groups =
                Groups::parse("groups.csv", text.as_bytes()).unwrap().list(|cell| cell == "a");
            let labels: Vec<Vec<_>> = groups
                .iter()
                .map(|group| group.iter().map(|mention| &mention.label).collect())
                .collect();
            assert_eq!(labels, [["a", "b"], ["c", "d"]], "{text}");
        }
    }

    #[test]
    fn students_whose_ids_read_like_headings_are_a_group() {
        let file = Groups::parse("groups.csv", b"student1,student2\n").unwrap();
        assert_eq!([file.list(|_| true).len(), file.list(|_| false).len()], [1, 0]);
    }
}
