//! The files and folders at the top of a class, on disk or in the class's archive.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use bytes::Bytes;
use unicode_normalization::UnicodeNormalization;

use super::archive::is_archive;
use super::budget::Budget;
use super::folder;
use super::git::Commit;
use super::tool_folders::ToolFolders;
use super::unpacked::{Node, Unpacked};
use model::{IntakeError, Language, is_runnable};

/// A file or a folder at the top of a class.
#[derive(Clone)]
pub struct Item {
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

impl Item {
    /// The file or folder at `path`. It is not read yet.
    pub fn on_disk(name: &str, path: &Path) -> Item {
        let location = if path.is_dir() {
            Location::FolderOnDisk(path.to_owned())
        } else {
            Location::FileOnDisk(path.to_owned())
        };
        Item { name: name.nfc().collect(), location }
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
                path.is_file() && is_code_or_archive(&self.name, &folder::head(path))
            }
            Location::FileInArchive(bytes) => is_code_or_archive(&self.name, bytes),
        }
    }

    /// The contents, if it is a plain file.
    pub fn bytes(&self) -> Result<Bytes, IntakeError> {
        match &self.location {
            Location::FileOnDisk(path) if path.is_file() => {
                folder::read_file(path, &mut Budget::for_submission())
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
            Location::FolderOnDisk(root) => submission.graft(path, folder::read(root, budget)?),
            Location::FolderInArchive(contents) => {
                submission.graft(path, checked_folder(contents, budget)?);
            }
            Location::Commit(commit) => {
                submission.graft(path, checked_folder(&commit.files()?, budget)?);
            }
            Location::FileOnDisk(file) if budget.is_trimmed() && file.is_file() => {
                submission.files.insert(path, folder::read_file(file, budget)?);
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
    pub items: Vec<Item>,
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
        Ok(Listing::of_unpacked(&folder::unpack_class(path)?))
    }

    /// Lists what is inside `item`, without the output folder `out`. `None` for a file.
    pub fn of_item(item: &Item, out: &Path) -> Result<Option<Listing>> {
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
                listing.items.push(Item::on_disk(&name, &child.path()));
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
                    listing.items.push(Item { name: path.to_owned(), location });
                }
                (None, Node::Link(_)) => listing.links.push(path.to_owned()),
            }
        }
        for (name, contents) in folders {
            let location = Location::FolderInArchive(contents);
            listing.items.push(Item { name: name.to_owned(), location });
        }
        listing
    }
}
