//! The `[late]` table.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use toml::Value;

use super::is_default;

/// `[late]`: the deadline, and what it costs to miss it.
#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, default)]
pub struct LateSettings {
    /// A string, or a TOML date and time.
    pub deadline: Option<Value>,
    /// The zone of a time that names none.
    pub time_zone: Option<String>,
    /// The minutes after the deadline in which work is still on time.
    #[serde(skip_serializing_if = "is_default")]
    pub grace: u32,
    /// For each late day: a number of points, a percentage such as "10%", or "not accepted".
    pub penalty: Option<Value>,
    /// For each student: a number of days, or a new deadline.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub extensions: BTreeMap<String, Value>,
}
