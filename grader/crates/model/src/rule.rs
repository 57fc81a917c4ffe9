//! What an assignment forbids or requires in the source.

use anyhow::{Result, ensure};
use globset::Glob;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Finding;
use crate::keys::{Strings, about, bad, check_amount, is_default};

/// `[[rule]]`: what the student's C, C++, Java or Python source must not do, or must have.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The rule's name, which the student reads.
    pub name: String,
    /// Functions and methods that must not be called, such as `qsort` or `Arrays.sort`.
    #[serde(with = "Strings", default, skip_serializing_if = "is_default")]
    pub forbid_calls: Vec<String>,
    /// Headers that must not be included, and modules or packages that must not be imported.
    #[serde(with = "Strings", default, skip_serializing_if = "is_default")]
    pub forbid_includes: Vec<String>,
    /// Functions and methods that must be defined.
    #[serde(with = "Strings", default, skip_serializing_if = "is_default")]
    pub require_functions: Vec<String>,
    /// Patterns for the names of the files that it applies to. The default is all.
    #[serde(with = "Strings", default, skip_serializing_if = "is_default")]
    pub files: Vec<String>,
    /// Limits `forbid_calls` to these functions, and the student's functions that they call.
    #[serde(with = "Strings", default, skip_serializing_if = "is_default")]
    pub within: Vec<String>,
    /// The points that breaking it costs. Without this, the submission is only flagged.
    pub deduct: Option<f64>,
}

impl Rule {
    /// Fails if a key has a wrong value, or does not fit the others.
    pub fn check_keys(&self) -> Result<()> {
        ensure!(
            self.forbid_calls.len() + self.forbid_includes.len() + self.require_functions.len() > 0,
            "it needs `forbid_calls`, `forbid_includes` or `require_functions`"
        );
        ensure!(
            self.within.is_empty() || !self.forbid_calls.is_empty(),
            bad("within", "`within` needs `forbid_calls`")
        );
        for (key, names) in [
            ("forbid_calls", &self.forbid_calls),
            ("require_functions", &self.require_functions),
            ("within", &self.within),
        ] {
            if let Some(name) = names.iter().find(|name| !is_function_name(name)) {
                return Err(bad(key, format!("{name:?} is not the name of a function")));
            }
        }
        for pattern in &self.files {
            Glob::new(pattern).map_err(|error| about("files")(error.into()))?;
        }
        check_amount("it", self.deduct.unwrap_or_default()).map_err(about("deduct"))
    }
}

fn is_function_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_.:$".contains(c))
}

/// One place where a submission breaks a rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Violation {
    /// The rule's name.
    pub rule: String,
    pub finding: Finding,
}
