//! Moodle's download: `<name>_<participant id>_assignsubmission_<kind>`, as a folder or before a
//! file's name.

use std::collections::BTreeMap;

use crate::platform::download::{Download, NamedItem, match_names};
use engine::intake::{Attempt, Entry, Item, Piece};
use model::Student;

const NAMES: &str =
    r"^(?<prefix>(?<name>.+?)(?:_(?<id>[0-9]+))?_assignsubmission_[a-z]+)(?:_(?<file>.*))?$";

/// Gives each file and folder to its student. `None` if the items are not a Moodle download.
pub fn read(items: &[Item]) -> Option<Download> {
    let (fitting, mut strays) = match_names(items, NAMES);
    let mut students: BTreeMap<String, (Student, Attempt)> = BTreeMap::new();
    for named in &fitting {
        let path = named.part("file");
        if path.is_empty() && !named.item.is_folder() {
            strays.push(named.item.clone());
            continue;
        }
        let (student, attempt) = students.entry(entry_name(named)).or_default();
        student.name = named.part("name").to_owned();
        student.platform_id = named.part("id").to_owned();
        if student.return_prefix.is_empty() {
            student.return_prefix = return_prefix(named);
        }
        attempt.pieces.push(Piece { path: path.to_owned(), item: named.item.clone() });
    }
    let mut entries = Vec::new();
    for (name, (student, attempt)) in students {
        entries.push(Entry::new(&name, student, vec![attempt]));
    }
    Download::if_most_names_fit(entries, strays)
}

fn entry_name(named: &NamedItem) -> String {
    if named.part("id").is_empty() {
        named.part("name").to_owned()
    } else {
        format!("{}_{}", named.part("name"), named.part("id"))
    }
}

/// Feedback goes back in the same layout as the download: in a folder, or after a prefix.
fn return_prefix(named: &NamedItem) -> String {
    if named.part("file").is_empty() {
        format!("{}/", named.item.name)
    } else {
        format!("{}_", named.part("prefix"))
    }
}
