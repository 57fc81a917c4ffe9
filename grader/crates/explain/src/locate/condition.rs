//! Finds a condition that goes the wrong way: forced the other way, the run is right.
//!
//! This is *predicate switching* (Zhang, Gupta and Gupta, 2006). It shows a line that no small
//! edit mends, such as a test that lacks a whole case.

use std::collections::HashSet;
use std::sync::LazyLock;

use model::text::pattern;
use model::{Finding, FindingKind};
use regex::Regex;
use source::syntax::sites::Role;
use source::syntax::variables::Access;

use super::answer_of;
use crate::traced::sources::{OwnSources, SiteId};
use crate::traced::{Change, Trace, Traced};

/// How many of a run's conditions are forced, the latest first.
const MOST_FLIPS: usize = 40;
/// On how many other failing inputs a condition is tried.
const MOST_INPUTS: usize = 8;

static READS_INPUT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(getchar|input|next\w*|read\w*)\("));
static CALL: LazyLock<Regex> = LazyLock::new(|| pattern(r"(\w+)\("));

/// `traces` start with that of the failing input.
pub fn find(traced: &Traced, traces: &[Trace]) -> Option<Finding> {
    let (first, others) = traces.split_first()?;
    // With only two answers, forcing the last test is always right.
    let answers: HashSet<_> = traces.iter().map(|trace| answer_of(&trace.case)).collect();
    if first.has_passed() || answers.len() <= 2 || !others.iter().any(Trace::has_passed) {
        return None;
    }
    // In a loop, one pass that is forced can make up for a fault on any other.
    let is_tested_once =
        |site| traces.iter().all(|trace| trace.tests.iter().filter(|it| it.0 == site).count() <= 1);
    let mut suspects = Vec::from_iter(first.tests.iter().rev().take(MOST_FLIPS).copied());
    suspects
        .retain(|&(site, _)| is_tested_once(site) && tests_the_input(&traced.sources, first, site));

    let failing =
        Vec::from_iter(others.iter().filter(|trace| !trace.has_passed()).take(MOST_INPUTS));
    let cured = |site, traces: &[&Trace]| {
        let runs = Vec::from_iter(traces.iter().map(|trace| (Change::Flip(site), &*trace.case)));
        traced.pass(&runs, traced.steps()).into_iter().filter(|passes| *passes).count()
    };
    suspects.retain(|&(site, _)| cured(site, &[first]) == 1);
    let supported = suspects.into_iter().map(|(site, value)| (cured(site, &failing), site, value));
    let (_, site, value) =
        supported.max_by_key(|it| it.0).filter(|it| 2 * it.0 >= failing.len())?;
    let message = format!(
        "On this input, this condition is {value}. If it were {} there, the answer would be right.",
        !value
    );
    Some(Finding::at(FindingKind::Condition, message, traced.sources.place(site)?))
}

/// Whether the condition compares values that the program did not work out itself. Otherwise it
/// may be right, and only be given a wrong value.
fn tests_the_input(sources: &OwnSources, trace: &Trace, condition: SiteId) -> bool {
    let Some((_, tested)) = sources.site(condition) else { return false };
    let text = sources.text(condition);
    let is_worked_out =
        trace.reached.iter().filter_map(|&id| Some((id, sources.site(id)?.1))).any(|(id, site)| {
            let mut set = site
                .uses
                .iter()
                .filter(|it| matches!(it.access, Access::Assigns | Access::Changes));
            site.role == Role::Statement
                && !READS_INPUT.is_match(sources.text(id))
                && set.any(|it| tested.uses.iter().any(|used| used.name == it.name))
        });
    let mut called = CALL.captures_iter(text).map(|it| it[1].to_owned());
    let is_plain = called.all(|name| {
        ["len", "strlen", "size", "length", "charAt", "int", "abs"].contains(&name.as_str())
    });
    !is_worked_out && is_plain && (text.contains(['<', '>', '=']) || text.contains(" in "))
}
