//! Blackboard's download: `<assignment>_<user name>_attempt_<time>_<file>`, and a receipt for each
//! attempt.

use std::collections::BTreeMap;

use jiff::civil::DateTime;

use crate::platform::download::{Download, NamedItem, match_names};
use engine::date::Moment;
use engine::intake::{Attempt, Entry, Item, Piece};
use model::text::decode;
use model::{BLACKBOARD_RECEIPT, Student};

/// `owner` is the assignment and the user name together. A receipt has no `file`. The word
/// `attempt` is in the teacher's language.
const NAMES: &str =
    r"^(?<owner>.+?_.+?)_[^\W\d_]+_(?<time>[0-9]{4}(?:-[0-9]{2}){5})(?:_(?<file>.+)|\.txt)$";

/// Each attempt's receipt, under the `owner` and `time` parts of its name.
type Receipts<'a> = BTreeMap<(&'a str, &'a str), Receipt>;

/// Gives each file to its student and attempt. `None` if the items are not a Blackboard download.
pub fn read(items: &[Item]) -> Option<Download> {
    let (files, strays) = match_names(items, NAMES);
    let receipts = read_receipts(&files);
    let assignment = assignment_prefix(&receipts);
    // A student's attempts are kept under their times, which sort from first to last.
    let mut students: BTreeMap<&str, (Student, BTreeMap<&str, Attempt>)> = BTreeMap::new();
    for file in &files {
        let owner = file.part("owner");
        let time = file.part("time");
        let receipt = receipts.get(&(owner, time));
        let user = user_name(owner, assignment);
        let (student, attempts) = students.entry(user).or_default();
        student.platform_id = user.to_owned();
        student.login = user.to_owned();
        if let Some((name, _)) = receipt.and_then(Receipt::name_and_user) {
            student.name = name.to_owned();
        }
        let attempt = attempts.entry(time).or_default();
        attempt.time = parse_time(time);
        let path = path_in_submission(file, receipt).to_owned();
        attempt.pieces.push(Piece { path, item: file.item.clone() });
    }
    let mut entries = Vec::new();
    for (user, (student, attempts)) in students {
        entries.push(Entry::new(user, student, attempts.into_values().collect()));
    }
    Download::if_most_names_fit(entries, strays)
}

fn is_receipt(file: &NamedItem) -> bool {
    file.part("file").is_empty()
}

fn read_receipts<'a>(files: &[NamedItem<'a>]) -> Receipts<'a> {
    let mut receipts = Receipts::new();
    for file in files {
        if is_receipt(file) {
            receipts.insert((file.part("owner"), file.part("time")), Receipt::read(file.item));
        }
    }
    receipts
}

/// Both the assignment and a user name may hold underscores, and a receipt tells them apart.
fn assignment_prefix<'a>(receipts: &Receipts<'a>) -> Option<&'a str> {
    for (&(owner, _), receipt) in receipts {
        let Some((_, user)) = receipt.name_and_user() else { continue };
        if let Some(prefix) = owner.strip_suffix(user) {
            return Some(prefix);
        }
    }
    None
}

/// What follows the assignment's prefix or, if that is not known, the last underscore.
fn user_name<'a>(owner: &'a str, assignment: Option<&str>) -> &'a str {
    if let Some(user) = assignment.and_then(|prefix| owner.strip_prefix(prefix)) {
        return user;
    }
    owner.rsplit('_').next().unwrap_or(owner)
}

fn parse_time(text: &str) -> Option<Moment> {
    let clock = DateTime::strptime("%Y-%m-%d-%H-%M-%S", text).ok()?;
    Some(Moment { clock, zone: None })
}

fn path_in_submission<'a>(file: &NamedItem<'a>, receipt: Option<&'a Receipt>) -> &'a str {
    if is_receipt(file) {
        return BLACKBOARD_RECEIPT;
    }
    let original = receipt.and_then(|receipt| receipt.original_name(&file.item.name));
    original.unwrap_or(file.part("file"))
}

/// The text file that Blackboard adds to each attempt. Each line reads `label: value`.
struct Receipt {
    /// The labels are in the teacher's language, so only the values are kept.
    values: Vec<String>,
}

impl Receipt {
    fn read(item: &Item) -> Receipt {
        let mut values = Vec::new();
        for line in decode(&item.bytes().unwrap_or_default()).lines() {
            if let Some((_, value)) = line.split_once(':') {
                values.push(value.trim().to_owned());
            }
        }
        Receipt { values }
    }

    /// The name and the user name, from `Name: Ada Example (aexample)`.
    fn name_and_user(&self) -> Option<(&str, &str)> {
        self.values.first()?.strip_suffix(')')?.rsplit_once(" (")
    }

    /// A file's original name is on the line before the name that it has in the download.
    fn original_name(&self, downloaded: &str) -> Option<&str> {
        let line = self.values.iter().rposition(|value| value == downloaded)?;
        let name = &self.values[line.checked_sub(1)?];
        if name.is_empty() { None } else { Some(name) }
    }
}
