//! Lists and reads the files and folders at the top of a class, on disk or in the class's archive.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use anyhow::Result;
use bytes::Bytes;
use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;

use super::archive;
use super::archive::is_archive;
use super::budget::Budget;
use super::git::Commit;
use super::paths::{ToolFolders, is_tool_folder, safe_path};
use super::unpacked::{Link, Node, Unpacked};
use model::{IntakeError, Language, file_name, is_runnable};

/// A file or a folder at the top of a class.
#[derive(Clone)]
pub struct ClassItem {
    pub name: String,
    pub(super) location: Location,
}

/// Where an item's contents are.
#[derive(Clone)]
pub(super) enum Location {
    FileOnDisk(PathBuf),
    FolderOnDisk(PathBuf),
    FileInArchive(Bytes),
    FolderInArchive(Unpacked),
    /// The files of one commit in a clone.
    Commit(Commit),
}

impl ClassItem {
    /// The file or folder at `path`. It is not read yet.
    pub fn on_disk(name: &str, path: &Path) -> ClassItem {
        let location = if path.is_dir() {
            Location::FolderOnDisk(path.to_owned())
        } else {
            Location::FileOnDisk(path.to_owned())
        };
        ClassItem { name: name.nfc().collect(), location }
    }

    /// Whether it is a folder.
    pub fn is_folder(&self) -> bool {
        !matches!(self.location, Location::FileOnDisk(_) | Location::FileInArchive(_))
    }

    /// Whether it is a folder, an archive, a source file or a program.
    pub fn could_be_submission(&self) -> bool {
        match &self.location {
            Location::FolderOnDisk(_) | Location::FolderInArchive(_) | Location::Commit(_) => true,
            Location::FileOnDisk(path) => {
                path.is_file() && is_code_or_archive(&self.name, &head_of_file(path))
            }
            Location::FileInArchive(bytes) => is_code_or_archive(&self.name, bytes),
        }
    }

    /// The contents, if it is a plain file.
    pub fn bytes(&self) -> Result<Bytes, IntakeError> {
        match &self.location {
            Location::FileOnDisk(path) if path.is_file() => {
                read_file(path, &mut Budget::for_submission())
            }
            Location::FileInArchive(bytes) => Ok(bytes.clone()),
            _ => Err(IntakeError::NotAFile { name: self.name.clone() }),
        }
    }

    /// Reads the item into `submission`, at `path`.
    pub(super) fn read_into(
        &self,
        submission: &mut Unpacked,
        path: &str,
        budget: &mut Budget,
    ) -> Result<(), IntakeError> {
        match &self.location {
            Location::FolderOnDisk(root) => submission.graft(path, read_folder(root, budget)?),
            Location::FolderInArchive(contents) => {
                submission.graft(path, checked_folder(contents, budget)?);
            }
            Location::Commit(commit) => {
                submission.graft(path, checked_folder(&commit.files()?, budget)?);
            }
            Location::FileOnDisk(file) if budget.is_trimmed() && file.is_file() => {
                submission.files.insert(path, read_file(file, budget)?);
            }
            Location::FileOnDisk(_) | Location::FileInArchive(_) => {
                let bytes = self.bytes()?;
                // An archive is counted as it is unpacked.
                if !is_archive(path, &bytes) {
                    budget.count_bytes(bytes.len() as u64)?;
                }
                submission.files.insert(path, bytes);
            }
        }
        Ok(())
    }
}

/// One student's folder from the class's archive, held to the limits of one submission.
fn checked_folder(folder: &Unpacked, budget: &mut Budget) -> Result<Unpacked, IntakeError> {
    let everything = folder.everything();
    let skipped = if budget.is_trimmed() {
        ToolFolders::among(everything.iter().map(|(path, _)| *path))
    } else {
        ToolFolders::default()
    };
    let mut checked = Unpacked::default();
    for (raw_path, contents) in everything {
        let Some(path) = checked.admit(raw_path, &skipped, budget.scope)? else { continue };
        if let Node::File(bytes) = &contents {
            budget.count_file()?;
            if !(budget.is_trimmed() && is_archive(&path, bytes)) {
                budget.count_bytes(bytes.len() as u64)?;
            }
        }
        checked.add(path, contents);
    }
    Ok(checked)
}

