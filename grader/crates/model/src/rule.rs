//! What an assignment forbids or requires in the source.

use serde::{Deserialize, Serialize};

use super::Finding;

/// One rule about the student's own source files.
#[derive(Clone, Debug, Serialize)]
pub struct Rule {
    pub name: String,
    pub forbid_calls: Vec<String>,
    /// Headers, modules, packages and classes.
    pub forbid_includes: Vec<String>,
    pub require_functions: Vec<String>,
    /// Patterns for the names of the files that it applies to. Empty for all of them.
    pub files: Vec<String>,
    /// The functions whose calls it applies to, with all that they call. Empty for all of them.
    pub within: Vec<String>,
    /// The points that breaking it costs. Without this, the submission is only flagged.
    pub deduct: Option<f64>,
}

/// One place where a submission breaks a rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Violation {
    /// The rule's name.
    pub rule: String,
    pub finding: Finding,
}
