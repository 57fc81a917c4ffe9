//! Runs the submission on one input after another, within a budget.
//!
//! The budget is counted in runs, weighted by what they are known to cost, and not in seconds,
//! so that a seed gives the same result on a busy machine.

use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use bytes::Bytes;
use rayon::prelude::*;

use super::Hunt;
use crate::courses::{Course, Puzzle};
use crate::grade::{Attempt, CheckResult, PreparedCase};
use crate::model::{Judgement, Limits, Verdict};
use crate::problem::mistake::Behaviour;
use crate::problem::{Recipe, Scope};
use crate::sandbox::fair;

/// What a run that reaches its time limit is charged, for each second of that limit.
const RUNS_PER_SECOND: f64 = 300.0;
const BYTES_PER_RUN: usize = 4096;
/// An input up to this long is answered at once, or never.
const SHORT_INPUT: usize = 4096;
const AT_ONCE: Duration = Duration::from_millis(200);
/// Ends each stage for a program that is slow on every input.
const CPU_PER_STAGE: Duration = Duration::from_secs(20);

pub struct Sample {
    pub standard: Rc<PreparedCase>,
    pub judgement: Judgement,
    pub output: Bytes,
    /// Whether it was chosen without regard to any earlier result.
    pub is_independent: bool,
    /// Whether a harness gave a reason for failing it in place of any output.
    pub is_withheld: bool,
}

impl Sample {
    pub fn fails(&self) -> bool {
        self.judgement.verdict.is_failure()
    }

    pub fn size(&self) -> usize {
        self.standard.problem.as_ref().map_or(0, |problem| problem.size())
    }

    pub fn behaviour(&self) -> Behaviour<'_> {
        // Where a harness refused the result, the program's output is no more known than a crashed one's.
        let verdict = if self.is_withheld { Verdict::Crashed } else { self.judgement.verdict };
        Behaviour { printed: &self.output, verdict }
    }
}

pub struct Prober<'a> {
    attempt: &'a Attempt<'a>,
    args: &'a [String],
    limits: Limits,
    pub hunt: Hunt,
    /// What starting this program costs, where a native one costs 1.
    pub pace: u32,
    /// Whether short inputs get a short time limit.
    pub is_hasty: bool,
    left: u32,
    cpu: Duration,
    pub samples: Vec<Rc<Sample>>,
    by_input: HashMap<Bytes, Rc<Sample>>,
    ahead: HashMap<Bytes, (Limits, CheckResult)>,
}

impl<'a> Prober<'a> {
    pub fn new(
        attempt: &'a Attempt<'a>,
        args: &'a [String],
        limits: Limits,
        hunt: Hunt,
    ) -> Result<Self, Judgement> {
        let pace = attempt.program()?.pace();
        let (samples, by_input, ahead) = Default::default();
        Ok(Prober {
            attempt,
            args,
            limits,
            hunt,
            pace,
            is_hasty: true,
            left: 0,
            cpu: Duration::ZERO,
            samples,
            by_input,
            ahead,
        })
    }

