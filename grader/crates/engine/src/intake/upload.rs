//! Work on its way to a course's server: what a student sends, and what the server makes of it.

use std::path::Path;

use super::budget::{Budget, Scope};
use super::clean::{self, is_built, paths_where};
use super::item::{read_file, read_folder};
use super::paths::ToolFolders;
use super::unpacked::{Node, Unpacked};
use model::{BuildSpec, IntakeError, IntakeNotice, MIB, Submission, Tree, Work};

/// The most that one attempt may hold, packed or unpacked.
pub const MOST_BYTES: u64 = 16 * MIB;
/// The most files and folders that it may hold.
pub const MOST_FILES: usize = 1000;

/// Tools keep passwords and keys under these names.
const PRIVATE: [&str; 6] = [".ssh", ".env", ".config", ".gnupg", ".aws", ".netrc"];

/// What a student sends.
pub struct ToSend {
    pub files: Tree,
    /// Private files, and links to no file.
    pub left_out: Vec<String>,
}

/// What the server makes of it.
pub struct Opened {
    pub work: Submission,
    /// The work in its archives, if those were not used because it has other source files.
    pub archives: Option<Submission>,
    pub as_sent: Submission,
}

/// What to send of a folder or a file. What the server would drop is not among it.
pub fn files_to_send(path: &Path) -> Result<ToSend, IntakeError> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut budget = Budget::for_trimmed_submission();
    if !path.is_dir() {
        let files = Tree::from_iter([(&*name, read_file(path, &mut budget)?)]);
        return Ok(ToSend { files, left_out: Vec::new() });
    }
    let Unpacked { mut files, links, .. } = read_folder(path, &mut budget)?;
    let mut left_out = Vec::new();
    // They are the student's own, so they are followed as they are when the student builds.
    for link in links {
        match path.join(&link.path) {
            file if file.is_file() => files.insert(link.path, read_file(&file, &mut budget)?),
            _ => left_out.push(link.path),
        }
    }
    left_out.extend(paths_where(&files, |path, _| path.split('/').any(|it| PRIVATE.contains(&it))));
    let built = paths_where(&files, is_built);
    if !built.is_empty() && built.len() == files.paths().count() {
        return Err(IntakeError::OnlyBuiltFiles(built));
    }
    built.iter().chain(&left_out).for_each(|path| drop(files.remove(path)));
    Ok(ToSend { files, left_out })
}

/// Fails if a server would refuse to receive these files.
pub fn check_size(files: &Tree) -> Result<(), IntakeError> {
    let mut limits = Budget::for_upload(Scope::Submission, MOST_BYTES, MOST_FILES);
    files.files().try_for_each(|(_, bytes)| limits.count_bytes(bytes.len() as u64))?;
    files.paths().chain(files.folders()).try_for_each(|_| limits.count_file())?;
    if files.is_empty() { Err(IntakeError::Empty) } else { Ok(()) }
}

/// Opens what was sent, as a batch opens a folder. A path that has no bytes is a folder's.
pub fn open(
    id: &str,
    sent: &[(String, Option<bytes::Bytes>)],
    build: &BuildSpec,
) -> Result<Opened, IntakeError> {
    let mut unpacked = Unpacked::default();
    for (path, bytes) in sent {
        if let Some(path) = unpacked.admit(path, &ToolFolders::default(), Scope::Submission)? {
            unpacked.add(path, bytes.clone().map_or(Node::Folder, Node::File));
        }
    }
    let open = |unpacked: Unpacked| {
        let within = |scope| {
            let mut budget = Budget::for_upload(scope, MOST_BYTES, MOST_FILES);
            clean::clean(unpacked.clone(), build, &mut budget)
        };
        let cleaned = match within(Scope::Submission) {
            Err(IntakeError::TooManyFiles { .. } | IntakeError::TooManyBytes { .. }) => {
                within(Scope::TrimmedSubmission)
            }
            outcome => outcome,
        };
        match cleaned {
            // The second try has more room for archives, but the limit is the same.
            Err(IntakeError::TooManyBytes { .. }) => {
                Err(IntakeError::TooManyBytes { limit: MOST_BYTES })
            }
            cleaned => Ok(clean::into_submission(id, Ok(cleaned?), String::new)),
        }
    };
    let work = open(unpacked.clone())?;
    let has_ignored = IntakeNotice::ignored_archives(&work.notices).is_some();
    let archives = has_ignored.then(|| open(unpacked.clone().only_archives()).ok()).flatten();
    let as_sent = Work::Sources(unpacked.files);
    let as_sent = Submission { id: id.to_owned(), work: as_sent, notices: Vec::new() };
    Ok(Opened { work, archives, as_sent })
}
