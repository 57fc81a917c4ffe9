//! Zip, tar, gzip and xz files, recognised by their content.
//!
//! An archive is measured first, by the sizes that it states, so one that is over a limit is
//! refused before it takes any memory. Then it is read, and the bytes that arrive are counted,
//! because a stated size may be false.

use std::io::{self, BufRead, ErrorKind, Read, Seek};

use bytes::Bytes;
use flate2::bufread::GzDecoder;
use lzma_rust2::XzReader;
use zip::ZipArchive;
use zip::read::ZipFile;

use super::budget::Budget;
use super::paths::{ToolFolders, unresolved_path};
use super::unpacked::{Node, Unpacked};
use model::text::decode;
use model::{IntakeError, Language, Tree, depth, extension, file_name, stem};

const ARCHIVE_EXTENSIONS: [&str; 10] =
    ["zip", "tar", "tgz", "gz", "txz", "xz", "rar", "7z", "bz2", "zst"];
/// A write-up in Word is a zip too, but not one to open.
const DOCUMENT_EXTENSIONS: [&str; 10] =
    ["docx", "xlsx", "pptx", "odt", "ods", "odp", "pages", "numbers", "epub", "jar"];
/// The size of a tar file's header, which is enough to recognise any format.
const HEAD: u64 = 512;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Zip,
    /// A tar file, or one compressed file.
    Stream(Compression),
    Unsupported(&'static str),
}

