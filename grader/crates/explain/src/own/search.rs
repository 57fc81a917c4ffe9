//! Finds a failing input in one part of an instructor's own suite, and shrinks it.

use std::rc::Rc;
use std::sync::Arc;

use super::answers::fault;
use super::draws::{self, Draw, DrawTrial, Generated};
use super::fresh::{Candidate, FreshInputs};
use super::text::{self, TextTrial};
use super::{OwnGenerator, OwnPrograms, Viewer, is_template};
use crate::length;
use crate::probe::{Prober, Sample, Selection};
use crate::search::Failing;
use engine::build::CannotRun;
use engine::judge::PreparedCase;
use model::{Case, Culprit, Invocation, SuiteFault};

/// An input of at most this many bytes is small enough.
const TINY: usize = 16;
/// How many other failures are shrunk when the first does not become tiny.
const RESTARTS: usize = 3;
/// However slow the programs are to start, a search plans this share of its budget in inputs.
const FEWEST_INPUTS: u32 = 10;
/// How many more inputs are run to test a mistake's name.
const EVIDENCE_INPUTS: u32 = 120;

/// One hunt in one part.
pub struct Search<'a> {
    /// `None` if the part has only cases and a pool.
    fresh: Option<FreshInputs<'a>>,
    reference_fault: Option<SuiteFault>,
}

/// Runs the program on new inputs, and remembers the last that failed.
struct Trial<'t, 'a> {
    prober: &'t mut Prober<'a>,
    fresh: &'t mut FreshInputs<'a>,
    last_failure: Option<Rc<Sample>>,
}

/// A trial of inputs that are made from other draws.
struct Redraw<'r, 't, 'a> {
    trial: &'r mut Trial<'t, 'a>,
    generator: &'a OwnGenerator,
    seed: u64,
}

/// A trial of other texts for one case.
struct Rewrite<'r, 't, 'a> {
    trial: &'r mut Trial<'t, 'a>,
    template: &'r Case,
}

impl<'a> Search<'a> {
    /// A search in the prober's part.
    pub fn new(prober: &Prober<'a>, own: &'a OwnPrograms, viewer: Viewer) -> Search<'a> {
        match FreshInputs::new(prober.grader(), own, prober.part, viewer, prober.hunt.seed) {
            Ok(fresh) => Search { fresh, reference_fault: None },
            Err(fault) => Search { fresh: None, reference_fault: Some(fault) },
        }
    }

    /// The first failure, and the smallest that came of it. `None` if no input fails.
    pub fn find(&mut self, prober: &mut Prober<'a>) -> Result<Option<Failing>, CannotRun> {
        let Some(fresh) = &mut self.fresh else {
            let first = first_known_failure(prober)?;
            return Ok(first.map(|first| Failing { shrunk: first.clone(), first }));
        };
        let mut trial = Trial { prober, fresh, last_failure: None };
        let Some(mut failing) = trial.find_and_shrink()? else { return Ok(None) };
        if trial.fresh.has_unrecorded_inputs {
            failing.shrunk = trial.try_other_seeds(failing.shrunk);
        } else {
            failing.shrunk = trial.shrink_other_failures(failing.shrunk);
        }
        Ok(Some(failing))
    }

    /// The first failure, as it is. `None` if no input fails.
    pub fn any_failure(
        &mut self,
        prober: &mut Prober<'a>,
    ) -> Result<Option<Rc<Sample>>, CannotRun> {
        if let Some(fresh) = &mut self.fresh {
            let mut trial = Trial { prober, fresh, last_failure: None };
            if let Some((_, sample)) = trial.first_fresh_failure(1.0, usize::MAX) {
                return Ok(Some(sample));
            }
        }
        first_known_failure(prober)
    }

    /// Runs the program on more inputs of every style, as evidence for a mistake's name.
    pub fn probe_more(&mut self, prober: &mut Prober<'a>) {
        let Some(fresh) = &mut self.fresh else { return };
        prober.start_stage(1.0);
        let mut trial = Trial { prober, fresh, last_failure: None };
        for number in 0..EVIDENCE_INPUTS {
            if !trial.prober.is_spent()
                && let Some(candidate) = trial.fresh.next(number, EVIDENCE_INPUTS)
            {
                trial.fails_on(&candidate, Selection::Random);
            }
        }
    }

    /// What was wrong with the suite's own programs.
    pub fn into_faults(self) -> Vec<SuiteFault> {
        self.fresh.into_iter().flat_map(|fresh| fresh.faults).chain(self.reference_fault).collect()
    }
}

