//! Finds a smallest input that a submission gets wrong, and names the mistake where it can.

mod describe;
mod diagnose;
mod examples;
mod own;
mod parts;
mod probe;
mod search;

use std::collections::HashSet;
use std::sync::Arc;

use describe::describe;
pub use own::{OwnGenerator, OwnPrograms, Viewer, lack, make_pool, sources_hash};
use parts::is_plain_run;
pub use parts::{is_sure_to_find, is_worthwhile};
use probe::{Prober, Sample};

use crate::build::CannotRun;
use crate::grade::Runner;
use crate::judge::PreparedCase;
use crate::model::{Culprit, Diagnosis, Explanation, Invocation, Part, Record, SuiteFault};
use crate::problem::Scope;

/// How many runs of a small native program each stage of a hunt may take.
pub const BUDGET: u32 = 1500;

/// An input above this size is too large to read, so its size is part of the failure.
const LARGE: usize = 100;
/// The same in bytes, for an instructor's own suite.
const LARGE_TEXT: usize = 2000;
/// After a failing input of more bytes than this, the other parts are tried for a smaller one.
const SMALL_TEXT: usize = 100;
/// The parts that make new inputs share the budget, but each gets at least one in this many runs.
const MOST_SHARES: u32 = 4;

/// The settings of a hunt. The same settings give the same result on any machine.
#[derive(Clone, Copy)]
pub struct Hunt {
    pub seed: u64,
    pub budget: u32,
    pub scope: Scope,
    pub viewer: Viewer,
}

/// What a hunt found.
#[derive(Default)]
pub struct Hunted {
    pub found: Option<Found>,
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
}

impl Default for Hunt {
    fn default() -> Self {
        Hunt { seed: 0, budget: BUDGET, scope: Scope::Scored, viewer: Viewer::Student }
    }
}

impl Hunt {
    /// Tries each way in which the suite calls the program.
    pub fn in_every_part(self, runner: &Runner, own: &OwnPrograms) -> Result<Hunted, CannotRun> {
        self.in_parts(runner, own, runner.grader.suite.parts.iter().collect())
    }

    /// Tries only the parts that can explain a failure in `record`.
    pub fn in_failed_parts(
        self,
        runner: &Runner,
        own: &OwnPrograms,
        record: &Record,
    ) -> Result<Hunted, CannotRun> {
        self.in_parts(runner, own, parts::to_explain(&runner.grader.suite, record))
    }

    fn in_parts(
        self,
        runner: &Runner,
        own: &OwnPrograms,
        mut parts: Vec<&Part>,
    ) -> Result<Hunted, CannotRun> {
        let suite = &runner.grader.suite;
        parts.retain(|part| self.covers(part) && is_plain_run(part) && runner.applies(part));
        parts.sort_by_key(|part| (part.advisory, part.bonus));
        let mut hunted = Hunted::default();
        if let Some(error) = &suite.hunt.examples_error {
            hunted.note(SuiteFault {
                culprit: Culprit::Examples,
                message: error.clone(),
                input: None,
            });
        }
        if suite.assignment().is_some() {
            self.in_built_in_parts(runner, parts, &mut hunted)?;
        } else {
            self.in_own_parts(runner, own, parts, &mut hunted)?;
        }
        Ok(hunted)
    }

    fn in_built_in_parts(
        self,
        runner: &Runner,
        parts: Vec<&Part>,
        hunted: &mut Hunted,
    ) -> Result<(), CannotRun> {
        let mut tried = Vec::new();
        for part in parts {
            let args = &part.cases()[0].run.args;
            let has_only_those = part.cases().iter().all(|case| case.run.args == *args);
            if tried.contains(&(&part.program, args)) && has_only_those {
                continue;
            }
            tried.push((&part.program, args));
            let runner = runner.for_part(part);
            let mut prober = Prober::new(runner, part, self)?;
            if let Some(found) = search::smallest(&mut prober, &mut search::built_in)? {
                let mut mistake = diagnose::name_mistake(&mut prober, &found)?;
                if mistake.is_none() {
                    mistake = like_an_example(&mut prober, &found, diagnose::probe_more)?;
                }
                hunted.keep(Explanation { mistake, ..describe(runner, &found)? }, part, found);
            }
            hunted.count(&prober);
            if hunted.found.is_some() {
                break;
            }
        }
        Ok(())
    }

    fn in_own_parts(
        self,
        runner: &Runner,
        own: &OwnPrograms,
        mut parts: Vec<&Part>,
        hunted: &mut Hunted,
    ) -> Result<(), CannotRun> {
        let suite = &runner.grader.suite;
        parts.retain(|part| self.viewer.sees(part));
        parts.sort_by_key(|part| (part.advisory, part.bonus, !own::has_generator(suite, part)));
        let shares = parts.iter().filter(|part| own::has_generator(suite, part)).count();
        let shares = if suite.validator.is_some() { parts.len() } else { shares } as u32;
        let hunt = Hunt { budget: self.budget.div_ceil(shares.clamp(1, MOST_SHARES)), ..self };
        for part in parts {
            let runner = runner.for_part(part);
            let mut prober = Prober::new(runner, part, hunt)?;
            let mut search = own::Search::new(&prober, own, self.viewer);
            let found = search::smallest(&mut prober, &mut |prober| search.find(prober))?;
            if let Some(found) = found.filter(|found| length(&found.case) < hunted.length()) {
                let mistake = like_an_example(&mut prober, &found, |prober| {
                    search.probe_more(prober);
                    Ok(())
                })?;
                let needs_size = length(&found.case) > LARGE_TEXT
                    && own::makes_inputs(suite, part)
                    && prober.samples.iter().any(|sample| length(&sample.case) <= LARGE_TEXT);
                let explanation = Explanation { mistake, needs_size, ..describe(runner, &found)? };
                hunted.keep(explanation, part, found);
            }
            hunted.count(&prober);
            search.into_faults().into_iter().for_each(|fault| hunted.note(fault));
            if hunted.length() <= SMALL_TEXT {
                break;
            }
        }
        Ok(())
    }

    /// Whether a part's inputs are in this hunt's scope.
    fn covers(&self, part: &Part) -> bool {
        !part.advisory || self.scope == Scope::Advisory
    }
}

/// The mistake of the suite's example that behaves like the program. `probe_more` adds evidence.
fn like_an_example<'a>(
    prober: &mut Prober<'a>,
    found: &Sample,
    probe_more: impl FnOnce(&mut Prober<'a>) -> Result<(), CannotRun>,
) -> Result<Option<Diagnosis>, CannotRun> {
    let suspects = examples::suspects(prober, found);
    if suspects.is_empty() {
        return Ok(None);
    }
    probe_more(prober)?;
    Ok(examples::confirmed(prober, &suspects))
}

fn length(case: &PreparedCase) -> usize {
    case.run().stdin.len()
}

impl Hunted {
    /// The bytes in the input that was found, or more than any input has.
    fn length(&self) -> usize {
        self.found.as_ref().map_or(usize::MAX, |found| length(&found.case))
    }

    fn keep(&mut self, explanation: Explanation, part: &Part, sample: Sample) {
        self.found = Some(Found { explanation, part: part.name.clone(), case: sample.case });
    }

    fn count(&mut self, prober: &Prober) {
        self.tried.extend(prober.samples.iter().map(|sample| sample.case.run().clone()));
    }

    fn note(&mut self, fault: SuiteFault) {
        if self.faults.iter().all(|earlier| earlier.culprit != fault.culprit) {
            self.faults.push(fault);
        }
    }
}
