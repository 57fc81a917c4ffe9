//! The groups file: a row for each group, or a row for each student with a `group` column.

use std::collections::BTreeMap;

use anyhow::Result;

use engine::headings::{Columns, Field, heading_key};
use engine::table::{Sheet, plain_heading};

/// As [`heading_key`] writes them.
const GROUP_HEADINGS: &str =
    "group groupname team teamname pair groupnumber groupno teamnumber teamno groupid teamid";
/// What people write for a student who has no group, as [`plain_heading`] gives it.
const NO_GROUP: [&str; 8] = ["", "-", "n/a", "#n/a", "none", "no group", "solo", "unassigned"];
const MEMBER_HEADINGS: [&str; 6] =
    ["member", "groupmember", "teammember", "partner", "code", "writeup"];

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
struct Layout {
    group_name: Option<usize>,
    /// The columns that say who the row's own student is, if there are any.
    person: Option<Columns>,
    /// Which of their [`Columns::labels`] to use, the best first.
    label_order: Vec<usize>,
    /// Columns such as `Member 1` and `Partner`.
    members: Vec<usize>,
}

impl Groups {
    /// Parses the file called `name`.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Groups> {
        Ok(Groups { name: name.to_owned(), rows: Sheet::bare_rows(name, bytes)? })
    }

    /// Whether it is more than a header. If not, it says that there are no groups.
    pub fn names_anyone(&self, is_a_student: impl Fn(&str) -> bool) -> bool {
        let filled =
            self.rows.iter().filter(|cells| cells.iter().any(|cell| !cell.trim().is_empty()));
        filled.count() > 1 || self.rows.iter().flatten().any(|cell| is_a_student(cell))
    }

    /// The members of each group of two or more.
    ///
    /// `is_a_student` tells a pair called student1 and student2 from a header that says the same.
    pub fn list(&self, is_a_student: impl Fn(&str) -> bool) -> Vec<Vec<Mention>> {
        let (layout, first_row) = match self.header_row(&is_a_student) {
            Some(header) => (Layout::new(&self.rows[header..], &is_a_student), header + 1),
            None => {
                (Layout { group_name: self.is_numbered().then_some(0), ..Layout::default() }, 0)
            }
        };
        let mut groups: BTreeMap<GroupKey, Vec<Mention>> = BTreeMap::new();
        for (row, cells) in self.rows.iter().enumerate().skip(first_row) {
            let group = groups.entry(layout.group_key(row, cells)).or_default();
            for label in layout.members_in(cells).into_iter().filter(|label| !label.is_empty()) {
                group.push(Mention { label, place: format!("{}, row {}", self.name, row + 1) });
            }
        }
        // A row of one is a title, or someone who works alone.
        groups.into_values().filter(|group| group.len() > 1).collect()
    }

    /// Whether each row starts with its group's number, which a platform may have given a student too.
    fn is_numbered(&self) -> bool {
        let filled = self
            .rows
            .iter()
            .map(|row| Vec::from_iter(row.iter().map(|it| it.trim()).filter(|it| !it.is_empty())));
        let rows = Vec::from_iter(filled.filter(|cells| cells.len() > 1));
        let is_number = |cell: &&str| cell.parse::<u32>().is_ok();
        rows.iter().any(|cells| cells.len() > 2)
            && rows.iter().all(|cells| is_number(&cells[0]) && !cells[1..].iter().any(is_number))
    }

    /// The first row with a known heading, if it is above every student.
    fn header_row(&self, is_a_student: impl Fn(&str) -> bool) -> Option<usize> {
        for (row, cells) in self.rows.iter().enumerate() {
            if cells.iter().any(|cell| is_a_student(cell)) {
                return None;
            }
            if cells.len() > 1 && cells.iter().any(|cell| is_known_heading(cell)) {
                return Some(row);
            }
        }
        None
    }
}

impl Layout {
    /// The first of `rows` is the header.
    fn new(rows: &[Vec<String>], is_a_student: impl Fn(&str) -> bool) -> Layout {
        let header = &rows[0];
        let column = |key: &str| header.iter().position(|cell| heading_key(cell) == key);
        let columns = Columns::new(header);
        let labels: Vec<_> = rows[1..].iter().map(|cells| columns.labels(cells)).collect();
        // The class may know its students by one kind of label, and not by another.
        let mut label_order = Vec::from_iter(0..labels.first().map_or(0, Vec::len));
        label_order.sort_by_cached_key(|&kind| !labels.iter().any(|row| is_a_student(&row[kind])));
        Layout {
            group_name: GROUP_HEADINGS.split(' ').find_map(column),
            person: header.iter().any(|cell| names_a_student(cell)).then_some(columns),
            label_order,
            members: (0..header.len()).filter(|&at| is_member_heading(&header[at])).collect(),
        }
    }

    fn group_key(&self, row: usize, cells: &[String]) -> GroupKey {
        let cell = self.group_name.and_then(|column| cells.get(column));
        let name = cell.map(|cell| plain_heading(cell)).unwrap_or_default();
        if NO_GROUP.contains(&name.as_str()) { GroupKey::Row(row) } else { GroupKey::Name(name) }
    }

    /// The labels of the students in a row. Some may be empty.
    fn members_in(&self, cells: &[String]) -> Vec<String> {
        let cell = |column: usize| cells.get(column).map_or("", |cell| cell.trim()).to_owned();
        let person = self.person.as_ref().map(|columns| {
            let labels = columns.labels(cells);
            let mut labels = self.label_order.iter().map(|&kind| &labels[kind]);
            labels.find(|label| !label.is_empty()).cloned().unwrap_or_default()
        });
        if !self.members.is_empty() {
            // Under `id,partner`, both columns hold a member.
            let person = person.filter(|_| self.group_name.is_none());
            return person.into_iter().chain(self.members.iter().copied().map(cell)).collect();
        }
        if let (Some(_), Some(person)) = (self.group_name, person) {
            // Each row is one student, and the other columns say more about the same student.
            return vec![person];
        }
        (0..cells.len()).filter(|&column| self.group_name != Some(column)).map(cell).collect()
    }
}

fn names_a_student(heading: &str) -> bool {
    Field::of(heading).is_some_and(Field::names_a_student)
}

fn is_known_heading(heading: &str) -> bool {
    is_member_heading(heading)
        || names_a_student(heading)
        || GROUP_HEADINGS.split(' ').any(|known| known == heading_key(heading))
}

/// Whether the heading is for one member of a group, as `partner` and `student 2` are.
fn is_member_heading(heading: &str) -> bool {
    let key = heading_key(heading);
    let word = key.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_half_a_name = matches!(Field::of(word), Some(Field::FirstName | Field::LastName));
    MEMBER_HEADINGS.contains(&word) || (word != key && names_a_student(word) && !is_half_a_name)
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
            "Name,NetID,Group\na,n1,1\nb,n2,1\nc,n3,2\nd,n4,2\n",
            "id,team\na,1\nb,1\nc,2\nd,2\ne,N/A\nf,N/A\ng,-\nh,-\n",
            "1,a,b\n2,c,d\n3,e\n",
            "id,partner\na,b\nc,d\n",
            "Timestamp,NetID #1,NetID #2\n1:00,a,b\n2:00,c,d\n",
            "Team No.,Given name,E-mail\n1,A,a\n1,B,b\n2,C,c\n2,D,d\n",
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
