//! Finds a failing input in one part, and makes it as small as possible.

use std::rc::Rc;
use std::sync::Arc;
use std::vec::IntoIter;

use engine::build::CannotRun;
use engine::grade::Runner;
use engine::judge::PreparedCase;
use engine::problem::Draw;
use model::text::decode;
use model::{Case, Culprit, Invocation, Part};

use crate::draws::{self, DrawTrial, Generated};
use crate::inputs::{Inputs, NewInput, OwnPrograms, Style, fault, is_template};
use crate::probe::{Prober, SHORT_INPUT, Sample, Selection, Timing};
use crate::text::{self, TextTrial};
use crate::{Hunt, calls, length};

/// How many other failures are shrunk when the first does not become tiny.
const RESTARTS: usize = 3;
/// How many more inputs are run to test the name of an example's mistake.
const EVIDENCE_INPUTS: u32 = 120;
/// The draws of a larger input would take too much memory.
const LARGEST_TO_REDRAW: usize = 1_000_000;

/// Says whether a failing run shows the bug that is looked for.
pub type Shows<'a> = &'a dyn Fn(&Sample) -> bool;

/// One hunt in one part.
pub struct InputSearch<'a> {
    pub prober: Prober<'a>,
    pub inputs: Inputs<'a>,
    /// Whether [`InputSearch::losses`] found any.
    has_losses: bool,
}

/// A visible case that the program fails, and the points that it is worth.
pub struct Loss {
    pub sample: Rc<Sample>,
    pub points: f64,
}

/// A failing run to shrink.
struct Start<'a> {
    input: NewInput<'a>,
    sample: Rc<Sample>,
}

/// A failure as it was first seen, and after shrinking.
struct Failing {
    first: Rc<Sample>,
    shrunk: Rc<Sample>,
    /// Whether it came from a generator whose draws are not recorded.
    is_unrecorded: bool,
}

/// One of the suite's cases, or an input from its pool. Those count as random.
type Known = (Arc<PreparedCase>, Selection);

impl<'a> InputSearch<'a> {
    /// Fails if the program does not build.
    pub fn new(
        runner: &'a Runner<'a>,
        own: &'a OwnPrograms,
        part: &'a Part,
        hunt: Hunt,
    ) -> Result<Self, CannotRun> {
        let prober = Prober::new(runner.for_part(part), part, hunt)?;
        let inputs = Inputs::new(runner.grader, own, part, hunt);
        Ok(InputSearch { prober, inputs, has_losses: false })
    }

    /// Whether this search answers for the cases of `part`. A built-in generator serves every part.
    fn is_for(&self, part: &Part) -> bool {
        self.prober.problem().course.is_some() || part.name == self.prober.part.name
    }

    /// The short visible cases that fail.
    pub fn losses(&mut self) -> Result<Vec<Loss>, CannotRun> {
        self.prober.start_stage(0.5);
        let mut losses = Vec::new();
        for (part, case) in self.prober.visible_cases() {
            if self.prober.is_spent() || length(&case) > SHORT_INPUT {
                break;
            }
            if !self.is_for(part) {
                continue;
            }
            let sample = self.prober.probe(case, Selection::Chosen)?;
            if sample.fails() {
                // A bonus comes after everything that was required.
                let worth = if part.bonus { part.points / 1000.0 } else { part.points };
                losses.push(Loss { sample, points: worth / part.cases().len() as f64 });
            }
        }
        self.has_losses = !losses.is_empty();
        Ok(losses)
    }

    /// The first input that fails, as it is. Two threads each take one `half` of a hunt's inputs,
    /// and the first also takes the suite's cases.
    pub fn any_failure(&mut self, half: usize) -> Result<Option<Arc<PreparedCase>>, CannotRun> {
        let plan = self.plan(1.0);
        self.prober.start_stage(
            f64::from(plan.len() as u32 * self.cost_of_each()) / f64::from(self.prober.hunt.budget),
        );
        for (place, style) in plan.enumerate() {
            if place % 2 != half || self.prober.is_spent() {
                self.inputs.skip(style);
                continue;
            }
            let case = self.inputs.next(style, usize::MAX).map(|input| input.case);
            if let Some(sample) = self.failure_on(case, Selection::Random)? {
                return Ok(Some(sample.case.clone()));
            }
        }
        let known =
            &mut if half == 0 { self.known_cases(usize::MAX)? } else { Vec::new().into_iter() };
        Ok(self.known_failure(known, &|_| true)?.map(|start| start.input.case))
    }