fn is_code_or_archive(name: &str, head: &[u8]) -> bool {
    is_archive(name, head) || Language::of(name).is_some() || is_runnable(head)
}

/// What is at the top of a folder or an archive.
#[derive(Default)]
pub struct Listing {
    pub items: Vec<ClassItem>,
    /// The names of links, which are never followed.
    pub links: Vec<String>,
    /// Paths in an archive that lead out of it.
    pub outside: Vec<String>,
}

impl Listing {
    /// Lists the folder or archive at `path`, without the output folder `out`.
    pub fn of_path(path: &Path, out: &Path) -> Result<Listing> {
        if path.is_dir() {
            return Listing::of_folder(path, out);
        }
        Ok(Listing::of_unpacked(&unpack_class(path)?))
    }

    /// Lists what is inside `item`, without the output folder `out`. `None` for a file.
    pub fn of_item(item: &ClassItem, out: &Path) -> Result<Option<Listing>> {
        Ok(match &item.location {
            Location::FolderOnDisk(path) => Some(Listing::of_folder(path, out)?),
            Location::FolderInArchive(contents) => Some(Listing::of_unpacked(contents)),
            Location::FileOnDisk(_) | Location::FileInArchive(_) | Location::Commit(_) => None,
        })
    }

    fn of_folder(path: &Path, out: &Path) -> Result<Listing> {
        let mut listing = Listing::default();
        for child in fs::read_dir(fs::canonicalize(path)?)? {
            let child = child?;
            let name = child.file_name().to_string_lossy().into_owned();
            if child.file_type()?.is_symlink() {
                listing.links.push(name);
            } else if child.path() != out {
                listing.items.push(ClassItem::on_disk(&name, &child.path()));
            }
        }
        Ok(listing)
    }

    fn of_unpacked(unpacked: &Unpacked) -> Listing {
        let mut listing = Listing::default();
        let mut folders: BTreeMap<&str, Unpacked> = BTreeMap::new();
        for (path, contents) in unpacked.everything() {
            match (path.split_once('/'), contents) {
                (Some(("" | "..", _)), _) => listing.outside.push(path.to_owned()),
                (Some((top, inside)), contents) => {
                    folders.entry(top).or_default().add(inside.to_owned(), contents);
                }
                (None, _) if path == ".." => {}
                (None, Node::Folder) => {
                    folders.entry(path).or_default();
                }
                (None, Node::File(bytes)) => {
                    let location = Location::FileInArchive(bytes);
                    listing.items.push(ClassItem { name: path.to_owned(), location });
                }
                (None, Node::Link(_)) => listing.links.push(path.to_owned()),
            }
        }
        for (name, contents) in folders {
            let location = Location::FolderInArchive(contents);
            listing.items.push(ClassItem { name: name.to_owned(), location });
        }
        listing
    }
}

fn cannot_read(path: &Path, cause: impl Display) -> IntakeError {
    let name = path.file_name().unwrap_or_default().display().to_string();
    IntakeError::CannotRead { name, cause: cause.to_string() }
}

/// Enough of a file to tell what kind it is. Empty if it cannot be read.
pub fn head_of_file(path: &Path) -> Vec<u8> {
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
    if budget.is_trimmed() && is_archive(&path.to_string_lossy(), &head_of_file(path)) {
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
pub fn excess_on_disk(path: &Path, budget: &Budget) -> Option<IntakeError> {
    if !path.is_file() || !is_archive(&path.to_string_lossy(), &head_of_file(path)) {
        return None;
    }
    archive::excess(BufReader::new(File::open(path).ok()?), budget)
}

fn was_filled_by_tool(folder: &Path, path: &str) -> bool {
    let Ok(children) = fs::read_dir(folder) else { return false };
    let names: Vec<_> = children.flatten().map(|child| child.file_name()).collect();
    is_tool_folder(file_name(path), &names.iter().filter_map(|name| name.to_str()).collect())
}

/// Reads everything under `root`, except junk files and build tools' output folders. It follows no
/// link.
pub fn read_folder(root: &Path, budget: &mut Budget) -> Result<Unpacked, IntakeError> {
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
