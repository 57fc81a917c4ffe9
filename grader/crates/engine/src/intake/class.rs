//! Splits a class into its students' entries, and gives each an id.
//!
//! It tells a class from one student's files, and both from the results of an earlier batch.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::entry::{Attempt, Entry, Piece, without_extension};
use super::item::{ClassItem, Listing};
use super::paths::{MAX_FOLDER_DEPTH, is_junk, safe_id};
use crate::files::STORE;
use model::{
    BuildSpec, EnrolmentNotice, IntakeNotice, Language, Student, extension, is_makefile, stem,
};
use source::code::Code;
use source::imports::imported_files;

/// Everyone's submissions, listed but not yet opened.
#[derive(Default)]
pub struct Class {
    /// In the order of their ids.
    pub entries: Vec<Entry>,
    /// Files that belong to no submission.
    pub strays: Vec<String>,
    /// The name of the platform whose download it is. `None` for a plain folder or archive.
    pub platform: Option<&'static str>,
    /// The only folder in the class, if each source file in it was taken to be one student's.
    pub guessed_wrapper: Option<String>,
    /// The students who submitted nothing, if the download lists them.
    pub absent: Vec<Student>,
    /// For the staff, about the whole class.
    pub warnings: Vec<EnrolmentNotice>,
}

/// The class, if the items are a platform's download. `None` for a plain folder of submissions.
pub type ReadDownload = fn(&[ClassItem]) -> Result<Option<Class>>;

/// Lists a folder or an archive of submissions. The output folder `out` is never one of them.
pub fn class(
    path: &Path,
    build: &BuildSpec,
    out: &Path,
    read_download: ReadDownload,
) -> Result<Class> {
    let out = fs::canonicalize(out).unwrap_or_default();
    let real = fs::canonicalize(path).unwrap_or_default();
    let file_name = real.file_name().unwrap_or_default().to_string_lossy();
    let name = if real.is_dir() { &file_name } else { without_extension(&file_name) };
    let archive_name = if real.is_dir() { None } else { Some(name) };
    let reader = ClassReader { build, out: &out, archive_name, read_download };
    let mut class = Listing::of_path(path, &out)
        .and_then(|listing| reader.top(name, listing))
        .with_context(|| format!("cannot read the class {}", path.display()))?;
    class.make_ids_unique();
    class.entries.sort_by(|a, b| a.id.cmp(&b.id));
    class.strays.sort();
    Ok(class)
}

/// What is needed to split a listing among students.
struct ClassReader<'a> {
    build: &'a BuildSpec,
    out: &'a Path,
    /// The name of the class's archive, without its ending. `None` for a folder.
    archive_name: Option<&'a str>,
    read_download: ReadDownload,
}

impl ClassReader<'_> {
    /// The class called `name`. It is one student if the listing is the files of one program.
    fn top(&self, name: &str, listing: Listing) -> Result<Class> {
        let (items, strays) = sort_out(listing);
        let mut class = self.class(&items, 0)?;
        if class.platform.is_none() && is_one_program(&items, self.build) {
            let pieces = items.into_iter().map(|item| Piece { path: item.name.clone(), item });
            let attempt = Attempt { pieces: pieces.collect(), ..Attempt::default() };
            let entry = Entry::new(name, Student::default(), vec![attempt]);
            class = Class { entries: vec![entry], ..Class::default() };
        }
        class.strays.extend(strays);
        Ok(class)
    }

    /// A platform's download, or else a class in which each folder, archive or source file is one
    /// submission. `depth` is the number of folders that wrap it.
    fn class(&self, items: &[ClassItem], depth: usize) -> Result<Class> {
        if let Some(class) = (self.read_download)(items)? {
            return Ok(class);
        }
        let (submissions, others): (Vec<_>, Vec<_>) =
            items.iter().cloned().partition(|item| self.could_be_submission(item));
        let mut class = match self.wrapped_class(&submissions, depth)? {
            Some(class) => class,
            None => Class {
                entries: submissions.into_iter().map(Entry::plain).collect(),
                ..Class::default()
            },
        };
        class.strays.extend(others.into_iter().map(|item| item.name));
        Ok(class)
    }

    fn could_be_submission(&self, item: &ClassItem) -> bool {
        item.could_be_submission() || self.build.added_language(&item.name).is_some()
    }

    /// The class inside the only folder, if that folder wraps a class and is not one student's work.
    fn wrapped_class(&self, items: &[ClassItem], depth: usize) -> Result<Option<Class>> {
        if depth == MAX_FOLDER_DEPTH {
            return Ok(None);
        }
        let [only] = items else { return Ok(None) };
        let Some(listing) = Listing::of_item(only, self.out)? else { return Ok(None) };
        let (mut inside, strays) = sort_out(listing);
        let mut class = self.class(&inside, depth + 1)?;
        class.strays.extend(strays);
        if class.platform.is_some() {
            return Ok(Some(class));
        }
        if class.entries.is_empty() || class.has_part_of_a_program(self.build) {
            return Ok(None);
        }
        if is_class_name(&only.name) {
            return Ok(Some(class));
        }
        inside.retain(|item| self.could_be_submission(item));
        let has_loose_source = inside.iter().any(is_source_file);
        if class.entries.len() == 1 {
            // Packing the folder `term` gives `term.zip`, with that folder at its top.
            let is_packed_class = self.archive_name == Some(&only.name) && !has_loose_source;
            return Ok(if is_packed_class { Some(class) } else { None });
        }
        if inside.len() > 1 && belong_together(&inside) {
            return Ok(None);
        }
        if inside.iter().all(is_source_file) {
            class.guessed_wrapper = Some(only.name.clone());
        }
        Ok(Some(class))
    }
}