    pub fn assignment(&self) -> Option<&'static dyn Course> {
        self.attempt.grader.referee.assignment
    }

    /// Starts a stage, with `share` of the budget.
    pub fn allow(&mut self, share: f64) {
        self.left = (f64::from(self.hunt.budget) * share) as u32;
        self.cpu = Duration::ZERO;
    }

    pub fn is_spent(&self) -> bool {
        self.left == 0
            || self.cpu
                > CPU_PER_STAGE.mul_f64(f64::from(self.hunt.budget) / f64::from(super::BUDGET))
    }

    /// A large input takes time to make and solve, even if it is then never run.
    pub fn charge_for_making(&mut self, problem: &dyn Puzzle) {
        self.left = self.left.saturating_sub((problem.size() / BYTES_PER_RUN) as u32);
    }

    /// `None` for an input that is outside the hunt's scope.
    pub fn admit(&self, problem: Box<dyn Puzzle>) -> Option<Rc<PreparedCase>> {
        let is_allowed = self.hunt.scope == Scope::Advisory || problem.objection().is_none();
        is_allowed.then(|| Rc::new(PreparedCase::of(problem, self.args)))
    }

    /// The `number`th random input of a size.
    pub fn random(&self, size: u32, number: u32) -> Option<Rc<PreparedCase>> {
        let assignment = self.assignment()?;
        let styles = assignment.styles();
        // Every other input varies everything, and the rest take the styles in turn.
        let style = if number.is_multiple_of(2) {
            styles[styles.len() - 1]
        } else {
            styles[number as usize / 2 % styles.len()]
        };
        let recipe = Recipe {
            size,
            style: style.to_owned(),
            args: self.args.to_vec(),
            scope: self.hunt.scope,
        };
        let seed = self
            .hunt
            .seed
            .wrapping_mul(1 << 40)
            .wrapping_add(u64::from(size) << 24 | u64::from(number));
        self.admit(assignment.follow(&recipe, seed ^ self.hunt.seed >> 24).ok()?)
    }

    /// The suite's cases that students may see, the shortest first.
    pub fn visible_cases(&self) -> impl Iterator<Item = Rc<PreparedCase>> + use<'a> {
        let (grader, scope) = (self.attempt.grader, self.hunt.scope);
        let cases = grader.suite.cases().filter(|(part, case)| {
            !part.hidden
                && (!part.advisory || scope == Scope::Advisory)
                && case.run.args == self.args
        });
        let mut cases: Vec<_> = cases.map(|(_, case)| case).collect();
        cases.sort_by_key(|case| case.run.stdin.len());
        cases.into_iter().filter_map(|case| grader.referee.standard(case).ok().map(Rc::new))
    }

    pub fn has_tried(&self, standard: &PreparedCase) -> bool {
        self.by_input.contains_key(&standard.input)
    }

    fn limits_for(&self, standard: &PreparedCase) -> Limits {
        match (self.is_hasty && standard.input.len() <= SHORT_INPUT, self.pace) {
            (true, 1) => self.limits.with_time(self.limits.time.min(AT_ONCE)),
            (true, _) => fair::shortened(self.limits),
            (false, _) => self.limits,
        }
    }

    /// Runs inputs side by side that will next be probed in turn. Most wrong programs fail early,
    /// where this would be wasted, so it waits until many inputs have passed.
    pub fn run_ahead(&mut self, standards: &[Rc<PreparedCase>]) {
        if self.attempt.grader.lanes == 1 || self.samples.len() < 100 || self.is_spent() {
            return;
        }
        let due = standards.iter().filter(|it| !self.has_tried(it));
        let (due, attempt): (Vec<_>, _) =
            (due.map(|it| (&**it, self.limits_for(it))).collect(), self.attempt);
        let run = |(standard, limits): (&PreparedCase, _)| {
            Some((standard.input.clone(), (limits, attempt.try_input(standard, limits).ok()?)))
        };
        self.ahead = due.into_par_iter().filter_map(run).collect();
    }

    /// Runs an input, unless it has been run already.
    pub fn probe(
        &mut self,
        standard: Rc<PreparedCase>,
        is_independent: bool,
    ) -> Result<Rc<Sample>, Judgement> {
        if let Some(known) = self.by_input.get(&standard.input) {
            return Ok(known.clone());
        }
        let limits = self.limits_for(&standard);
        let sample = Rc::new(Sample { is_independent, ..self.run(standard, limits)? });
        let cost = match sample.judgement.verdict {
            Verdict::TimeLimit => (limits.time.as_secs_f64() * RUNS_PER_SECOND) as u32,
            Verdict::MemoryLimit | Verdict::OutputLimit => RUNS_PER_SECOND as u32 / 2,
            _ => (sample.standard.input.len() / BYTES_PER_RUN) as u32,
        };
        self.left = self.left.saturating_sub(self.pace + cost);
        self.by_input.insert(sample.standard.input.clone(), sample.clone());
        self.samples.push(sample.clone());
        Ok(sample)
    }

    /// The same input under the suite's own limits, if it fails there too.
    pub fn confirm(&mut self, sample: &Sample) -> Result<Option<Sample>, Judgement> {
        Ok(Some(self.run(sample.standard.clone(), self.limits)?).filter(Sample::fails))
    }

    /// Drops what the short limit made of a program that has proved to be merely slow.
    pub fn forget_timeouts(&mut self) {
        self.samples.retain(|sample| sample.judgement.verdict != Verdict::TimeLimit);
        self.by_input.retain(|_, sample| sample.judgement.verdict != Verdict::TimeLimit);
    }

    fn run(&mut self, standard: Rc<PreparedCase>, limits: Limits) -> Result<Sample, Judgement> {
        const KEPT: usize = 256 << 10;
        let outcome = match self.ahead.remove(&standard.input).filter(|(used, _)| *used == limits) {
            Some((_, outcome)) => outcome,
            None => self.attempt.try_input(&standard, limits)?,
        };
        let mut output = Bytes::new();
        if let Some((_, run)) = outcome.trial {
            self.cpu += run.cpu;
            output = Bytes::copy_from_slice(&run.stdout[..run.stdout.len().min(KEPT)]);
        }
        let is_withheld = output.is_empty()
            && outcome.judgement.verdict == Verdict::WrongAnswer
            && self.attempt.program()?.is_harnessed();
        Ok(Sample {
            standard,
            judgement: outcome.judgement,
            output,
            is_independent: false,
            is_withheld,
        })
    }
}
