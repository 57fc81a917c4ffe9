//! The version of work that could not be opened: a hash of its files as they were handed in.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;

use walkdir::WalkDir;

use super::entry::Piece;
use super::item::Location;
use super::paths::{is_junk, unresolved_path};
use super::unpacked::{Node, Unpacked};
use model::{MIB, fingerprint, join};

/// Such work may be of any size. Past this many bytes, only the files' names and sizes count.
const MOST_BYTES: u64 = 128 * MIB;
const MOST_FILES: usize = 100_000;

/// Each file's size and hash, by its path.
#[derive(Default)]
struct FileHashes {
    files: BTreeMap<String, (u64, blake3::Hash)>,
    bytes_read: u64,
}

/// A hash of the files in `pieces`, without the junk files. No archive is opened.
pub fn packed_hash(pieces: &[Piece]) -> String {
    let mut hashes = FileHashes::default();
    for Piece { path, item } in pieces {
        match &item.location {
            Location::FileInArchive(bytes) => hashes.add(path, bytes.len() as u64, &bytes[..]),
            Location::FolderInArchive(contents) => hashes.add_all(path, contents),
            Location::Commit(commit) => hashes.add_all(path, &commit.files().unwrap_or_default()),
            Location::FileOnDisk(root) | Location::FolderOnDisk(root) => {
                let walk = WalkDir::new(root).sort_by_file_name().into_iter();
                let walk = walk.filter_entry(|it| !is_junk(&it.file_name().to_string_lossy()));
                for child in walk.flatten().filter(|it| it.file_type().is_file()).take(MOST_FILES) {
                    let inside = child.path().strip_prefix(root).unwrap_or(child.path());
                    let size = child.metadata().map_or(0, |metadata| metadata.len());
                    if let Ok(file) = File::open(child.path()) {
                        hashes.add(&join(path, &inside.to_string_lossy()), size, file);
                    }
                }
            }
        }
    }
    fingerprint(&hashes.files)
}

impl FileHashes {
    fn add_all(&mut self, folder: &str, unpacked: &Unpacked) {
        for (path, contents) in unpacked.everything() {
            if let Node::File(bytes) = contents {
                self.add(&join(folder, path), bytes.len() as u64, &bytes[..]);
            }
        }
    }

    fn add(&mut self, path: &str, size: u64, contents: impl Read) {
        let mut hasher = blake3::Hasher::new();
        // What was read before an error still counts.
        let _ = hasher.update_reader(contents.take(MOST_BYTES - self.bytes_read));
        self.bytes_read += hasher.count();
        self.files.insert(unresolved_path(path), (size, hasher.finalize()));
    }
}
