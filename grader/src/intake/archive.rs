//! Zip, tar and gzip files, known by their content.

use std::fmt::Display;
use std::io::Cursor;

use flate2::read::MultiGzDecoder;
use zip::ZipArchive;

use super::packing::{Budget, IntakeError, Unpacked, safe_path};
use crate::model::{Language, depth, extension, file_name, stem};
use crate::text::{decode, one_line};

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
    bytes.get(..512).is_some_and(|block| {
        let mut header = tar::Header::from_byte_slice(block).clone();
        let stated = header.cksum().ok();
        header.set_cksum();
        stated.is_some() && stated == header.cksum().ok()
    })
}

pub fn has_archive_name(name: &str) -> bool {
    ["zip", "tar", "tgz", "gz", "rar", "7z", "xz", "bz2", "zst"].contains(&extension(name).as_str())
}

/// Whether a file is packed work, or claims to be. A write-up in Word is a zip too, but not one to open.
pub fn is_archive(name: &str, head: &[u8]) -> bool {
    const DOCUMENTS: [&str; 10] =
        ["docx", "xlsx", "pptx", "odt", "ods", "odp", "pages", "numbers", "epub", "jar"];
    has_archive_name(name)
        || (kind(head).is_some() && !DOCUMENTS.contains(&extension(name).as_str()))
}

pub fn unpack(name: &str, bytes: &[u8], budget: &mut Budget) -> Result<Unpacked, IntakeError> {
    let archive = Archive { name: one_line(file_name(name)) };
    match kind(bytes) {
        Some(Kind::Zip) => archive.zip(bytes, budget),
        Some(Kind::Tar) => archive.tar(bytes, budget),
        Some(Kind::Gzip) => {
            // What is inside is counted as it is unpacked, and should not count twice.
            let inside = budget.clone().read(MultiGzDecoder::new(bytes), |e| archive.damaged(e))?;
            if is_tar(&inside) {
                return archive.tar(&inside, budget);
            }
            budget.count_bytes(inside.len() as u64)?;
            let inner =
                if Language::of(stem(name)).is_some() { stem(name) } else { file_name(name) };
            Ok(crate::model::Tree::from_iter([(inner, inside)]).into())
        }
        Some(Kind::Unsupported(format)) => Err(IntakeError::Unreadable(format!(
            "{} is in the {format} format: unpack it into a folder, and run this again",
            archive.name
        ))),
        None if bytes.iter().all(|&byte| byte == 0) => {
            Err(IntakeError::Refused(format!("{} is empty", archive.name)))
        }
        None => Err(archive.damaged("it is not a zip, tar or gzip file")),
    }
}

struct Archive {
    name: String,
}

impl Archive {
    fn damaged(&self, why: impl Display) -> IntakeError {
        IntakeError::Refused(one_line(&format!("{} is damaged: {why}", self.name)))
    }

    fn zip(&self, bytes: &[u8], budget: &mut Budget) -> Result<Unpacked, IntakeError> {
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(|error| self.damaged(error))?;
        let mut found = Unpacked::default();
        for index in 0..zip.len() {
            let raw = zip.by_index_raw(index).map_err(|error| self.damaged(error))?;
            // macOS writes UTF-8 names without the flag that says so.
            let name = str::from_utf8(raw.name_raw()).unwrap_or(raw.name()).to_owned();
            let is_encrypted = raw.encrypted();
            drop(raw);
            let path = if name == "/" { String::new() } else { safe_path(&name)? };
            if path.is_empty() || found.skips(&path) {
                continue;
            }
            budget.count_file()?;
            if is_encrypted {
                return Err(IntakeError::Refused(format!(
                    "{} is encrypted with a password",
                    self.name
                )));
            }
            if name.ends_with(['/', '\\']) {
                found.files.insert_folder(&path);
                continue;
            }
            let file = zip.by_index(index).map_err(|error| {
                IntakeError::Unreadable(format!("{} cannot be unpacked here ({error}): unpack it into a folder, and run this again", self.name))
            })?;
            budget.expect(file.size())?;
            let is_link = file.is_symlink();
            let bytes = budget.read(file, |error| self.damaged(error))?;
            if is_link {
                found.links.push((path, decode(&bytes)));
            } else {
                found.files.insert(path, bytes);
            }
        }
        Ok(found)
    }

    fn tar(&self, bytes: &[u8], budget: &mut Budget) -> Result<Unpacked, IntakeError> {
        let mut found = Unpacked::default();
        for entry in tar::Archive::new(bytes).entries().map_err(|error| self.damaged(error))? {
            let entry = entry.map_err(|error| self.damaged(error))?;
            let path = safe_path(&decode(&entry.path_bytes()))?;
            if path.is_empty() || found.skips(&path) {
                continue;
            }
            budget.count_file()?;
            let kind = entry.header().entry_type();
            let target = decode(&entry.link_name_bytes().unwrap_or_default());
            if kind.is_dir() {
                found.files.insert_folder(&path);
            } else if kind.is_symlink() {
                found.links.push((path, target));
            } else if kind.is_hard_link() {
                let from_top = "../".repeat(depth(&path)) + &target;
                found.links.push((path, from_top));
            } else if kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse() {
                let stated = entry.size();
                budget.expect(stated)?;
                let bytes = budget.read(entry, |error| self.damaged(error))?;
                if bytes.len() as u64 != stated {
                    return Err(self.damaged("it ends early"));
                }
                found.files.insert(path, bytes);
            }
        }
        Ok(found)
    }
}
