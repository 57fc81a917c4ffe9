//! Finds a condition that goes the wrong way: forced the other way once, the run is right.
//!
//! This is *predicate switching* (Zhang, Gupta and Gupta, 2006). It shows a line that no small
//! edit mends, such as a test that lacks a whole case.

use std::collections::{BTreeSet, HashSet};

use model::text::pattern;
use model::{Finding, FindingKind};
use source::syntax::sites::Role;
use source::syntax::variables::Access;

use super::answer_of;
use crate::traced::sources::{OwnSources, SiteId};
use crate::traced::{Change, Trace, Traced};

/// How many tests of one run are forced, the latest first.
const MOST_FLIPS: usize = 40;
/// On how many other failing inputs a condition is tried.
const MOST_INPUTS: usize = 6;

/// `traces` start with that of the failing input.
pub fn find(traced: &Traced, traces: &[Trace]) -> Option<Finding> {
    let (first, others) = traces.split_first()?;
    // With only two answers, forcing the last test is always right.
    let answers: HashSet<_> = traces.iter().map(|trace| answer_of(&trace.case)).collect();
    if first.has_passed() || answers.len() <= 2 || !others.iter().any(Trace::has_passed) {
        return None;
    }
    let suspects = first.tests.iter().map(|(site, _)| *site);
    let suspects = suspects.filter(|&it| tests_the_input(&traced.sources, first, it)).collect();
    let curing = curing_tests(traced, first, &suspects);
    let suspects = curing.iter().map(|&place| first.tests[place].0).collect();

    let mut failing = Vec::from_iter(others.iter().filter(|trace| !trace.has_passed()));
    failing.sort_by_key(|trace| trace.tests.len());
    failing.truncate(MOST_INPUTS);
    let cured = |trace: &&Trace| {
        BTreeSet::from_iter(
            curing_tests(traced, trace, &suspects).iter().map(|&it| trace.tests[it].0),
        )
    };
    let cured: Vec<_> = failing.iter().map(cured).collect();
    let support =
        |place: &usize| cured.iter().filter(|it| it.contains(&first.tests[*place].0)).count();
    let place =
        curing.into_iter().max_by_key(support).filter(|it| 5 * support(it) >= 4 * failing.len())?;

    let (site, value) = first.tests[place];
    let times = first.tests.iter().filter(|it| it.0 == site).count();
    let when = match times {
        1 => String::new(),
        _ => format!(" at test {} of {times}", time_of(first, place)),
    };
    let message = format!(
        "On this input, this condition is {value}{when}. If it were {} there, the answer would be right.",
        !value
    );
    Some(Finding::at(FindingKind::Condition, message, traced.sources.place(site)?))
}

/// The places in `trace.tests`, the latest first, at which the opposite gives the right answer.
fn curing_tests(traced: &Traced, trace: &Trace, suspects: &BTreeSet<SiteId>) -> Vec<usize> {
    let places = (0..trace.tests.len()).rev().filter(|&it| suspects.contains(&trace.tests[it].0));
    let places = Vec::from_iter(places.take(MOST_FLIPS));
    let flip = |&place: &usize| {
        (Change::Flip { site: trace.tests[place].0, time: time_of(trace, place) }, &*trace.case)
    };
    let passes = traced.pass(&Vec::from_iter(places.iter().map(flip)), traced.steps());
    places.into_iter().zip(passes).filter(|(_, passes)| *passes).map(|it| it.0).collect()
}

/// Which test of its condition the one at `place` is, from 1.
fn time_of(trace: &Trace, place: usize) -> usize {
    trace.tests[..=place].iter().filter(|it| it.0 == trace.tests[place].0).count()
}

/// Whether the condition compares values that the program did not work out itself. Otherwise it
/// may be right, and only be given a wrong value.
fn tests_the_input(sources: &OwnSources, trace: &Trace, condition: SiteId) -> bool {
    let Some((_, tested)) = sources.site(condition) else { return false };
    let text = sources.text(condition);
    let reads_input = pattern(r"\b(getchar|input|next\w*|read\w*)\(");
    let is_worked_out =
        trace.reached.iter().filter_map(|&id| Some((id, sources.site(id)?.1))).any(|(id, site)| {
            let mut set = site
                .uses
                .iter()
                .filter(|it| matches!(it.access, Access::Assigns | Access::Changes));
            site.role == Role::Statement
                && !reads_input.is_match(sources.text(id))
                && set.any(|it| tested.uses.iter().any(|used| used.name == it.name))
        });
    let calls = pattern(r"(\w+)\(");
    let mut called = calls.captures_iter(text).map(|it| it[1].to_owned());
    let is_plain = called.all(|name| {
        ["len", "strlen", "size", "length", "charAt", "int", "abs"].contains(&name.as_str())
    });
    !is_worked_out && is_plain && (text.contains(['<', '>', '=']) || text.contains(" in "))
}