fn kind(bytes: &[u8]) -> Option<Kind> {
    Some(match bytes {
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Kind::Zip,
        [0x1f, 0x8b, ..] => Kind::Stream(Compression::Gzip),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => Kind::Stream(Compression::Xz),
        [b'R', b'a', b'r', b'!', 0x1a, ..] => Kind::Unsupported("rar"),
        [b'7', b'z', 0xbc, 0xaf, ..] => Kind::Unsupported("7z"),
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => Kind::Unsupported("bzip2"),
        // `pzstd` starts with a frame that holds no data.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50, 0x2a, 0x4d, 0x18, ..] => Kind::Unsupported("zstd"),
        [b'L', b'Z', b'I', b'P', 1, ..] => Kind::Unsupported("lzip"),
        [0x04, 0x22, 0x4d, 0x18, ..] => Kind::Unsupported("lz4"),
        [0x5d, 0, 0, _, _, 0xff, 0xff, 0xff, 0xff, ..] => Kind::Unsupported("lzma"),
        [0x1f, 0x9d, 0x90, ..] => Kind::Unsupported("compress"),
        _ if is_tar(bytes) => Kind::Stream(Compression::None),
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
pub fn unpack(
    path: &str,
    source: impl BufRead + Seek,
    budget: &mut Budget,
) -> Result<Unpacked, IntakeError> {
    let mut archive = Archive::open(file_name(path), source)?;
    let skipped = archive.measure(budget)?;
    archive.read(Pass::Contents, &skipped, budget)
}

/// Whether an archive is over the limits, by the sizes that it states. None of it is kept.
pub fn excess(source: impl BufRead + Seek, budget: &Budget) -> Option<IntakeError> {
    Archive::open("", source).ok()?.measure(&mut budget.clone()).err().filter(is_excess)
}

fn is_excess(error: &IntakeError) -> bool {
    matches!(error, IntakeError::TooManyBytes { .. } | IntakeError::TooManyFiles { .. })
}

/// What is read of each file in an archive.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Sizes,
    Contents,
}

#[derive(Clone, Copy)]
enum ArchiveFormat {
    Zip,
    Tar(Compression),
    OneFile(Compression),
}

struct Archive<'a, R> {
    name: &'a str,
    source: R,
    format: ArchiveFormat,
}

impl<'a, R: BufRead + Seek> Archive<'a, R> {
    fn open(name: &'a str, mut source: R) -> Result<Self, IntakeError> {
        let head = head_of(name, stream(name, &mut source, Compression::None)?)?;
        let format = match kind(&head) {
            None if starts_like_split_zip(&head) => ArchiveFormat::Zip,
            Some(Kind::Zip) => ArchiveFormat::Zip,
            Some(Kind::Stream(compression)) => {
                let inside = head_of(name, stream(name, &mut source, compression)?)?;
                if is_tar(&inside) {
                    ArchiveFormat::Tar(compression)
                } else {
                    ArchiveFormat::OneFile(compression)
                }
            }
            Some(Kind::Unsupported(format)) => {
                let (name, format) = (name.to_owned(), format.to_owned());
                return Err(IntakeError::UnsupportedArchive { name, format });
            }
            None if head.iter().all(|&byte| byte == 0) && is_blank(source) => {
                return Err(IntakeError::EmptyArchive { name: name.to_owned() });
            }
            None => return Err(IntakeError::NotAnArchive { name: name.to_owned() }),
        };
        Ok(Archive { name, source, format })
    }

    /// Fails if the archive is over a limit. Returns the folders to skip in it.
    fn measure(&mut self, budget: &mut Budget) -> Result<ToolFolders, IntakeError> {
        let paths = self.list(budget)?;
        let skipped = ToolFolders::among(paths.iter().map(String::as_str));
        match self.read(Pass::Sizes, &skipped, &mut budget.clone()) {
            Err(error) if is_excess(&error) => Err(error),
            // Reading the contents meets any other fault, and can say more about it.
            _ => Ok(skipped),
        }
    }

    /// Holds a compressed stream to its limit. Returns the paths, if the budget is a trimmed one.
    fn list(&mut self, budget: &mut Budget) -> Result<Vec<String>, IntakeError> {
        let name = self.name;
        let compression = match self.format {
            ArchiveFormat::Zip | ArchiveFormat::Tar(Compression::None) if !budget.is_trimmed() => {
                return Ok(Vec::new());
            }
            ArchiveFormat::Zip => return Ok(zip_paths(&mut self.source)),
            ArchiveFormat::Tar(Compression::None) => {
                // It was counted as it was read, so it has all the room to itself here.
                let file = stream(name, &mut self.source, Compression::None)?;
                return tar_paths(file, &Budget::for_trimmed_submission());
            }
            ArchiveFormat::Tar(compression) | ArchiveFormat::OneFile(compression) => compression,
        };
        let most = budget.packed_bytes_left() + 1;
        let mut inside = stream(name, &mut self.source, compression)?.take(most);
        let paths = match self.format {
            ArchiveFormat::Tar(_) => tar_paths(&mut inside, budget),
            _ => Ok(Vec::new()),
        };
        // The checksum is at the end.
        let rest = if paths.is_ok() { io::copy(&mut inside, &mut io::sink()) } else { Ok(0) };
        // A failed read counts too, so that many bad archives cannot each use the whole limit.
        budget.count_packed(most - inside.limit())?;
        rest.map_err(|error| unreadable(name, error))?;
        paths
    }

    fn read(
        &mut self,
        pass: Pass,
        skipped: &ToolFolders,
        budget: &mut Budget,
    ) -> Result<Unpacked, IntakeError> {
        let name = self.name;
        let mut reader = ArchivePass { name, pass, skipped, budget };
        match self.format {
            ArchiveFormat::Zip => reader.zip(&mut self.source),
            ArchiveFormat::Tar(compression) => {
                reader.tar(stream(name, &mut self.source, compression)?)
            }
            ArchiveFormat::OneFile(compression) => {
                let inside = stream(name, &mut self.source, compression)?;
                let bytes = reader.file_of_unknown_size(inside)?;
                let inner_name = if Language::of(stem(name)).is_some() { stem(name) } else { name };
                Ok(Tree::from_iter([(inner_name, bytes)]).into())
            }
        }
    }
}

/// What `source` holds, from its start.
fn stream<'a>(
    name: &str,
    source: &'a mut (impl BufRead + Seek),
    compression: Compression,
) -> Result<Box<dyn Read + 'a>, IntakeError> {
    source.rewind().map_err(|error| unreadable(name, error))?;
    Ok(compression.undo(source))
}

