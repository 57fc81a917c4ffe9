//! When work is due, and what it costs to be late.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Value;

use crate::keys::is_default;

/// `[late]`: the deadline, and what it costs to miss it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct LateSettings {
    /// A string, or a TOML date and time.
    #[schemars(with = "Option<serde_json::Value>")]
    pub deadline: Option<Value>,
    /// The zone of a time that names none.
    pub time_zone: Option<String>,
    /// The minutes after the deadline in which work is still on time.
    #[serde(skip_serializing_if = "is_default")]
    pub grace: u32,
    /// For each late day: a number of points, a percentage such as "10%", or "not accepted".
    #[schemars(with = "Option<serde_json::Value>")]
    pub penalty: Option<Value>,
    /// For each student: a number of days, or a new deadline.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, serde_json::Value>")]
    pub extensions: BTreeMap<String, Value>,
}

/// The `[late]` table, and what it means once the command line's flags are applied.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct LateRules {
    pub keys: LateSettings,
    #[serde(skip)]
    pub deadline: Option<ZonedDateTime>,
    /// Whether the deadline is the platform's, so that a student's own due date there replaces it.
    #[serde(skip)]
    pub is_platforms: bool,
    /// Whether a git clone is graded as of its last commit before the deadline.
    #[serde(skip)]
    pub takes_last_commit: bool,
    /// How long after the deadline work still counts as on time.
    #[serde(skip)]
    pub grace: Duration,
    #[serde(skip)]
    pub penalty: Option<Penalty>,
    /// Later deadlines, each under the id or the name that the instructor wrote for the student.
    #[serde(skip)]
    pub extensions: Vec<(String, ZonedDateTime)>,
}

impl LateRules {
    pub(crate) fn is_unset(&self) -> bool {
        is_default(&self.keys)
    }
}

/// What late work costs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Penalty {
    PointsEachDay(f64),
    /// A percentage of the maximum score.
    PercentEachDay(f64),
    /// Late work scores zero.
    NotAccepted,
}
