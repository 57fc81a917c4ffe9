//! Canvas's download: `<name>[_LATE]_<user id>_<attachment id>_<file>`, all in one folder.

use std::collections::BTreeMap;

use super::renamed::restore_names;
use crate::platform::download::{Download, NamedItem, match_names};
use crate::roster::Roster;
use engine::intake::{Attempt, Class, Entry, Item, Piece};
use model::{EnrolmentNotice, Student};

const NAMES: &str = r"(?x)^ (?: (?<late_anonymous>LATE_)? anon_(?<anonymous>[[:alnum:]]+)
                             | (?<name>\w*?) (?<late>_LATE|_late)? _(?<user>[0-9]+) )
                       _ (?: (?<attachment>[0-9]+)_(?<file>.+) | (?<typed>text\.html|link\.html) ) $";

/// The same, where the name ends with a number, as that of the group `Team_1` does.
const NUMBERED_NAMES: &str = r"(?x)^ (?<name>\w*?_[0-9]+) (?<late>_LATE|_late)? _(?<user>[0-9]+)
                                _(?<attachment>[0-9]+)_(?<file>.+) $";
/// The account with which a teacher tries the student's view.
const TEST_STUDENT: &str = "studenttest";

/// Gives each file to its student. `None` if the items are not a Canvas download.
pub fn read(items: &[Item]) -> Option<Download> {
    let (files, strays) = match_names(items, NAMES);
    let entries = entries(files);
    if most_share_a_user_id(&entries) {
        return None;
    }
    Download::if_most_names_fit(entries, strays)
}

/// `team_1_1001_501_sum.py` may be user 1's or user 1001's. The roster says which.
pub fn fit_to_roster(class: &mut Class, roster: Option<&Roster>) {
    let is_listed =
        |id: &str| roster.is_some_and(|it| it.people.iter().any(|it| it.student.platform_id == id));
    let mut regrouped = Vec::new();
    let mut ambiguous = Vec::new();
    class.entries.retain(|entry| {
        let pieces = entry.attempts.iter().flat_map(|attempt| &attempt.pieces);
        let items: Vec<_> = pieces.map(|piece| piece.item.clone()).collect();
        let (other_reading, rest) = match_names(&items, NUMBERED_NAMES);
        let Some(user) =
            other_reading.first().map(|it| it.part("user")).filter(|_| rest.is_empty())
        else {
            return true;
        };
        let own = &entry.student.platform_id;
        if is_listed(user) && !(is_listed(own) && has_name_on(roster, &entry.student)) {
            regrouped.extend(entries(other_reading));
            return false;
        }
        if roster.is_none() && own.len() < user.len() && own.len() <= 2 {
            ambiguous.push(entry.id.clone());
        }
        true
    });
    class.entries.extend(regrouped);
    class.entries.sort_by(|a, b| a.id.cmp(&b.id));
    if !ambiguous.is_empty() {
        class.warnings.push(EnrolmentNotice::AmbiguousFileNames(ambiguous));
    }
}

fn has_name_on(roster: Option<&Roster>, student: &Student) -> bool {
    let by_name = Student { name: student.name.clone(), ..Student::default() };
    roster.is_some_and(|roster| roster.find("", &by_name, None).is_some())
}

fn entries(mut files: Vec<NamedItem>) -> Vec<Entry> {
    files.retain(|file| file.part("name") != TEST_STUDENT);
    // A later upload has a higher attachment id.
    files.sort_by_key(|file| file.part("attachment").parse::<u64>().ok());
    let mut students: BTreeMap<String, (Student, Attempt)> = BTreeMap::new();
    for file in &files {
        let (student, attempt) = students.entry(entry_name(file)).or_default();
        add_file(file, student, attempt);
    }
    students
        .into_iter()
        .map(|(name, (student, attempt))| Entry::new(&name, student, vec![attempt]))
        .collect()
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
