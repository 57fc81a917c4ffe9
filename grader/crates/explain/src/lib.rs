//! Finds the smallest inputs that a submission gets wrong, its mistakes, and the lines behind them.
//!
//! It never changes a score, or names an assignment.

mod describe;
mod diagnose;
mod distinct;
mod examples;
mod hunted;
pub mod locate;
mod own;
mod parts;
mod probe;
mod search;

use std::sync::Arc;

use describe::describe;
pub use hunted::{Found, Hunted};
pub use own::{OwnGenerator, OwnPrograms, Viewer, lack, make_pool, sources_hash};
use parts::is_plain_run;
pub use parts::{is_sure_to_find, is_worthwhile};
use probe::{Loss, Prober, Sample};

use engine::build::CannotRun;
use engine::grade::Runner;
use engine::judge::PreparedCase;
use engine::problem::Scope;
use model::{Culprit, Diagnosis, Explanation, FailureKind, Part, Record, SuiteFault};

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

/// How many distinct failures are shown.
const MOST_FAILURES: usize = 3;
/// After so many searches that found a failure, no other part is tried.
const MOST_SEARCHES: usize = 4;

/// The settings of a hunt. The same settings give the same result on any machine.
#[derive(Clone, Copy)]
pub struct Hunt {
    pub seed: u64,
    pub budget: u32,
    pub scope: Scope,
    pub viewer: Viewer,
}

impl Default for Hunt {
    fn default() -> Self {
        Hunt { seed: 0, budget: BUDGET, scope: Scope::Scored, viewer: Viewer::Student }
    }
}

impl Hunt {
    /// Tries each way in which the suite calls the program.
    pub fn in_every_part(self, runner: &Runner, own: &OwnPrograms) -> Result<Hunted, CannotRun> {
        self.in_parts(runner, own, runner.grader.suite.parts.iter().collect(), &Record::default())
    }

    /// Tries only the parts that can explain a failure in `record`.
    pub fn in_failed_parts(
        self,
        runner: &Runner,
        own: &OwnPrograms,
        record: &Record,
    ) -> Result<Hunted, CannotRun> {
        self.in_parts(runner, own, parts::to_explain(&runner.grader.suite, record), record)
    }

    /// The first input of `part`'s kind that fails, as it is.
    fn any_failure(
        self,
        runner: &Runner,
        own: &OwnPrograms,
        part: &Part,
    ) -> Result<Option<Arc<PreparedCase>>, CannotRun> {
        let mut prober = Prober::new(runner.for_part(part), part, self)?;
        let sample = match runner.grader.suite.assignment() {
            Some(_) => search::first_failure(&mut prober)?,
            None => own::Search::new(&prober, own, self.viewer).any_failure(&mut prober)?,
        };
        Ok(sample.map(|sample| sample.case.clone()))
    }

