//! `[[rule]]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::{Strings, is_default};

/// `[[rule]]`: what the student's C, C++, Java or Python source must not do, or must have.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RuleSettings {
    /// The rule's name, which the student reads.
    #[schemars(with = "String")]
    pub name: Spanned<String>,
    /// Functions and methods that must not be called, such as `qsort` or `Arrays.sort`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub forbid_calls: Strings,
    /// Headers that must not be included, and modules or packages that must not be imported.
    #[serde(default, skip_serializing_if = "is_default")]
    pub forbid_includes: Strings,
    /// Functions and methods that must be defined.
    #[serde(default, skip_serializing_if = "is_default")]
    pub require_functions: Strings,
    /// Patterns for the names of the files that it applies to. The default is all.
    #[serde(default, skip_serializing_if = "is_default")]
    pub files: Strings,
    /// Limits `forbid_calls` to these functions, and the student's functions that they call.
    #[serde(default, skip_serializing_if = "is_default")]
    pub within: Strings,
    /// The points that breaking it costs. Without this, the submission is only flagged.
    pub deduct: Option<f64>,
}
