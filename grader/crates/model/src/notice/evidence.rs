//! Facts for the person who marks style, format and the write-up.

use serde::{Deserialize, Serialize};

use super::Notice;

/// A fact for the marker.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EvidenceNotice {
    /// No file matches these patterns of `required`.
    MissingFiles(Vec<String>),
    /// The student changed these protected files.
    ChangedProtectedFiles(Vec<String>),
    CompilerWarnings {
        count: usize,
        first: String,
    },
    TableComplete {
        readme: String,
        rows: usize,
    },
    /// The README is a PDF or the like, so the table could not be looked for.
    TableNotText {
        readme: String,
    },
    TableMissing {
        readme: String,
    },
    TableIncomplete {
        readme: String,
        missing_rows: Vec<u32>,
    },
}

impl From<EvidenceNotice> for Notice {
    fn from(notice: EvidenceNotice) -> Notice {
        Notice::Evidence(notice)
    }
}
