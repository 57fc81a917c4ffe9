//! Chooses the wrong programs for students' cases to catch: the suite's wrong examples, or else
//! mutants of the reference that one of the suite's cases catches.

use std::sync::Arc;

use model::{Check, FailureKind, Limits, Part, Pending, StudentCases};
use source::edits::EditKind;

use super::fault::Fault;
use super::models::{Known, Models};
use super::mutants;
use super::oracle::{Oracle, checked_limits, failure_on};
use crate::build::{CannotRun, Program};
use crate::grade::reference::HandIn;
use crate::grade::{Grader, Runner, Task};
use crate::judge::PreparedCase;

/// How often an example runs on each of the first few known inputs, to show that it is deterministic.
const REPEATS: usize = 3;
const REPEATED_INPUTS: usize = 6;

/// What one part's cases are run against.
pub struct Targets {
    pub oracle: Oracle,
    /// The suite's own inputs, as they would run if a student handed them in. So whatever they
    /// catch, a student can catch.
    pub known: Vec<Known>,
    pub wrong: Vec<Wrong>,
}

/// One wrong program.
pub struct Wrong {
    pub origin: Origin,
    /// The places of the known inputs that catch it.
    pub caught_by: Vec<usize>,
}

pub enum Origin {
    Example {
        name: String,
        hand_in: Box<HandIn>,
        /// What the suite lets students be told about it.
        advice: Option<String>,
    },
    Mutant(Program, EditKind),
}

impl Grader {
    /// They are chosen when they are first needed.
    pub(super) fn targets(&self, task: &Task, spec: &StudentCases) -> Result<&Targets, Fault> {
        let targets = self.student_targets[task.part]
            .get_or_init(|| Targets::choose(self, self.part_of(task), spec));
        targets.as_ref().map_err(Fault::clone)
    }

    /// For a part with `student_cases`: the names of the wrong examples that it leaves out, or why
    /// it cannot be scored. The error is only for the staff.
    pub fn examples_left_out(&self, task: &Task) -> Result<Vec<&str>, Pending> {
        let Check::StudentCases(spec) = &self.part_of(task).check else { return Ok(Vec::new()) };
        let wrong = &self.targets(task, spec).map_err(|fault| fault.for_staff)?.wrong;
        let is_used = |example: &str| {
            wrong
                .iter()
                .any(|it| matches!(&it.origin, Origin::Example { name, .. } if name == example))
        };
        Ok(spec
            .wrong_examples
            .iter()
            .map(|it| it.name.as_str())
            .filter(|it| !is_used(it))
            .collect())
    }
}

impl Targets {
    fn choose(grader: &Grader, part: &Part, spec: &StudentCases) -> Result<Targets, Fault> {
        let oracle = Oracle::new(grader, Models::of(grader, part, spec)?)?;
        let mut known: Vec<Known> = Vec::new();
        for &Known { ref case, is_hidden } in &oracle.models.known {
            for case in oracle.answer(grader, &case.run().stdin, None)?.unwrap_or_default() {
                if known.iter().all(|other| other.case.run() != case.run()) {
                    known.push(Known { case, is_hidden });
                }
            }
        }
        let mut wrong = examples(grader, oracle.models.part(), spec, &known)?;
        if wrong.is_empty() {
            let limits = checked_limits(oracle.models.part());
            wrong =
                mutants::choose(&oracle.models.reference(grader)?, &known, &oracle.flags, limits)?;
        }
        Ok(Targets { oracle, known, wrong })
    }

    /// Whether the wrong program fails one of `cases`.
    pub fn is_caught(
        &self,
        grader: &Grader,
        wrong: &Wrong,
        cases: &[Arc<PreparedCase>],
    ) -> Result<bool, Fault> {
        let part = self.oracle.models.part();
        let (runner, limits): (Runner, Limits) = match &wrong.origin {
            Origin::Example { hand_in, .. } => (hand_in.runner(grader), part.limits),
            Origin::Mutant(program, _) => {
                (self.oracle.models.reference(grader)?.with_program(program), checked_limits(part))
            }
        };
        for case in cases {
            if failure_on(&runner, case, limits)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The wrong examples, but for those that no case of a student's could catch.
fn examples(
    grader: &Grader,
    part: &Part,
    spec: &StudentCases,
    known: &[Known],
) -> Result<Vec<Wrong>, Fault> {
    let mut all = Vec::new();
    for example in &spec.wrong_examples {
        let hand_in = HandIn::for_part(grader, example.files.clone(), part);
        let runner = hand_in.runner(grader);
        match runner.program() {
            Err(CannotRun::BuildFailed(_)) => continue,
            built => built?,
        };
        let mut caught_by = Vec::new();
        for (place, Known { case, .. }) in known.iter().enumerate() {
            let failure = failure_on(&runner, case, part.limits)?;
            caught_by.extend(failure.map(|_| place));
            // Each further time-out would cost as much, and only the advice needs it.
            if failure == Some(FailureKind::TimeLimit) {
                break;
            }
            for _ in 1..if place < REPEATED_INPUTS { REPEATS } else { 0 } {
                if failure_on(&runner, case, part.limits)?.is_some() != failure.is_some() {
                    return Err(Fault::of_suite("one of its wrong examples is not deterministic"));
                }
            }
        }
        if !caught_by.is_empty() || !is_wrong_in_another_way(grader, &runner) {
            let (name, advice) = (example.name.clone(), example.advice.clone());
            let origin = Origin::Example { name, hand_in: Box::new(hand_in), advice };
            all.push(Wrong { origin, caught_by });
        }
    }
    Ok(all)
}

/// Whether it breaks a rule or fails another kind of check, as with a leak or a large case.
fn is_wrong_in_another_way(grader: &Grader, runner: &Runner) -> bool {
    let whole = Runner::new(grader, runner.submission);
    let mut tasks = grader.tasks().iter().filter(|task| {
        let part = grader.part_of(task);
        !part.advisory && !matches!(part.check, Check::StudentCases(_))
    });
    !whole.describe_submission().violations.is_empty()
        || tasks.any(|task| whole.check(task, grader.part_of(task).limits).outcome.is_failure())
}
