//! Lists what is at the top of a class's folder or archive.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;

use super::folder;
use super::item::{Item, Location};
use super::unpacked::{Contents, Unpacked};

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
                (None, Contents::Folder) => {
                    folders.entry(path).or_default();
                }
                (None, Contents::File(bytes)) => {
                    let location = Location::FileInArchive(bytes);
                    listing.items.push(Item { name: path.to_owned(), location });
                }
                (None, Contents::Link(_)) => listing.links.push(path.to_owned()),
            }
        }
        for (name, contents) in folders {
            let location = Location::FolderInArchive(contents);
            listing.items.push(Item { name: name.to_owned(), location });
        }
        listing
    }
}
