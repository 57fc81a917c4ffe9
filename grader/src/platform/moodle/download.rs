//! Moodle: `<name>_<participant id>_assignsubmission_<kind>`, as a folder or before a file's name.

use std::collections::BTreeMap;

use crate::intake::entry::{Entry, Item, Upload};
use crate::model::Student;
use crate::platform::download::{Sorted, split};

const NAMES: &str =
    r"^(?<prefix>(?<name>.+?)(?:_(?<id>[0-9]+))?_assignsubmission_[a-z]+)(?:_(?<file>.*))?$";

pub fn sort(items: &[Item]) -> Sorted {
    let (fitting, mut left_over) = split(items, NAMES);
    let mut students: BTreeMap<_, (Student, Upload)> = BTreeMap::new();
    for (item, parts) in fitting {
        if !item.is_folder && parts.get("file").is_empty() {
            left_over.push(item.clone());
            continue;
        }
        let (name, number) = (parts.get("name"), parts.get("id"));
        let id = if number.is_empty() { name.to_owned() } else { format!("{name}_{number}") };
        let (student, upload) = students.entry(id).or_default();
        (student.name, student.platform_id) = (name.to_owned(), number.to_owned());
        if student.return_prefix.is_empty() {
            student.return_prefix = match parts.get("file") {
                "" => format!("{}/", item.name),
                _ => format!("{}_", parts.get("prefix")),
            };
        }
        upload.pieces.push((parts.get("file").to_owned(), item.clone()));
    }
    let entries =
        students.into_iter().map(|(id, (student, upload))| Entry::of(&id, student, vec![upload]));
    Sorted { entries: entries.collect(), left_over }
}
