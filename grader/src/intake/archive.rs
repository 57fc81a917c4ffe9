//! Zip, tar and gzip files, recognised by their content.

use std::fmt::Display;
use std::io::{self, Cursor, Read};

use bytes::Bytes;
use flate2::bufread::GzDecoder;
use zip::ZipArchive;
use zip::read::ZipFile;

use super::budget::Budget;
use super::paths::unresolved_path;
use super::tool_folders::ToolFolders;
use super::unpacked::{Contents, Unpacked};
use crate::model::{IntakeError, Language, Tree, depth, extension, file_name, stem};
use crate::text::decode;

const ARCHIVE_EXTENSIONS: [&str; 9] = ["zip", "tar", "tgz", "gz", "rar", "7z", "xz", "bz2", "zst"];
/// A write-up in Word is a zip too, but not one to open.
const DOCUMENT_EXTENSIONS: [&str; 10] =
    ["docx", "xlsx", "pptx", "odt", "ods", "odp", "pages", "numbers", "epub", "jar"];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Zip,
    Tar,
    Gzip,
    Unsupported(&'static str),
}

fn kind(bytes: &[u8]) -> Option<Kind> {
    Some(match bytes {
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Kind::Zip,
        [0x1f, 0x8b, ..] => Kind::Gzip,
        [b'R', b'a', b'r', b'!', 0x1a, ..] => Kind::Unsupported("rar"),
        [b'7', b'z', 0xbc, 0xaf, ..] => Kind::Unsupported("7z"),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => Kind::Unsupported("xz"),
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => Kind::Unsupported("bzip2"),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Kind::Unsupported("zstd"),
        _ if is_tar(bytes) => Kind::Tar,
        _ => return None,
    })
}

/// The oldest tar format has no magic number, but every one has a checksum.
fn is_tar(bytes: &[u8]) -> bool {
    let Some(block) = bytes.get(..512) else { return false };
    let mut header = tar::Header::from_byte_slice(block).clone();
    let Ok(stated) = header.cksum() else { return false };
    header.set_cksum();
    header.cksum().is_ok_and(|computed| computed == stated)
}

/// Whether a file has the name of an archive, or its first bytes (`head`) are those of one.
pub fn is_archive(name: &str, head: &[u8]) -> bool {
    let extension = extension(name);
    if ARCHIVE_EXTENSIONS.contains(&extension.as_str()) {
        return true;
    }
    kind(head).is_some() && !DOCUMENT_EXTENSIONS.contains(&extension.as_str())
}

/// Unpacks one archive in memory. Archives inside it stay packed.
pub fn unpack(path: &str, bytes: &[u8], budget: &mut Budget) -> Result<Unpacked, IntakeError> {
    let name = file_name(path).to_owned();
    match kind(bytes) {
        None if starts_like_split_zip(bytes) => unpack_zip(&name, bytes, budget),
        Some(Kind::Zip) => unpack_zip(&name, bytes, budget),
        Some(Kind::Tar) => unpack_tar(&name, bytes, budget),
        Some(Kind::Gzip) => unpack_gzip(&name, bytes, budget),
        Some(Kind::Unsupported(format)) => {
            Err(IntakeError::UnsupportedArchive { name, format: format.to_owned() })
        }
        None if bytes.iter().all(|&byte| byte == 0) => Err(IntakeError::EmptyArchive { name }),
        None => Err(IntakeError::NotAnArchive { name }),
    }
}

/// A zip that was allowed to be split has a mark before its first file, even if it is one segment.
fn starts_like_split_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x07\x08PK") || bytes.starts_with(b"PK00PK")
}

/// Reads each member of a gzip file. Like `gzip`, it ignores padding after the last one.
struct GzipMembers<'a>(GzDecoder<&'a [u8]>);

impl Read for GzipMembers<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.0.read(buffer)?;
            let rest = *self.0.get_ref();
            if length > 0 || buffer.is_empty() || !rest.starts_with(&[0x1f, 0x8b]) {
                return Ok(length);
            }
            self.0 = GzDecoder::new(rest);
        }
    }
}

/// Reads a file in an archive, and counts its bytes.
fn read_member(
    name: &str,
    path: &str,
    file: impl Read,
    stated_size: u64,
    budget: &mut Budget,
) -> Result<Bytes, IntakeError> {
    if budget.is_trimmed() && is_archive(path, &[]) {
        return budget.read_packed(file, |error| damaged(name, error));
    }
    budget.check_room_for(stated_size)?;
    budget.read(file, |error| damaged(name, error))
}

