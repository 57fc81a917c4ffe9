//! Splits a class into its hand-ins, and gives each an id.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::entry::{Entry, Item, Place, safe_id};
use super::packing::{Budget, Unpacked, is_litter};
use super::{archive, folder};
use crate::model::{BuildSpec, Platform, extension, is_makefile, stem};
use crate::platform::download as platform;
use crate::text::list;

#[derive(Default)]
pub struct Class {
    /// In the order of their ids.
    pub entries: Vec<Entry>,
    /// Files that belong to no submission.
    pub strays: Vec<String>,
    pub platform: Option<Platform>,
}

/// What lies at the top of a folder or an archive.
#[derive(Default)]
struct Listing {
    items: Vec<Item>,
    links: Vec<String>,
}

/// Lists a folder or an archive of hand-ins. `out` is never one of them.
pub fn class(path: &Path, build: &BuildSpec, out: &Path) -> Result<Class> {
    let out = fs::canonicalize(out).unwrap_or_default();
    let read = || {
        let top = if path.is_dir() {
            list_folder(path, &out)?
        } else {
            let budget = &mut Budget::CLASS.clone();
            let bytes = folder::read_file(path, &mut budget.clone())?;
            list_files(&archive::unpack(&path.to_string_lossy(), &bytes, budget)?)
        };
        sort(top, build, &out)
    };
    let mut class = read().with_context(|| format!("cannot read the class {}", path.display()))?;
    class.separate_namesakes();
    class.entries.sort_by(|a, b| a.id.cmp(&b.id));
    class.strays.sort();
    Ok(class)
}

/// Goes down through a folder that wraps the whole class.
fn sort(Listing { mut items, links }: Listing, build: &BuildSpec, out: &Path) -> Result<Class> {
    items.retain(|item| !is_litter(&item.name));
    items.sort_by(|a, b| (!a.is_folder, &a.name).cmp(&(!b.is_folder, &b.name)));
    let mut class = match platform::recognise(&items)? {
        Some(download) => download,
        None => {
            let (hand_ins, others): (Vec<_>, Vec<_>) =
                items.into_iter().partition(Item::is_hand_in);
            let inside = match &hand_ins[..] {
                [Item { is_folder: true, place: Place::Disk(path), .. }] => {
                    Some(list_folder(path, out)?)
                }
                [Item { place: Place::Folder(found), .. }] => Some(list_files(found)),
                _ => None,
            };
            let inner = inside.map(|inside| sort(inside, build, out)).transpose()?;
            let plain = || Class {
                entries: hand_ins.into_iter().map(Entry::plain).collect(),
                ..Class::default()
            };
            let mut class = inner.filter(|inner| inner.is_a_class(build)).unwrap_or_else(plain);
            class.strays.extend(others.into_iter().map(|item| item.name));
            class
        }
    };
    class.strays.extend(links.into_iter().map(|name| format!("{name} (a link)")));
    Ok(class)
}

fn list_folder(path: &Path, out: &Path) -> Result<Listing> {
    let mut listing = Listing::default();
    for child in fs::read_dir(fs::canonicalize(path)?)? {
        let child = child?;
        let name = child.file_name().to_string_lossy().into_owned();
        if child.file_type()?.is_symlink() {
            listing.links.push(name);
        } else if child.path() != out {
            listing.items.push(Item::on_disk(&name, &child.path()));
        }
    }
    Ok(listing)
}

fn list_files(found: &Unpacked) -> Listing {
    let mut listing = Listing::default();
    let mut folders: BTreeMap<_, Unpacked> = BTreeMap::new();
    for path in found.files.folders() {
        let (top, inside) = path.split_once('/').unwrap_or((path, ""));
        let folder = folders.entry(top).or_default();
        if !inside.is_empty() {
            folder.files.insert_folder(inside);
        }
    }
    for (path, bytes) in found.files.files() {
        match path.split_once('/') {
            Some((top, inside)) => {
                folders.entry(top).or_default().files.insert(inside, bytes.clone())
            }
            None => listing.items.push(Item {
                name: path.into(),
                is_folder: false,
                place: Place::File(bytes.clone()),
            }),
        }
    }
    for (path, target) in &found.links {
        match path.split_once('/') {
            Some((top, inside)) => {
                folders.entry(top).or_default().links.push((inside.into(), target.clone()))
            }
            None => listing.links.push(path.clone()),
        }
    }
    let item = |(name, found): (&str, _)| Item {
        name: name.into(),
        is_folder: true,
        place: Place::Folder(found),
    };
    listing.items.extend(folders.into_iter().map(item));
    listing
}

impl Class {
    /// Tells a wrapper around a whole class from the only student of a small one.
    fn is_a_class(&self, build: &BuildSpec) -> bool {
        let names = self.entries.iter().map(|entry| entry.name.as_str());
        let is_part_of_a_program = |name: &str| {
            let stems = ["src", "main", &build.program];
            is_makefile(name)
                || extension(name) == "h"
                || stems.iter().any(|s| stem(name).eq_ignore_ascii_case(s))
        };
        self.platform.is_some()
            || (self.entries.len() > 1
                && !names.chain(self.strays.iter().map(String::as_str)).any(is_part_of_a_program))
    }

    /// The first of two namesakes keeps the id, and the other goes by its whole name.
    pub fn separate_namesakes(&mut self) {
        let mut groups: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (index, entry) in self.entries.iter().enumerate() {
            groups.entry(entry.id.to_lowercase()).or_default().push(index);
        }
        let mut taken: BTreeSet<_> = groups.keys().cloned().collect();
        for group in groups.values().filter(|group| group.len() > 1) {
            let names = list(group.iter().map(|&index| &self.entries[index].name), 5);
            for &index in group {
                let entry = &mut self.entries[index];
                entry
                    .flags
                    .push(format!("these hand-ins would share an id, and all are kept: {names}"));
                if index != group[0] {
                    let whole = safe_id(&entry.name);
                    let mut ids =
                        std::iter::once(whole.clone()).chain((2..).map(|n| format!("{whole}~{n}")));
                    entry.id = ids.find(|id| taken.insert(id.to_lowercase())).unwrap_or_default();
                }
            }
        }
    }
}
