use bytes::Bytes;
use serde::Serialize;

use super::{BuildSpec, Notice, Tree, extension, file_name};

/// One student's work, unpacked and cleaned.
#[derive(Clone, Debug, Serialize)]
pub struct Submission {
    pub id: String,
    pub work: Work,
    /// What intake did to make sense of it, and any reason for a person to look at it.
    pub notices: Vec<Notice>,
}

#[derive(Clone, Debug, Serialize)]
pub enum Work {
    Sources(Tree),
    /// A built program that the user named on the command line.
    Program(Bytes),
    /// The hand-in is damaged, empty or over a limit.
    Refused(String),
    /// The grader may not read it, which is no fault of the student's.
    Unreadable(String),
    /// A member of a group handed in nothing of their own.
    Absent,
}

pub fn is_makefile(path: &str) -> bool {
    ["makefile", "gnumakefile"].contains(&file_name(path).to_lowercase().as_str())
}

/// Whether the kernel could run these bytes: a native program or a `#!` script.
pub fn is_runnable(bytes: &[u8]) -> bool {
    const STARTS: [&[u8]; 4] = [b"\x7fELF", b"#!", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];
    STARTS.iter().any(|start| bytes.starts_with(start))
}

pub fn is_write_up(path: &str) -> bool {
    let is_document = ["md", "pdf", "docx", "odt"].contains(&extension(path).as_str());
    is_document || file_name(path).to_lowercase().starts_with("readme")
}

/// Whether it is only something to read, with perhaps one of the `other_programs` beside it.
pub fn is_only_a_write_up(files: &Tree, build: &BuildSpec) -> bool {
    const ALSO: [&str; 12] =
        ["txt", "html", "htm", "doc", "rtf", "tex", "pages", "png", "jpg", "jpeg", "csv", "xlsx"];
    let is_document = |path: &str| is_write_up(path) || ALSO.contains(&extension(path).as_str());
    files.paths().any(is_document)
        && files.paths().all(|path| is_document(path) || build.is_another_program(path))
}

pub fn is_header(path: &str) -> bool {
    ["h", "hh", "hpp", "hxx"].contains(&extension(path).as_str())
}
