//! Brightspace's download: `<user>-<assignment> - <name> - Mar 1, 2026 1015 PM`, as a folder or
//! before a file's name.

use std::collections::BTreeMap;

use crate::platform::download::{Download, NamedItem, match_names};
use engine::date::{Edge, Moment};
use engine::intake::{Attempt, Entry, Item, Piece};
use model::Student;

const NAMES: &str = r"(?x)^ (?<user>[0-9]+)-[0-9]+ \s-\s (?<name>.+?) \s-\s
    (?<date> \w+\.?\s[0-9]{1,2},?\s[0-9]{4} | [0-9]{1,2}\s\w+,?\s[0-9]{4} ) \s
    (?<hour>[0-9]{1,2}) [:_]? (?<minute>[0-9]{2}) (?:\s(?<half>[AP]M))? (?:\s-\s(?<file>.+))? $";

/// Gives each folder or file to its student and attempt. `None` if it is not a Brightspace download.
///
/// The number in a name is in no export, so students are matched to the roster by name.
pub fn read(items: &[Item]) -> Option<Download> {
    let (fitting, mut strays) = match_names(items, NAMES);
    strays.retain(|item| item.name != "index.html");
    let mut students: BTreeMap<_, BTreeMap<_, Attempt>> = BTreeMap::new();
    for named in &fitting {
        let Some(time) = time(named) else {
            strays.push(named.item.clone());
            continue;
        };
        let attempts = students.entry((named.part("name"), named.part("user"))).or_default();
        let attempt = attempts.entry(time.clock).or_default();
        attempt.time = Some(time);
        attempt
            .pieces
            .push(Piece { path: named.part("file").to_owned(), item: named.item.clone() });
    }
    let mut entries = Vec::new();
    for ((name, user), attempts) in students {
        let student = Student { name: name.to_owned(), ..Student::default() };
        entries.push(Entry::new(
            &format!("{name}_{user}"),
            student,
            attempts.into_values().collect(),
        ));
    }
    Download::if_most_names_fit(entries, strays)
}

fn time(named: &NamedItem) -> Option<Moment> {
    let [date, hour, minute, half] = ["date", "hour", "minute", "half"].map(|it| named.part(it));
    Moment::parse(&format!("{date} {hour}:{minute} {half}"), Edge::Start).ok()
}
