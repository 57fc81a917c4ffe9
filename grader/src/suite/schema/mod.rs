//! The tables of `assignment.toml`, as types that both read and write it.
//!
//! These types hold what the file says, unchecked. A key at its default is not written.
//! docs/suites.md describes each key for instructors.

mod build;
mod late;
mod limits;
mod part;
mod strings;

use anyhow::{Result, ensure};
pub use build::{BuildSettings, HarnessSettings, SupplySettings};
pub use late::LateSettings;
pub use limits::LimitSettings;
pub use part::{GenerateSettings, GeneratorSettings, PartSettings, ScoringSetting, UnitSettings};
use serde::{Deserialize, Serialize};
pub use strings::Strings;

use crate::model::Convention;

/// The version of the format that this grader reads and writes.
pub const FORMAT: i64 = 1;

/// The top level of `assignment.toml`.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The version of the format.
    pub format: i64,
    /// The assignment's short name.
    pub name: String,
    /// A longer name. The default is `name`.
    pub title: Option<String>,
    /// The file that the build must produce.
    pub program: String,
    /// `exact`, `tokens`, `checker`, or the name of a built-in assignment.
    pub judge: String,
    /// For `tokens`: the absolute or relative error allowed in a number.
    pub tolerance: Option<f64>,
    pub checker: Option<CheckerSettings>,
    /// The program that `bless` runs.
    pub reference: Option<String>,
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
    #[serde(default, skip_serializing_if = "is_default")]
    pub evidence: EvidenceSettings,
    #[serde(default, skip_serializing_if = "is_default")]
    pub late: LateSettings,
    #[serde(rename = "part")]
    pub parts: Vec<PartSettings>,
    #[serde(rename = "deduction", default, skip_serializing_if = "Vec::is_empty")]
    pub deductions: Vec<DeductionSettings>,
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

/// `[checker]`: the instructor's own judging program.
#[derive(Deserialize, Serialize)]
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
#[derive(Default, PartialEq, Deserialize, Serialize)]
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
#[derive(Deserialize, Serialize)]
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
