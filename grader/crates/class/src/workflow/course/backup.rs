//! `course backup`: a copy of a course's folder that is whole, even while a server runs.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::symlink;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use super::outages::HEARTBEAT;
use super::{GRADES, course_folder, find_store};
use crate::workflow::batch::STAMP;
use engine::files::{STORE, UNFINISHED};
use engine::suite::is_new_or_empty;

/// Copies the course at `path` to the new folder `out`, which appears whole or not at all.
pub fn backup(path: &Path, out: &Path) -> Result<()> {
    let folder = fs::canonicalize(course_folder(path)?)?;
    ensure!(is_new_or_empty(out), "{} holds other files: name a new folder", out.display());
    let out = std::path::absolute(out)?;
    let parent = out.parent().context("name a new folder")?;
    fs::create_dir_all(parent).with_context(|| format!("cannot create {}", parent.display()))?;
    ensure!(!fs::canonicalize(parent)?.starts_with(&folder), "name a folder outside the course");
    let aside = tempfile::Builder::new().prefix(UNFINISHED).tempdir_in(parent)?;
    // The store is first. A sheet that was older than it would take back the marks since.
    if let Some(store) = find_store(&folder)? {
        let grades = aside.path().join(GRADES);
        fs::create_dir(&grades)?;
        // What the copy lacks came after this time.
        let _ = fs::copy(store.folder.join(HEARTBEAT), grades.join(HEARTBEAT));
        store.copy_to(&grades)?;
    }
    for entry in WalkDir::new(&folder).min_depth(1).into_iter().filter_entry(is_kept) {
        let copied = entry.map_err(std::io::Error::from).and_then(|entry| {
            copy(
                &entry,
                &aside.path().join(entry.path().strip_prefix(&folder).unwrap_or(entry.path())),
            )
        });
        // A report may be replaced meanwhile.
        if !copied.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
            copied.with_context(|| format!("cannot copy {}", folder.display()))?;
        }
    }
    rustix::fs::sync();
    fs::rename(aside.path(), &out).with_context(|| format!("cannot write {}", out.display()))
}

/// A stamp that was newer than the store would say that marks are lost.
fn is_kept(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_in_grades =
        entry.depth() == 2 && entry.path().parent().is_some_and(|it| it.ends_with(GRADES));
    let is_the_stores = is_in_grades && (name.starts_with(STORE) || name == HEARTBEAT);
    !is_the_stores && name != STAMP && !name.starts_with(UNFINISHED)
}

fn copy(entry: &DirEntry, to: &Path) -> std::io::Result<()> {
    let kind = entry.file_type();
    if kind.is_dir() {
        fs::create_dir_all(to)
    } else if kind.is_symlink() {
        symlink(fs::read_link(entry.path())?, to)
    } else if kind.is_file() {
        // An archive counts as read when it was last changed.
        let changed = entry.metadata()?.modified()?;
        fs::copy(entry.path(), to)?;
        fs::File::open(to)?.set_modified(changed)
    } else {
        Ok(())
    }
}
