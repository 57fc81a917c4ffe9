//! The `[late]` table.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Value;

use super::is_default;

/// `[late]`: the deadline, and what it costs to miss it.
#[derive(Clone, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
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