/// The shortest input that fails, of the suite's cases and its pool.
fn first_known_failure(prober: &mut Prober) -> Result<Option<Rc<Sample>>, CannotRun> {
    prober.start_stage(4.0);
    let mut visible: Vec<_> = prober.visible_cases().collect();
    // A kind is wanted because this part shows it, and another part may show another bug.
    visible.retain(|it| prober.wanted.is_none() || it.part.name == prober.part.name);
    let mut cases: Vec<_> = visible.into_iter().map(|it| (it.case, Selection::Chosen)).collect();
    for known in &prober.grader().suite.hunt.pool {
        if known.program == prober.part.program {
            let run = Invocation::new(&known.args, known.input.clone());
            let mut case = Case::new(String::new(), run, Some(known.answer.clone().into()));
            if let Some(first) = prober.part.cases().first() {
                case.expect.checking.clone_from(&first.expect.checking);
            }
            cases.push((Arc::new(PreparedCase::new(prober.problem(), &case)?), Selection::Random));
        }
    }
    cases.sort_by_key(|(case, _)| case.run().stdin.len());
    for (case, selection) in cases {
        let is_from_pool = selection == Selection::Random;
        if is_from_pool && prober.is_spent() {
            continue;
        }
        match prober.probe(case, selection) {
            Ok(sample) if prober.is_wanted(&sample) => return Ok(Some(sample)),
            Err(error) if !is_from_pool => return Err(error),
            _ => {}
        }
    }
    Ok(None)
}

