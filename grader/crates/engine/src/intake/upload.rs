//! Work on its way to a course's server: what a student sends, and what the server makes of it.

use std::fs;
use std::path::Path;

use super::budget::{Budget, Scope};
use super::clean::{self, is_built};
use super::item::read_folder;
use super::paths::{ToolFolders, safe_path};
use super::unpacked::{Node, Unpacked};
use model::{BuildSpec, IntakeError, MIB, Submission, Tree};

/// The most that one attempt may hold, packed or unpacked.
pub const MOST_BYTES: u64 = 16 * MIB;
/// The most files and folders that it may hold.
pub const MOST_FILES: usize = 1000;

/// The files to send of a folder or a file. What the server would drop is left out.
pub fn files_to_send(path: &Path) -> Result<Tree, IntakeError> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut budget = Budget::for_trimmed_submission();
    let cannot_read = |error: std::io::Error| IntakeError::CannotRead {
        name: name.to_string(),
        cause: error.to_string(),
    };
    let mut files = Tree::default();
    if path.is_dir() {
        files = read_folder(path, &mut budget)?.resolve_links(&mut budget, &mut Vec::new())?;
        let built = files.files().filter(|(path, bytes)| is_built(path, bytes));
        let built = Vec::from_iter(built.map(|(path, _)| path.to_owned()));
        if !built.is_empty() && built.len() == files.paths().count() {
            return Err(IntakeError::OnlyBuiltFiles(built));
        }
        built.iter().for_each(|path| drop(files.remove(path)));
    } else {
        let file = fs::File::open(path).map_err(cannot_read)?;
        files.insert(&*name, budget.read(file, cannot_read)?);
    }
    let mut limits = Budget::for_upload(Scope::Submission, MOST_BYTES, MOST_FILES);
    files.files().try_for_each(|(_, bytes)| limits.count_bytes(bytes.len() as u64))?;
    files.paths().chain(files.folders()).try_for_each(|_| limits.count_file())?;
    if files.is_empty() { Err(IntakeError::Empty) } else { Ok(files) }
}

/// Opens what was sent, as a batch opens a folder. A path that has no bytes is a folder's.
pub fn open(
    id: &str,
    sent: &[(String, Option<bytes::Bytes>)],
    build: &BuildSpec,
) -> Result<Submission, IntakeError> {
    let paths = sent.iter().map(|(path, _)| safe_path(path)).collect::<Result<Vec<_>, _>>()?;
    let open_within = |scope| {
        let mut budget = Budget::for_upload(scope, MOST_BYTES, MOST_FILES);
        let mut unpacked = Unpacked::default();
        for (path, (_, bytes)) in paths.iter().zip(sent) {
            if let Some(path) = unpacked.admit(path, &ToolFolders::default(), scope)? {
                unpacked.add(path, bytes.clone().map_or(Node::Folder, Node::File));
            }
        }
        clean::clean(unpacked, build, &mut budget)
    };
    let cleaned = match open_within(Scope::Submission) {
        Err(IntakeError::TooManyFiles { .. } | IntakeError::TooManyBytes { .. }) => {
            open_within(Scope::TrimmedSubmission)
        }
        outcome => outcome,
    };
    Ok(clean::into_submission(id, Ok(cleaned?), String::new))
}
