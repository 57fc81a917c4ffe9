//! Finds the student that a cell means, after a spreadsheet or a typist has had their way with it.

use std::collections::{BTreeSet, HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use crate::model::Student;
use crate::table::csv;
use crate::text::{list, quote};

pub struct Ids<'a>(HashMap<String, Vec<&'a str>>);

fn loose(id: &str) -> String {
    let id: String =
        id.trim().trim_start_matches('\'').nfc().flat_map(char::to_lowercase).collect();
    if id.bytes().all(|byte| byte.is_ascii_digit()) {
        id.trim_start_matches('0').to_owned()
    } else {
        id
    }
}

impl<'a> Ids<'a> {
    pub fn new(ids: impl IntoIterator<Item = &'a str>) -> Self {
        let mut by_loose: HashMap<_, Vec<_>> = HashMap::new();
        for id in ids {
            by_loose.entry(loose(&csv::inert(id))).or_default().push(id);
        }
        Ids(by_loose)
    }

    /// `column` is every id cell of the sheet, which shows whether it has kept its leading zeros.
    pub fn find(&self, cell: &str, column: &HashSet<&str>) -> Result<&'a str, String> {
        let written = |id: &str| csv::inert(id).trim().to_owned();
        let alike = self.0.get(&loose(cell)).map_or(&[][..], Vec::as_slice);
        let is_settled =
            |id: &str| written(id).len() <= cell.len() || column.contains(written(id).as_str());
        let exact = alike.iter().find(|id| written(id) == cell);
        match (alike, exact) {
            ([], _) => Err(format!("no submission has the id {}", quote(cell))),
            ([only], _) => Ok(only),
            (_, Some(exact)) if alike.iter().all(|id| is_settled(id)) => Ok(exact),
            _ => Err(format!(
                "the id {} could be any of {}: format the column as text, and write the id exactly",
                quote(cell),
                list(alike, 5)
            )),
        }
    }
}

/// People, by anything that one might call them: an id, an address, or a name in either order.
#[derive(Default)]
pub struct Directory {
    by_platform_id: Index,
    by_id: Index,
    by_name: Index,
}

type Index = HashMap<String, BTreeSet<usize>>;

/// A name as Canvas writes it in a file's, and the same with its last word first.
fn spellings(name: &str) -> [String; 2] {
    let name = loose(name);
    let mut words: Vec<_> = name.split_whitespace().collect();
    let squeezed =
        |words: &[&str]| words.concat().chars().filter(|c| c.is_alphanumeric()).collect();
    let as_written = squeezed(&words);
    let turn = words
        .iter()
        .position(|word| word.ends_with(','))
        .map_or(words.len().max(1) - 1, |at| at + 1);
    words.rotate_left(turn);
    [as_written, squeezed(&words)]
}

impl Directory {
    pub fn new<'a>(people: impl IntoIterator<Item = (&'a str, &'a Student)>) -> Directory {
        let mut all = Directory::default();
        for (place, (id, student)) in people.into_iter().enumerate() {
            let add = |index: &mut Index, key: String| {
                if !key.is_empty() {
                    index.entry(key).or_default().insert(place);
                }
            };
            let Student { name, platform_id, student_id, login, email, .. } = student;
            add(&mut all.by_platform_id, loose(platform_id));
            for label in [id, platform_id, student_id, login, email] {
                add(&mut all.by_id, loose(label));
            }
            let mailbox = email.split('@').next().unwrap_or_default();
            for key in [name, mailbox].into_iter().flat_map(spellings) {
                add(&mut all.by_name, key);
            }
        }
        all
    }

    /// The place of everyone who could be meant.
    pub fn find(&self, label: &str) -> Vec<usize> {
        let by_name = || spellings(label).iter().find_map(|key| self.by_name.get(key));
        self.by_id.get(&loose(label)).or_else(by_name).into_iter().flatten().copied().collect()
    }

    pub fn on_platform(&self, id: &str) -> Option<usize> {
        self.by_platform_id.get(&loose(id))?.first().copied()
    }
}
