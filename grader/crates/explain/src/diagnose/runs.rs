//! Runs a program on the inputs that test the models of mistakes.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::{MANY, Tally};
use crate::probe::{Prober, Sample, Selection};
use crate::search::InputSearch;
use engine::build::CannotRun;
use engine::judge::PreparedCase;
use engine::problem::Problem;
use engine::problem::mistake::{Behaviour, Fit, Model, ModelName, Precision};
use model::{FailureKind, Verdict};

/// The sizes of the random inputs that test the models.
const SIZES: [u32; 6] = [2, 3, 4, 5, 7, 10];
/// Models are slow, so they are not given inputs above this size.
const LARGEST: usize = 1000;
/// A program with at least this launch cost is run only until its mistake is clear.
const SLOW_LAUNCH: u32 = 10;
/// After this many predicted failures, another run of a slow program would add little.
const PLENTY_OF_FAILURES: usize = 10;
/// A slow program that no one model fits is run on this many inputs.
const RUNS_WITHOUT_A_SUSPECT: usize = 60;
/// Every pair of models is fitted to this many wrong answers, and the best few to all the runs.
const RUNS_FOR_ALL_PAIRS: usize = 12;
const BEST_PAIRS: usize = 3;
/// How many random inputs of each size are looked through for those that meet a rare condition.
const RARE_CONDITION_TRIES: u32 = 150;

/// Runs of one program, with how each model fits each of them.
#[derive(Default)]
pub struct FittedRuns {
    pub runs: Vec<Observed>,
    /// The models of two mistakes that are worth fitting.
    pairs: Vec<ModelName>,
}

/// One run.
pub struct Observed {
    pub sample: Rc<Sample>,
    pub models: Vec<Model>,
    /// Whether its input was chosen with no regard to the program's other failures.
    pub is_random: bool,
}

impl FittedRuns {
    /// The runs so far, and more: random inputs of several sizes, and the visible cases.
    pub fn gather(search: &mut InputSearch) -> Result<FittedRuns, CannotRun> {
        let InputSearch { prober, inputs, .. } = search;
        let mut evidence = FittedRuns::default();
        for sample in &prober.samples {
            evidence.add(prober.problem(), sample.clone());
        }
        let is_slow = prober.launch_cost >= SLOW_LAUNCH;
        prober.start_stage(if prober.launch_cost == 1 { 1.0 } else { 2.0 });
        let mut visible_cases = prober.visible_cases();
        for number in 0..prober.hunt.budget / 30 {
            for size in SIZES {
                if prober.is_spent() || (is_slow && evidence.is_settled()) {
                    return Ok(evidence);
                }
                evidence.run(prober, inputs.built_in(size, number), Selection::Random)?;
                let visible = visible_cases.next().map(|(_, case)| case);
                evidence.run(prober, visible, Selection::Chosen)?;
            }
        }
        Ok(evidence)
    }

    /// How each model fits a run. It is empty if the input is too large.
    pub fn fit(&self, problem: &Problem, sample: &Sample) -> Vec<Model> {
        let Some(puzzle) = problem.puzzle(&sample.case.input).filter(|_| sample.size <= LARGEST)
        else {
            return Vec::new();
        };
        let fit_all = |seen| {
            let mut models = puzzle.models(seen);
            models.extend(puzzle.pairs(seen, &|name| self.pairs.contains(name)));
            models
        };
        let mut models = fit_all(sample.behaviour());
        // A crash at the end hides a wrong answer that was printed before it.
        if sample.outcome.failure_kind() == Some(FailureKind::Crashed)
            && !sample.output.is_empty()
            && sample.case.judge(problem, &sample.output).is_ok_and(|it| it.is_failure())
        {
            let printed = Behaviour { printed: &sample.output, verdict: Verdict::WrongAnswer };
            for (model, as_printed) in models.iter_mut().zip(fit_all(printed)) {
                let is_exact = model.mistake.precision == Precision::Exact;
                if is_exact && as_printed.fit == Fit::Predicts && model.name() == as_printed.name()
                {
                    model.fit = Fit::Predicts;
                }
            }
        }
        models
    }

