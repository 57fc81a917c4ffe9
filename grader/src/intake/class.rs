//! Splits a class into its hand-ins, and gives each an id.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use unicode_normalization::UnicodeNormalization;

use super::packing::{Budget, Trouble, Unpacked, is_litter, safe_path};
use super::{archive, clean, conclude, folder};
use crate::model::text::list;
use crate::model::{Build, Language, Submission, Tree, extension, is_makefile, is_runnable, stem};

#[derive(Default)]
pub struct Class {
    /// In the order of their ids.
    pub entries: Vec<Entry>,
    /// Files that belong to no submission.
    pub strays: Vec<String>,
}

/// A hand-in that has not been opened yet.
pub struct Entry {
    /// Safe as a file name, and unique in the class in any letter case.
    pub id: String,
    name: String,
    is_folder: bool,
    place: Place,
    flags: Vec<String>,
}

enum Place {
    Disk(PathBuf),
    Memory(Unpacked),
}

impl Entry {
    fn new(name: &str, is_folder: bool, place: Place) -> Entry {
        let mut bare = name;
        if !is_folder {
            bare = stem(bare);
            bare = if extension(bare) == "tar" { stem(bare) } else { bare };
        }
        Entry { id: safe_id(bare), name: name.to_owned(), is_folder, place, flags: Vec::new() }
    }

    pub(super) fn on_disk(name: &str, path: &Path) -> Entry {
        Entry::new(name, path.is_dir(), Place::Disk(path.to_owned()))
    }

    pub fn load(&self, build: &Build) -> Submission {
        let budget = &mut Budget::SUBMISSION.clone();
        let cleaned = self.read(budget).and_then(|found| clean::clean(found, build, budget));
        let mut submission = conclude(&self.id, cleaned);
        submission.flags.extend(self.flags.iter().cloned());
        submission
    }

    fn read(&self, budget: &mut Budget) -> Result<Unpacked, Trouble> {
        match &self.place {
            Place::Disk(path) if self.is_folder => folder::read(path, budget),
            Place::Disk(path) => {
                let bytes = folder::read_file(path, &mut budget.clone())?;
                Ok(Tree::from_iter([(safe_path(&self.name)?, bytes)]).into())
            }
            Place::Memory(found) => {
                for (_, bytes) in found.files.files().filter(|_| self.is_folder) {
                    budget.count_file()?;
                    budget.count_bytes(bytes.len() as u64)?;
                }
                Ok(found.clone())
            }
        }
    }

    fn is_hand_in(&self) -> bool {
        let is_work = |head: &[u8]| {
            archive::is_archive(&self.name, head)
                || Language::of(&self.name).is_some()
                || is_runnable(head)
        };
        self.is_folder
            || match &self.place {
                Place::Disk(path) => path.is_file() && is_work(&folder::head(path)),
                Place::Memory(found) => found.files.files().any(|(_, bytes)| is_work(bytes)),
            }
    }
}

fn safe_id(name: &str) -> String {
    const LONGEST: usize = 200;
    let mut id = String::new();
    id.extend(name.nfc().scan(0, |length, c| {
        *length += c.len_utf8();
        (*length <= LONGEST).then_some(if c == '/' { '_' } else { c })
    }));
    if id.chars().all(|c| c == '.') { format!("_{id}") } else { id }
}

/// Lists a folder or an archive of hand-ins. `out` is never one of them.
pub fn class(path: &Path, build: &Build, out: &Path) -> Result<Class> {
    let cannot = || format!("cannot read the class {}", path.display());
    let out = fs::canonicalize(out).unwrap_or_default();
    let mut class = if path.is_dir() {
        list_folder(path, &out).with_context(cannot)?
    } else {
        let budget = &mut Budget::CLASS.clone();
        let bytes = folder::read_file(path, &mut budget.clone()).with_context(cannot)?;
        list_files(&archive::unpack(&path.to_string_lossy(), &bytes, budget).with_context(cannot)?)
    };
    while let [only @ Entry { is_folder: true, .. }] = &class.entries[..] {
        let inner = match &only.place {
            Place::Disk(path) => list_folder(path, &out).with_context(cannot)?,
            Place::Memory(found) => list_files(found),
        };
        if !inner.is_a_class(build) {
            break;
        }
        class = Class { entries: inner.entries, strays: [class.strays, inner.strays].concat() };
    }
    class.separate_namesakes();
    class.entries.sort_by(|a, b| a.id.cmp(&b.id));
    class.strays.sort();
    Ok(class)
}

fn list_folder(path: &Path, out: &Path) -> Result<Class> {
    let mut class = Class::default();
    for child in fs::read_dir(fs::canonicalize(path)?)? {
        let child = child?;
        let name = child.file_name().to_string_lossy().into_owned();
        if child.file_type()?.is_symlink() {
            class.strays.push(format!("{name} (a link)"));
        } else if child.path() != out {
            class.add(Entry::on_disk(&name, &child.path()));
        }
    }
    Ok(class)
}

fn list_files(found: &Unpacked) -> Class {
    let mut class = Class::default();
    for (name, bytes) in found.files.files().filter(|(path, _)| !path.contains('/')) {
        class.add(Entry::new(
            name,
            false,
            Place::Memory(Tree::from_iter([(name, bytes.clone())]).into()),
        ));
    }
    for name in found.files.folders().filter(|path| !path.contains('/')) {
        let prefix = format!("{name}/");
        let inside = |(path, target): &(String, String)| {
            Some((path.strip_prefix(&prefix)?.to_owned(), target.clone()))
        };
        let links = found.links.iter().filter_map(inside).collect();
        class.add(Entry::new(
            name,
            true,
            Place::Memory(Unpacked { links, ..found.files.subtree(name).into() }),
        ));
    }
    let links = found.links.iter().filter(|(path, _)| !path.contains('/'));
    class.strays.extend(links.map(|(name, _)| format!("{name} (a link)")));
    class
}

impl Class {
    fn add(&mut self, entry: Entry) {
        if is_litter(&entry.name) {
            return;
        }
        if entry.is_hand_in() { self.entries.push(entry) } else { self.strays.push(entry.name) }
    }

    /// Tells a wrapper around a whole class from the only student of a small one.
    fn is_a_class(&self, build: &Build) -> bool {
        let names = self.entries.iter().map(|entry| entry.name.as_str());
        let is_part_of_a_program = |name: &str| {
            let stems = ["src", "main", &build.program];
            is_makefile(name)
                || extension(name) == "h"
                || stems.iter().any(|s| stem(name).eq_ignore_ascii_case(s))
        };
        self.entries.len() > 1
            && !names.chain(self.strays.iter().map(String::as_str)).any(is_part_of_a_program)
    }

    /// The first of two namesakes keeps the id, and the other goes by its whole name.
    fn separate_namesakes(&mut self) {
        self.entries.sort_by(|a, b| (!a.is_folder, &a.name).cmp(&(!b.is_folder, &b.name)));
        let mut groups: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (index, entry) in self.entries.iter().enumerate() {
            groups.entry(entry.id.to_lowercase()).or_default().push(index);
        }
        let mut taken: std::collections::BTreeSet<_> = groups.keys().cloned().collect();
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
