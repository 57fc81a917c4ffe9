//! The `limits` table, which the suite, the build and each part can have.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// `limits`: what one run may use. A limit that is left out keeps its inherited value.
#[derive(Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LimitSettings {
    /// CPU time, in seconds.
    pub time: Option<f64>,
    /// Resident memory, in MiB.
    pub memory: Option<f64>,
    /// Printed output, in MiB.
    pub output: Option<f64>,
    /// The stack, in MiB.
    pub stack: Option<f64>,
    /// Processes and threads together.
    pub processes: Option<u32>,
}

/// `[small_cases]`: a shorter time limit for a compiled program on a small input.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SmallCaseSettings {
    /// An input gets `time` for each this many bytes, up to the usual limit.
    pub bytes: usize,
    /// CPU time, in seconds.
    pub time: f64,
}
