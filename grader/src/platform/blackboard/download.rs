//! Blackboard: `<assignment>_<user name>_attempt_<time>_<file>`, and a receipt for each attempt.

use std::collections::BTreeMap;

use jiff::civil::DateTime;

use crate::date::Moment;
use crate::intake::entry::{Entry, Item, Upload};
use crate::model::Student;
use crate::platform::download::{Sorted, split};
use crate::text::decode;

const NAMES: &str =
    r"^(?<owner>.+_.+?)_attempt_(?<time>[0-9]{4}(?:-[0-9]{2}){5})(?:_(?<file>.+)|\.txt)$";

/// The value on each line. The labels are in the teacher's language, so they are no help.
struct Receipt(Vec<String>);

impl Receipt {
    fn read(item: &Item) -> Receipt {
        let text = decode(&item.bytes().unwrap_or_default());
        Receipt(
            text.lines()
                .filter_map(|line| Some(line.split_once(':')?.1.trim().to_owned()))
                .collect(),
        )
    }

    /// The name and the user name, from `Name: Ada Example (aexample)`.
    fn student(&self) -> Option<(&str, &str)> {
        self.0.first()?.strip_suffix(')')?.rsplit_once(" (")
    }

    /// A file's own name stands on the line before the one that it was given.
    fn original_name(&self, given: &str) -> Option<&str> {
        let before = self.0.iter().rposition(|value| value == given)?.checked_sub(1)?;
        Some(self.0[before].as_str()).filter(|name| !name.is_empty())
    }
}

pub fn sort(items: &[Item]) -> Sorted {
    let (fitting, left_over) = split(items, NAMES);
    let receipts = fitting.iter().filter(|(_, parts)| parts.get("file").is_empty());
    let receipts: BTreeMap<_, _> = receipts
        .map(|(item, parts)| ((parts.get("owner"), parts.get("time")), Receipt::read(item)))
        .collect();
    // Both the assignment and a user name may hold underscores, and a receipt tells them apart.
    let assignment =
        receipts.iter().find_map(|((owner, _), receipt)| owner.strip_suffix(receipt.student()?.1));
    let mut students: BTreeMap<_, (Student, BTreeMap<_, Upload>)> = BTreeMap::new();
    for (item, parts) in &fitting {
        let (owner, time, file) = (parts.get("owner"), parts.get("time"), parts.get("file"));
        let user = assignment.and_then(|start| owner.strip_prefix(start));
        let user = user.or(owner.rsplit('_').next()).unwrap_or(owner);
        let (student, uploads) = students.entry(user).or_default();
        (student.platform_id, student.login) = (user.to_owned(), user.to_owned());
        let receipt = receipts.get(&(owner, time));
        if let Some((name, _)) = receipt.and_then(Receipt::student) {
            name.clone_into(&mut student.name);
        }
        let upload = uploads.entry(time).or_default();
        upload.time = DateTime::strptime("%Y-%m-%d-%H-%M-%S", time)
            .ok()
            .map(|clock| Moment { clock, zone: None });
        let name = match receipt.and_then(|receipt| receipt.original_name(&item.name)) {
            _ if file.is_empty() => "blackboard-receipt.txt",
            original => original.unwrap_or(file),
        };
        upload.pieces.push((name.to_owned(), (*item).clone()));
    }
    let entry = |(user, (student, uploads)): (&str, (Student, BTreeMap<_, Upload>))| {
        Entry::of(user, student, uploads.into_values().collect())
    };
    Sorted { entries: students.into_iter().map(entry).collect(), left_over }
}
