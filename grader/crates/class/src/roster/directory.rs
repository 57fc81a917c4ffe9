//! Finds people by an id, an email address, or a name in either order.

use std::collections::{BTreeSet, HashMap};

use super::ids::normal_form;
use model::Student;

/// An index of a list of people. It answers with their positions in that list.
#[derive(Default)]
pub struct Directory {
    by_platform_id: Index,
    by_id: Index,
    by_name: Index,
}

type Index = HashMap<String, BTreeSet<usize>>;

impl Directory {
    /// Indexes people, each given as a submission's id (which may be empty) and a student.
    pub fn new<'a>(people: impl IntoIterator<Item = (&'a str, &'a Student)>) -> Directory {
        let mut directory = Directory::default();
        for (position, (id, student)) in people.into_iter().enumerate() {
            let Student { name, platform_id, student_id, login, email, .. } = student;
            add(&mut directory.by_platform_id, normal_form(platform_id), position);
            for label in [id, platform_id, student_id, login, email] {
                add(&mut directory.by_id, normal_form(label), position);
            }
            for spelling in [name, mailbox(email)].into_iter().flat_map(spellings) {
                add(&mut directory.by_name, spelling, position);
            }
        }
        directory
    }

    /// Everyone whom `label` could mean. Names are tried only if it is nobody's id.
    pub fn find(&self, label: &str) -> Vec<usize> {
        if let Some(positions) = self.by_id.get(&normal_form(label)) {
            return positions.iter().copied().collect();
        }
        for spelling in spellings(label) {
            if let Some(positions) = self.by_name.get(&spelling) {
                return positions.iter().copied().collect();
            }
        }
        Vec::new()
    }

    /// The first person with this platform id.
    pub fn find_platform_id(&self, id: &str) -> Option<usize> {
        self.by_platform_id.get(&normal_form(id))?.first().copied()
    }
}

fn add(index: &mut Index, key: String, position: usize) {
    if !key.is_empty() {
        index.entry(key).or_default().insert(position);
    }
}

/// The part of an email address before the `@`.
pub fn mailbox(email: &str) -> &str {
    email.split('@').next().unwrap_or_default()
}

/// A name as Canvas writes it in a file's name, and the same name in the other order.
///
/// `Ada Example` gives `adaexample` and `exampleada`.
fn spellings(name: &str) -> [String; 2] {
    let name = normal_form(name);
    let mut words: Vec<&str> = name.split_whitespace().collect();
    let as_written = letters_and_digits(&words);
    let second_part = match words.iter().position(|word| word.ends_with(',')) {
        Some(before_comma) => before_comma + 1,
        None => words.len().saturating_sub(1),
    };
    words.rotate_left(second_part);
    [as_written, letters_and_digits(&words)]
}

fn letters_and_digits(words: &[&str]) -> String {
    words.concat().chars().filter(|c| c.is_alphanumeric()).collect()
}