impl<'a> Trial<'_, 'a> {
    fn find_and_shrink(&mut self) -> Result<Option<Failing>, CannotRun> {
        let fresh_failure = self.first_fresh_failure(1.0, usize::MAX);
        let mut best = None;
        if let Some((candidate, first)) = fresh_failure {
            best = Some(Failing { shrunk: self.shrink(Some(candidate), first.clone()), first });
        }
        let size = best.as_ref().map_or(usize::MAX, |best| length(&best.shrunk.case));
        if size > TINY
            && let Some(first) = first_known_failure(self.prober)?
        {
            let shrunk = self.shrink(None, first.clone());
            if length(&shrunk.case) < size {
                best = Some(Failing { shrunk, first });
            }
        }
        Ok(best)
    }

    /// Shrinking can stop at an input that is not small, where another failure would go further.
    fn shrink_other_failures(&mut self, mut best: Rc<Sample>) -> Rc<Sample> {
        for _ in 0..RESTARTS {
            let size = length(&best.case);
            if size <= TINY {
                break;
            }
            let Some((candidate, first)) = self.first_fresh_failure(0.2, 2 * size) else { break };
            let other = self.shrink(Some(candidate), first);
            if length(&other.case) < size {
                best = other;
            }
        }
        best
    }

    /// With no draws to shrink, only another seed can give a shorter input.
    fn try_other_seeds(&mut self, mut best: Rc<Sample>) -> Rc<Sample> {
        while let Some(shorter) = length(&best.case).checked_sub(1)
            && let Some((candidate, first)) = self.first_fresh_failure(0.5, shorter)
        {
            best = self.shrink(Some(candidate), first);
        }
        best
    }

    /// Tries new inputs of up to `longest` bytes, with `share` of the hunt's budget.
    fn first_fresh_failure(
        &mut self,
        share: f64,
        longest: usize,
    ) -> Option<(Candidate<'a>, Rc<Sample>)> {
        let each = self.prober.launch_cost + self.fresh.answer_cost;
        let budget = f64::from(self.prober.hunt.budget);
        let total = (budget * share / f64::from(each.min(FEWEST_INPUTS))).ceil() as u32;
        self.prober.start_stage(1.5 * f64::from(total * each) / budget);
        for number in 0..total {
            self.prober.charge(self.fresh.take_cost());
            if self.prober.is_spent() {
                break;
            }
            if let Some(candidate) = self.fresh.next(number, total)
                && candidate.input.text.len() <= longest
                && self.fails_on(&candidate, Selection::Random)
            {
                return Some((candidate, self.last_failure.clone()?));
            }
        }
        None
    }

    /// Shrinks the draws of a generated input, and then its text if there is a validator.
    fn shrink(&mut self, candidate: Option<Candidate<'a>>, first: Rc<Sample>) -> Rc<Sample> {
        let each = self.prober.launch_cost + self.fresh.answer_cost;
        let share = if each > FEWEST_INPUTS { 3.0 } else { 2.0 };
        let wanted = std::mem::replace(&mut self.prober.wanted, first.outcome.failure_kind());
        self.last_failure = Some(first.clone());
        if let Some(Candidate { input, origin: Some((generator, seed)), .. }) = candidate {
            self.prober.start_stage(share);
            draws::shrink(&mut Redraw { trial: self, generator, seed }, input);
        }
        let drawn = self.last_failure.clone().unwrap_or(first);
        let template = drawn.case.as_case();
        if self.fresh.grader.suite.validator.is_some()
            && is_template(&template)
            && let Ok(input) = std::str::from_utf8(&template.run.stdin)
        {
            self.prober.start_stage(share);
            text::shrink(&mut Rewrite { trial: self, template: &template }, input);
        }
        self.prober.wanted = wanted;
        self.last_failure.take().unwrap_or(drawn)
    }

    fn fails_on(&mut self, candidate: &Candidate<'a>, selection: Selection) -> bool {
        let case = self.fresh.admit(candidate);
        self.fails_case(case, selection)
    }

    fn fails_case(&mut self, case: Option<Arc<PreparedCase>>, selection: Selection) -> bool {
        self.prober.charge(self.fresh.take_cost());
        let Some(case) = case else { return false };
        match self.prober.probe(case.clone(), selection) {
            Ok(sample) if self.prober.is_wanted(&sample) => {
                self.last_failure = Some(sample);
                true
            }
            Err(CannotRun::Pending(why)) => {
                self.fresh.note(fault(Culprit::Checker, why, Some(&case.run().stdin)));
                false
            }
            _ => false,
        }
    }
}

impl DrawTrial for Redraw<'_, '_, '_> {
    fn make(&mut self, draws: &[Draw]) -> Option<Generated> {
        let Trial { prober, fresh, .. } = self.trial;
        prober.charge(1 + fresh.take_cost());
        // Simple draws can keep a loop that rejects repeats from ending, which is nobody's fault.
        let input = self.generator.replay(fresh.grader, self.seed, draws).ok()?;
        fresh.charge_for_making(self.generator, &input);
        Some(input)
    }

    fn fails(&mut self, input: &Generated) -> bool {
        let template = &self.generator.spec.template;
        let origin = Some((self.generator, self.seed));
        let input = Generated { text: input.text.clone(), draws: Vec::new() };
        self.trial.fails_on(&Candidate { input, template, origin }, Selection::Chosen)
    }

    fn is_spent(&self) -> bool {
        self.trial.prober.is_spent()
    }
}

impl TextTrial for Rewrite<'_, '_, '_> {
    fn fails(&mut self, input: &str) -> bool {
        let case = self.trial.fresh.answer(self.template, input.to_owned().into());
        self.trial.fails_case(case.ok(), Selection::Chosen)
    }

    fn is_spent(&self) -> bool {
        self.trial.prober.is_spent()
    }
}
