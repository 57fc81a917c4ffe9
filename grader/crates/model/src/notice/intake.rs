//! What intake did to a submission's files, and why it could not open some of them.

use serde::{Deserialize, Serialize};

use super::{Audience, Notice};

/// Something that happened while a submission was unpacked and cleaned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IntakeNotice {
    /// Canvas had added a counter to these files' names, and intake removed it.
    RestoredNames(Vec<RestoredName>),
    /// These links do not lead to a file inside the submission.
    LinksNotFollowed(Vec<String>),
    /// The name of a junk folder that was left out.
    SkippedJunk(String),
    /// These archives were not opened, because there is source code outside them.
    IgnoredArchives(Vec<String>),
    /// The path of an archive inside the submission that was opened.
    UnpackedArchive(String),
    /// These programs and object files were left out.
    IgnoredBuiltFiles(Vec<String>),
    /// Every file was inside this folder. The path ends with `/`.
    FoundInFolder(String),
    /// The submission holds all of these archives.
    SeveralArchives(Vec<String>),
    /// These files were kept, but may be uploads of one file called `name`. The latest is last.
    PossibleVersions { name: String, uploads: Vec<String> },
    /// The student uploaded one file more than once. Only stored records have it.
    SeveralVersions { used: String, ignored: Vec<String> },
    /// The names of submissions, this one among them, that would have had the same id.
    SharedId(Vec<String>),
    /// One archive could not be opened, but another one could.
    SkippedArchive(IntakeError),
    /// The submission could not be opened at all.
    NotOpened(IntakeError),
}

/// A file's name in the download, and the name that the student gave it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RestoredName {
    pub downloaded: String,
    pub original: String,
}

/// Why a file, a folder or an archive could not be opened.
///
/// A `name` is that of the file. A `cause` is the message of a library or of the system.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IntakeError {
    Empty,
    OnlyBuiltFiles(Vec<String>),
    TooManyFiles { limit: usize },
    TooManyBytes { limit: u64 },
    NestedTooDeep { limit: usize },
    PathLeavesFolder { path: String },
    PathTooLong { path: String, depth_limit: usize },
    PathHasNullByte { path: String },
    EmptyArchive { name: String },
    NotAnArchive { name: String },
    TruncatedArchive { name: String },
    DamagedArchive { name: String, cause: String },
    EncryptedArchive { name: String },
    UnsupportedArchive { name: String, format: String },
    CannotUnpack { name: String, cause: String },
    CannotRead { name: String, cause: String },
    NotAFile { name: String },
}

impl IntakeNotice {
    /// Who should read it.
    pub fn audience(&self) -> Audience {
        match self {
            IntakeNotice::RestoredNames(_)
            | IntakeNotice::PossibleVersions { .. }
            | IntakeNotice::LinksNotFollowed(_)
            | IntakeNotice::SkippedJunk(_)
            | IntakeNotice::IgnoredArchives(_)
            | IntakeNotice::UnpackedArchive(_)
            | IntakeNotice::IgnoredBuiltFiles(_)
            | IntakeNotice::FoundInFolder(_) => Audience::Student,
            IntakeNotice::SeveralArchives(_)
            | IntakeNotice::SeveralVersions { .. }
            | IntakeNotice::SharedId(_)
            | IntakeNotice::SkippedArchive(_)
            | IntakeNotice::NotOpened(_) => Audience::Staff,
        }
    }
}

impl IntakeError {
    /// Whether the submission is at fault. If not, the work may be fine, and a person must open it.
    pub fn is_fault_of_submission(&self) -> bool {
        match self {
            IntakeError::Empty
            | IntakeError::OnlyBuiltFiles(_)
            | IntakeError::TooManyFiles { .. }
            | IntakeError::TooManyBytes { .. }
            | IntakeError::NestedTooDeep { .. }
            | IntakeError::PathLeavesFolder { .. }
            | IntakeError::PathTooLong { .. }
            | IntakeError::PathHasNullByte { .. }
            | IntakeError::EmptyArchive { .. }
            | IntakeError::NotAnArchive { .. }
            | IntakeError::TruncatedArchive { .. }
            | IntakeError::DamagedArchive { .. }
            | IntakeError::EncryptedArchive { .. } => true,
            IntakeError::UnsupportedArchive { .. }
            | IntakeError::CannotUnpack { .. }
            | IntakeError::CannotRead { .. }
            | IntakeError::NotAFile { .. } => false,
        }
    }
}

impl From<IntakeNotice> for Notice {
    fn from(notice: IntakeNotice) -> Notice {
        Notice::Intake(notice)
    }
}
