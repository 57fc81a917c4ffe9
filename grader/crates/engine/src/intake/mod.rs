//! Turns folders and archives into a [`Submission`]. Nothing is written to disk.
//!
//! A [`Class`] has an [`Entry`] for each student. An entry has the student's [`Attempt`]s, and an
//! attempt is made of [`ClassItem`]s, which are the files and folders at the top of the class.

mod archive;
mod budget;
mod class;
mod clean;
mod entry;
mod git;
mod item;
mod notebook;
mod paths;
#[cfg(test)]
mod tests;
mod unpacked;
pub mod upload;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};

pub use archive::is_archive;
use budget::Budget;
pub use class::{Class, class};
pub use entry::{Attempt, DueDate, Entry, Piece};
pub use git::use_commits;
pub use item::ClassItem;
use item::{head_of_file, unpack_class};
use model::{BuildSpec, IntakeNotice, Submission, Tree, Work, fingerprint, is_runnable};
pub use notebook::with_notebooks_read;
pub use paths::{safe_id, safe_path};

/// Loads the submission that is named on the command line. Only this one may be a built program.
pub fn submission(path: &Path, build: &BuildSpec) -> Result<Submission> {
    let real = fs::canonicalize(path).with_context(|| format!("cannot read {}", path.display()))?;
    let name = path.file_name().or(real.file_name()).unwrap_or_default().to_string_lossy();
    let entry = Entry::plain(ClassItem::on_disk(&name, &real));
    if real.is_file() && is_runnable(&head_of_file(&real)) {
        let bytes = fs::read(&real)?;
        let is_source_script = bytes.starts_with(b"#!") && build.is_source(&name);
        if !is_source_script {
            let work = Work::Program(bytes.into());
            return Ok(Submission { id: entry.id, work, notices: Vec::new() });
        }
    }
    Ok(entry.load(build))
}

/// The files in an archive that the staff made, under the limits of a class.
pub fn archive_files(path: &Path) -> Result<Tree> {
    let mut notices = Vec::new();
    let files = unpack_class(path)?.resolve_links(&mut Budget::for_class(), &mut notices)?;
    for notice in notices {
        if let IntakeNotice::LinksNotFollowed(links) = notice {
            bail!("{} is a link to no file in the archive: unpack it first", links[0]);
        }
    }
    Ok(files)
}

/// Cleans files that are already in memory, such as a suite's examples.
pub fn from_files(id: &str, files: Tree, build: &BuildSpec) -> Submission {
    let cleaned = clean::clean(files.clone().into(), build, &mut Budget::for_submission());
    clean::into_submission(id, cleaned, || fingerprint(&files))
}
