//! Zip, tar and gzip files, recognised by their content.

use std::fmt::Display;
use std::io::Cursor;

use flate2::read::MultiGzDecoder;
use zip::ZipArchive;

use super::budget::Budget;
use super::paths::safe_path;
use super::unpacked::{Link, Unpacked};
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

fn damaged(name: &str, cause: impl Display) -> IntakeError {
    IntakeError::DamagedArchive { name: name.to_owned(), cause: cause.to_string() }
}

fn unpack_gzip(name: &str, bytes: &[u8], budget: &mut Budget) -> Result<Unpacked, IntakeError> {
    // A tar file's contents are counted as they are unpacked, and must not count twice.
    let inside = budget.clone().read(MultiGzDecoder::new(bytes), |error| damaged(name, error))?;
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
    for index in 0..zip.len() {
        let header = zip.by_index_raw(index).map_err(|error| damaged(name, error))?;
        // macOS writes UTF-8 names without the flag that says so.
        let raw_path = str::from_utf8(header.name_raw()).unwrap_or(header.name()).to_owned();
        let is_encrypted = header.encrypted();
        drop(header);
        if raw_path == "/" {
            continue;
        }
        let path = safe_path(&raw_path)?;
        if path.is_empty() || unpacked.skip_if_junk(&path) {
            continue;
        }
        budget.count_file()?;
        if is_encrypted {
            return Err(IntakeError::EncryptedArchive { name: name.to_owned() });
        }
        if raw_path.ends_with(['/', '\\']) {
            unpacked.files.insert_folder(&path);
            continue;
        }
        let file = zip.by_index(index).map_err(|error| IntakeError::CannotUnpack {
            name: name.to_owned(),
            cause: error.to_string(),
        })?;
        budget.check_room_for(file.size())?;
        let is_link = file.is_symlink();
        let contents = budget.read(file, |error| damaged(name, error))?;
        if is_link {
            unpacked.links.push(Link { path, target: decode(&contents) });
        } else {
            unpacked.files.insert(path, contents);
        }
    }
    Ok(unpacked)
}

fn unpack_tar(name: &str, bytes: &[u8], budget: &mut Budget) -> Result<Unpacked, IntakeError> {
    let mut unpacked = Unpacked::default();
    for file in tar::Archive::new(bytes).entries().map_err(|error| damaged(name, error))? {
        let file = file.map_err(|error| damaged(name, error))?;
        let path = safe_path(&decode(&file.path_bytes()))?;
        if path.is_empty() || unpacked.skip_if_junk(&path) {
            continue;
        }
        budget.count_file()?;
        let kind = file.header().entry_type();
        let target = decode(&file.link_name_bytes().unwrap_or_default());
        if kind.is_dir() {
            unpacked.files.insert_folder(&path);
        } else if kind.is_symlink() {
            unpacked.links.push(Link { path, target });
        } else if kind.is_hard_link() {
            // A hard link's target starts at the top of the archive.
            let target = "../".repeat(depth(&path)) + &target;
            unpacked.links.push(Link { path, target });
        } else if kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse() {
            let stated_size = file.size();
            budget.check_room_for(stated_size)?;
            let contents = budget.read(file, |error| damaged(name, error))?;
            if contents.len() as u64 != stated_size {
                return Err(IntakeError::TruncatedArchive { name: name.to_owned() });
            }
            unpacked.files.insert(path, contents);
        }
    }
    Ok(unpacked)
}
