//! The words for what intake did, and for why it could not open a submission.

use std::error::Error;
use std::fmt::{self, Display, Formatter};

use crate::text::{list, one_line, quote, size};
use crate::{IntakeError, IntakeNotice};

/// The notice as one sentence.
pub fn sentence(notice: &IntakeNotice) -> String {
    match notice {
        IntakeNotice::RestoredNames(names) => {
            let pairs =
                names.iter().map(|name| format!("{} as {}", name.downloaded, name.original));
            format!("Canvas renames files, so the grader read {}", list(pairs, 5))
        }
        IntakeNotice::LinksNotFollowed(paths) => format!(
            "the grader ignored links that do not lead to a file in the submission: {}",
            list(paths, 3)
        ),
        IntakeNotice::SkippedJunk(name) => format!("the grader skipped {name}"),
        IntakeNotice::IgnoredArchives(paths) => format!(
            "the grader used the source files that are not in an archive, and ignored {}",
            list(paths, 3)
        ),
        IntakeNotice::UnpackedArchive(path) => format!("the grader unpacked {path}"),
        IntakeNotice::IgnoredBuiltFiles(paths) => {
            format!("the grader ignored files that were already built: {}", list(paths, 4))
        }
        IntakeNotice::FoundInFolder(path) => format!("the grader found the work inside {path}"),
        IntakeNotice::SeveralArchives(paths) => {
            format!("the submission has several archives: {}", list(paths, 5))
        }
        IntakeNotice::PossibleVersions { name, uploads } => format!(
            "Canvas renames files, so the grader tried {} both as separate files and as versions of {name}",
            list(uploads, 5)
        ),
        IntakeNotice::SeveralVersions { used, ignored } => format!(
            "several versions of a file were uploaded: the grader used {used}, and ignored {}",
            list(ignored, 3)
        ),
        IntakeNotice::SharedId(names) => format!(
            "these submissions would share an id, so each has its own and all are kept: {}",
            list(names, 5)
        ),
        IntakeNotice::SkippedArchive(error) => format!("an archive was not used: {error}"),
        IntakeNotice::NotOpened(error) => error.to_string(),
    }
}

/// Do not reword these. The text is stored in `Work`, so it is part of the `version` that markers'
/// sheets hold, and new words would make an unchanged submission look like a new one.
fn reason(error: &IntakeError) -> String {
    const ADVICE: &str = "unpack it into a folder, and run this again";
    match error {
        IntakeError::Empty => "the hand-in is empty".to_owned(),
        IntakeError::OnlyBuiltFiles(paths) => {
            format!("it holds no source, only the built {}", list(paths, 4))
        }
        IntakeError::TooManyFiles { limit } => {
            format!("it holds more than {limit} files and folders")
        }
        IntakeError::TooManyBytes { limit } => format!("it holds more than {}", size(*limit)),
        IntakeError::NestedTooDeep { limit } => {
            format!("its archives are nested more than {limit} deep")
        }
        IntakeError::PathLeavesFolder { path } => {
            format!("the path {} leaves its folder", quote(path))
        }
        IntakeError::PathTooLong { path, depth_limit } => {
            format!("the path {} is too long, or more than {depth_limit} folders deep", quote(path))
        }
        IntakeError::PathHasNullByte { path } => {
            format!("the path {} holds a null byte", quote(path))
        }
        IntakeError::EmptyArchive { name } => format!("{name} is empty"),
        IntakeError::NotAnArchive { name } => {
            format!("{name} is damaged: it is not a zip, tar or gzip file")
        }
        IntakeError::TruncatedArchive { name } => format!("{name} is damaged: it ends early"),
        IntakeError::DamagedArchive { name, cause } => format!("{name} is damaged: {cause}"),
        IntakeError::EncryptedArchive { name } => format!("{name} is encrypted with a password"),
        IntakeError::UnsupportedArchive { name, format } => {
            format!("{name} is in the {format} format: {ADVICE}")
        }
        IntakeError::CannotUnpack { name, cause } => {
            format!("{name} cannot be unpacked here ({cause}): {ADVICE}")
        }
        IntakeError::CannotRead { name, cause } => format!("cannot read {name}: {cause}"),
        IntakeError::NotAFile { name } => format!("{} is not a file", quote(name)),
    }
}

impl Display for IntakeError {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str(&one_line(&reason(self)))
    }
}

impl Error for IntakeError {}