    /// Tests each condition that explains all of too few failures, on random inputs that meet it.
    /// Those count only if the program fails every one. Returns whether any counted.
    pub fn try_rare_conditions(&mut self, search: &mut InputSearch) -> Result<bool, CannotRun> {
        if self.runs.iter().filter(|run| !run.sample.fails()).count() < MANY {
            return Ok(false);
        }
        let mut suspects = Tally::of_each_model(self);
        suspects
            .retain(|it| it.mistake.precision == Precision::Condition && it.is_uncontradicted());
        let mut has_counted = false;
        for suspect in suspects {
            let first = self.runs.len();
            for case in inputs_meeting(search, &suspect.name) {
                let sample = search.prober.probe(case, Selection::Chosen)?;
                self.add(search.prober.problem(), sample.clone());
                if !sample.fails() {
                    break;
                }
            }
            let added = &mut self.runs[first..];
            if added.len() == MANY && added.iter().all(|run| run.sample.fails()) {
                added.iter_mut().for_each(|run| run.is_random = true);
                has_counted = true;
            }
        }
        Ok(has_counted)
    }

    /// Fits the likeliest pairs of models to every run. Returns whether there are any.
    pub fn try_pairs(&mut self, problem: &Problem) -> bool {
        let samples = self.runs.iter().map(|run| &run.sample);
        let wrong = samples
            .filter(|it| it.fails() && !it.output.is_empty() && it.selection == Selection::Random);
        let mut counts: BTreeMap<_, usize> = BTreeMap::new();
        // On a tiny input many pairs agree, and a large one is slow.
        for sample in wrong.filter(|it| (9..=50).contains(&it.size)).take(RUNS_FOR_ALL_PAIRS) {
            let seen = Behaviour { printed: &sample.output, verdict: Verdict::WrongAnswer };
            let puzzle = problem.puzzle(&sample.case.input);
            for model in puzzle.map_or(Vec::new(), |puzzle| puzzle.pairs(seen, &|_| true)) {
                if model.fit == Fit::Predicts {
                    *counts.entry(model.name()).or_default() += 1;
                }
            }
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(_, count)| Reverse(count));
        self.pairs = counts.into_iter().take(BEST_PAIRS).map(|(name, _)| name).collect();
        if self.pairs.is_empty() {
            return false;
        }
        for place in 0..self.runs.len() {
            self.runs[place].models = self.fit(problem, &self.runs[place].sample);
        }
        true
    }

    /// Runs one case, unless it is too large or was run before.
    fn run(
        &mut self,
        prober: &mut Prober,
        case: Option<Arc<PreparedCase>>,
        selection: Selection,
    ) -> Result<(), CannotRun> {
        if let Some(case) = case
            && !prober.has_tried(&case)
            && prober.problem().size_of(&case.input) <= LARGEST
        {
            let sample = prober.probe(case, selection)?;
            self.add(prober.problem(), sample);
        }
        Ok(())
    }

    fn add(&mut self, problem: &Problem, sample: Rc<Sample>) {
        let models = self.fit(problem, &sample);
        if !models.is_empty() {
            let is_random = sample.selection == Selection::Random;
            self.runs.push(Observed { sample, models, is_random });
        }
    }

    /// Whether more runs would say little: one mistake is left with plenty of evidence, or none is.
    fn is_settled(&self) -> bool {
        let mut suspects = Tally::of_each_model(self);
        suspects.retain(Tally::is_uncontradicted);
        let Some(first) = suspects.first() else {
            return self.runs.len() >= RUNS_WITHOUT_A_SUSPECT;
        };
        suspects.iter().all(|suspect| suspect.mistake == first.mistake)
            && suspects.iter().any(|suspect| {
                let needs_random = suspect.mistake.precision == Precision::Condition;
                let runs = suspect.predicted.iter().map(|&run| &self.runs[run]);
                runs.filter(|run| run.is_random || !needs_random).count() >= PLENTY_OF_FAILURES
            })
    }
}

/// New random inputs on which a failure would be evidence for `condition`.
fn inputs_meeting(search: &InputSearch, condition: &ModelName) -> Vec<Arc<PreparedCase>> {
    let InputSearch { prober, inputs, .. } = search;
    let mut cases: Vec<Arc<PreparedCase>> = Vec::new();

    let crash = Behaviour { printed: b"", verdict: Verdict::Crashed };
    for number in 0..RARE_CONDITION_TRIES {
        for size in SIZES {
            let Some(case) = inputs.built_in(size, number) else { continue };
            if prober.has_tried(&case) || cases.iter().any(|other| other.run() == case.run()) {
                continue;
            }
            let puzzle = prober.problem().puzzle(&case.input);
            let models = puzzle.map_or(Vec::new(), |puzzle| puzzle.models(crash));
            if models.iter().any(|it| it.fit == Fit::Predicts && it.name() == *condition) {
                cases.push(case);
            }
            if cases.len() == MANY {
                return cases;
            }
        }
    }
    Vec::new()
}
