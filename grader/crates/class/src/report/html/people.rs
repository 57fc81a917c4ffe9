//! The students as the class page names, orders and links them. It alone knows if names are hidden.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::Site;
use crate::Results;
use crate::report::overview::{self, Names};
use model::{Student, SubmissionResult, fingerprint};

/// A longer list of students is cut, and the table of everyone shows the rest.
const MAX_NAMES: usize = 4;

/// One student, who has a row in the table of everyone.
#[derive(Clone)]
pub struct Person<'a> {
    pub name: String,
    /// Their id, unless it is hidden or the name shows it.
    pub shown_id: &'a str,
    /// What else the filter finds them by, such as their email.
    pub other_ids: String,
    /// What stands for them in an address.
    pub stem: String,
    pub marking: Option<String>,
    /// `None` if they get no grade, and so have no pages.
    pub result: Option<&'a SubmissionResult>,
    /// Why they get no grade, or empty.
    pub absence: &'static str,
}

/// Some students, whom the table of everyone can show alone.
pub struct Selection<'a> {
    /// What they have in common.
    pub title: String,
    /// What stands for it in the page's address.
    pub key: String,
    pub size: usize,
    /// The numbers of their rows, with spaces between.
    pub rows: String,
    /// The first few.
    pub named: Vec<Person<'a>>,
}

/// Everyone, in the order of their rows.
pub struct People<'a> {
    pub all: Vec<Person<'a>>,
    rows: HashMap<&'a str, usize>,
}

impl<'a> People<'a> {
    pub fn new(site: &Site, results: &'a Results) -> People<'a> {
        let names = Names::new(results);
        let is_masked = site.mask.is_on();
        let person = |id: &'a str, student: &Student| {
            let ids = student.ids().map(String::as_str).chain([id]).filter(|_| !is_masked);
            let name = names.of(id);
            Person {
                name: site.name(id, name),
                shown_id: if is_masked || name.contains(id) { "" } else { id },
                other_ids: Vec::from_iter(ids).join(" "),
                stem: site.stem(id),
                marking: site.marking_address(id),
                result: None,
                absence: "",
            }
        };
        let mut everyone = Vec::new();
        for it in &results.submissions {
            everyone.push((&it.id, Person { result: Some(it), ..person(&it.id, &it.student) }));
        }
        for it in &results.absentees {
            let mut absentee = person(&it.id, &it.student);
            absentee.absence = overview::absence(it.has_left);
            absentee.marking.take_if(|_| it.has_left);
            everyone.push((&it.id, absentee));
        }
        // Only what is shown decides the order, so that it gives no hidden name away.
        everyone.sort_by_cached_key(|(_, it)| (reading_order(&it.name), it.stem.clone()));
        let rows = everyone.iter().enumerate().map(|(row, it)| (it.0.as_str(), row)).collect();
        People { all: everyone.into_iter().map(|(_, person)| person).collect(), rows }
    }

    /// The number of a student's row.
    pub fn row(&self, id: &str) -> usize {
        self.rows[id]
    }

    /// The students with these ids.
    pub fn select_ids(&self, title: String, ids: &[&str]) -> Selection<'a> {
        let mut rows = Vec::from_iter(ids.iter().map(|id| self.row(id)));
        rows.sort_unstable();
        Selection {
            key: fingerprint(&title)[..8].to_owned(),
            title,
            size: rows.len(),
            rows: Vec::from_iter(rows.iter().map(usize::to_string)).join(" "),
            named: rows.iter().take(MAX_NAMES).map(|&row| self.all[row].clone()).collect(),
        }
    }

    /// The students with these results.
    pub fn select(&self, title: String, students: &[&SubmissionResult]) -> Selection<'a> {
        self.select_ids(title, &Vec::from_iter(students.iter().map(|it| it.id.as_str())))
    }
}

/// Ignores case and accents, and puts "Student 9" before "Student 10".
fn reading_order(name: &str) -> (String, usize, String) {
    let words = name.trim_end_matches(|it: char| it.is_ascii_digit());
    let number = &name[words.len()..];
    let letters = words.nfd().filter(|&it| !unicode_normalization::char::is_combining_mark(it));
    (letters.flat_map(char::to_lowercase).collect(), number.len(), number.to_owned())
}
