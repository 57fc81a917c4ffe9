//! What intake did to a submission's files, and why it could not open some of them.

use serde::{Deserialize, Serialize};

use super::{Audience, Notice};
use crate::text::{list, one_line, quote, size};

const UNPACK_IT: &str = "unpack it into a folder, and run this again";

/// Something that happened while a submission was unpacked and cleaned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum IntakeNotice {
    #[error("Canvas renames files, so the grader read {}", renamings(.0))]
    RestoredNames(Vec<RestoredName>),
    #[error("the grader ignored links that do not lead to a file in the submission: {}", list(.0, 3))]
    LinksNotFollowed(Vec<String>),
    #[error("the grader skipped {0}")]
    SkippedJunk(String),
    #[error(
        "the grader used the source files that are not in an archive, and ignored {}",
        list(.0, 3)
    )]
    IgnoredArchives(Vec<String>),
    #[error("the grader unpacked {0}")]
    UnpackedArchive(String),
    #[error("the grader ignored files that were already built: {}", list(.0, 4))]
    IgnoredBuiltFiles(Vec<String>),
    /// The path ends with `/`.
    #[error("the grader found the work inside {0}")]
    FoundInFolder(String),
    #[error("the submission has several archives: {}", list(.0, 5))]
    SeveralArchives(Vec<String>),
    /// The latest upload is last.
    #[error(
        "Canvas renames files, so the grader tried {} both as separate files and as versions of \
         {name}",
        list(.uploads, 5)
    )]
    PossibleVersions { name: String, uploads: Vec<String> },
    /// Only stored records have it.
    #[error(
        "several versions of a file were uploaded: the grader used {used}, and ignored {}",
        list(.ignored, 3)
    )]
    SeveralVersions { used: String, ignored: Vec<String> },
    #[error(
        "these submissions would share an id, so each has its own and all are kept: {}",
        list(.0, 5)
    )]
    SharedId(Vec<String>),
    /// Another archive could be opened.
    #[error("an archive was not used: {0}")]
    SkippedArchive(IntakeError),
    #[error("{0}")]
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum IntakeError {
    #[error("the submission is empty")]
    Empty,
    #[error("it holds no source, only the built {}", list(.0, 4))]
    OnlyBuiltFiles(Vec<String>),
    #[error("it holds more than {limit} files and folders")]
    TooManyFiles { limit: usize },
    #[error("it holds more than {}", size(*.limit))]
    TooManyBytes { limit: u64 },
    #[error("its archives are nested more than {limit} deep")]
    NestedTooDeep { limit: usize },
    #[error("the path {} leaves its folder", quote(.path))]
    PathLeavesFolder { path: String },
    #[error("the path {} is too long, or more than {depth_limit} folders deep", quote(.path))]
    PathTooLong { path: String, depth_limit: usize },
    #[error("the path {} holds a null byte", quote(.path))]
    PathHasNullByte { path: String },
    #[error("{} is empty", one_line(.name))]
    EmptyArchive { name: String },
    #[error("{} is damaged: it is not a zip, tar, gzip or xz file", one_line(.name))]
    NotAnArchive { name: String },
    #[error("{} is damaged: it ends early", one_line(.name))]
    TruncatedArchive { name: String },
    #[error("{} is damaged: {}", one_line(.name), one_line(.cause))]
    DamagedArchive { name: String, cause: String },
    #[error("{} is encrypted with a password", one_line(.name))]
    EncryptedArchive { name: String },
    #[error("{} is in the {format} format: {UNPACK_IT}", one_line(.name))]
    UnsupportedArchive { name: String, format: String },
    #[error("{} cannot be unpacked here ({}): {UNPACK_IT}", one_line(.name), one_line(.cause))]
    CannotUnpack { name: String, cause: String },
    #[error("cannot read {}: {}", one_line(.name), one_line(.cause))]
    CannotRead { name: String, cause: String },
    #[error("{} is not a file", quote(.name))]
    NotAFile { name: String },
}

impl IntakeNotice {
    /// The archives that were not opened, if these `notices` say that any were.
    pub fn ignored_archives(notices: &[Notice]) -> Option<&[String]> {
        notices.iter().find_map(|notice| match notice {
            Notice::Intake(IntakeNotice::IgnoredArchives(paths)) => Some(&paths[..]),
            _ => None,
        })
    }

    pub(super) fn audience(&self) -> Audience {
        match self {
            IntakeNotice::RestoredNames(_)
            | IntakeNotice::PossibleVersions { .. }
            | IntakeNotice::LinksNotFollowed(_)
            | IntakeNotice::SkippedJunk(_)
            | IntakeNotice::IgnoredArchives(_)
            | IntakeNotice::UnpackedArchive(_)
            | IntakeNotice::IgnoredBuiltFiles(_)
            | IntakeNotice::FoundInFolder(_) => Audience::Student,
            _ => Audience::Staff,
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

fn renamings(names: &[RestoredName]) -> String {
    list(names.iter().map(|name| format!("{} as {}", name.downloaded, name.original)), 5)
}
