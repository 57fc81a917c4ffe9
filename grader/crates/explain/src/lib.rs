//! Finds the smallest inputs that a submission gets wrong, its mistakes, and the lines behind them.
//! With the same tools, it tests a suite on mutants of its reference.
//!
//! It never changes a score, or names an assignment.

mod calls;
mod describe;
mod diagnose;
pub mod draws;
mod examples;
mod hunted;
mod inputs;
pub mod locate;
pub mod mutants;
mod parts;
mod probe;
mod search;
mod text;
mod traced;

use describe::describe;
use engine::build::CannotRun;
use engine::grade::Runner;
use engine::judge::PreparedCase;
use engine::problem::Scope;
use hunted::distinct_failures;
pub use hunted::{Found, Hunted};
use inputs::has_generator;
pub use inputs::{OwnGenerator, OwnPrograms, Viewer, lack, make_pool, sources_hash};
use model::text::decode;
use model::{Culprit, Explanation, Language, Part, Record, Suite};
use parts::is_plain_run;
pub use parts::{is_sure_to_find, is_worthwhile};
use probe::Sample;
use search::{InputSearch, Loss};
use source::edits::Donors;

/// How many runs of a small native program each stage of a hunt may take.
pub const BUDGET: u32 = 1500;

/// An input of up to this many bytes can be read at a glance.
const SMALL_TEXT: usize = 100;
/// The parts that make new inputs share the budget, but each gets at least one in this many runs.
const MOST_SHARES: u32 = 4;
/// How many distinct failures are shown.
const MOST_FAILURES: usize = 3;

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
        let (parts, shares) = self.parts_with_new_inputs(suite, parts);
        let hunt = Hunt { budget: self.budget.div_ceil(shares.clamp(1, MOST_SHARES)), ..self };
        let mut hunted = Hunted::default();
        if let Some(error) = &suite.hunt.examples_error {
            hunted.faults.push(inputs::fault(Culprit::Examples, error, None));
        }
        let mut failing_parts = 0;
        for part in parts {
            let mut search = InputSearch::new(runner, own, part, hunt)?;
            let lost = if part.bonus { 0.0 } else { parts::points_lost(part, record) };
            failing_parts += usize::from(in_part(&mut search, lost, &mut hunted)?);
            let tuning = search.inputs.tuning;
            hunted.take_runs_and_faults(search);
            if failing_parts >= tuning.most_parts && hunted.has_failure_within(tuning.small) {
                break;
            }
        }
        Ok(hunted.finish())
    }

    /// The parts to search, in order, and how many of them share the budget.
    fn parts_with_new_inputs<'a>(
        &self,
        suite: &Suite,
        mut parts: Vec<&'a Part>,
    ) -> (Vec<&'a Part>, u32) {
        if suite.assignment().is_some() {
            // Its generator is no secret, and makes the same inputs for parts that run alike.
            parts.sort_by_key(|part| (part.advisory, part.bonus));
            let mut tried = Vec::new();
            parts.retain(|part| {
                let way = (&part.program, &part.cases()[0].run.args);
                let is_repeat = tried.contains(&way);
                tried.push(way);
                !is_repeat || part.cases().iter().any(|case| case.run.args != *way.1)
            });
            return (parts, 1);
        }
        parts.retain(|part| self.viewer.sees(part));
        parts.sort_by_key(|part| (part.advisory, part.bonus, !has_generator(suite, part)));
        let sharing = parts.iter().filter(|it| {
            suite.validator.is_some() || has_generator(suite, it) || it.calls_functions()
        });
        let shares = sharing.count() as u32;
        (parts, shares)
    }

    /// Whether a part's inputs are in this hunt's scope.
    fn covers(&self, part: &Part) -> bool {
        !part.advisory || self.scope == Scope::Advisory
    }
}

/// Adds each bug that a part shows, and returns whether there is any. The part `lost` points.
fn in_part(search: &mut InputSearch, lost: f64, hunted: &mut Hunted) -> Result<bool, CannotRun> {
    search.prober.allow_for_slowness()?;
    let losses = search.losses()?;
    let has_answer = hunted.has_failure_within(search.inputs.tuning.small);
    if has_answer && !may_have_other_bug(search, &losses, lost, hunted) {
        return Ok(false);
    }
    let shortest = losses.first().map(|loss| loss.sample.clone());
    let (mut failures, mut names) = failures_in(search, losses, lost)?;
    // What a search had found when the clock stopped it depends on the machine.
    if let Some(shortest) = shortest.filter(|_| search.prober.has_run_too_long) {
        let sample = Sample::clone(&shortest);
        let explanation = Explanation { needs_size: false, ..describe(search, &sample) };
        (failures, names) =
            (vec![Found::new(&search.prober, explanation, sample, lost)], Vec::new());
    }
    let has_any = !failures.is_empty();
    failures.into_iter().for_each(|found| hunted.keep(found));
    hunted.mistakes.extend(names);
    Ok(has_any)
}

/// A small input for each bug, and the name of each mistake.
fn failures_in(
    search: &mut InputSearch,
    mut losses: Vec<Loss>,
    lost: f64,
) -> Result<(Vec<Found>, Vec<String>), CannotRun> {
    let timing = search.prober.timing;
    let Some(first) = search.smallest(&|_| true)? else { return Ok(Default::default()) };
    if search.prober.timing != timing {
        // The program proved to be only slow, so some of those were no losses.
        losses = search.losses()?;
    }
    let (runs, names) = diagnose::name_mistakes(search)?;
    let mut failures = Vec::new();
    for found in distinct_failures(search, &first, &losses, &runs, &names)? {
        let mut explanation = describe(search, &found.sample);
        explanation.second_mistake = found.name.and_then(|name| name.second.clone());
        explanation.mistake = match found.name {
            Some(name) => Some(name.diagnosis.clone()),
            None => examples::mistake_behind(search, &found.sample)?,
        };
        let points = if losses.is_empty() { lost } else { found.points };
        failures.push(Found::new(&search.prober, explanation, found.sample, points));
    }
    Ok((failures, names.into_iter().map(|name| name.diagnosis.name).collect()))
}

/// Whether the part loses points in a way that no name so far explains.
fn may_have_other_bug(search: &InputSearch, losses: &[Loss], lost: f64, hunted: &Hunted) -> bool {
    let problem = search.prober.problem();
    let is_named = |loss: &Loss| {
        let models = diagnose::FittedRuns::default().fit(problem, &loss.sample);
        let mut explaining = models.iter().filter(|model| model.fit.explains());
        explaining.any(|model| hunted.mistakes.iter().any(|name| name == model.mistake.name))
    };
    // With no models, nothing says that a long or hidden case fails for a reason that is known.
    !losses.iter().all(is_named) || (lost > 0.0 && problem.course.is_none())
}

fn length(case: &PreparedCase) -> usize {
    case.run().stdin.len()
}

/// The reference's constants and short statements.
fn donors(suite: &Suite) -> Donors {
    let mut donors = Donors::default();
    for (path, bytes) in suite.reference.iter().flat_map(|it| it.files().files()) {
        if let Some(language) = Language::of(path) {
            donors.add(language, &decode(bytes));
        }
    }
    donors
}
