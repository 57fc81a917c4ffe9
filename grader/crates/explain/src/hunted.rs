//! Collects the distinct failures that a hunt finds.

use std::collections::HashSet;
use std::sync::Arc;

use bytes::Bytes;

use super::probe::{Prober, Sample};
use super::search::InputSearch;
use super::{MOST_FAILURES, SMALL_TEXT, length};
use engine::judge::PreparedCase;
use model::{Explanation, Invocation, Outcome, Part, Suite, SuiteFault};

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

    /// The part that it is for.
    pub fn part_in<'a>(&self, suite: &'a Suite) -> &'a Part {
        suite.parts.iter().find(|part| part.name == self.part).expect("it came from this suite")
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
