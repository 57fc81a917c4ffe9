//! Splits a class into its students' entries, and gives each an id.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::entry::Entry;
use super::item::Item;
use super::listing::Listing;
use super::paths::{is_junk, safe_id};
use crate::model::{BuildSpec, IntakeNotice, Platform, extension, is_makefile, stem};
use crate::platform;

/// Everyone's submissions, listed but not yet opened.
#[derive(Default)]
pub struct Class {
    /// In the order of their ids.
    pub entries: Vec<Entry>,
    /// Files that belong to no submission.
    pub strays: Vec<String>,
    /// `None` for a plain folder or archive.
    pub platform: Option<Platform>,
}

/// Lists a folder or an archive of submissions. The output folder `out` is never one of them.
pub fn class(path: &Path, build: &BuildSpec, out: &Path) -> Result<Class> {
    let out = fs::canonicalize(out).unwrap_or_default();
    let mut class = Listing::of_path(path, &out)
        .and_then(|listing| class_from_listing(listing, build, &out))
        .with_context(|| format!("cannot read the class {}", path.display()))?;
    class.make_ids_unique();
    class.entries.sort_by(|a, b| a.id.cmp(&b.id));
    class.strays.sort();
    Ok(class)
}

fn class_from_listing(listing: Listing, build: &BuildSpec, out: &Path) -> Result<Class> {
    let mut items = listing.items;
    items.retain(|item| !is_junk(&item.name));
    // Folders go first, so a folder keeps its id when an archive has the same name.
    items.sort_by(|a, b| b.is_folder().cmp(&a.is_folder()).then_with(|| a.name.cmp(&b.name)));
    let mut class = match platform::download::recognise(&items)? {
        Some(class) => class,
        None => plain_class(items, build, out)?,
    };
    for name in listing.links {
        class.strays.push(format!("{name} (a link)"));
    }
    Ok(class)
}

/// A class from no platform: each folder, archive or source file is one submission.
fn plain_class(items: Vec<Item>, build: &BuildSpec, out: &Path) -> Result<Class> {
    let (submissions, others): (Vec<_>, Vec<_>) =
        items.into_iter().partition(Item::could_be_submission);
    let mut class = match wrapped_class(&submissions, build, out)? {
        Some(class) => class,
        None => Class {
            entries: submissions.into_iter().map(Entry::plain).collect(),
            ..Class::default()
        },
    };
    class.strays.extend(others.into_iter().map(|item| item.name));
    Ok(class)
}

/// The class inside the only folder, if that folder wraps a class and is not one student's work.
fn wrapped_class(items: &[Item], build: &BuildSpec, out: &Path) -> Result<Option<Class>> {
    let [only] = items else { return Ok(None) };
    let Some(listing) = Listing::of_item(only, out)? else { return Ok(None) };
    let class = class_from_listing(listing, build, out)?;
    if class.looks_like_one_submission(build) {
        return Ok(None);
    }
    Ok(Some(class))
}

impl Class {
    fn looks_like_one_submission(&self, build: &BuildSpec) -> bool {
        if self.platform.is_some() {
            return false;
        }
        self.entries.len() <= 1
            || self.entries.iter().any(|entry| is_part_of_a_program(&entry.name, build))
            || self.strays.iter().any(|name| is_part_of_a_program(name, build))
    }

    /// Of entries with the same id, the first keeps it, and the others use their whole names.
    pub fn make_ids_unique(&mut self) {
        let mut indexes_by_id: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (index, entry) in self.entries.iter().enumerate() {
            indexes_by_id.entry(entry.id.to_lowercase()).or_default().push(index);
        }
        let mut taken: BTreeSet<String> = indexes_by_id.keys().cloned().collect();
        for indexes in indexes_by_id.values() {
            if indexes.len() == 1 {
                continue;
            }
            let names: Vec<String> =
                indexes.iter().map(|&index| self.entries[index].name.clone()).collect();
            for &index in indexes {
                let entry = &mut self.entries[index];
                entry.notices.push(IntakeNotice::SharedId(names.clone()));
                if index != indexes[0] {
                    entry.id = take_free_id(&entry.name, &mut taken);
                }
            }
        }
    }
}

fn is_part_of_a_program(name: &str, build: &BuildSpec) -> bool {
    let usual_stems = ["src", "main", &build.program];
    is_makefile(name)
        || extension(name) == "h"
        || usual_stems.iter().any(|usual| stem(name).eq_ignore_ascii_case(usual))
}

/// The first of `name`, `name~2`, `name~3` and so on that is free. `taken` is in lower case.
fn take_free_id(name: &str, taken: &mut BTreeSet<String>) -> String {
    let base = safe_id(name);
    let mut id = base.clone();
    let mut number = 1;
    while !taken.insert(id.to_lowercase()) {
        number += 1;
        id = format!("{base}~{number}");
    }
    id
}
