//! The groups file: a row for each group, or a row for each student with a `group` column.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::table::{Sheet, plain_heading};

/// Each member as the file calls them, with the place where it does.
pub type Group = Vec<(String, String)>;

const GROUP: [&str; 6] = ["group", "group name", "group_name", "team", "team name", "pair"];
/// The surest first.
const PERSON: [&str; 10] = [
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

fn names_a_seat(heading: &str) -> bool {
    let word = heading.trim_end_matches(|c: char| c.is_ascii_digit() || " _-#".contains(c));
    ["member", "partner", "code", "write-up", "writeup"].contains(&word)
        || (word != heading && PERSON.contains(&word))
}

pub struct Groups {
    pub name: String,
    rows: Vec<Vec<String>>,
}

impl Groups {
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Groups> {
        Ok(Groups { name: name.to_owned(), rows: Sheet::bare_rows(name, bytes)? })
    }

    /// `is_a_student` tells a pair called student1 and student2 from a header that says the same.
    pub fn list(&self, is_a_student: impl Fn(&str) -> bool) -> Vec<Group> {
        list(&self.name, &self.rows, is_a_student)
    }
}

fn list(name: &str, rows: &[Vec<String>], is_a_student: impl Fn(&str) -> bool) -> Vec<Group> {
    let is_heading = |cell: &String| {
        let heading = plain_heading(cell);
        names_a_seat(&heading)
            || GROUP.contains(&heading.as_str())
            || PERSON.contains(&heading.as_str())
    };
    let mut above_the_students =
        rows.iter().take_while(|row| !row.iter().any(|cell| is_a_student(cell)));
    let header = above_the_students.position(|row| row.len() > 1 && row.iter().any(is_heading));
    let headings: Vec<_> =
        header.iter().flat_map(|&row| &rows[row]).map(|cell| plain_heading(cell)).collect();
    let column = |names: &[&str]| {
        names.iter().find_map(|name| headings.iter().position(|heading| heading == name))
    };
    let seats: Vec<_> = (0..headings.len()).filter(|&at| names_a_seat(&headings[at])).collect();
    let (label, person) = (column(&GROUP), column(&PERSON));
    let holds_a_member = |at: usize| match (label, seats.is_empty()) {
        (Some(_), true) if person.is_some() => Some(at) == person,
        (_, true) => Some(at) != label,
        (_, false) => seats.contains(&at) || (label.is_none() && Some(at) == person),
    };
    let mut groups: BTreeMap<_, Group> = BTreeMap::new();
    for (number, row) in rows.iter().enumerate().skip(header.map_or(0, |row| row + 1)) {
        let label = label
            .and_then(|at| row.get(at))
            .map(|cell| plain_heading(cell))
            .filter(|cell| !cell.is_empty());
        let members = row
            .iter()
            .enumerate()
            .filter(|(at, cell)| holds_a_member(*at) && !cell.trim().is_empty());
        let members = members
            .map(|(_, cell)| (cell.trim().to_owned(), format!("{name}, row {}", number + 1)));
        groups.entry(label.ok_or(number)).or_default().extend(members);
    }
    // A row of one is a title, or someone who works alone.
    groups.into_values().filter(|group| group.len() > 1).collect()
}

#[cfg(test)]
mod tests {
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
            let groups = super::Groups::parse("groups.csv", text.as_bytes())
                .unwrap()
                .list(|cell| cell == "a");
            let labels: Vec<Vec<_>> =
                groups.iter().map(|group| group.iter().map(|(label, _)| label).collect()).collect();
            assert_eq!(labels, [["a", "b"], ["c", "d"]], "{text}");
        }
    }

    #[test]
    fn students_whose_ids_read_like_headings_are_a_group() {
        let file = super::Groups::parse("groups.csv", b"student1,student2\n").unwrap();
        assert_eq!([file.list(|_| true).len(), file.list(|_| false).len()], [1, 0]);
    }
}
