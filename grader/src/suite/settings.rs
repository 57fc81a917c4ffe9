//! `assignment.toml` as it is written. docs/suites.md describes each key.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use toml::Spanned;

use super::harness::HarnessSettings;
use super::late::LateSettings;
use crate::model::{
    Convention, Deduction, Evidence, GeneratorTest, LeakKind, Limits, MIB, Scoring,
};

pub const FORMAT: i64 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// Required, and checked before the rest, whose keys depend on it.
    #[serde(rename = "format")]
    _format: i64,
    pub name: String,
    pub title: Option<String>,
    pub program: String,
    pub judge: String,
    pub tolerance: Option<f64>,
    pub checker: Option<CheckerSettings>,
    pub reference: Option<String>,
    #[serde(default)]
    pub seed: u64,
    #[serde(default)]
    pub only_own_files: bool,
    #[serde(default)]
    pub build: BuildSettings,
    #[serde(default)]
    pub limits: LimitSettings,
    #[serde(default)]
    pub evidence: Evidence,
    #[serde(default)]
    pub late: LateSettings,
    #[serde(rename = "part")]
    pub parts: Vec<PartSettings>,
    #[serde(default, rename = "deduction")]
    pub deductions: Vec<Deduction>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CheckerSettings {
    pub convention: Convention,
    pub program: String,
    #[serde(default)]
    pub args: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct BuildSettings {
    pub command: Option<String>,
    pub run: Option<String>,
    pub makefile: bool,
    pub c: Strings,
    pub cpp: Strings,
    pub java: Strings,
    pub rust: Strings,
    pub other_programs: Vec<String>,
    pub provided: Strings,
    pub protected: Strings,
    pub pass_args: Option<bool>,
    pub harness: Option<HarnessSettings>,
    pub limits: LimitSettings,
}

/// Time is in seconds, and sizes are in MiB.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LimitSettings {
    time: Option<f64>,
    memory: Option<f64>,
    output: Option<f64>,
    stack: Option<f64>,
    processes: Option<u32>,
}

impl LimitSettings {
    pub fn over(&self, base: Limits) -> Result<Limits> {
        let check = |key: &str, value: Option<f64>, most: f64, unit: &str| {
            let is_sane = value.is_none_or(|value| value > 0.0 && value <= most);
            ensure!(is_sane, "the {key} limit should be above 0 and at most {most} {unit}");
            Ok(value)
        };
        let size = |key, value, most| {
            anyhow::Ok(check(key, value, most, "MiB")?.map(|mib| (mib * MIB as f64) as u64))
        };
        check("processes", self.processes.map(f64::from), 4096.0, "processes")?;
        Ok(Limits {
            time: check("time", self.time, 3600.0, "seconds")?
                .map_or(base.time, Duration::from_secs_f64),
            memory: size("memory", self.memory, 1_048_576.0)?.unwrap_or(base.memory),
            output: size("output", self.output, 256.0)?.unwrap_or(base.output),
            stack: size("stack", self.stack, 16_384.0)?.unwrap_or(base.stack),
            processes: self.processes.unwrap_or(base.processes),
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PartSettings {
    pub name: Spanned<String>,
    pub points: Option<f64>,
    #[serde(default)]
    pub scoring: Scoring,
    #[serde(default)]
    pub bonus: bool,
    #[serde(default)]
    pub hidden: bool,
    #[serde(default)]
    pub advisory: bool,
    #[serde(default)]
    pub manual: bool,
    #[serde(default)]
    pub each_person: bool,
    #[serde(default)]
    pub needs_harness: bool,
    #[serde(default)]
    pub limits: LimitSettings,
    #[serde(default)]
    pub weights: BTreeMap<String, f64>,
    #[serde(default)]
    pub cases: Strings,
    pub inputs: Option<String>,
    pub outputs: Option<String>,
    #[serde(default)]
    pub generate: Vec<GenerateSettings>,
    #[serde(default)]
    pub args: Vec<String>,
    #[serde(default)]
    pub valgrind: bool,
    pub leaks: Option<Vec<LeakKind>>,
    pub unit: Option<UnitSettings>,
    pub generator: Option<GeneratorTest>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GenerateSettings {
    pub count: u16,
    pub size: Option<u32>,
    pub style: Option<String>,
    pub program: Option<String>,
    #[serde(default)]
    pub args: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UnitSettings {
    pub harness: String,
    pub sources: Vec<String>,
    pub tests: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string, or a list of strings")]
pub enum Strings {
    One(String),
    Many(Vec<String>),
}

impl Default for Strings {
    fn default() -> Self {
        Strings::Many(Vec::new())
    }
}

impl Deref for Strings {
    type Target = [String];

    fn deref(&self) -> &[String] {
        match self {
            Strings::One(one) => std::slice::from_ref(one),
            Strings::Many(many) => many,
        }
    }
}

pub fn check_amount(what: &str, value: f64) -> Result<f64> {
    ensure!((0.0..=1e6).contains(&value), "{what} should be from 0 to a million, not {value}");
    Ok(value)
}

/// Splits a command as a shell would.
pub fn words(line: impl AsRef<str>) -> Result<Vec<String>> {
    let line = line.as_ref();
    let words = shlex::split(line).filter(|words| !words.is_empty());
    words.with_context(|| format!("the command {line:?} is empty or has an open quote"))
}
