//! `[[part]]`, and the tables inside it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::{CaseSettings, CheckerSettings, LimitSettings, Strings, is_default};
use model::{LeakKind, RubricItem};

/// `[[part]]`: one line of the rubric, with one kind of check.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PartSettings {
    /// The part's name. Its place in the file gives the line number for errors.
    #[schemars(with = "String")]
    pub name: Spanned<String>,
    /// Required, unless the part is advisory.
    pub points: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub scoring: ScoringSetting,
    /// For `capped`: the largest share of the points that a part with a failure earns.
    pub cap: Option<f64>,
    /// Earlier parts that must be passed in full, or this one earns nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requires: Vec<String>,
    /// For a Kattis checker or interactor: the number in `score.txt` that earns a whole case.
    pub full_score: Option<f64>,
    /// Whether its points are left out of the maximum.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bonus: bool,
    /// Whether its cases are kept from students.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden: bool,
    /// Whether it gives only feedback, and no points.
    #[serde(default, skip_serializing_if = "is_default")]
    pub advisory: bool,
    /// Whether a person marks it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub manual: bool,
    /// With `manual`: whether each member of a group has a mark of their own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub each_person: bool,
    /// With `manual`: the reasons for which a marker can take points off.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<RubricItem>,
    /// Whether it is skipped for a submission that is a whole program.
    #[serde(default, skip_serializing_if = "is_default")]
    pub needs_harness: bool,
    /// Replaces some of the suite's limits.
    #[serde(default, skip_serializing_if = "is_default")]
    pub limits: LimitSettings,
    /// The weight of each case, by name. The default is 1.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub weights: BTreeMap<String, f64>,
    /// Patterns for input files, each beside its golden file.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cases: Strings,
    /// A pattern with one `*`, for the instructor's own input files.
    pub inputs: Option<String>,
    /// The pattern for their golden files. Its `*` stands for the same text.
    pub outputs: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub generate: Vec<GenerateSettings>,
    /// The program that the cases run, if it is not the suite's.
    pub program: Option<String>,
    /// The exit status of every case that does not state its own.
    pub exit: Option<u8>,
    /// Talks with the program in each case, and judges it.
    pub interactor: Option<CheckerSettings>,
    /// The arguments of the suite's `validator`, for this part's inputs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub validator_args: Vec<String>,
    /// The arguments of every case. `{input}` and `{output}` stand for the names of files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    /// Whether the cases must also pass valgrind.
    #[serde(default, skip_serializing_if = "is_default")]
    pub valgrind: bool,
    /// With `valgrind`: the kinds of leak that fail.
    pub leaks: Option<Vec<LeakKind>>,
    pub unit: Option<UnitSettings>,
    pub generator: Option<GeneratorSettings>,
    /// A shell command that runs the course's own tests.
    pub command: Option<String>,
    /// For `command`: patterns for the suite's files that are copied over the submission.
    #[serde(default, skip_serializing_if = "is_default")]
    pub files: Strings,
    /// For `command`: the folder in which `files` are found. The default is the suite's.
    pub files_from: Option<String>,
    /// For `command`: `exit` (the default), `tap`, `junit`, `unittest`, or a regex for a test's line.
    pub report: Option<String>,
    /// For `command`: the names of the tests in the report. Without it, `bless` lists them.
    pub tests: Option<Vec<String>>,
    #[serde(rename = "case", default, skip_serializing_if = "Vec::is_empty")]
    pub whole_cases: Vec<CaseSettings>,
}

/// One item of `generate`: random cases, from a built-in assignment or the suite's own program.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GenerateSettings {
    /// How many cases to make. With 0, only hunts use the generator.
    pub count: u16,
    /// For a built-in assignment: how large each input is.
    pub size: Option<u32>,
    /// For a built-in assignment: the kind of input.
    pub style: Option<String>,
    /// The suite's own generator, which `bless` and hunts run.
    pub program: Option<String>,
    /// The arguments of `program`. One of them must hold `{seed}`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
}

/// `unit`: tests in C or C++ that call the student's functions.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UnitSettings {
    /// The path of the file that holds the tests.
    pub harness: String,
    /// The student's files under test.
    pub sources: Vec<String>,
    /// The names of the tests.
    pub tests: Vec<String>,
    /// More flags for the compiler and the linker, as a line or a list.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flags: Strings,
}

/// `generator`: a check of the student's own input generator.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GeneratorSettings {
    /// The name of the student's generator.
    pub program: String,
    /// The sizes of input to ask it for.
    pub sizes: Vec<u32>,
    /// Whether the part is skipped, and not failed, while there is no such program.
    #[serde(default, skip_serializing_if = "is_default")]
    pub optional: bool,
}

/// The values of `scoring`.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ScoringSetting {
    #[default]
    Proportional,
    AllOrNothing,
    Capped,
    Lowest,
}
