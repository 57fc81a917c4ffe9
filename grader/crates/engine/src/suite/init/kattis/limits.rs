//! A package's limits. A time limit that it does not state is measured, as the format says.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::examples::TimedExample;
use super::keys::LimitKeys;
use super::package::Package;
use super::parts::case_name;
use super::scores::GroupPart;
use super::{SETTINGS, SuiteDraft};
use crate::files::write_tree;
use crate::grade::{Grader, Runner};
use crate::problem::Catalog;
use crate::{intake, suite};
use model::text::decode;
use model::{Ending, FailureKind, Limits, MIB};

/// The time limit, in seconds, of a package that states none and has no example to measure.
pub const USUAL_TIME: f64 = 2.0;
/// The time limit, in seconds, while the examples are measured.
pub const MEASURING_TIME: f64 = 20.0;
/// How long to wait for a wrong example. One may hang after its wrong answer.
const PATIENCE: Duration = Duration::from_secs(3);

fn keys(package: &Package) -> LimitKeys {
    package.problem.limits.clone().unwrap_or_default()
}

fn in_mib(bytes: u64) -> u32 {
    (bytes / MIB) as u32
}

/// Fails if the package has a limit that a suite cannot keep.
pub fn check(package: &Package) -> Result<()> {
    let keys = keys(package);
    ensure!(
        keys.code.is_none(),
        "{SETTINGS}: the grader cannot enforce `code`, the limit on a submission's size: remove it"
    );
    ensure!(keys.validation_passes.is_none(), "{SETTINGS}: `validation_passes` is for multi-pass");
    let Limits { time, memory, output, .. } = Limits::BUILD;
    let multiplier = keys.time_multipliers.and_then(|keys| keys.ac_to_time_limit);
    for (key, value, most) in [
        ("time_limit", keys.time_limit, 3600),
        ("time_resolution", keys.time_resolution, 3600),
        ("time_multiplier", keys.time_multiplier, 100),
        ("ac_to_time_limit", multiplier, 100),
        ("memory", keys.memory.map(f64::from), 1 << 20),
        ("output", keys.output.map(f64::from), in_mib(Limits::DISK)),
        ("compilation_time", keys.compilation_time.map(f64::from), 3600),
        ("compilation_memory", keys.compilation_memory.map(f64::from), 1 << 20),
        // A checker runs under the default limits of a build.
        ("validation_time", keys.validation_time.map(f64::from), time.as_secs() as u32),
        ("validation_memory", keys.validation_memory.map(f64::from), in_mib(memory)),
        ("validation_output", keys.validation_output.map(f64::from), in_mib(output)),
    ] {
        ensure!(
            value.is_none_or(|value| value > 0.0 && value <= most.into()),
            "{SETTINGS}: `{key}` must be above 0 and at most {most} for this grader"
        );
    }
    Ok(())
}

/// The time limit in `problem.yaml`, or else in one of DOMjudge's files.
pub fn stated_time(package: &Package) -> Result<Option<f64>> {
    let mut time = keys(package).time_limit;
    for path in [".timelimit", "domjudge-problem.ini"] {
        let text = decode(&package.source.read_optional(path)?.unwrap_or_default());
        let mut stated = text
            .lines()
            .map(|line| line.trim_start_matches("timelimit").trim_matches([' ', '=', '\'', '"']));
        time = time.or(stated.find_map(|number| number.parse().ok()));
    }
    Ok(time)
}

/// Adds `[limits]`, and `[build.limits]` if a build needs more than usual.
pub fn add(draft: &mut SuiteDraft, package: &Package, time: f64) {
    let keys = keys(package);
    let Limits { time: build_time, memory: build_memory, stack, .. } = Limits::BUILD;
    let build_time = keys.compilation_time.filter(|&time| u64::from(time) > build_time.as_secs());
    let build_memory = keys.compilation_memory.filter(|&memory| memory > in_mib(build_memory));
    if build_time.is_some() || build_memory.is_some() {
        draft.line("\n[build.limits]");
        draft.set_some("time", build_time);
        draft.set_some("memory", build_memory);
    }
    draft.line("\n[limits]");
    draft.set("time", time);
    // The format has no limit on the stack, so it may fill the memory.
    let stack = keys.memory.filter(|&memory| memory > in_mib(stack)).map(|mib| mib.min(16_384));
    draft.set_some("memory", keys.memory);
    draft.set_some("output", keys.output);
    draft.set_some("stack", stack);
}

/// The time limit that the package's settings give, when its slowest example takes `slowest`.
pub fn time_for(package: &Package, slowest: Duration) -> f64 {
    let keys = keys(package);
    let later = keys.time_multipliers.and_then(|keys| keys.ac_to_time_limit);
    let usual = if package.is_legacy() { 5.0 } else { 2.0 };
    let needed = slowest.as_secs_f64() * later.or(keys.time_multiplier).unwrap_or(usual);
    let step = keys.time_resolution.unwrap_or(1.0);
    // Rounding makes three steps of 0.1 into 0.3.
    ((needed / step).ceil().max(1.0) * step * 1e6).round() / 1e6
}

/// The most CPU time that any of `examples` takes on a case. `None` if no right one could be run.
pub fn measure(
    catalog: &'static Catalog,
    draft: &SuiteDraft,
    parts: &[GroupPart],
    examples: &[TimedExample],
) -> Result<Option<Duration>> {
    if !examples.iter().any(|example| example.is_right) {
        return Ok(None);
    }
    let folder = tempfile::tempdir()?;
    write_tree(&draft.files, folder.path())?;
    let grader = Grader::new(catalog, suite::load_unblessed(catalog, folder.path())?, [])
        .context("cannot measure the examples: give the package a `time_limit`")?;
    let mut slowest = Duration::ZERO;
    let mut has_run_a_right_one = false;
    for example in examples {
        let submission = intake::from_files("example", example.files.clone(), &grader.suite.build);
        let runner = Runner::new(&grader, &submission);
        for task in grader.tasks() {
            let own = grader.part_of(task);
            let part = parts.iter().find(|part| part.name() == own.name).expect("it was written");
            let mut cases = part.cases.iter().filter(|case| case_name(part, case) == task.name);
            if !cases.any(|case| example.is_timed_on(&case.base)) {
                continue;
            }
            let time = if example.is_right { own.limits.time } else { PATIENCE.max(2 * slowest) };
            let result = runner.check(task, own.limits.with_time(time));
            ensure!(
                !example.is_right || result.outcome.failure_kind() != Some(FailureKind::TimeLimit),
                "{} does not finish in {MEASURING_TIME} s: give the package a `time_limit`",
                example.name
            );
            let Some(run) = result.run else { continue };
            if matches!(run.execution.ending, Ending::Exceeded(_)) {
                break;
            }
            slowest = slowest.max(run.execution.cpu);
            has_run_a_right_one |= example.is_right;
        }
    }
    Ok(has_run_a_right_one.then_some(slowest))
}
