//! Canvas's download: `<name>[_LATE]_<user id>_<attachment id>_<file>`, all in one folder.

use std::collections::BTreeMap;

use super::renamed::restore_names;
use crate::intake::{Attempt, Entry, Item, Piece};
use crate::model::Student;
use crate::platform::download::{Download, NamedItem, match_names};

const NAMES: &str = r"(?x)^ (?: (?<late_anonymous>LATE_)? anon_(?<anonymous>[[:alnum:]]+)
                             | (?<name>\w*?) (?<late>_LATE|_late)? _(?<user>[0-9]+) )
                       _ (?: (?<attachment>[0-9]+)_(?<file>.+) | (?<typed>text\.html|link\.html) ) $";

/// Gives each file to its student. `None` if the items are not a Canvas download.
pub fn read(items: &[Item]) -> Option<Download> {
    let (mut files, strays) = match_names(items, NAMES);
    // A later upload has a higher attachment id.
    files.sort_by_key(|file| file.part("attachment").parse::<u64>().ok());
    let mut students: BTreeMap<String, (Student, Attempt)> = BTreeMap::new();
    for file in &files {
        let (student, attempt) = students.entry(entry_name(file)).or_default();
        add_file(file, student, attempt);
    }
    let mut entries = Vec::new();
    for (name, (student, attempt)) in students {
        entries.push(Entry::new(&name, student, vec![attempt]));
    }
    if most_share_a_user_id(&entries) {
        return None;
    }
    Download::if_most_names_fit(entries, strays)
}

fn entry_name(file: &NamedItem) -> String {
    if file.part("user").is_empty() {
        format!("anon_{}", file.part("anonymous"))
    } else {
        format!("{}_{}", file.part("name"), file.part("user"))
    }
}

fn add_file(file: &NamedItem, student: &mut Student, attempt: &mut Attempt) {
    student.name = file.part("name").to_owned();
    student.platform_id = file.part("user").to_owned();
    let mut path = file.part("file");
    if path.is_empty() {
        // The student typed a text or a link, so there is no attachment to reply to.
        path = file.part("typed");
    } else {
        let name = &file.item.name;
        student.return_prefix = name[..name.len() - path.len()].to_owned();
    }
    attempt.flagged_late = !file.part("late").is_empty() || !file.part("late_anonymous").is_empty();
    attempt.restore_names = Some(restore_names);
    attempt.pieces.push(Piece { path: path.to_owned(), item: file.item.clone() });
}

/// Names such as `ada_2026_03_hw.zip` fit the pattern too, but share their "user id".
fn most_share_a_user_id(entries: &[Entry]) -> bool {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for entry in entries {
        if !entry.student.platform_id.is_empty() {
            *counts.entry(&entry.student.platform_id).or_default() += 1;
        }
    }
    let with_an_id: usize = counts.values().sum();
    let sharing: usize = counts.values().filter(|&&count| count > 1).sum();
    sharing * 2 > with_an_id
}
