//! Sorts failures by the bug that they show, and finds a small input for each.

use std::rc::Rc;

use super::MOST_FAILURES;
use super::diagnose::{FittedRuns, Name, Observed};
use super::probe::Sample;
use super::search::{InputSearch, Loss};
use engine::build::CannotRun;
use engine::problem::mistake::Model;
use model::FailureKind;

/// What tells one bug from another.
#[derive(Clone, Copy, PartialEq)]
enum Bug {
    /// The name at this place explains it.
    Named(usize),
    /// It is on an input that many programs have separate code for.
    SpecialCase(FailureKind),
    Unnamed(FailureKind),
}

/// The failures that show one bug.
struct Group {
    bug: Bug,
    /// How the first of its visible cases failed.
    kind: FailureKind,
    points: f64,
}

/// A small input for one bug.
pub struct Distinct<'a> {
    pub sample: Sample,
    pub name: Option<&'a Name>,
    /// What the visible cases that show the bug are worth.
    pub points: f64,
}

/// Up to three failures, the one that cost most first. `first` is the one that the search found.
pub fn failures<'a>(
    search: &mut InputSearch,
    first: &Sample,
    losses: &[Loss],
    evidence: &FittedRuns,
    names: &'a [Name],
) -> Result<Vec<Distinct<'a>>, CannotRun> {
    let problem = search.prober.problem();
    let bug_in = |sample: &Sample| bug(names, sample, &evidence.fit(problem, sample));
    let mut groups = Vec::new();
    for loss in losses {
        count(&mut groups, bug_in(&loss.sample), &loss.sample, loss.points);
    }
    // A name may have cost points in hidden cases only. Without a name, nothing shows a second bug.
    for run in &evidence.runs {
        let bug = bug(names, &run.sample, &run.models);
        count(&mut groups, bug.filter(|bug| matches!(bug, Bug::Named(_))), &run.sample, 0.0);
    }
    if groups.is_empty() {
        count(&mut groups, bug_in(first), first, 0.0);
    }
    merge_special_cases(&mut groups);
    groups.sort_by(|a, b| b.points.total_cmp(&a.points));

    // The search has run `first` under the full limits, where it may have failed in another way.
    let as_probed =
        search.prober.samples.iter().find(|it| it.case.run() == first.case.run()).cloned();
    let mut found = Vec::new();
    for Group { bug, kind, points } in groups.into_iter().take(MOST_FAILURES) {
        let shows_it =
            |sample: &Sample| shows_only(bug, names, sample, &evidence.fit(problem, sample));
        let sample = if shows_it(first) || shows_it(as_probed.as_deref().unwrap_or(first)) {
            Some(first.clone())
        } else if let Some(start) = smallest_of(evidence, names, bug, kind) {
            search.smallest_from(start, &shows_it)?
        } else if evidence.runs.is_empty() {
            // Without models no runs were gathered, so the bug needs a search of its own.
            search.smallest(&shows_it)?
        } else {
            None
        };
        let name = if let Bug::Named(place) = bug { names.get(place) } else { None };
        found.extend(sample.map(|sample| Distinct { sample, name, points }));
    }
    if found.is_empty() {
        found.push(Distinct { sample: first.clone(), name: None, points: 0.0 });
    }
    Ok(found)
}

/// `None` if the program passed.
fn bug(names: &[Name], sample: &Sample, models: &[Model]) -> Option<Bug> {
    let kind = sample.outcome.failure_kind()?;
    if let Some(place) = names.iter().position(|name| name.explains(kind, models)) {
        return Some(Bug::Named(place));
    }
    let is_special = models.iter().any(|it| it.mistake.is_special_case && it.fit.explains());
    Some(if is_special { Bug::SpecialCase(kind) } else { Bug::Unnamed(kind) })
}

/// Whether a run shows `wanted`, and no other name could explain it too.
fn shows_only(wanted: Bug, names: &[Name], sample: &Sample, models: &[Model]) -> bool {
    let Some(kind) = sample.outcome.failure_kind() else { return false };
    let explaining = names.iter().filter(|name| name.explains(kind, models));
    bug(names, sample, models) == Some(wanted) && explaining.count() <= 1
}

fn count(groups: &mut Vec<Group>, bug: Option<Bug>, sample: &Sample, points: f64) {
    let (Some(bug), Some(kind)) = (bug, sample.outcome.failure_kind()) else { return };
    match groups.iter_mut().find(|group| group.bug == bug) {
        Some(group) => group.points += points,
        None => groups.push(Group { bug, kind, points }),
    }
}

/// A special case that fails like the ordinary inputs is not shown to be another bug.
fn merge_special_cases(groups: &mut Vec<Group>) {
    let ordinary: Vec<_> = groups.iter().map(|group| group.bug).collect();
    groups.retain(|group| match group.bug {
        Bug::SpecialCase(kind) => !ordinary.contains(&Bug::Unnamed(kind)),
        _ => true,
    });
}

fn smallest_of(
    evidence: &FittedRuns,
    names: &[Name],
    wanted: Bug,
    kind: FailureKind,
) -> Option<Rc<Sample>> {
    let runs =
        evidence.runs.iter().filter(|run| shows_only(wanted, names, &run.sample, &run.models));
    let smallest = runs.min_by_key(|Observed { sample, .. }| {
        (sample.outcome.failure_kind() != Some(kind), sample.size, sample.case.run().stdin.len())
    })?;
    Some(smallest.sample.clone())
}
