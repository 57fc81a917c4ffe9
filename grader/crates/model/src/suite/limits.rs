//! The `limits` table, which the suite, the build and each part can have, and `[small_cases]`.

use std::time::Duration;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Limits, MIB};

/// `limits`: what one run may use. A limit that is left out keeps its inherited value.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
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

impl LimitSettings {
    /// The inherited `limits`, with each one that the table names replaced.
    pub fn applied_to(&self, mut limits: Limits) -> Result<Limits> {
        if let Some(seconds) = self.time {
            check_range("time", seconds, 3600.0, "seconds")?;
            limits.time = Duration::from_secs_f64(seconds);
        }
        if let Some(mib) = self.memory {
            limits.memory = size_in_bytes("memory", mib, 1_048_576.0)?;
        }
        if let Some(mib) = self.output {
            limits.output = size_in_bytes("output", mib, 256.0)?;
        }
        if let Some(mib) = self.stack {
            limits.stack = size_in_bytes("stack", mib, 16_384.0)?;
        }
        if let Some(processes) = self.processes {
            check_range("processes", processes.into(), 4096.0, "processes")?;
            limits.processes = processes;
        }
        Ok(limits)
    }
}

impl Default for Limits {
    fn default() -> Limits {
        Limits::CASE
    }
}

/// `[small_cases]`: a shorter time limit for a compiled program on a small input, so that a hang
/// there is cheap.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SmallCases {
    /// An input gets `time` for each this many bytes, or part of them, up to the usual limit.
    pub bytes: usize,
    /// CPU time, in seconds.
    pub time: f64,
}

impl SmallCases {
    pub(super) fn check_keys(&self) -> Result<()> {
        check_range("small cases' time", self.time, 3600.0, "seconds")
    }

    /// The time for an input of `length` bytes. The usual limit holds if it is shorter.
    pub fn time_for(&self, length: usize) -> Duration {
        let shares = length.div_ceil(self.bytes.max(1)).max(1);
        Duration::from_secs_f64(self.time).saturating_mul(shares.try_into().unwrap_or(u32::MAX))
    }
}

fn size_in_bytes(key: &str, mib: f64, most: f64) -> Result<u64> {
    check_range(key, mib, most, "MiB")?;
    Ok((mib * MIB as f64) as u64)
}

fn check_range(key: &str, value: f64, most: f64, unit: &str) -> Result<()> {
    let is_in_range = value > 0.0 && value <= most;
    ensure!(is_in_range, "the {key} limit should be above 0 and at most {most} {unit}");
    Ok(())
}
