//! Turns whatever was handed in into a [`Submission`]. Nothing is written to disk.

mod archive;
mod class;
mod clean;
mod enrol;
mod entry;
mod folder;
mod groups;
mod packing;
mod platform;
#[cfg(test)]
mod tests;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::files::read_table;
use crate::model::{Build, Language, Roster, Submission, Work, is_runnable};
pub use class::{Class, class};
pub use enrol::enrol;
pub use entry::Entry;
use entry::Item;
pub use groups::Groups;
use packing::{Budget, Trouble};
pub use platform::gradescope::autograder_class;

/// The one submission named on the command line, which alone may be a built program.
pub fn submission(path: &Path, build: &Build) -> Result<Submission> {
    let real = fs::canonicalize(path).with_context(|| format!("cannot read {}", path.display()))?;
    let name = path.file_name().or(real.file_name()).unwrap_or_default().to_string_lossy();
    let entry = Entry::plain(Item::on_disk(&name, &real));
    if real.is_file() && is_runnable(&folder::head(&real)) {
        let bytes = fs::read(&real)?;
        if !bytes.starts_with(b"#!") || Language::of(&name).is_none() {
            let work = Work::Program(bytes.into());
            return Ok(Submission { id: entry.id, work, notes: Vec::new(), flags: Vec::new() });
        }
    }
    Ok(entry.load(build))
}

pub fn roster(path: &Path) -> Result<Roster> {
    let (name, bytes) = read_table(path)?;
    Roster::parse(&name, &bytes)?
        .filter(|it| !it.people.is_empty())
        .with_context(|| format!("{name} lists nobody"))
}

pub fn groups(path: &Path) -> Result<Groups> {
    let (name, bytes) = read_table(path)?;
    Groups::parse(&name, &bytes)
}

fn conclude(id: &str, opened: Result<clean::Cleaned, Trouble>) -> Submission {
    let id = id.to_owned();
    let (work, notes, flags) = match opened {
        Ok(cleaned) => (Work::Sources(cleaned.files), cleaned.notes, cleaned.flags),
        Err(Trouble::Refused(why)) => (Work::Refused(why.clone()), Vec::new(), vec![why]),
        Err(Trouble::Unreadable(why)) => (Work::Unreadable(why.clone()), Vec::new(), vec![why]),
    };
    Submission { id, work, notes, flags }
}

/// Cleans files that are already in memory, such as a suite's examples.
pub fn from_files(id: &str, files: crate::model::Tree, build: &Build) -> Submission {
    conclude(id, clean::clean(files.into(), build, &mut Budget::SUBMISSION.clone()))
}
