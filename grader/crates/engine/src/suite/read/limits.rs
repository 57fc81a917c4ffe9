//! Reads a `limits` table.

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::suite::schema::{LimitSettings, SmallCaseSettings};
use model::{Limits, MIB, SmallCases};

/// The `inherited` limits, with each one that the settings name replaced.
pub fn read(settings: &LimitSettings, inherited: Limits) -> Result<Limits> {
    let mut limits = inherited;
    if let Some(seconds) = settings.time {
        check_range("time", seconds, 3600.0, "seconds")?;
        limits.time = Duration::from_secs_f64(seconds);
    }
    if let Some(mib) = settings.memory {
        limits.memory = size_in_bytes("memory", mib, 1_048_576.0)?;
    }
    if let Some(mib) = settings.output {
        limits.output = size_in_bytes("output", mib, 256.0)?;
    }
    if let Some(mib) = settings.stack {
        limits.stack = size_in_bytes("stack", mib, 16_384.0)?;
    }
    if let Some(processes) = settings.processes {
        check_range("processes", processes.into(), 4096.0, "processes")?;
        limits.processes = processes;
    }
    Ok(limits)
}

/// The `[small_cases]` table.
pub fn small_cases(settings: &SmallCaseSettings) -> Result<SmallCases> {
    check_range("small cases' time", settings.time, 3600.0, "seconds")?;
    Ok(SmallCases { bytes: settings.bytes, time: Duration::from_secs_f64(settings.time) })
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
