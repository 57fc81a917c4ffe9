//! Tells a class from one student's files, and both from the results of an earlier batch.

use std::path::Path;

use serde_json::Value;

use super::item::{Item, Listing};
use super::paths::is_junk;
use model::{BuildSpec, Language, extension, is_makefile, stem};
use source::code::Code;
use source::imports::imported_files;

/// Names, without an ending, that parts of a program have and students do not.
const PART_NAMES: [&str; 9] =
    ["include", "lib", "tests", "util", "utils", "helper", "helpers", "venv", "__init__"];
/// Names that a folder of submissions has and students do not.
const CLASS_NAMES: [&str; 3] = ["class", "students", "submissions"];
/// How far down in a folder to look for the results of batches.
const RESULTS_DEPTH: usize = 3;

/// Whether a file or folder with this name is the main part of a program, or builds it.
pub fn is_part_of_a_program(name: &str, build: &BuildSpec) -> bool {
    is_makefile(name)
        || matches!(extension(name).as_str(), "h" | "hpp")
        || matches!(name, "CMakeLists.txt" | "pom.xml" | "Cargo.toml")
        || is_main_part(name, build)
}

fn is_main_part(name: &str, build: &BuildSpec) -> bool {
    ["src", "main", &build.program].iter().any(|usual| stem(name).eq_ignore_ascii_case(usual))
}

fn has_part_name(item: &Item) -> bool {
    let name = stem(&item.name).to_lowercase();
    PART_NAMES.contains(&name.as_str()) || name.starts_with("test_")
}

/// Whether the name says that a folder holds submissions.
pub fn is_class_name(name: &str) -> bool {
    CLASS_NAMES.contains(&name.to_lowercase().as_str())
}

/// Whether the item is one source file.
pub fn is_source_file(item: &Item) -> bool {
    !item.is_folder() && Language::of(&item.name).is_some()
}

/// Whether these submissions are in fact the files and folders of one program.
pub fn belong_together(items: &[Item]) -> bool {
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
fn can_start(source: &Item) -> bool {
    let needs_main = Language::of(&source.name).is_some_and(|it| it.spec().compile.is_some());
    !needs_main || !Code::of(&source.name, &source.bytes().unwrap_or_default()).mains.is_empty()
}

/// Whether what was named as the class is itself one student's work.
pub fn is_one_program(items: &[Item], build: &BuildSpec) -> bool {
    let mut parts = items.to_vec();
    parts.retain(Item::could_be_submission);
    let has_several_files = items.len() > 1;
    has_several_files
        && parts.iter().any(|item| is_main_part(&item.name, build))
        && parts
            .iter()
            .all(|item| is_source_file(item) || has_part_name(item) || item.name == "src")
        && belong_together(&parts)
}

/// Whether the item is a folder that a batch wrote, or holds only such folders.
pub fn is_results_folder(item: &Item) -> bool {
    holds_only_results(item, RESULTS_DEPTH)
}

fn holds_only_results(item: &Item, depth: usize) -> bool {
    let Ok(Some(listing)) = Listing::of_item(item, Path::new("")) else { return false };
    let mut children = listing.items;
    children.retain(|child| !is_junk(&child.name));
    if children.iter().any(is_batch_manifest) {
        // A batch writes no source file at its top, so this one is a student's.
        return !children.iter().any(is_source_file);
    }
    depth > 1
        && !children.is_empty()
        && children.iter().all(|child| holds_only_results(child, depth - 1))
}

fn is_batch_manifest(item: &Item) -> bool {
    if item.name != "batch.json" {
        return false;
    }
    let bytes = item.bytes().unwrap_or_default();
    let manifest: Value = serde_json::from_slice(&bytes).unwrap_or_default();
    ["assignment", "suite", "class"].iter().all(|key| manifest.get(key).is_some())
}
