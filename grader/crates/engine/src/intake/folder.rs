//! Reads files and folders on disk, without following a link out of a folder.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{BufReader, Cursor, Read};
use std::path::Path;

use bytes::Bytes;
use walkdir::WalkDir;

use super::archive::{self, is_archive};
use super::budget::Budget;
use super::paths::safe_path;
use super::tool_folders::is_tool_folder;
use super::unpacked::{Link, Unpacked};
use model::{IntakeError, file_name};

fn cannot_read(path: &Path, cause: impl Display) -> IntakeError {
    let name = path.file_name().unwrap_or_default().display().to_string();
    IntakeError::CannotRead { name, cause: cause.to_string() }
}

/// Enough of a file to tell what kind it is. Empty if it cannot be read.
pub fn head(path: &Path) -> Vec<u8> {
    let mut head = Vec::new();
    if let Ok(file) = File::open(path) {
        let _ = file.take(512).read_to_end(&mut head);
    }
    head
}

/// Reads one file, and counts its bytes.
pub fn read_file(path: &Path, budget: &mut Budget) -> Result<Bytes, IntakeError> {
    let file = File::open(path).map_err(|error| cannot_read(path, error))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    if budget.is_trimmed() && is_archive(&path.to_string_lossy(), &head(path)) {
        budget.clone().count_packed(size)?;
        return budget.read_packed(file, |error| cannot_read(path, error));
    }
    budget.check_room_for(size)?;
    budget.read(file, |error| cannot_read(path, error))
}

/// Unpacks a class's archive straight from the disk.
pub fn unpack_class(path: &Path) -> Result<Unpacked, IntakeError> {
    let name = path.to_string_lossy();
    let mut budget = Budget::for_class();
    if !path.is_file() {
        // A pipe can be read only once.
        let bytes = read_file(path, &mut budget.clone())?;
        return archive::unpack(&name, Cursor::new(bytes), &mut budget);
    }
    let file = File::open(path).map_err(|error| cannot_read(path, error))?;
    budget.check_room_for(file.metadata().map_or(0, |metadata| metadata.len()))?;
    archive::unpack(&name, BufReader::new(file), &mut budget)
}

/// Whether the file at `path` is an archive that is over the limits. It is not loaded.
pub fn excess(path: &Path, budget: &Budget) -> Option<IntakeError> {
    if !path.is_file() || !is_archive(&path.to_string_lossy(), &head(path)) {
        return None;
    }
    archive::excess(BufReader::new(File::open(path).ok()?), budget)
}

fn was_filled_by_tool(folder: &Path, path: &str) -> bool {
    let Ok(children) = fs::read_dir(folder) else { return false };
    let names: Vec<_> = children.flatten().map(|child| child.file_name()).collect();
    is_tool_folder(file_name(path), &names.iter().filter_map(|name| name.to_str()).collect())
}

/// Reads everything under `root`, except junk files and build tools' output folders.
pub fn read(root: &Path, budget: &mut Budget) -> Result<Unpacked, IntakeError> {
    let mut unpacked = Unpacked::default();
    let mut walk = WalkDir::new(root).min_depth(1).sort_by_file_name().into_iter();
    while let Some(child) = walk.next() {
        let child = child.map_err(|error| cannot_read(root, error))?;
        let kind = child.file_type();
        let on_disk = child.path();
        let path = safe_path(&on_disk.strip_prefix(root).unwrap_or(on_disk).to_string_lossy())?;
        // Build tools such as Cargo mark their output folders with this file.
        let is_build_output = kind.is_dir() && on_disk.join("CACHEDIR.TAG").exists();
        if path.is_empty() || unpacked.skip_if_junk(&path) || is_build_output {
            if kind.is_dir() {
                walk.skip_current_dir();
            }
            continue;
        }
        if kind.is_dir() && budget.is_trimmed() && was_filled_by_tool(on_disk, &path) {
            unpacked.report_skipped(&path);
            walk.skip_current_dir();
            continue;
        }
        budget.count_file()?;
        if kind.is_dir() {
            unpacked.files.insert_folder(&path);
        } else if kind.is_symlink() {
            let target = fs::read_link(on_disk).map_err(|error| cannot_read(on_disk, error))?;
            unpacked.links.push(Link { path, target: target.to_string_lossy().into_owned() });
        } else if kind.is_file() {
            unpacked.files.insert(path, read_file(on_disk, budget)?);
        }
    }
    Ok(unpacked)
}
