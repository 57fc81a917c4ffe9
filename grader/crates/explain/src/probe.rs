//! Runs the submission on one input after another, within a budget.
//!
//! The budget is counted in runs, weighted by what they are known to cost. It is not counted in
//! seconds, so that a seed gives the same result on a busy machine.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use rayon::prelude::*;

use super::{BUDGET, Hunt, length};
use engine::build::CannotRun;
use engine::grade::{Grader, Runner};
use engine::judge::PreparedCase;
use engine::problem::Problem;
use engine::problem::mistake::Behaviour;
use model::{CheckResult, Ending, FailureKind, Invocation, Limits, Outcome, Part, Verdict, Wait};
use sandbox::fair;

/// What a run that reaches its time limit is charged, for each second of that limit.
const RUNS_PER_SECOND: f64 = 300.0;
/// A long input is charged one more run for each this many bytes.
pub const BYTES_PER_RUN: usize = 4096;
/// A program answers an input of up to this many bytes at once, or never.
pub const SHORT_INPUT: usize = 4096;
/// The time that a native program gets for a short input.
const SHORT_TIME: Duration = Duration::from_millis(100);
/// What each run costs more if the shortest case takes longer than this. A program's class is the
/// only thing that a clock decides, and it matters only when a budget runs out.
const SLOW_CLASSES: [(Duration, u32); 2] =
    [(Duration::from_millis(15), 12), (Duration::from_millis(250), 100)];
/// Added to those times for each unit of a launch's cost.
const TIME_PER_LAUNCH: Duration = Duration::from_millis(8);
/// A stage is given up after this much CPU time, at the usual budget.
const CPU_PER_STAGE: Duration = Duration::from_secs(60);
/// How many bytes of an output are kept.
const KEPT_OUTPUT: usize = 256 << 10;
/// Most wrong programs fail early, so inputs are run ahead only after this many have been tried.
const SAMPLES_BEFORE_RUNNING_AHEAD: usize = 100;

/// How many nearby inputs come from each source.
const NEARBY_OF_EACH: usize = 12;

/// What the program did on one input.
#[derive(Clone)]
pub struct Sample {
    pub case: Arc<PreparedCase>,
    /// See [`Problem::size_of`].
    pub size: usize,
    pub outcome: Outcome,
    pub output: Bytes,
    /// Where the program read in `output`, if that is its stdout and a run showed it.
    pub waits: Option<Vec<Wait>>,
    pub selection: Selection,
    /// Whether a harness failed the run and printed no output to judge.
    is_output_unknown: bool,
}

/// How an input was chosen.
#[derive(Clone, Copy, PartialEq)]
pub enum Selection {
    /// At random, with no regard to earlier results.
    Random,
    /// By the suite's author, or by shrinking a failure.
    Chosen,
}

/// Which time limit short inputs get.
#[derive(Clone, Copy, PartialEq)]
pub enum Timing {
    /// A short one, so that a program that hangs is cheap to hunt in.
    Short,
    /// The suite's own.
    Full,
}

impl Sample {
    pub fn fails(&self) -> bool {
        self.outcome.is_failure()
    }

    pub fn timed_out(&self) -> bool {
        self.outcome.failure_kind() == Some(FailureKind::TimeLimit)
    }

    /// The run as the models of mistakes see it.
    pub fn behaviour(&self) -> Behaviour<'_> {
        // To a model, a run with no known output is the same as a crash.
        let verdict =
            if self.is_output_unknown { Verdict::Crashed } else { self.outcome.verdict() };
        Behaviour { printed: &self.output, verdict }
    }
}

/// Runs one program, with one list of arguments, on many inputs.
pub struct Prober<'a> {
    pub runner: &'a Runner<'a>,
    pub part: &'a Part,
    pub hunt: Hunt,
    /// What starting this program costs, where a native one costs 1.
    pub launch_cost: u32,
    pub timing: Timing,
    /// Whether a stage was given up.
    pub has_run_too_long: bool,

    /// See [`SLOW_CLASSES`].
    slowness: u32,
    runs_left: u32,
    stage_cpu: Duration,
    /// Every run so far, in order.
    pub samples: Vec<Rc<Sample>>,
    by_invocation: HashMap<Invocation, Rc<Sample>>,
    /// Results from [`Prober::run_ahead`], with the limits that they had.
    ahead: HashMap<Invocation, (Limits, CheckResult)>,
}

