//! `[build]`, and the tables inside it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::{LimitSettings, Strings, is_default};

/// `[build]`: how a submission becomes a program.
#[derive(Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct BuildSettings {
    /// A shell command that replaces the student's Makefile.
    pub command: Option<String>,
    /// The command that starts what `command` built.
    pub run: Option<String>,
    /// Whether the handout asks for a Makefile.
    #[serde(skip_serializing_if = "is_default")]
    pub makefile: bool,
    /// The languages that a submission may be in. The default is all of them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub languages: Vec<String>,
    /// Compile lines to try for C.
    #[serde(skip_serializing_if = "is_default")]
    pub c: Strings,
    /// Compile lines to try for C++.
    #[serde(skip_serializing_if = "is_default")]
    pub cpp: Strings,
    /// Compile lines to try for Java.
    #[serde(skip_serializing_if = "is_default")]
    pub java: Strings,
    /// Compile lines to try for Rust.
    #[serde(skip_serializing_if = "is_default")]
    pub rust: Strings,
    /// The other programs in a submission, whose sources are not this one's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_programs: Vec<String>,
    /// Patterns for starter files that are added where a submission lacks them.
    #[serde(skip_serializing_if = "is_default")]
    pub provided: Strings,
    /// Patterns for another version of `provided`, used if the work compiles better with it.
    #[serde(skip_serializing_if = "is_default")]
    pub provided_fallback: Strings,
    /// Patterns for starter files that replace a student's copies.
    #[serde(skip_serializing_if = "is_default")]
    pub protected: Strings,
    /// A folder of more protected files, with a folder for each language, or `default`.
    pub include: Option<String>,
    /// Whether a part's `args` go to the program as well as the judge. The default is true.
    pub pass_args: Option<bool>,
    pub harness: Option<HarnessSettings>,
    /// The limits of a build.
    #[serde(skip_serializing_if = "is_default")]
    pub limits: LimitSettings,
}

/// `[build.harness]`: the instructor's `main`, for students who write only some functions.
#[derive(PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HarnessSettings {
    /// The harness is used for a submission that has this file.
    #[serde(rename = "for")]
    pub file: String,
    /// Patterns for the harness's sources.
    pub files: Strings,
    /// The commands that build it.
    pub build: Strings,
    /// The command that runs it.
    pub run: String,
    /// Roughly what one run costs, where a native program's costs 1.
    pub pace: Option<u32>,
    /// A time limit, in seconds, that replaces every case's.
    pub time: Option<u16>,
    #[serde(rename = "supply", default, skip_serializing_if = "Vec::is_empty")]
    pub supplies: Vec<SupplySettings>,
}

/// `[[build.harness.supply]]`: course files that the harness needs and the suite may not hold.
#[derive(Clone, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SupplySettings {
    /// The NAME in `--with NAME=PATH`.
    pub name: String,
    /// What the files are, for messages.
    pub about: String,
    /// Patterns for the files, from `path`.
    pub files: Strings,
    /// Where the files are, unless the command line or the environment says.
    pub path: Option<String>,
    /// A folder of the suite's own files, for when the real ones are not supplied.
    pub stand_in: Option<String>,
}

/// `[[language]]`: a language that the grader does not know.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LanguageSettings {
    /// Its name, for messages and for `languages`.
    #[schemars(with = "String")]
    pub name: Spanned<String>,
    /// The endings of its source files.
    pub endings: Strings,
    /// The commands that build it. They may hold `{program}`, `{sources}` and `{main}`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub build: Strings,
    /// The command that starts it, with the same placeholders.
    pub run: String,
}
