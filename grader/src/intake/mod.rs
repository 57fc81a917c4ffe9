//! Turns whatever was handed in into a [`Submission`]. Nothing is written to disk.

pub mod archive;
pub mod class;
mod clean;
pub mod entry;
mod folder;
mod packing;
#[cfg(test)]
mod tests;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::model::{Audience, BuildSpec, Language, Notice, Submission, Work, is_runnable};

pub use class::{Class, class};
pub use entry::Entry;
use entry::Item;
use packing::{Budget, IntakeError};

/// The one submission named on the command line, which alone may be a built program.
pub fn submission(path: &Path, build: &BuildSpec) -> Result<Submission> {
    let real = fs::canonicalize(path).with_context(|| format!("cannot read {}", path.display()))?;
    let name = path.file_name().or(real.file_name()).unwrap_or_default().to_string_lossy();
    let entry = Entry::plain(Item::on_disk(&name, &real));
    if real.is_file() && is_runnable(&folder::head(&real)) {
        let bytes = fs::read(&real)?;
        if !bytes.starts_with(b"#!") || Language::of(&name).is_none() {
            let work = Work::Program(bytes.into());
            return Ok(Submission { id: entry.id, work, notices: Vec::new() });
        }
    }
    Ok(entry.load(build))
}

fn conclude(id: &str, opened: Result<clean::Cleaned, IntakeError>) -> Submission {
    let id = id.to_owned();
    let (work, notes, flags) = match opened {
        Ok(cleaned) => (Work::Sources(cleaned.files), cleaned.notes, cleaned.flags),
        Err(IntakeError::Refused(why)) => (Work::Refused(why.clone()), Vec::new(), vec![why]),
        Err(IntakeError::Unreadable(why)) => (Work::Unreadable(why.clone()), Vec::new(), vec![why]),
    };
    Submission { id, work, notices: worded(notes, flags) }
}

pub fn worded(notes: Vec<String>, flags: Vec<String>) -> Vec<Notice> {
    Notice::stored(Audience::Student, notes).chain(Notice::stored(Audience::Staff, flags)).collect()
}

/// Cleans files that are already in memory, such as a suite's examples.
pub fn from_files(id: &str, files: crate::model::Tree, build: &BuildSpec) -> Submission {
    conclude(id, clean::clean(files.into(), build, &mut Budget::SUBMISSION.clone()))
}
