//! The keys of `course.toml`, unchecked. Their comments are the schema that editors show.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Serialize};
use toml::Value;

use model::LateSettings;

/// A course: its students, its rules and its assignments. Paths start from this file's folder.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CourseKeys {
    /// Always 1.
    #[expect(dead_code, reason = "it is checked before the other keys are read")]
    pub format: i64,
    pub name: String,
    /// Such as "America/New_York". Times are in it, and late days are counted on its calendar.
    pub time_zone: String,
    /// A gradebook export, or any table with a row for each student. It may have a column "section".
    pub roster: PathBuf,
    /// The staff's email addresses. One who is on the roster gets no total, and is in no upload.
    #[serde(default)]
    pub staff: Vec<String>,
    /// The late rules of every assignment. An extension here is a standing one.
    #[serde(default)]
    pub late: LateSettings,
    /// The lowest total that earns each letter, in percent.
    #[serde(default)]
    pub letters: BTreeMap<String, f64>,
    /// What the server shows of the hidden parts before their release.
    #[serde(default)]
    pub show_hidden: ShowHidden,
    /// How many attempts the server takes from a student or a group, in one assignment on one day.
    pub attempts_per_day: Option<NonZeroU32>,
    pub sign_in: Option<SignIn>,
    #[serde(default)]
    pub category: Vec<Category>,
    #[serde(default)]
    pub assignment: Vec<AssignmentKeys>,
}

/// What students see of the hidden parts before their release.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ShowHidden {
    #[default]
    Nothing,
    /// The points of each part.
    Score,
    /// Those, and the verdict of each case.
    Verdicts,
}

/// The OpenID Connect provider through which people can sign in to the server.
#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SignIn {
    /// Such as "https://login.example.edu".
    pub issuer: String,
    /// Its secret goes in the environment variable PATHGRADE_CLIENT_SECRET.
    pub client_id: String,
}

/// Assignments that make up one share of the total.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Category {
    pub name: String,
    /// Its share of the total, in percent.
    pub weight: f64,
    /// How many of each student's scores are left out: those that help the student most.
    #[serde(default)]
    pub drop_lowest: usize,
    /// Whether its weight is on top of the others' 100.
    #[serde(default)]
    pub extra_credit: bool,
}

/// One assignment.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AssignmentKeys {
    pub name: String,
    /// A folder with an assignment.toml, or a built-in suite.
    pub suite: PathBuf,
    /// The name of a [[category]].
    pub category: Option<String>,
    /// When students can start. Before then, the server hides it, and nothing is fetched from Canvas.
    #[schemars(with = "Option<serde_json::Value>")]
    pub opens: Option<Value>,
    /// Such as "2027-02-01 23:59".
    #[schemars(with = "serde_json::Value")]
    pub due: Value,
    /// A download or a folder, or the address of the assignment in Canvas. It need not exist yet.
    /// Leave it out if all work is handed in on the server.
    pub submissions: Option<String>,
    /// Moodle's grading worksheet, or a table with each student's time under "submitted".
    pub times: Option<PathBuf>,
    /// A table with a row for each pair or group.
    pub groups: Option<PathBuf>,
    /// How many students may choose to work together on the server. The default is 1.
    pub group_size: Option<usize>,
    /// It replaces the course's.
    pub show_hidden: Option<ShowHidden>,
    /// It replaces the course's.
    pub attempts_per_day: Option<NonZeroU32>,
    /// Files that the suite's harness needs, by name.
    #[serde(default)]
    pub with: BTreeMap<String, PathBuf>,
    /// Whether each git clone is graded as of its last commit before the deadline.
    #[serde(default)]
    pub last_commit: bool,
    /// Keys that replace the course's, and extensions for this assignment alone.
    #[serde(default)]
    pub late: LateSettings,
    /// The students for whom it does not count.
    #[serde(default)]
    pub excused: Vec<String>,
    /// What it is out of in its category. The default is the suite's maximum.
    pub weight: Option<f64>,
    /// Whether it adds to its category's points, and not to what they are out of.
    #[serde(default)]
    pub extra_credit: bool,
    /// The title of its column on the course's platform. The default is its name.
    pub column: Option<String>,
    /// Its former name, where the grader cannot tell that it was renamed.
    pub was: Option<String>,
}

impl AssignmentKeys {
    /// The title of its column on the platform.
    pub fn column(&self) -> &str {
        self.column.as_ref().unwrap_or(&self.name)
    }
}

/// The JSON Schema of `course.toml`, for editors.
pub fn json_schema() -> schemars::Schema {
    SchemaSettings::draft07().into_generator().into_root_schema_for::<CourseKeys>()
}
