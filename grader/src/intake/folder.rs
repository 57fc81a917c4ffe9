//! Reads a folder without following a link out of it.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use bytes::Bytes;
use walkdir::WalkDir;

use super::packing::{Budget, IntakeError, Unpacked, safe_path};
use crate::text::one_line;

fn unreadable(path: &Path, error: impl std::fmt::Display) -> IntakeError {
    let name = path.file_name().unwrap_or_default().display();
    IntakeError::Unreadable(one_line(&format!("cannot read {name}: {error}")))
}

/// Enough of a file to tell what kind it is. Empty if it cannot be read.
pub fn head(path: &Path) -> Vec<u8> {
    let mut head = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(512).read_to_end(&mut head));
    head
}

pub fn read_file(path: &Path, budget: &mut Budget) -> Result<Bytes, IntakeError> {
    let file = File::open(path).map_err(|error| unreadable(path, error))?;
    budget.expect(file.metadata().map_or(0, |metadata| metadata.len()))?;
    budget.read(file, |error| unreadable(path, error))
}

pub fn read(root: &Path, budget: &mut Budget) -> Result<Unpacked, IntakeError> {
    let mut found = Unpacked::default();
    let mut walk = WalkDir::new(root).min_depth(1).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        let entry = entry.map_err(|error| unreadable(root, error))?;
        let (kind, real) = (entry.file_type(), entry.path());
        let path = safe_path(&real.strip_prefix(root).unwrap_or(real).to_string_lossy())?;
        // Build tools such as Cargo mark their output folders with this file.
        if path.is_empty()
            || found.skips(&path)
            || (kind.is_dir() && real.join("CACHEDIR.TAG").exists())
        {
            if kind.is_dir() {
                walk.skip_current_dir();
            }
            continue;
        }
        budget.count_file()?;
        if kind.is_dir() {
            found.files.insert_folder(&path);
        } else if kind.is_symlink() {
            let target = fs::read_link(real).map_err(|error| unreadable(real, error))?;
            found.links.push((path, target.to_string_lossy().into_owned()));
        } else if kind.is_file() {
            found.files.insert(path, read_file(real, budget)?);
        }
    }
    Ok(found)
}
