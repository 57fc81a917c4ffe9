//! One student's place in a class: who they are, and their attempts, which are not yet opened.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;

use walkdir::WalkDir;

use super::budget::Budget;
use super::clean;
use super::clean::Cleaned;
use super::item::{ClassItem, Location, excess_on_disk};
use super::paths::{is_junk, safe_id, safe_path, unresolved_path};
use super::unpacked::{Node, Unpacked};
use crate::date::Moment;
use model::{
    BuildSpec, IntakeError, IntakeNotice, MIB, Notice, Student, Submission, Tree, Work, extension,
    fingerprint, join, stem,
};

/// One student in a class, with all that they submitted.
#[derive(Default)]
pub struct Entry {
    /// Safe as a file name, and unique in the class in any letter case.
    pub id: String,
    /// What the submission is called in the class's folder or archive.
    pub name: String,
    pub student: Student,
    /// The other students whom the platform names as its authors.
    pub partners: Vec<Student>,
    /// The platform's number for its group, where each member has an entry.
    pub team: Option<u64>,
    /// From first to last. Empty for a partner who submitted nothing.
    pub attempts: Vec<Attempt>,
    /// The due date that the platform gave one of its authors.
    pub extension: Option<DueDate>,
    /// What was noticed while the class was listed.
    pub notices: Vec<IntakeNotice>,
}

/// A student's own due date on a platform.
pub enum DueDate {
    /// A date that they were given.
    Stated(Moment),
    /// The staff waived or set their lateness. This date has the same effect, but nobody gave it.
    Ruled(Moment),
    /// The platform has a date for some students only, so it does not call this work late.
    Unset { submitted: Moment },
}

/// The files that a student submitted at one time.
#[derive(Default)]
pub struct Attempt {
    /// From the earliest to the latest.
    pub pieces: Vec<Piece>,
    pub time: Option<Moment>,
    /// Whether that is only what a roster says of the student's latest attempt.
    pub has_rosters_time: bool,
    /// The platform's number for the upload. A later one has a higher number.
    pub serial: Option<u64>,
    /// Whether the platform says that it is late.
    pub flagged_late: bool,
    /// The short name of the git commit that it is.
    pub commit: Option<String>,
    /// Set by a platform that changes the names of files, to change them back.
    pub restore_names: Option<RestoreNames>,
}

/// An item of the class that is part of an attempt.
pub struct Piece {
    /// Its path in the submission. Empty for a folder that is the whole submission.
    pub path: String,
    pub item: ClassItem,
}

/// Gives an attempt's files the names that the student most likely gave them, and says what it did.
pub type RestoreNames = fn(&mut Tree, &[Piece], &BuildSpec) -> Vec<IntakeNotice>;

impl Entry {
    /// An entry whose id is made from `name`.
    pub fn new(name: &str, student: Student, attempts: Vec<Attempt>) -> Entry {
        Entry { id: safe_id(name), name: name.to_owned(), student, attempts, ..Entry::default() }
    }

    /// An entry from no platform. Its id is the folder's name, or the file's without its extension.
    pub fn plain(item: ClassItem) -> Entry {
        let name = item.name.clone();
        let id = if item.is_folder() { name.as_str() } else { without_extension(&name) };
        let mut entry = Entry::new(id, Student::default(), vec![Attempt::from_item(item)]);
        entry.name = name;
        entry
    }

    /// [`Entry::load_attempt`] for the last attempt.
    pub fn load(&self, build: &BuildSpec) -> Submission {
        self.load_attempt(self.attempts.last(), build)
    }

    /// What the attempt would be if it had only its archives, and none of the files beside them.
    pub fn load_archives(&self, attempt: &Attempt, build: &BuildSpec) -> Option<Submission> {
        let mut budget = Budget::for_trimmed_submission();
        let unpacked = attempt.read(&mut budget).ok()?.only_archives();
        let cleaned = clean::clean(unpacked, build, &mut budget).ok()?;
        Some(clean::into_submission(&self.id, Ok(cleaned), String::new))
    }

    /// Reads, unpacks and cleans an attempt. A failure is recorded in the submission.
    pub fn load_attempt(&self, attempt: Option<&Attempt>, build: &BuildSpec) -> Submission {
        let mut restored = Vec::new();
        let mut submission = match attempt {
            Some(attempt) => {
                log::debug!("{}: unpacking", self.id.escape_debug());
                let cleaned = attempt.open(build, &mut restored);
                clean::into_submission(&self.id, cleaned, || packed_hash(&attempt.pieces))
            }
            None => Submission { id: self.id.clone(), work: Work::Absent, notices: Vec::new() },
        };
        submission.notices.splice(0..0, restored.into_iter().map(Notice::from));
        submission.notices.extend(self.notices.iter().cloned().map(Notice::from));
        submission
    }
}

/// Both `ada.zip` and `ada.tar.gz` give `ada`.
pub fn without_extension(name: &str) -> &str {
    let name = stem(name);
    if extension(name) == "tar" { stem(name) } else { name }
}

impl Attempt {
    /// An attempt that is one whole folder or one file.
    pub fn from_item(item: ClassItem) -> Attempt {
        let path = if item.is_folder() { String::new() } else { item.name.clone() };
        Attempt { pieces: vec![Piece { path, item }], ..Attempt::default() }
    }

    /// A submission that is over the limits is tried again without the folders that tools filled.
    ///
    /// `restored` is filled in even if cleaning then fails.
    fn open(
        &self,
        build: &BuildSpec,
        restored: &mut Vec<IntakeNotice>,
    ) -> Result<Cleaned, IntakeError> {
        match self.open_within(Budget::for_submission(), build, restored) {
            Err(
                IntakeError::TooManyFiles { .. }
                | IntakeError::TooManyBytes { .. }
                | IntakeError::PathTooLong { .. },
            ) => self.open_within(Budget::for_trimmed_submission(), build, restored),
            outcome => outcome,
        }
    }

    fn open_within(
        &self,
        mut budget: Budget,
        build: &BuildSpec,
        restored: &mut Vec<IntakeNotice>,
    ) -> Result<Cleaned, IntakeError> {
        let mut unpacked = self.read(&mut budget)?;
        if let Some(restore_names) = self.restore_names {
            *restored = restore_names(&mut unpacked.files, &self.pieces, build);
        }
        clean::clean(unpacked, build, &mut budget)
    }

    fn read(&self, budget: &mut Budget) -> Result<Unpacked, IntakeError> {
        // The second try would load an archive of up to 1 GiB, only to refuse it.
        if budget.is_trimmed()
            && let [Piece { item: ClassItem { location: Location::FileOnDisk(path), .. }, .. }] =
                &self.pieces[..]
            && let Some(error) = excess_on_disk(path, budget)
        {
            return Err(error);
        }
        let mut unpacked = Unpacked::default();
        for piece in &self.pieces {
            let path = safe_path(&piece.path)?;
            let is_nameless_file = path.is_empty() && !piece.item.is_folder();
            if unpacked.skip_if_junk(&path) || is_nameless_file {
                continue;
            }
            piece.item.read_into(&mut unpacked, &path, budget)?;
        }
        Ok(unpacked)
    }
}

/// Unopened work may be of any size. Past this many bytes, only the files' names and sizes count.
const MOST_BYTES: u64 = 128 * MIB;
const MOST_FILES: usize = 100_000;

/// Each file's size and hash, by its path.
#[derive(Default)]
struct FileHashes {
    files: BTreeMap<String, (u64, blake3::Hash)>,
    bytes_read: u64,
}

/// The version of work that could not be opened: a hash of its files as they were handed in,
/// without the junk files.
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