fn head_of(name: &str, stream: impl Read) -> Result<Vec<u8>, IntakeError> {
    let mut head = Vec::new();
    stream.take(HEAD).read_to_end(&mut head).map_err(|error| unreadable(name, error))?;
    Ok(head)
}

fn is_blank(source: impl BufRead) -> bool {
    source.bytes().all(|byte| matches!(byte, Ok(0)))
}

/// A zip that was allowed to be split has a mark before its first file, even if it is one segment.
fn starts_like_split_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x07\x08PK") || bytes.starts_with(b"PK00PK")
}

fn zip_paths(source: impl Read + Seek) -> Vec<String> {
    let Ok(mut zip) = ZipArchive::new(source) else { return Vec::new() };
    let paths = (0..zip.len()).filter_map(|index| Some(zip_path(&zip.by_index_raw(index).ok()?)));
    paths.map(|path| unresolved_path(&path)).collect()
}

fn zip_path<R: Read>(header: &ZipFile<R>) -> String {
    // macOS writes UTF-8 names without the flag that says so.
    str::from_utf8(header.name_raw()).unwrap_or(header.name()).to_owned()
}

/// The paths before any damage, if the budget is a trimmed one. It stops at the first header that
/// takes the tar file past its limit.
fn tar_paths(stream: impl Read, budget: &Budget) -> Result<Vec<String>, IntakeError> {
    let mut paths = Vec::new();
    for file in tar::Archive::new(stream).entries().into_iter().flatten().map_while(Result::ok) {
        let size = file.header().entry_size().unwrap_or_default();
        budget.clone().count_packed(file.raw_file_position().saturating_add(size))?;
        if budget.is_trimmed() {
            paths.push(unresolved_path(&decode(&file.path_bytes())));
        }
    }
    Ok(paths)
}

fn damaged(name: &str, cause: impl ToString) -> IntakeError {
    IntakeError::DamagedArchive { name: name.to_owned(), cause: cause.to_string() }
}

/// A stream that needs more memory than we allow, or a filter that we lack, may be fine.
fn unreadable(name: &str, error: io::Error) -> IntakeError {
    if matches!(error.kind(), ErrorKind::OutOfMemory | ErrorKind::Unsupported) {
        return IntakeError::CannotUnpack { name: name.to_owned(), cause: error.to_string() };
    }
    damaged(name, error)
}

/// One pass over the files in an archive.
struct ArchivePass<'a> {
    name: &'a str,
    pass: Pass,
    skipped: &'a ToolFolders,
    budget: &'a mut Budget,
}

