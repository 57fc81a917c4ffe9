//! One student's work, and the kinds of file that it may hold.

use bytes::Bytes;
use serde::Serialize;

use super::{BuildSpec, Notice, Tree, extension, file_name, fingerprint};

/// One student's work, unpacked and cleaned.
#[derive(Clone, Debug, Serialize)]
pub struct Submission {
    pub id: String,
    pub work: Work,
    /// What intake did to make sense of it, and any reason for a person to look at it.
    pub notices: Vec<Notice>,
}

/// What a student submitted.
#[derive(Clone, Debug, Serialize)]
pub enum Work {
    /// The student's files, without junk files and built files.
    Sources(Tree),
    /// A built program that the user named on the command line.
    Program(Bytes),
    /// The submission could not be opened.
    Unopened {
        why: String,
        /// Whether it is damaged, empty or over a limit. If not, the grader is at fault.
        is_at_fault: bool,
        /// A hash of the files as they were handed in.
        version: String,
    },
    /// A member of a group submitted nothing of their own.
    Absent,
}

impl Work {
    /// A hash of the files alone. Marks and patches store it, to say which work they are for.
    pub fn version(&self) -> String {
        // The number keeps the kinds of work apart.
        match self {
            Work::Sources(files) => fingerprint(&(0u8, files)),
            Work::Program(bytes) => fingerprint(&(1u8, bytes)),
            Work::Unopened { version, .. } => version.clone(),
            Work::Absent => fingerprint(&4u8),
        }
    }
}

/// The name that Blackboard's receipt has in a submission.
pub const BLACKBOARD_RECEIPT: &str = "blackboard-receipt.txt";
/// The files that a platform puts beside the work: that receipt, and Moodle's text box.
pub const PLATFORM_NOTES: [&str; 2] = [BLACKBOARD_RECEIPT, "onlinetext.html"];

/// Whether the file has a name that `make` looks for, in any letter case.
pub fn is_makefile(path: &str) -> bool {
    ["makefile", "gnumakefile"].contains(&file_name(path).to_lowercase().as_str())
}

/// The folder that holds every file, unless that is `src`.
pub fn outer_folder(files: &Tree) -> Option<&str> {
    let (folder, _) = files.paths().next()?.split_once('/')?;
    let prefix = format!("{folder}/");
    (folder != "src" && files.paths().all(|path| path.starts_with(&prefix))).then_some(folder)
}

/// Whether the kernel could run these bytes: a native program or a `#!` script.
pub fn is_runnable(bytes: &[u8]) -> bool {
    const STARTS: [&[u8]; 4] = [b"\x7fELF", b"#!", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];
    STARTS.iter().any(|start| bytes.starts_with(start))
}

/// Whether the file is a program that a compiler made, and not a script.
pub fn is_compiled_program(bytes: &[u8]) -> bool {
    is_runnable(bytes) && !bytes.starts_with(b"#!")
}

/// Whether the file is a README or another document for a marker to read.
pub fn is_write_up(path: &str) -> bool {
    let is_document = ["md", "pdf", "docx", "odt"].contains(&extension(path).as_str());
    is_document || file_name(path).to_lowercase().starts_with("readme")
}

/// Whether the files are only documents, with perhaps one of the `other_programs` beside them.
pub fn is_only_a_write_up(files: &Tree, build: &BuildSpec) -> bool {
    files.paths().any(is_document)
        && files.paths().all(|path| is_document(path) || build.is_another_program(path))
}

/// Whether the file is prose, a picture or a table.
pub fn is_document(path: &str) -> bool {
    const EXTENSIONS: [&str; 12] =
        ["txt", "html", "htm", "doc", "rtf", "tex", "pages", "png", "jpg", "jpeg", "csv", "xlsx"];
    is_write_up(path) || EXTENSIONS.contains(&extension(path).as_str())
}

/// Whether the file is a C or C++ header.
pub fn is_header(path: &str) -> bool {
    ["h", "hh", "hpp", "hxx"].contains(&extension(path).as_str())
}
