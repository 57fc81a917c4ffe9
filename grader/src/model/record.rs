use serde::{Deserialize, Serialize};

use super::{CaseResult, Explanation, Layer};

/// What running one submission showed, before any points are given for it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub id: String,
    pub basis: CacheKey,
    pub notes: Vec<String>,
    pub flags: Vec<String>,
    pub evidence: Vec<String>,
    pub build_log: String,
    pub contents: Contents,
    pub sources: Vec<String>,
    pub cases: Vec<CaseRecord>,
    /// Fingerprint of the suite under which `explanation` was looked for, if it was.
    pub hunted: Option<String>,
    pub explanation: Option<Explanation>,
}

/// What kind of thing was handed in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Contents {
    #[default]
    Code,
    /// A built program, with no source to mark.
    Program,
    /// Only a write-up, or nothing at all: a partner may have the code.
    NoCode,
}

/// Fingerprints of what a record rests on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CacheKey {
    /// The hand-in's files.
    pub submission: String,
    /// What intake said of how they were packed.
    pub packing: String,
    /// The suite's build settings, starter files and judge.
    pub rules: String,
    pub grader: String,
    pub sandbox: Vec<Layer>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaseRecord {
    pub result: CaseResult,
    /// Fingerprint of the case and its limits.
    pub key: String,
    /// Whether it ran under the shorter limit that follows repeated time-outs.
    pub shortened: bool,
    /// Whether the sandbox ended it. A harness's own limit costs no waiting, and so is not counted.
    pub was_stopped: bool,
    /// The largest share of its time or memory limit that it used.
    pub strain: f64,
    /// Remarks that belong on the submission as a whole.
    pub notes: Vec<String>,
    /// The log of a build that only this case's part needed, and that failed.
    pub log: String,
}
