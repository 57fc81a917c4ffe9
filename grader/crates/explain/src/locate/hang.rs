//! Finds the loop that a program does not leave.

use std::collections::BTreeSet;

use model::text::{list, pattern};
use model::{Finding, FindingKind};
use source::syntax::sites::Role;

use crate::Found;
use crate::traced::sources::{OwnSources, SiteId};
use crate::traced::{Change, Traced};

/// On a longer input, a right program may stay in one loop for a long time.
const LONGEST_HANGING_INPUT: usize = 4096;
/// The numbers of steps to watch for, in turn. A loop that prints or allocates passes a limit sooner.
const HANG_STEPS: [u32; 3] = [20_000_000, 500_000, 20_000];

/// How often a loop's condition must be seen with the same values.
const SAME_TESTS: usize = 50;

/// The loop that a program does not leave. It runs for many steps, and is watched for as many more.
pub fn find(traced: &Traced, found: &Found) -> Option<(SiteId, Finding)> {
    if found.case.run().stdin.len() > LONGEST_HANGING_INPUT {
        return None;
    }
    let skipped = usize::from(traced.is_interpreted());
    let (steps, reached) = HANG_STEPS[skipped..].iter().find_map(|&steps| {
        Some((steps, traced.trace(&found.case, Change::None, steps)?.reached_late?))
    })?;
    let stuck = stuck_loop(&traced.sources, &reached)?;
    let message = format!(
        "It is stuck in this loop, which it did not leave in {steps} steps. The cause may be \
         before the loop."
    );
    Some((stuck, Finding::at(FindingKind::Hang, message, traced.sources.place(stuck)?)))
}

/// The condition of the loop `stuck`, if none of its variables changes from test to test.
pub fn unchanging_condition(traced: &Traced, found: &Found, stuck: SiteId) -> Option<Finding> {
    let (file, repetition) = traced.sources.site(stuck)?;
    let head = pattern(r"^(while\s*\(?|for\s*\([^;]*;|do\b(?s:.*)\bwhile\s*\()\s*$");
    let conditions = file.sites().filter(|(_, site)| {
        let is_inside = site.role == Role::Condition && repetition.span.contains(&site.span.start);
        is_inside && head.is_match(&file.text[repetition.span.start..site.span.start])
    });
    let (id, condition) = conditions.last()?;
    let watched = traced.with_variables()?;
    let trace = watched.trace(&found.case, Change::None, HANG_STEPS[2])?;
    let tests =
        Vec::from_iter(trace.steps.iter().rev().filter(|it| it.site == id).take(SAME_TESTS));
    let names = BTreeSet::from_iter(condition.uses.iter().map(|it| &it.name));
    let mut facts = Vec::new();
    for name in names {
        // A name that is not shown may be a function, or may hold anything.
        let values =
            tests.iter().map(|step| step.values.iter().find(|it| it.0 == *name).map(|it| &it.1));
        let value =
            values.collect::<Option<BTreeSet<_>>>().filter(|it| it.len() == 1)?.pop_first()?;
        if value.contains("...") || value == "?" {
            return None;
        }
        facts.push(format!("`{name}` is {value}"));
    }
    let is_steady = tests.len() == SAME_TESTS && tests.iter().all(|it| it.test != Some(false));
    let message = format!(
        "This condition sees no change: at {SAME_TESTS} tests in a row, {}.",
        list(&facts, 4)
    );
    let at = traced.sources.place(id).filter(|_| is_steady && !facts.is_empty())?;
    Some(Finding::at(FindingKind::Condition, message, at))
}

/// The innermost loop that the program was in, and did not start again.
fn stuck_loop(sources: &OwnSources, reached: &[SiteId]) -> Option<SiteId> {
    let mut stuck = Vec::new();
    for file in &sources.files {
        let inside: Vec<_> = file.sites().filter(|(id, _)| reached.contains(id)).collect();
        for (id, site) in file.sites().filter(|(_, site)| site.role == Role::Loop) {
            let is_running = inside.iter().any(|(_, other)| site.span.contains(&other.span.start));
            if is_running && !reached.contains(&id) {
                stuck.push((site.span.len(), id));
            }
        }
    }
    stuck.into_iter().min().map(|(_, id)| id)
}
