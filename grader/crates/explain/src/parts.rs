//! Chooses the parts in which a hunt can explain lost points.

use std::collections::BTreeSet;

use super::inputs::makes_inputs;
use engine::calls::doctest::names_needed;
use model::text::decode;
use model::{FailureKind, Part, Record, Suite};

/// Whether a hunt could say anything about the points that `record` lost.
pub fn is_worthwhile(suite: &Suite, record: &Record) -> bool {
    !to_explain(suite, record).is_empty() || super::locate::has_findings(suite, record)
}

/// About how many points `record` lost in `part`.
pub fn points_lost(part: &Part, record: &Record) -> f64 {
    let cases = record.cases.iter().filter(|case| case.part == part.name);
    let failed = cases.filter(|case| case.outcome.is_failure()).count();
    part.points * failed as f64 / part.cases().len().max(1) as f64
}

/// Whether a hunt should find a failing input, because it has one to try or a built-in generator.
pub fn is_sure_to_find(suite: &Suite, record: &Record) -> bool {
    failed_parts(suite, record).iter().any(|part| !part.hidden || suite.assignment().is_some())
}

/// The parts to hunt in.
pub fn to_explain<'a>(suite: &'a Suite, record: &Record) -> Vec<&'a Part> {
    let failed = failed_parts(suite, record);
    if suite.assignment().is_some() {
        return failed;
    }
    // A hidden part's inputs are secret, but a visible part's generator may show the same failure.
    let mut parts = Vec::new();
    for part in suite.parts.iter().filter(|part| !part.hidden && is_plain_run(part)) {
        let can_stand_in = makes_inputs(suite, part) && !part.advisory;
        if failed.iter().any(|it| it.name == part.name || (can_stand_in && is_alike(it, part))) {
            parts.push(part);
        }
    }
    parts
}

/// The explanation leads the report, so it is about a bonus only when nothing else was lost.
fn failed_parts<'a>(suite: &'a Suite, record: &Record) -> Vec<&'a Part> {
    let mut required = suite.parts.iter().filter(|part| !part.bonus && !part.advisory);
    let has_lost_points = required.any(|part| {
        record.cases.iter().any(|case| case.part == part.name && case.outcome.is_failure())
    });
    let parts = suite.parts.iter().filter(|part| !(part.bonus && has_lost_points));
    parts.filter(|part| has_findable_failure(part, record)).collect()
}

/// Whether a failure in `other` would be about the same work as one in `failed`.
pub fn is_alike(failed: &Part, other: &Part) -> bool {
    let has_same_args = failed.cases()[0].run.args == other.cases()[0].run.args;
    failed.program == other.program
        && has_same_args
        && (failed.bonus || !other.bonus)
        && (!failed.calls_functions() || !functions_of(failed).is_disjoint(&functions_of(other)))
}

/// The names that a part's calls use.
fn functions_of(part: &Part) -> BTreeSet<String> {
    let calls = part.cases().iter().map(|case| decode(&case.run.stdin).replace(">>> ", ""));
    calls.flat_map(|call| names_needed(&call)).collect()
}

/// Whether the part has cases that the program runs by itself. A transcript explains the others.
pub fn is_plain_run(part: &Part) -> bool {
    !part.cases().is_empty() && part.interactor.is_none()
}

/// Whether a scored part has a failure that one plain run of the program shows.
fn has_findable_failure(part: &Part, record: &Record) -> bool {
    if part.advisory || !is_plain_run(part) {
        return false;
    }
    let cases = record.cases.iter().filter(|case| case.part == part.name);
    cases
        .filter_map(|case| case.outcome.failure_kind())
        .any(|kind| kind != FailureKind::BuildFailed && kind != FailureKind::MemoryError)
}
