//! The tables of `assignment.toml`, as types that both read and write it.
//!
//! These types hold what the file says, unchecked. A key at its default is not written.
//! docs/suites.md describes each key for instructors.

mod build;
mod case;
mod late;
mod limits;
mod part;
mod rule;
mod strings;

use anyhow::{Result, ensure};
pub use build::{BuildSettings, HarnessSettings, LanguageSettings, SupplySettings};
pub use case::{CaseSettings, OrFile};
pub use late::LateSettings;
pub use limits::{LimitSettings, SmallCaseSettings};
pub use part::{GenerateSettings, GeneratorSettings, PartSettings, ScoringSetting, UnitSettings};
pub use rule::RuleSettings;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Serialize};
pub use strings::Strings;

use model::{Convention, Hints};

/// The version of the format that this grader reads and writes.
pub const FORMAT: i64 = 1;

/// The top level of `assignment.toml`.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The version of the format.
    pub format: i64,
    /// The assignment's short name.
    pub name: String,
    /// A longer name. The default is `name`.
    pub title: Option<String>,
    /// The file that the build must produce. Required, if any part has cases.
    pub program: Option<String>,
    /// `exact`, `tokens`, `checker`, or the name of a built-in assignment. Required, if any case
    /// has an expected output.
    pub judge: Option<String>,
    /// For `exact` and `tokens`: whether letter case is ignored.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ignore_case: bool,
    /// For `exact` and `tokens`: `true` to ignore what is printed before a read. A list does that
    /// too, and gives the golden files' prompts. A regex is removed from both outputs.
    pub ignore_prompts: Option<PromptSetting>,
    /// For `exact` and `tokens`: whether lines may come in any order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub any_order: bool,
    /// For `tokens`: the absolute or relative error allowed in a number.
    pub tolerance: Option<f64>,
    pub checker: Option<CheckerSettings>,
    /// The right solution that `bless` and hunts run: a file or a folder.
    pub reference: Option<String>,
    /// A program that reads an input on stdin, and exits with 0 or 42 if the handout allows it.
    pub validator: Option<String>,
    /// A file of inputs and answers for hunts. The grader writes it into kits and bundles.
    pub pool: Option<String>,
    /// A file that says which of the suite's files are secret. The grader writes it into bundles.
    pub secrets: Option<String>,
    /// What students see of an explanation: `line`, `input` or `none`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hints: Hints,
    /// More Debian packages for a Gradescope autograder to install.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub packages: Vec<String>,
    /// Decides the generated cases.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seed: u64,
    /// Whether only the cases from `inputs` and `outputs` are scored.
    #[serde(default, skip_serializing_if = "is_default")]
    pub only_own_files: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub build: BuildSettings,
    /// The limits of each case.
    #[serde(default, skip_serializing_if = "is_default")]
    pub limits: LimitSettings,
    pub small_cases: Option<SmallCaseSettings>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub evidence: EvidenceSettings,
    #[serde(default, skip_serializing_if = "is_default")]
    pub late: LateSettings,
    #[serde(rename = "part")]
    pub parts: Vec<PartSettings>,
    #[serde(rename = "deduction", default, skip_serializing_if = "Vec::is_empty")]
    pub deductions: Vec<DeductionSettings>,
    #[serde(rename = "rule", default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<RuleSettings>,
    #[serde(rename = "language", default, skip_serializing_if = "Vec::is_empty")]
    pub languages: Vec<LanguageSettings>,
}

/// The values of `ignore_prompts`.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(untagged, expecting = "expected true, false, a list of prompts or a regex")]
pub enum PromptSetting {
    Usual(bool),
    Regex(String),
    Listed(Vec<String>),
}

/// The JSON Schema of `assignment.toml`, for editors.
pub fn json_schema() -> schemars::Schema {
    SchemaSettings::draft07().into_generator().into_root_schema_for::<Settings>()
}

impl Settings {
    /// Parses the text of an `assignment.toml`.
    pub fn parse(text: &str) -> Result<Settings> {
        // The format is checked first, because a later format may have keys that this one lacks.
        let table: toml::Table = text.parse()?;
        if let Some(format) = table.get("format").and_then(toml::Value::as_integer) {
            ensure!(
                format == FORMAT,
                "this grader reads only `format = {FORMAT}`; a later format needs a newer grader"
            );
        }
        Ok(toml::from_str(text)?)
    }
}

/// `[checker]` or `interactor`: the instructor's own judging program.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckerSettings {
    /// How it is called, and how it answers.
    pub convention: Convention,
    /// The path of its source, script or program.
    pub program: String,
    /// More arguments to give it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
}

/// `[evidence]`: what to look for, to help the marker.
#[derive(Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct EvidenceSettings {
    /// Patterns for the files that a submission should have.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub required: Vec<String>,
    /// The first cell of each row that the README's table should have.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub table_rows: Vec<u32>,
}

/// `[[deduction]]`: points that a marker may take off.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DeductionSettings {
    /// The name of its column in `marks.csv`.
    pub name: String,
    /// The most that it can take off.
    pub max: f64,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