/// The items that may be students' work, and the names of the strays.
fn sort_out(listing: Listing) -> (Vec<ClassItem>, Vec<String>) {
    let mut items = Vec::new();
    let mut strays = Vec::new();
    for item in listing.items {
        if is_junk(&item.name) {
            continue;
        }
        if holds_only_results(&item, RESULTS_DEPTH) {
            strays.push(format!("{} (the results of a batch)", item.name));
        } else {
            items.push(item);
        }
    }
    // Folders go first, so a folder keeps its id when an archive has the same name.
    items.sort_by(|a, b| b.is_folder().cmp(&a.is_folder()).then_with(|| a.name.cmp(&b.name)));
    for name in listing.links {
        strays.push(format!("{name} (a link)"));
    }
    for path in listing.outside {
        strays.push(format!("{path} (a path that leaves the class)"));
    }
    (items, strays)
}

impl Class {
    fn has_part_of_a_program(&self, build: &BuildSpec) -> bool {
        self.entries.iter().any(|entry| is_part_of_a_program(&entry.name, build))
            || self.strays.iter().any(|name| is_part_of_a_program(name, build))
    }

    /// Adds entries. One whose id is taken gets another, and nobody else's changes.
    pub fn add_with_free_ids(&mut self, entries: Vec<Entry>) {
        let mut taken = self.entries.iter().map(|entry| entry.id.to_lowercase()).collect();
        for mut entry in entries {
            entry.id = take_free_id(&entry.name, &mut taken);
            self.entries.push(entry);
        }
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

/// Names, without an ending, that parts of a program have and students do not.
const PART_NAMES: [&str; 9] =
    ["include", "lib", "tests", "util", "utils", "helper", "helpers", "venv", "__init__"];
/// Names that a folder of submissions has and students do not.
const CLASS_NAMES: [&str; 3] = ["class", "students", "submissions"];
/// How far down in a folder to look for the results of batches.
const RESULTS_DEPTH: usize = 3;

/// Whether a file or folder with this name is the main part of a program, or builds it.
fn is_part_of_a_program(name: &str, build: &BuildSpec) -> bool {
    is_makefile(name)
        || matches!(extension(name).as_str(), "h" | "hpp")
        || matches!(name, "CMakeLists.txt" | "pom.xml" | "Cargo.toml")
        || is_main_part(name, build)
}

fn is_main_part(name: &str, build: &BuildSpec) -> bool {
    ["src", "main", &build.program].iter().any(|usual| stem(name).eq_ignore_ascii_case(usual))
}

fn has_part_name(item: &ClassItem) -> bool {
    let name = stem(&item.name).to_lowercase();
    PART_NAMES.contains(&name.as_str()) || name.starts_with("test_")
}

/// Whether the name says that a folder holds submissions.
fn is_class_name(name: &str) -> bool {
    CLASS_NAMES.contains(&name.to_lowercase().as_str())
}

/// Whether the item is one source file.
fn is_source_file(item: &ClassItem) -> bool {
    !item.is_folder() && Language::of(&item.name).is_some()
}

/// Whether these submissions are in fact the files and folders of one program.
fn belong_together(items: &[ClassItem]) -> bool {
    // One student's odd name must not make a whole class into one submission.
    let others = items.iter().filter(|item| !has_part_name(item)).count();
    if others <= 1 {
        return true;
    }
    if items.iter().any(|item| !is_source_file(item) && !has_part_name(item)) {
        return false;
    }
    let mut programs = 0;
    let mut imported = Vec::new();
    let sources: Vec<_> = items.iter().filter(|item| is_source_file(item)).collect();
    for source in &sources {
        let bytes = source.bytes().unwrap_or_default();
        imported.extend(imported_files(&source.name, &bytes));
    }
    for source in sources {
        if !has_part_name(source) && !imported.contains(&source.name) && can_start(source) {
            programs += 1;
        }
    }
    // Where students write only a function, none of their files can start.
    programs == 1
}

/// Whether the source file could be a whole program. Any script could.
fn can_start(source: &ClassItem) -> bool {
    let needs_main = Language::of(&source.name).is_some_and(|it| it.spec().compile.is_some());
    !needs_main || !Code::of(&source.name, &source.bytes().unwrap_or_default()).mains.is_empty()
}

/// Whether what was named as the class is itself one student's work.
fn is_one_program(items: &[ClassItem], build: &BuildSpec) -> bool {
    let mut parts = items.to_vec();
    parts.retain(ClassItem::could_be_submission);
    let has_several_files = items.len() > 1;
    has_several_files
        && parts.iter().any(|item| is_main_part(&item.name, build))
        && parts
            .iter()
            .all(|item| is_source_file(item) || has_part_name(item) || item.name == "src")
        && belong_together(&parts)
}

/// Whether the item is a folder that a batch wrote, or holds only such folders within `depth`.
fn holds_only_results(item: &ClassItem, depth: usize) -> bool {
    let Ok(Some(listing)) = Listing::of_item(item, Path::new("")) else { return false };
    let mut children = listing.items;
    children.retain(|child| !is_junk(&child.name));
    if children.iter().any(|child| child.name == STORE || is_batch_manifest(child)) {
        // A batch writes no source file at its top, so this one is a student's.
        return !children.iter().any(is_source_file);
    }
    depth > 1
        && !children.is_empty()
        && children.iter().all(|child| holds_only_results(child, depth - 1))
}

/// Folders of formats 1 and 2 have this file.
fn is_batch_manifest(item: &ClassItem) -> bool {
    if item.name != "batch.json" {
        return false;
    }
    let bytes = item.bytes().unwrap_or_default();
    let manifest: Value = serde_json::from_slice(&bytes).unwrap_or_default();
    ["assignment", "suite", "class"].iter().all(|key| manifest.get(key).is_some())
}
