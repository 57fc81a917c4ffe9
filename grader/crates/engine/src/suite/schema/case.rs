//! `[[part.case]]`: a whole case, written in place or made of files.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Spanned;

/// `[[part.case]]`: one run of the program. What it does not name is not judged.
#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct CaseSettings {
    /// The case's name. With `each`, the default is the text that the `*` stands for.
    #[schemars(with = "Option<String>")]
    pub name: Option<Spanned<String>>,
    /// A pattern with one `*`, which makes a case for each file, or each folder if it ends in `/`.
    /// The `*` stands for the same text in the case's name, arguments and paths.
    #[schemars(with = "Option<String>")]
    pub each: Option<Spanned<String>>,
    /// The arguments, after those of the part.
    pub args: Option<OrFile<Vec<String>>>,
    /// More arguments for the checker or the interactor, after its own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checker_args: Vec<String>,
    /// The input.
    pub stdin: Option<OrFile<String>>,
    /// Files to place in the working folder, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, OrFile<String>>,
    /// A folder of the suite's, whose files are placed in the working folder.
    pub folder: Option<String>,
    /// What the program prints, as the suite's judge compares it.
    pub stdout: Option<OrFile<String>>,
    /// Text that must be somewhere on stdout.
    pub stdout_contains: Option<String>,
    /// A regex that must match somewhere on stdout.
    pub stdout_matches: Option<String>,
    /// What the program prints on stderr.
    pub stderr: Option<OrFile<String>>,
    /// Text that must be somewhere on stderr.
    pub stderr_contains: Option<String>,
    /// A regex that must match somewhere on stderr.
    pub stderr_matches: Option<String>,
    /// The files that the program must write, by name, as the suite's judge compares them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub writes: BTreeMap<String, OrFile<String>>,
    /// The exit status.
    pub exit: Option<OrFile<u8>>,
}

/// A value, or the suite's file that holds it.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected text (a list for `args`, 0 to 255 for `exit`), or { file = \"PATH\" }"
)]
pub enum OrFile<T> {
    Value(T),
    File {
        /// The path, from the suite's folder.
        file: String,
    },
}