impl<'a> Prober<'a> {
    /// Fails if the program does not build.
    pub fn new(runner: &'a Runner<'a>, part: &'a Part, hunt: Hunt) -> Result<Self, CannotRun> {
        Ok(Prober {
            runner,
            part,
            hunt,
            launch_cost: runner.program()?.launch_cost(),
            timing: Timing::Short,
            has_run_too_long: false,
            slowness: 0,
            runs_left: 0,
            stage_cpu: Duration::ZERO,
            samples: Vec::new(),
            by_invocation: HashMap::new(),
            ahead: HashMap::new(),
        })
    }

    pub fn grader(&self) -> &'a Grader {
        self.runner.grader
    }

    pub fn problem(&self) -> &'a Problem {
        &self.runner.grader.problem
    }

    /// Times the shortest case, to find the program's class.
    pub fn allow_for_slowness(&mut self) -> Result<(), CannotRun> {
        let Some((_, case)) = self.visible_cases().next().filter(|it| length(&it.1) <= SHORT_INPUT)
        else {
            return Ok(());
        };
        let start = TIME_PER_LAUNCH * (self.launch_cost - 1);
        let mut least = Duration::MAX;
        // Load only ever adds time, so the least of a few runs is steady.
        for _ in 0..3 {
            let result = self.runner.run_case(&case, self.part.limits)?;
            let has_ended = !result
                .run
                .as_ref()
                .is_some_and(|it| matches!(it.execution.ending, Ending::Exceeded(_)));
            least = least.min(
                result.run.filter(|_| has_ended).map(|it| it.execution.cpu).unwrap_or_default(),
            );
            if least <= start + SLOW_CLASSES[0].0 {
                return Ok(());
            }
        }
        self.slowness =
            SLOW_CLASSES.iter().rfind(|(time, _)| least > start + *time).map_or(0, |it| it.1);
        self.timing = Timing::Full;
        Ok(())
    }

    /// Starts a stage that may use `share` times the hunt's budget.
    pub fn start_stage(&mut self, share: f64) {
        self.runs_left = (f64::from(self.hunt.budget) * share) as u32;
        self.stage_cpu = Duration::ZERO;
    }

    /// Whether the stage has used its budget.
    pub fn is_spent(&self) -> bool {
        self.runs_left == 0 || self.has_run_too_long
    }

    /// Takes so many runs from the stage's budget.
    pub fn charge(&mut self, runs: u32) {
        self.runs_left = self.runs_left.saturating_sub(runs);
    }

    /// The suite's valid cases that students may see, the shortest first.
    pub fn visible_cases(&self) -> impl Iterator<Item = (&'a Part, Arc<PreparedCase>)> + use<'a> {
        let grader = self.runner.grader;
        let mut tasks = Vec::new();
        for task in grader.tasks() {
            let part = grader.part_of(task);
            let Some(case) = task.case_in(part) else { continue };
            let is_alike = self.runner.is_for(part)
                && part.interactor.is_none()
                && !part.calls_functions()
                && case.run.args == self.part.cases()[0].run.args;
            if !part.hides(&case.name)
                && self.hunt.covers(part)
                && (is_alike || part.name == self.part.name)
            {
                tasks.push((case.run.stdin.len(), task));
            }
        }
        tasks.sort_by_key(|&(length, _)| length);
        // Grading has already reported any case that is not valid.
        tasks
            .into_iter()
            .filter_map(|(_, task)| Some((grader.part_of(task), grader.case_of(task)?.ok()?)))
    }

    /// Short inputs to test an explanation on: the visible cases, and some that the hunt made.
    pub fn nearby(&self) -> Vec<Arc<PreparedCase>> {
        let is_short = |case: &Arc<PreparedCase>| case.run().stdin.len() <= SHORT_INPUT;
        let visible = self.visible_cases().map(|(_, case)| case).take_while(is_short);
        let mut lists = vec![visible.collect::<Vec<_>>()];
        for fails in [true, false] {
            let samples = self.samples.iter().filter(|sample| sample.fails() == fails);
            lists.push(samples.map(|sample| sample.case.clone()).filter(is_short).collect());
        }
        // The lists take turns. Five has no factor in common with the number of steps, so the steps
        // visit every twelfth of a list, and the first few are already far apart.
        let mut cases = Vec::new();
        for step in 0..NEARBY_OF_EACH {
            let spread = step * 5 % NEARBY_OF_EACH;
            for list in &lists {
                cases.extend(list.get(spread * list.len() / NEARBY_OF_EACH).cloned());
            }
        }
        cases
    }

    pub fn has_tried(&self, case: &PreparedCase) -> bool {
        self.by_invocation.contains_key(case.run())
    }

    fn limits_for(&self, case: &PreparedCase) -> Limits {
        if self.timing == Timing::Full || case.run().stdin.len() > SHORT_INPUT {
            self.part.limits
        } else if self.launch_cost == 1 {
            self.part.limits.with_time(self.part.limits.time.min(SHORT_TIME))
        } else {
            fair::shortened(self.part.limits)
        }
    }

    /// Uses idle cores to run the cases that will be probed next.
    pub fn run_ahead(&mut self, cases: Vec<&PreparedCase>) {
        let runner = self.runner;
        let is_early = self.samples.len() < SAMPLES_BEFORE_RUNNING_AHEAD;
        if runner.grader.lanes == 1 || cases.len() == 1 || is_early || self.is_spent() {
            return;
        }
        let untried = cases.iter().filter(|case| !self.has_tried(case));
        let untried: Vec<_> = untried.map(|case| (case, self.limits_for(case))).collect();
        // A run that fails here is run again when it is probed, which reports the error.
        let results = untried.into_par_iter().filter_map(|(case, limits)| {
            Some((case.run().clone(), (limits, runner.run_case(case, limits).ok()?)))
        });
        self.ahead = results.collect();
    }

    /// Runs a case, unless it has been run already.
    pub fn probe(
        &mut self,
        case: Arc<PreparedCase>,
        selection: Selection,
    ) -> Result<Rc<Sample>, CannotRun> {
        if let Some(known) = self.by_invocation.get(case.run())
            && (case.expect == known.case.expect || self.problem().course.is_some())
        {
            return Ok(known.clone());
        }
        let limits = self.limits_for(&case);
        let sample = Rc::new(self.run(case, limits, selection)?);
        self.charge(self.launch_cost + self.slowness + extra_cost(&sample, limits));
        self.by_invocation.insert(sample.case.run().clone(), sample.clone());
        self.samples.push(sample.clone());
        Ok(sample)
    }

    /// Runs a sample's input again, under the suite's own limits.
    pub fn rerun(&mut self, sample: &Sample) -> Result<Sample, CannotRun> {
        self.run(sample.case.clone(), self.part.limits, Selection::Chosen)
    }

    /// Changes to the suite's time limit, for a program that has proved to be only slow.
    pub fn use_full_time(&mut self) {
        self.timing = Timing::Full;
        self.slowness = self.slowness.max(SLOW_CLASSES[0].1);
        self.samples.retain(|sample| !sample.timed_out());
        self.by_invocation.retain(|_, sample| !sample.timed_out());
    }

    fn run(
        &mut self,
        case: Arc<PreparedCase>,
        limits: Limits,
        selection: Selection,
    ) -> Result<Sample, CannotRun> {
        let result = match self.ahead.remove(case.run()) {
            Some((ahead_limits, result)) if ahead_limits == limits => result,
            _ => self.runner.run_case(&case, limits)?,
        };
        let mut output = Bytes::new();
        let mut waits = None;
        if let Some(run) = result.run {
            let stdout = case.answer_in(&run.execution);
            self.stage_cpu += run.execution.cpu;
            let share = f64::from(self.hunt.budget.max(BUDGET)) / f64::from(BUDGET);
            self.has_run_too_long |= self.stage_cpu > CPU_PER_STAGE.mul_f64(share);
            output = Bytes::copy_from_slice(&stdout[..stdout.len().min(KEPT_OUTPUT)]);
            waits = run.execution.waits;
        }
        let outcome = result.outcome;
        let is_output_unknown = output.is_empty()
            && !case.is_call()
            && outcome.failure_kind() == Some(FailureKind::WrongAnswer)
            && self.runner.program()?.is_harnessed();
        let size = self.problem().size_of(&case.input);
        Ok(Sample { case, size, outcome, output, waits, selection, is_output_unknown })
    }
}

/// What a run costs besides starting the program.
fn extra_cost(sample: &Sample, limits: Limits) -> u32 {
    match sample.outcome.failure_kind() {
        Some(FailureKind::TimeLimit) => (limits.time.as_secs_f64() * RUNS_PER_SECOND) as u32,
        Some(FailureKind::MemoryLimit | FailureKind::OutputLimit) => RUNS_PER_SECOND as u32 / 2,
        _ => (sample.case.run().stdin.len() / BYTES_PER_RUN) as u32,
    }
}