    /// Up to `count` short inputs of every style, on which nothing has to be run.
    pub fn variety(&mut self, count: usize) -> Vec<Arc<PreparedCase>> {
        let known = self.known_cases(SHORT_INPUT).into_iter().flatten();
        let mut cases =
            Vec::from_iter(known.filter(|(_, it)| *it == Selection::Random).map(|it| it.0));
        cases.extend(self.new_inputs(count).into_iter().map(|input| input.case));
        source::edits::spread(cases, count)
    }

    /// About `count` new short inputs, of every style.
    pub fn new_inputs(&mut self, count: usize) -> Vec<NewInput<'a>> {
        let styles = self.inputs.plan(count as u32).into_iter();
        let inputs = styles.filter_map(|style| self.inputs.next(style, SHORT_INPUT));
        inputs.filter(|input| length(&input.case) <= SHORT_INPUT).collect()
    }

    /// `input` made smaller. `None` if the program passes it.
    pub fn smallest_like(
        &mut self,
        input: NewInput<'a>,
    ) -> Result<Option<Arc<PreparedCase>>, CannotRun> {
        let Some(sample) = self.failure_on(Some(input.case.clone()), Selection::Random)? else {
            return Ok(None);
        };
        Ok(Some(self.shrink(Start { input, sample }, &|_| true)?.shrunk.case.clone()))
    }

    /// The smallest input that shows a bug, run once more. `None` if no input does.
    pub fn smallest(&mut self, shows: Shows) -> Result<Option<Sample>, CannotRun> {
        let Some(Failing { first, shrunk, .. }) = self.find(shows)? else { return Ok(None) };
        // The failure must also happen under the suite's own time limit.
        let mut candidates = vec![&shrunk, &first];
        candidates.dedup_by(|a, b| Rc::ptr_eq(a, b));
        for candidate in candidates {
            let again = self.prober.rerun(candidate)?;
            if again.fails() {
                return Ok(Some(again));
            }
        }
        if self.prober.timing == Timing::Short && first.timed_out() {
            self.prober.use_full_time();
            return self.smallest(shows);
        }
        // A failure that comes and goes is still a failure.
        let remark = "it does not fail on every run";
        let mut unsteady = Sample::clone(&shrunk);
        unsteady.outcome = unsteady.outcome.noting(remark);
        Ok(Some(unsteady))
    }

    /// `sample` made smaller, and run under the suite's own limits. `None` if it passes under those.
    pub fn smallest_from(
        &mut self,
        sample: Rc<Sample>,
        shows: Shows,
    ) -> Result<Option<Sample>, CannotRun> {
        let Failing { shrunk, .. } = self.shrink(Start::of(sample), shows)?;
        Ok(Some(self.prober.rerun(&shrunk)?).filter(Sample::fails))
    }

    /// Runs the program on more inputs of every style, as evidence for a mistake's name.
    pub fn probe_more(&mut self) -> Result<(), CannotRun> {
        self.prober.start_stage(1.0);
        for style in self.inputs.plan(EVIDENCE_INPUTS) {
            if !self.prober.is_spent() {
                let case = self.inputs.next(style, usize::MAX).map(|input| input.case);
                self.failure_on(case, Selection::Random)?;
            }
        }
        Ok(())
    }

    /// Shrinks a new input that fails. Shrinking can stop at an input that is not small, so it then
    /// starts again from one of the suite's cases, and from other new inputs.
    fn find(&mut self, shows: Shows) -> Result<Option<Failing>, CannotRun> {
        let plan = &mut self.plan(1.0);
        let Some(start) = self.new_failure(plan, 1.0, usize::MAX, shows)? else {
            return self.find_in_known(shows);
        };
        let kind = start.sample.outcome.failure_kind();
        let shows = &|sample: &Sample| sample.outcome.failure_kind() == kind && shows(sample);
        let mut best = self.shrink(start, shows)?;
        // With no draws to shrink, only another seed can give a shorter input.
        while best.is_unrecorded
            && let Some(shorter) = best.shrunk.size.checked_sub(1)
            && let Some(start) = self.new_failure(&mut self.plan(0.5), 0.5, shorter, shows)?
        {
            best = self.shrink(start, shows)?;
        }
        if !self.is_tiny(&best) {
            let known = &mut self.known_cases(length(&best.shrunk.case).max(SHORT_INPUT))?;
            if let Some(start) = self.known_failure(known, shows)? {
                best.keep_smaller(self.shrink(start, shows)?);
            }
        }
        for _ in 0..RESTARTS {
            if self.is_tiny(&best) || best.is_unrecorded {
                break;
            }
            let (share, longest) =
                (self.inputs.tuning.restart_share, 2 * length(&best.shrunk.case));
            let Some(start) = self.new_failure(plan, share, longest, shows)? else { break };
            best.keep_smaller(self.shrink(start, shows)?);
        }
        Ok(Some(best))
    }

    /// Shrinks the shortest of the suite's cases that fail, and the next few if that may help.
    fn find_in_known(&mut self, shows: Shows) -> Result<Option<Failing>, CannotRun> {
        let known = &mut self.known_cases(usize::MAX)?;
        let Some(start) = self.known_failure(known, shows)? else { return Ok(None) };
        let mut best = self.shrink(start, shows)?;
        for _ in 1..RESTARTS {
            let has_shrunk = !Rc::ptr_eq(&best.first, &best.shrunk);
            if !has_shrunk || self.is_tiny(&best) || best.shrunk.size > self.inputs.tuning.large {
                break;
            }
            let Some(start) = self.known_failure(known, shows)? else { break };
            best.keep_smaller(self.shrink(start, shows)?);
        }
        Ok(Some(best))
    }

    fn is_tiny(&self, failing: &Failing) -> bool {
        failing.shrunk.size <= self.inputs.tuning.tiny
    }

    /// What one new input costs, with its answer and the program's run.
    fn cost_of_each(&self) -> u32 {
        self.prober.launch_cost + self.inputs.answer_cost
    }

    /// The styles of as many inputs as `share` of the budget pays for.
    fn plan(&self, share: f64) -> IntoIter<Style> {
        self.inputs.plan(self.inputs_in(share)).into_iter()
    }

    fn inputs_in(&self, share: f64) -> u32 {
        let each = self.cost_of_each().min(self.inputs.tuning.dearest);
        (f64::from(self.prober.hunt.budget) * share / f64::from(each)).ceil() as u32
    }

    /// Goes on through `plan`, with `share` of the budget. For `longest`, see [`Inputs::next`].
    fn new_failure(
        &mut self,
        plan: &mut IntoIter<Style>,
        share: f64,
        longest: usize,
        shows: Shows,
    ) -> Result<Option<Start<'a>>, CannotRun> {
        let tuning = self.inputs.tuning;
        let runs = f64::from(self.inputs_in(share) * self.cost_of_each()) * tuning.slack;
        self.prober.start_stage(runs / f64::from(self.prober.hunt.budget));
        while plan.len() > 0 && !self.prober.is_spent() {
            let batch =
                plan.take(tuning.batch).filter_map(|style| self.inputs.next(style, longest));
            let batch: Vec<_> = batch.collect();
            self.prober.run_ahead(batch.iter().map(|input| &*input.case).collect());
            for input in batch {
                if !self.prober.is_spent()
                    && let Some(sample) =
                        self.failure_on(Some(input.case.clone()), Selection::Random)?
                    && shows(&sample)
                {
                    return Ok(Some(Start { input, sample }));
                }
            }
            self.prober.charge(self.inputs.take_cost());
        }
        Ok(None)
    }

    /// The suite's visible cases and its pool, from the shortest up to `longest` bytes.
    fn known_cases(&self, longest: usize) -> Result<IntoIter<Known>, CannotRun> {
        let Prober { part, .. } = self.prober;
        // Where this part shows a bug, another part may show another.
        let visible = self.prober.visible_cases();
        let visible = visible.filter(|(other, _)| !self.has_losses || self.is_for(other));
        let mut cases: Vec<_> = visible.map(|(_, case)| (case, Selection::Chosen)).collect();
        for known in &self.prober.grader().suite.hunt.pool {
            if known.is_for(part) {
                let run = Invocation::new(&known.args, known.input.clone());
                let mut case = Case::new(String::new(), run, Some(known.answer.clone().into()));
                case.expect.checking.clone_from(&part.cases()[0].expect.checking);
                let case = PreparedCase::new(self.prober.problem(), &case)?;
                cases.push((Arc::new(case), Selection::Random));
            }
        }
        cases.sort_by_key(|(case, _)| length(case));
        cases.retain(|(case, _)| length(case) <= longest);
        Ok(cases.into_iter())
    }

    /// The next of `known` that shows the bug.
    fn known_failure(
        &mut self,
        known: &mut IntoIter<Known>,
        shows: Shows,
    ) -> Result<Option<Start<'a>>, CannotRun> {
        self.prober.start_stage(4.0);
        for (case, selection) in known {
            let is_from_pool = selection == Selection::Random;
            if is_from_pool && self.prober.is_spent() {
                continue;
            }
            match self.prober.probe(case, selection) {
                Ok(sample) if sample.fails() && shows(&sample) => {
                    return Ok(Some(Start::of(sample)));
                }
                Err(error) if !is_from_pool => return Err(error),
                _ => {}
            }
        }
        Ok(None)
    }

    /// Shrinks an input's draws, and then its text if it is a call or there is a validator. It keeps the kind of
    /// failure.
    fn shrink(&mut self, start: Start<'a>, shows: Shows) -> Result<Failing, CannotRun> {
        let share = if self.cost_of_each() > self.inputs.tuning.dearest { 3.0 } else { 2.0 };
        let first = start.sample.clone();
        let mut trial = Trial { search: self, shows, best: start, error: None };
        let draws = trial.draws();
        let is_unrecorded = draws.is_empty() && trial.best.input.origin.is_some();
        trial.search.prober.start_stage(share);
        draws::shrink(&mut trial, Generated { text: first.case.run().stdin.clone(), draws });
        let drawn = trial.best.sample.case.as_case();
        if trial.search.inputs.can_validate()
            && is_template(&drawn)
            && let Ok(input) = std::str::from_utf8(&drawn.run.stdin)
        {
            trial.search.prober.start_stage(share);
            text::shrink(&mut trial, input);
        }
        if let Some(shared) = trial.search.inputs.shared_by_calls() {
            trial.search.prober.start_stage(share);
            calls::shrink(&mut trial, shared, &decode(&drawn.run.stdin));
        }
        match trial.error {
            Some(error) => Err(error),
            None => Ok(Failing { first, shrunk: trial.best.sample, is_unrecorded }),
        }
    }

    /// The run of a new case, if there is a case and the program fails it.
    fn failure_on(
        &mut self,
        case: Option<Arc<PreparedCase>>,
        selection: Selection,
    ) -> Result<Option<Rc<Sample>>, CannotRun> {
        self.prober.charge(self.inputs.take_cost());
        let Some(case) = case else { return Ok(None) };
        match self.prober.probe(case.clone(), selection) {
            // An instructor's checker may fail on an input that none of the cases is like.
            Err(CannotRun::Pending(why)) if self.prober.problem().course.is_none() => {
                let fault = fault(Culprit::Checker, why, Some(&case.run().stdin));
                fault.add_to(&mut self.inputs.faults);
                Ok(None)
            }
            probed => Ok(Some(probed?).filter(|sample| sample.fails())),
        }
    }
}

