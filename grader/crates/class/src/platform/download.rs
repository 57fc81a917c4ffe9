//! What all platforms' downloads share: each is recognised by how it names its files.

use anyhow::Result;
use regex::{Captures, Regex};

use super::{ADAPTERS, canvas};
use crate::roster::Roster;
use engine::intake::{Class, Entry, Item};
use model::{EnrolmentNotice, Platform, Student};

/// A platform's download, split among its students.
#[derive(Default)]
pub struct Download {
    pub entries: Vec<Entry>,
    /// Items that belong to no student.
    pub strays: Vec<Item>,
    /// The students who submitted nothing, if it lists them.
    pub absent: Vec<Student>,
    pub warnings: Vec<EnrolmentNotice>,
}

/// The class, if `items` are a platform's download. `None` for a plain folder of submissions.
pub fn recognise(items: &[Item]) -> Result<Option<Class>> {
    // The folders of a class that was pulled from Canvas may have any names.
    let is_pulled = items.iter().any(|item| item.name == canvas::pulled::MANIFEST);
    for adapter in ADAPTERS.iter().filter(|it| !is_pulled || it.platform() == Platform::Canvas) {
        if let Some(download) = adapter.read_download(items)? {
            return Ok(Some(Class {
                entries: download.entries,
                strays: download.strays.into_iter().map(|item| item.name).collect(),
                platform: Some(adapter.platform()),
                guessed_wrapper: None,
                absent: download.absent,
                warnings: download.warnings,
            }));
        }
    }
    Ok(None)
}

/// Lets the roster settle any file name that could be read in two ways.
pub fn fit_to_roster(class: &mut Class, roster: Option<&Roster>) {
    if class.platform == Some(Platform::Canvas) {
        canvas::download::fit_to_roster(class, roster.filter(|it| it.platform == class.platform));
    }
}

impl Download {
    /// A download that was recognised only by file names. `None` if fewer than half of the
    /// submissions fit, since one student's file in a plain folder may have such a name by chance.
    pub fn if_most_names_fit(entries: Vec<Entry>, strays: Vec<Item>) -> Option<Download> {
        let other_submissions = strays.iter().filter(|item| item.could_be_submission()).count();
        if entries.is_empty() || other_submissions > entries.len() {
            return None;
        }
        Some(Download { entries, strays, ..Download::default() })
    }
}

/// An item whose name fits a platform's pattern.
pub struct NamedItem<'a> {
    pub item: &'a Item,
    captures: Captures<'a>,
}

impl<'a> NamedItem<'a> {
    /// The part of the name that the pattern calls `group`. Empty if the name has no such part.
    pub fn part(&self, group: &str) -> &'a str {
        self.captures.name(group).map_or("", |part| part.as_str())
    }
}

/// The items whose names fit the regular expression `pattern`, and then the others.
pub fn match_names<'a>(items: &'a [Item], pattern: &str) -> (Vec<NamedItem<'a>>, Vec<Item>) {
    let pattern = Regex::new(pattern).expect("the pattern is valid");
    let mut fitting = Vec::new();
    let mut others = Vec::new();
    for item in items {
        match pattern.captures(&item.name) {
            Some(captures) => fitting.push(NamedItem { item, captures }),
            None => others.push(item.clone()),
        }
    }
    (fitting, others)
}
