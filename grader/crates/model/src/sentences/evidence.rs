//! The words for the marker's evidence.

use crate::EvidenceNotice;
use crate::text::{count, list};

/// The notice as one sentence.
pub fn sentence(notice: &EvidenceNotice) -> String {
    match notice {
        EvidenceNotice::MissingFiles(patterns) => format!("missing: {}", list(patterns, 10)),
        EvidenceNotice::ChangedProtectedFiles(paths) => {
            format!("differs from the instructor's: {}", list(paths, 10))
        }
        EvidenceNotice::CompilerWarnings { count: warnings, first } => {
            format!("{}, such as {first}", count(*warnings, "compiler warning"))
        }
        EvidenceNotice::TableComplete { readme, rows } => {
            format!("{readme} has the {rows}-row table")
        }
        EvidenceNotice::TableNotText { readme } => {
            format!("{readme} is not plain text: look for the table in it")
        }
        EvidenceNotice::TableMissing { readme } => format!("{readme} has no table"),
        EvidenceNotice::TableIncomplete { readme, missing_rows } => {
            let rows = list(missing_rows.iter().map(u32::to_string), 10);
            format!("the table in {readme} lacks the rows for {rows}")
        }
    }
}