impl ArchivePass<'_> {
    /// Reads a file, and counts its bytes. A pass for sizes counts `size`, and reads nothing.
    fn file(&mut self, path: &str, file: impl Read, size: u64) -> Result<Bytes, IntakeError> {
        let is_packed = self.budget.is_trimmed() && is_archive(path, &[]);
        let on_error = |error| unreadable(self.name, error);
        match (self.pass, is_packed) {
            (Pass::Sizes, true) => self.budget.count_packed(size).map(|()| Bytes::new()),
            (Pass::Sizes, false) => self.budget.count_bytes(size).map(|()| Bytes::new()),
            (Pass::Contents, true) => self.budget.read_packed(file, on_error),
            (Pass::Contents, false) => self.budget.read(file, on_error),
        }
    }

    fn file_of_unknown_size(&mut self, file: impl Read) -> Result<Bytes, IntakeError> {
        let on_error = |error| unreadable(self.name, error);
        if self.pass == Pass::Contents {
            return self.budget.read(file, on_error);
        }
        let mut file = file.take(self.budget.bytes_left() + 1);
        self.budget.count_bytes(io::copy(&mut file, &mut io::sink()).map_err(on_error)?)?;
        Ok(Bytes::new())
    }

    /// The path for what the archive calls `raw_path`, now counted. `None` if it is skipped.
    fn admit(
        &mut self,
        unpacked: &mut Unpacked,
        raw_path: &str,
    ) -> Result<Option<String>, IntakeError> {
        let path = unpacked.admit(raw_path, self.skipped, self.budget.scope)?;
        if path.is_some() {
            self.budget.count_file()?;
        }
        Ok(path)
    }

    fn zip(&mut self, source: impl Read + Seek) -> Result<Unpacked, IntakeError> {
        let name = self.name;
        let mut zip = ZipArchive::new(source).map_err(|error| damaged(name, error))?;
        let mut unpacked = Unpacked::default();
        for index in 0..zip.len() {
            let header = zip.by_index_raw(index).map_err(|error| damaged(name, error))?;
            let raw_path = zip_path(&header);
            let is_encrypted = header.encrypted();
            drop(header);
            if raw_path == "/" {
                continue;
            }
            let Some(path) = self.admit(&mut unpacked, &raw_path)? else { continue };
            if is_encrypted {
                return Err(IntakeError::EncryptedArchive { name: name.to_owned() });
            }
            if raw_path.ends_with(['/', '\\']) {
                unpacked.add(path, Node::Folder);
                continue;
            }
            let file = zip.by_index(index).map_err(|error| IntakeError::CannotUnpack {
                name: name.to_owned(),
                cause: error.to_string(),
            })?;
            let stated_size = file.size();
            let is_link = file.is_symlink();
            let contents = self.file(&path, file, stated_size)?;
            let node = if is_link { Node::Link(decode(&contents)) } else { Node::File(contents) };
            unpacked.add(path, node);
        }
        Ok(unpacked)
    }

    fn tar(&mut self, stream: impl Read) -> Result<Unpacked, IntakeError> {
        let name = self.name;
        let mut unpacked = Unpacked::default();
        for file in tar::Archive::new(stream).entries().map_err(|error| damaged(name, error))? {
            let file = file.map_err(|error| unreadable(name, error))?;
            let raw_path = decode(&file.path_bytes());
            let Some(path) = self.admit(&mut unpacked, &raw_path)? else { continue };
            let kind = file.header().entry_type();
            let target = decode(&file.link_name_bytes().unwrap_or_default());
            if kind.is_dir() {
                unpacked.add(path, Node::Folder);
            } else if kind.is_symlink() {
                unpacked.add(path, Node::Link(target));
            } else if kind.is_hard_link() {
                // A hard link's target starts at the top of the archive.
                let target = "../".repeat(depth(&path)) + &target;
                unpacked.add(path, Node::Link(target));
            } else if kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse() {
                let stated_size = file.size();
                let contents = self.file(&path, file, stated_size)?;
                if self.pass == Pass::Contents && contents.len() as u64 != stated_size {
                    return Err(IntakeError::TruncatedArchive { name: name.to_owned() });
                }
                unpacked.add(path, Node::File(contents));
            }
        }
        Ok(unpacked)
    }
}

/// The most memory that an xz stream may ask for, in KiB. `xz -9` asks for 65 MiB.
const XZ_MEMORY: u32 = 128 << 10;

/// How a tar file, or a single file, is compressed.
#[derive(Clone, Copy, PartialEq)]
enum Compression {
    None,
    Gzip,
    Xz,
}

impl Compression {
    /// The bytes that `source` was made from.
    fn undo<'a>(self, source: impl BufRead + 'a) -> Box<dyn Read + 'a> {
        match self {
            Compression::None => Box::new(source),
            Compression::Gzip => Box::new(GzipMembers(Some(GzDecoder::new(source)))),
            Compression::Xz => Box::new(XzReader::new_mem_limit(source, true, XZ_MEMORY)),
        }
    }
}

/// Reads each member of a gzip file. Like `gzip`, it ignores padding after the last one.
struct GzipMembers<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let length = member.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            // The buffer may end in the middle of the next member's magic number.
            let has_more = matches!(member.get_mut().fill_buf()?, [0x1f] | [0x1f, 0x8b, ..]);
            let finished = self.0.take().filter(|_| has_more);
            self.0 = finished.map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}