/// The folders to skip in an archive with these paths. None, unless the budget is a trimmed one.
fn folders_to_skip(raw_paths: impl Iterator<Item = String>, budget: &Budget) -> ToolFolders {
    if !budget.is_trimmed() {
        return ToolFolders::default();
    }
    let paths: Vec<_> = raw_paths.map(|path| unresolved_path(&path)).collect();
    ToolFolders::among(paths.iter().map(String::as_str))
}

fn zip_path<R: Read>(header: &ZipFile<R>) -> String {
    // macOS writes UTF-8 names without the flag that says so.
    str::from_utf8(header.name_raw()).unwrap_or(header.name()).to_owned()
}

fn damaged(name: &str, cause: impl Display) -> IntakeError {
    IntakeError::DamagedArchive { name: name.to_owned(), cause: cause.to_string() }
}

fn unpack_gzip(name: &str, bytes: &[u8], budget: &mut Budget) -> Result<Unpacked, IntakeError> {
    // A tar file's contents are counted as they are unpacked, and must not count twice.
    let inside =
        budget.read_packed(GzipMembers(GzDecoder::new(bytes)), |error| damaged(name, error))?;
    if is_tar(&inside) {
        return unpack_tar(name, &inside, budget);
    }
    budget.count_bytes(inside.len() as u64)?;
    let inner_name = if Language::of(stem(name)).is_some() { stem(name) } else { name };
    Ok(Tree::from_iter([(inner_name, inside)]).into())
}

fn unpack_zip(name: &str, bytes: &[u8], budget: &mut Budget) -> Result<Unpacked, IntakeError> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(name, error))?;
    let mut unpacked = Unpacked::default();
    let paths = (0..zip.len()).filter_map(|index| Some(zip_path(&zip.by_index_raw(index).ok()?)));
    let skipped = folders_to_skip(paths, budget);
    for index in 0..zip.len() {
        let header = zip.by_index_raw(index).map_err(|error| damaged(name, error))?;
        let raw_path = zip_path(&header);
        let is_encrypted = header.encrypted();
        drop(header);
        if raw_path == "/" {
            continue;
        }
        let Some(path) = unpacked.admit(&raw_path, &skipped, budget.scope)? else { continue };
        budget.count_file()?;
        if is_encrypted {
            return Err(IntakeError::EncryptedArchive { name: name.to_owned() });
        }
        if raw_path.ends_with(['/', '\\']) {
            unpacked.add(path, Contents::Folder);
            continue;
        }
        let file = zip.by_index(index).map_err(|error| IntakeError::CannotUnpack {
            name: name.to_owned(),
            cause: error.to_string(),
        })?;
        let stated_size = file.size();
        let is_link = file.is_symlink();
        let contents = read_member(name, &path, file, stated_size, budget)?;
        if is_link {
            unpacked.add(path, Contents::Link(decode(&contents)));
        } else {
            unpacked.add(path, Contents::File(contents));
        }
    }
    Ok(unpacked)
}

fn unpack_tar(name: &str, bytes: &[u8], budget: &mut Budget) -> Result<Unpacked, IntakeError> {
    let mut unpacked = Unpacked::default();
    let mut listing = tar::Archive::new(bytes);
    let headers = listing.entries().map_err(|error| damaged(name, error))?;
    let paths = headers.map_while(Result::ok).map(|header| decode(&header.path_bytes()));
    let skipped = folders_to_skip(paths, budget);
    for file in tar::Archive::new(bytes).entries().map_err(|error| damaged(name, error))? {
        let file = file.map_err(|error| damaged(name, error))?;
        let raw_path = decode(&file.path_bytes());
        let Some(path) = unpacked.admit(&raw_path, &skipped, budget.scope)? else { continue };
        budget.count_file()?;
        let kind = file.header().entry_type();
        let target = decode(&file.link_name_bytes().unwrap_or_default());
        if kind.is_dir() {
            unpacked.add(path, Contents::Folder);
        } else if kind.is_symlink() {
            unpacked.add(path, Contents::Link(target));
        } else if kind.is_hard_link() {
            // A hard link's target starts at the top of the archive.
            let target = "../".repeat(depth(&path)) + &target;
            unpacked.add(path, Contents::Link(target));
        } else if kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse() {
            let stated_size = file.size();
            let contents = read_member(name, &path, file, stated_size, budget)?;
            if contents.len() as u64 != stated_size {
                return Err(IntakeError::TruncatedArchive { name: name.to_owned() });
            }
            unpacked.add(path, Contents::File(contents));
        }
    }
    Ok(unpacked)
}
