//! The distinct failures that a hunt finds: sorted by the bug that they show, with a small input
//! for each.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use bytes::Bytes;
use engine::build::CannotRun;
use engine::calls::doctest::names_needed;
use engine::judge::PreparedCase;
use engine::problem::mistake::Model;
use model::{Explanation, FailureKind, Invocation, Outcome, Part, Suite, SuiteFault};

use crate::diagnose::{FittedRuns, Name, Observed};
use crate::probe::{Prober, Sample};
use crate::search::{InputSearch, Loss};
use crate::{MOST_FAILURES, SMALL_TEXT, length};

/// What a hunt found.
#[derive(Default)]
pub struct Hunted {
    /// The one that cost most is first.
    pub failures: Vec<Found>,
    /// Every name that holds, even one whose failure is not among `failures`.
    pub mistakes: Vec<String>,
    /// The different inputs that the program was run on.
    pub tried: HashSet<Invocation>,
    /// The first fault of each of the suite's programs.
    pub faults: Vec<SuiteFault>,
}

/// A smallest failing input.
#[derive(Clone)]
pub struct Found {
    pub explanation: Explanation,
    /// The name of the part that it is for.
    pub part: String,
    pub case: Arc<PreparedCase>,
    pub(super) outcome: Outcome,
    pub(super) output: Bytes,
    /// Other short inputs, on which to test an explanation of this one.
    pub(super) nearby: Vec<Arc<PreparedCase>>,
    size: usize,
    /// About how many points its bug cost.
    points: f64,
}

impl Found {
    pub(super) fn new(
        prober: &Prober,
        explanation: Explanation,
        sample: Sample,
        points: f64,
    ) -> Found {
        let Sample { case, size, outcome, output, .. } = sample;
        let part = prober.part.name.clone();
        Found { explanation, part, case, outcome, output, nearby: prober.nearby(), size, points }
    }

    pub fn part_in<'a>(&self, suite: &'a Suite) -> &'a Part {
        suite.parts.iter().find(|part| part.name == self.part).expect("it came from this suite")
    }

    /// Whether it is fit to show after another failure: it has a name, or can be read at a glance.
    pub(super) fn is_worth_adding(&self) -> bool {
        self.explanation.mistake.is_some()
            || (!self.explanation.needs_size && length(&self.case) <= SMALL_TEXT)
    }

    /// Whether it is another failure than each of `earlier`, whatever its lines are.
    pub(super) fn differs_by_itself(&self, earlier: &[Found]) -> bool {
        let called = |it: &Found| it.case.is_call().then(|| names_needed(&it.explanation.input));
        self.explanation.mistake.is_some()
            || earlier.iter().all(|other| {
                other.case.run().args != self.case.run().args
                    || other.explanation.command != self.explanation.command
                        && !self.case.is_call()
                        && other.part != self.part
                    || called(other) != called(self)
            })
    }

    /// Whether nothing tells the two apart, or the longer would only say the same less clearly.
    fn repeats(&self, other: &Found) -> bool {
        let [name, other_name] =
            [self, other].map(|it| it.explanation.mistake.as_ref().map(|mistake| &mistake.name));
        if name.is_some() && other_name.is_some() {
            return name == other_name;
        }
        let is_alike = self.case.run().args == other.case.run().args
            && self.outcome.failure_kind() == other.outcome.failure_kind();
        let is_one_long = length(&self.case).max(length(&other.case)) > SMALL_TEXT;
        self.case.run() == other.case.run() || (is_alike && is_one_long && name == other_name)
    }
}

impl Hunted {
    /// Adds a failure. Of two that repeat each other, the shorter stays.
    pub(super) fn keep(&mut self, found: Found) {
        let Some(earlier) = self.failures.iter_mut().find(|earlier| earlier.repeats(&found)) else {
            return self.failures.push(found);
        };
        let points = earlier.points + found.points;
        if length(&found.case) < length(&earlier.case) {
            *earlier = found;
        }
        earlier.points = points;
    }

    /// Whether there is an input of at most this size.
    pub(super) fn has_failure_within(&self, size: usize) -> bool {
        self.failures.iter().any(|found| found.size <= size)
    }

    /// Puts the failures in order, and keeps the first few.
    pub(super) fn finish(mut self) -> Hunted {
        self.failures.sort_by(|a, b| b.points.total_cmp(&a.points));
        let shown = self.failures.iter().flat_map(|found| found.explanation.mistakes());
        let mut names: Vec<_> = shown.map(|mistake| mistake.name.clone()).collect();
        names.append(&mut self.mistakes);
        let mut seen = HashSet::new();
        names.retain(|name| seen.insert(name.clone()));
        self.failures.truncate(MOST_FAILURES);
        Hunted { mistakes: names, ..self }
    }

    pub(super) fn take_runs_and_faults(&mut self, search: InputSearch) {
        self.tried.extend(search.prober.samples.iter().map(|sample| sample.case.run().clone()));
        search.inputs.faults.into_iter().for_each(|fault| fault.add_to(&mut self.faults));
    }
}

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
struct BugGroup {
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
pub fn distinct_failures<'a>(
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
    for BugGroup { bug, kind, points } in groups.into_iter().take(MOST_FAILURES) {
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

fn count(groups: &mut Vec<BugGroup>, bug: Option<Bug>, sample: &Sample, points: f64) {
    let (Some(bug), Some(kind)) = (bug, sample.outcome.failure_kind()) else { return };
    match groups.iter_mut().find(|group| group.bug == bug) {
        Some(group) => group.points += points,
        None => groups.push(BugGroup { bug, kind, points }),
    }
}

/// A special case that fails like the ordinary inputs is not shown to be another bug.
fn merge_special_cases(groups: &mut Vec<BugGroup>) {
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
