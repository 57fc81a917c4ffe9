//! What all platforms' downloads share: each is recognised by how it names its files.

use anyhow::Result;
use regex::Captures;

use super::canvas::pulled;
use super::{ADAPTERS, Platform};
use engine::intake::{Class, Entry, Item};
use model::text::pattern;

/// The class, if `items` are a platform's download. `None` for a plain folder of submissions.
pub fn recognise(items: &[Item]) -> Result<Option<Class>> {
    let of =
        |platform: Platform, class| Class { platform: Some(platform.adapter().name()), ..class };
    // The folders of a class that was pulled from Canvas may have any names.
    if let Some(class) = pulled::read(items)? {
        return Ok(Some(of(Platform::Canvas, class)));
    }
    for &(platform, adapter) in ADAPTERS {
        if let Some(class) = adapter.read_download(items)? {
            return Ok(Some(of(platform, class)));
        }
    }
    Ok(None)
}

/// A download that was recognised only by file names. `None` if fewer than half of the
/// submissions fit, since one student's file in a plain folder may have such a name by chance.
pub fn if_most_names_fit(entries: Vec<Entry>, strays: Vec<Item>) -> Option<Class> {
    let other_submissions = strays.iter().filter(|item| item.could_be_submission()).count();
    if entries.is_empty() || other_submissions > entries.len() {
        return None;
    }
    let strays = strays.into_iter().map(|item| item.name).collect();
    Some(Class { entries, strays, ..Class::default() })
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

/// The items whose names fit the regular expression `names`, and then the others.
pub fn match_names<'a>(items: &'a [Item], names: &str) -> (Vec<NamedItem<'a>>, Vec<Item>) {
    let pattern = pattern(names);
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