    fn in_parts(
        self,
        runner: &Runner,
        own: &OwnPrograms,
        mut parts: Vec<&Part>,
        record: &Record,
    ) -> Result<Hunted, CannotRun> {
        let suite = &runner.grader.suite;
        parts.retain(|part| self.covers(part) && is_plain_run(part) && runner.applies(part));
        parts.sort_by(|a, b| {
            parts::points_lost(b, record).total_cmp(&parts::points_lost(a, record))
        });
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
            self.in_own_parts(runner, own, parts, record, &mut hunted)?;
        }
        Ok(hunted.finish())
    }

    fn in_built_in_parts(
        self,
        runner: &Runner,
        parts: Vec<&Part>,
        hunted: &mut Hunted,
    ) -> Result<(), CannotRun> {
        let mut tried = Vec::new();
        let mut searches = 0;
        for part in parts {
            let args = &part.cases()[0].run.args;
            let has_only_those = part.cases().iter().all(|case| case.run.args == *args);
            if tried.contains(&(&part.program, args)) && has_only_those {
                continue;
            }
            tried.push((&part.program, args));
            let mut prober = Prober::new(runner.for_part(part), part, self)?;
            if hunted.failures.is_empty() || has_other_bug(&mut prober, hunted)? {
                searches += usize::from(in_built_in_part(&mut prober, hunted)?);
            }
            hunted.count(&prober);
            if searches == MOST_FAILURES {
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
        record: &Record,
        hunted: &mut Hunted,
    ) -> Result<(), CannotRun> {
        let suite = &runner.grader.suite;
        parts.retain(|part| self.viewer.sees(part));
        parts.sort_by_key(|part| (part.advisory, part.bonus, !own::has_generator(suite, part)));
        let shares = parts.iter().filter(|part| own::has_generator(suite, part)).count();
        let shares = if suite.validator.is_some() { parts.len() } else { shares } as u32;
        let hunt = Hunt { budget: self.budget.div_ceil(shares.clamp(1, MOST_SHARES)), ..self };
        let mut searches = 0;
        for part in parts {
            let mut prober = Prober::new(runner.for_part(part), part, hunt)?;
            let mut search = own::Search::new(&prober, own, self.viewer);
            let mut is_explained = false;
            for (kind, points) in by_kind(&prober.losses(|other| other.name == part.name)?) {
                prober.wanted = Some(kind);
                is_explained |= in_own_part(&mut prober, &mut search, points, hunted)?;
            }
            let points = if part.bonus { 0.0 } else { parts::points_lost(part, record) };
            if !is_explained && (points > 0.0 || !hunted.has_small_failure()) {
                prober.wanted = None;
                is_explained = in_own_part(&mut prober, &mut search, points, hunted)?;
            }
            hunted.count(&prober);
            search.into_faults().into_iter().for_each(|fault| hunted.note(fault));
            searches += usize::from(is_explained);
            if searches >= MOST_SEARCHES && hunted.has_small_failure() {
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

/// Adds each bug that a built-in assignment's part shows. Returns whether there is any.
fn in_built_in_part(prober: &mut Prober, hunted: &mut Hunted) -> Result<bool, CannotRun> {
    let Some(first) = search::smallest(prober, &mut search::built_in)? else { return Ok(false) };
    let losses = prober.losses(|_| true)?;
    let (evidence, names) = diagnose::name_mistakes(prober)?;
    for found in distinct::failures(prober, &first, &losses, &evidence, &names)? {
        let mut explanation = describe(prober.runner, &found.sample)?;
        explanation.second_mistake = found.name.and_then(|name| name.second.clone());
        explanation.mistake = match found.name {
            Some(name) => Some(name.diagnosis.clone()),
            None => like_an_example(prober, &found.sample, diagnose::probe_more)?,
        };
        hunted.keep(Found::new(prober, explanation, found.sample, found.points));
    }
    hunted.mistakes.extend(names.into_iter().map(|name| name.diagnosis.name));
    Ok(true)
}

/// Whether a visible case of the prober's part fails in a way that no name so far explains.
fn has_other_bug(prober: &mut Prober, hunted: &Hunted) -> Result<bool, CannotRun> {
    for Loss { sample, .. } in prober.losses(|part| !part.advisory)? {
        let models = diagnose::Evidence::default().fit(prober.problem(), &sample)?;
        let mut explaining = models.iter().filter(|model| model.fit.explains());
        if !explaining.any(|model| hunted.mistakes.iter().any(|name| name == model.mistake.name)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Adds the wanted failure in a part of an instructor's own suite. Returns whether there is one.
fn in_own_part<'a>(
    prober: &mut Prober<'a>,
    search: &mut own::Search<'a>,
    points: f64,
    hunted: &mut Hunted,
) -> Result<bool, CannotRun> {
    let found = search::smallest(prober, &mut |prober| search.find(prober))?;
    let Some(found) = found else { return Ok(false) };
    let mistake = like_an_example(prober, &found, |prober| {
        search.probe_more(prober);
        Ok(())
    })?;
    let needs_size = length(&found.case) > LARGE_TEXT
        && own::makes_inputs(&prober.grader().suite, prober.part)
        && prober.samples.iter().any(|sample| length(&sample.case) <= LARGE_TEXT);
    let explanation = Explanation { mistake, needs_size, ..describe(prober.runner, &found)? };
    hunted.keep(Found::new(prober, explanation, found, points));
    Ok(true)
}

/// The points that each kind of failure lost.
fn by_kind(losses: &[Loss]) -> Vec<(FailureKind, f64)> {
    let mut kinds: Vec<(FailureKind, f64)> = Vec::new();
    for loss in losses {
        let Some(kind) = loss.sample.outcome.failure_kind() else { continue };
        match kinds.iter_mut().find(|(other, _)| *other == kind) {
            Some((_, points)) => *points += loss.points,
            None => kinds.push((kind, loss.points)),
        }
    }
    kinds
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
