//! A value that may be written as one string or as a list of strings.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One string, or a list of strings.
#[derive(Clone, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string, or a list of strings")]
pub enum Strings {
    One(String),
    Many(Vec<String>),
}

impl Strings {
    /// The strings, however they were written.
    pub fn as_slice(&self) -> &[String] {
        match self {
            Strings::One(one) => std::slice::from_ref(one),
            Strings::Many(many) => many,
        }
    }
}

impl Default for Strings {
    fn default() -> Strings {
        Strings::Many(Vec::new())
    }
}