impl Start<'_> {
    fn of(sample: Rc<Sample>) -> Self {
        Start { input: NewInput { case: sample.case.clone(), origin: None }, sample }
    }
}

impl Failing {
    fn keep_smaller(&mut self, other: Failing) {
        if other.shrunk.size < self.shrunk.size {
            *self = other;
        }
    }
}

/// Runs the program on a shrinker's inputs, and remembers the last that showed the bug.
struct Trial<'t, 'a> {
    search: &'t mut InputSearch<'a>,
    shows: Shows<'t>,
    best: Start<'a>,
    /// It ends the shrinking.
    error: Option<CannotRun>,
}

impl Trial<'_, '_> {
    /// The draws of a built-in assignment's input, or those that the suite's generator first made.
    fn draws(&self) -> Vec<Draw> {
        let NewInput { case, origin } = &self.best.input;
        match (origin, self.search.prober.problem().puzzle(&case.input)) {
            (Some(origin), _) => origin.draws.clone(),
            (None, Some(puzzle)) if puzzle.size() <= LARGEST_TO_REDRAW => puzzle.draws(),
            _ => Vec::new(),
        }
    }

    fn keep_if_failing(&mut self, case: Option<Arc<PreparedCase>>) -> bool {
        let kind = self.best.sample.outcome.failure_kind();
        match self.search.failure_on(case, Selection::Chosen) {
            Ok(Some(sample)) if sample.outcome.failure_kind() == kind && (self.shows)(&sample) => {
                self.best.input.case = sample.case.clone();
                self.best.sample = sample;
                return true;
            }
            Ok(_) => {}
            Err(error) => self.error = Some(error),
        }
        false
    }
}

impl DrawTrial for Trial<'_, '_> {
    fn make(&mut self, draws: &[Draw]) -> Option<Generated> {
        let InputSearch { prober, inputs, .. } = self.search;
        let input = inputs.replay(&self.best.input, draws);
        prober.charge(inputs.take_cost());
        input
    }

    fn fails(&mut self, input: &mut Generated) -> bool {
        let case = self.search.inputs.answer_replayed(&self.best.input, input.text.clone());
        let fails = self.keep_if_failing(case);
        if fails && self.best.input.origin.is_none() {
            // This leaves out draws that made nothing, such as an edge to a node that has gone.
            input.draws = self.draws();
        }
        fails
    }

    fn is_spent(&self) -> bool {
        self.error.is_some() || self.search.prober.is_spent()
    }
}

impl TextTrial for Trial<'_, '_> {
    fn fails(&mut self, input: &str) -> bool {
        let template = self.best.sample.case.as_case();
        let case = self.search.inputs.answer_changed(&template, input);
        self.keep_if_failing(case.ok())
    }

    fn is_spent(&self) -> bool {
        DrawTrial::is_spent(self)
    }
}
