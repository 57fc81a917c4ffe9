//! Chooses the wrong programs for students' cases to catch: the suite's wrong examples, or else
//! mutants of the reference that one of the suite's cases catches.

use std::sync::Arc;

use model::text::quote;
use model::{Check, FailureKind, Limits, Outcome, Part, Pending, StudentCases, Tree};
use sandbox::fair;
use source::edits::EditKind;

use super::models::{Known, Models};
use super::mutants;
use crate::build::{self, CannotRun, Program, SANITIZER_FLAGS};
use crate::grade::reference::HandIn;
use crate::grade::{Grader, ReferenceSolution, Runner, Task};
use crate::judge::{PreparedCase, sanitizer};

/// With this, a variable that has no value holds the same on every machine. GCC has it from 12.
const FIXED_GARBAGE: &str = "-ftrivial-auto-var-init=pattern";
pub(super) const AT_FAULT: &str = "the suite is at fault";

/// What one part's cases are run against.
pub struct Targets {
    pub models: Models,
    pub wrong: Vec<Wrong>,
    /// The reference, built as its mutants are.
    control: Program,
}

/// One wrong program.
pub struct Wrong {
    pub origin: Origin,
    /// The places of the known inputs that catch it.
    pub caught_by: Vec<usize>,
}

pub enum Origin {
    /// With what the suite lets students be told about it.
    Example(Box<HandIn>, Option<String>),
    Mutant(Program, EditKind),
}

impl Grader {
    /// They are chosen when they are first needed.
    pub(super) fn targets(&self, task: &Task, spec: &StudentCases) -> Result<&Targets, Pending> {
        let targets = self.student_targets[task.part]
            .get_or_init(|| Targets::choose(self, self.part_of(task), spec));
        targets.as_ref().map_err(Pending::clone)
    }

    /// Why a part with `student_cases` cannot be scored. `None` for any other part.
    pub fn student_cases_fault(&self, task: &Task) -> Option<Pending> {
        let Check::StudentCases(spec) = &self.part_of(task).check else { return None };
        self.targets(task, spec).err()
    }
}

impl Targets {
    fn choose(grader: &Grader, part: &Part, spec: &StudentCases) -> Result<Targets, Pending> {
        let models = Models::of(grader, part, spec)?;
        let reference = reference_runner(grader, models.part())?;
        let (control, flags) = control(&reference)?;
        let mut targets = Targets { models, wrong: Vec::new(), control };
        for Known { case, .. } in &targets.models.known {
            if !targets.is_steady_on(grader, case)? {
                return Err(Pending::fault(format!(
                    "{AT_FAULT}: its reference is not deterministic, fails one of its cases, or has undefined behaviour"
                )));
            }
        }
        targets.wrong = targets.examples(grader, spec)?;
        if targets.wrong.is_empty() {
            targets.wrong = mutants::choose(
                &reference,
                &targets.models.known,
                &flags,
                checked_limits(targets.models.part()),
            )?;
        }
        Ok(targets)
    }

    /// Whether the reference gives this answer again, when built as its mutants are.
    pub fn is_steady_on(&self, grader: &Grader, case: &PreparedCase) -> Result<bool, Pending> {
        let part = self.models.part();
        let reference = reference_runner(grader, part)?;
        let again = reference.run_case(case, part.limits).map_err(as_fault)?;
        if again.outcome.failure_kind() == Some(FailureKind::WrongAnswer) {
            return Err(Pending::fault(format!(
                "{AT_FAULT}: its reference is not deterministic, or fails one of its cases"
            )));
        }
        let checked = reference
            .with_program(&self.control)
            .run_case(case, checked_limits(part))
            .map_err(as_fault)?;
        let is_reported =
            checked.run.as_ref().is_some_and(|it| sanitizer::Report::of(&it.execution).is_some());
        Ok(!is_failure(checked.outcome)? && !is_reported)
    }

    /// Whether the wrong program fails one of `cases`.
    pub fn is_caught(
        &self,
        grader: &Grader,
        wrong: &Wrong,
        cases: &[Arc<PreparedCase>],
    ) -> Result<bool, Pending> {
        let part = self.models.part();
        let (runner, limits) = match &wrong.origin {
            Origin::Example(hand_in, _) => (hand_in.runner(grader), part.limits),
            Origin::Mutant(program, _) => {
                return is_any_failed(
                    &reference_runner(grader, part)?.with_program(program),
                    cases,
                    checked_limits(part),
                );
            }
        };
        is_any_failed(&runner, cases, limits)
    }

    /// The wrong examples, but for those that no case of a student's could catch.
    fn examples(&self, grader: &Grader, spec: &StudentCases) -> Result<Vec<Wrong>, Pending> {
        let part = self.models.part();
        let mut all = Vec::new();
        for example in &spec.wrong_examples {
            let hand_in = HandIn::for_part(grader, example.files.clone(), part);
            let runner = hand_in.runner(grader);
            match runner.program() {
                Err(CannotRun::BuildFailed(_)) => continue,
                built => built.map_err(as_fault)?,
            };
            let mut caught_by = Vec::new();
            for (place, known) in self.models.known.iter().enumerate() {
                let limits =
                    if caught_by.is_empty() { part.limits } else { fair::shortened(part.limits) };
                caught_by.extend(
                    is_any_failed(&runner, std::slice::from_ref(&known.case), limits)?
                        .then_some(place),
                );
            }
            if !caught_by.is_empty() || !is_wrong_in_another_way(grader, &runner) {
                all.push(Wrong {
                    origin: Origin::Example(Box::new(hand_in), example.advice.clone()),
                    caught_by,
                });
            }
        }
        Ok(all)
    }
}

/// The reference under the sanitizers, and the flags for that. With those, undefined behaviour
/// fails on every machine, so no score depends on it.
fn control(reference: &Runner) -> Result<(Program, String), Pending> {
    let flags = [format!("{SANITIZER_FLAGS} {FIXED_GARBAGE}"), SANITIZER_FLAGS.to_owned()];
    let built = flags
        .into_iter()
        .find_map(|it| Some((checked_build(reference, &Tree::default(), &it)?, it)));
    built.ok_or_else(|| {
        let flag = quote("-fsanitize=address,undefined");
        Pending::missing_tool(format!(
            "the suite's reference does not build with {flag} on this machine"
        ))
    })
}

pub(super) fn checked_build(reference: &Runner, changed: &Tree, flags: &str) -> Option<Program> {
    let (sandbox, limits) = (&reference.grader.sandbox, reference.spec.limits);
    let mut program =
        build::rebuild(sandbox, reference.program().ok()?, changed, flags, limits).ok()?;
    program.env.extend(sanitizer::options());
    Some(program)
}

/// A sanitized build is a few times slower, and larger.
fn checked_limits(part: &Part) -> Limits {
    let time = part.limits.time.max(Limits::CASE.time);
    Limits { memory: part.limits.memory.max(Limits::CASE.memory), ..part.limits.with_time(time) }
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

fn reference_runner<'a>(grader: &'a Grader, part: &Part) -> Result<Runner<'a>, Pending> {
    let reference =
        ReferenceSolution::of(grader).ok_or_else(|| Pending::fault("there is no reference"))?;
    let runner = reference.runner(part)?;
    // Its own errors would quote its code.
    runner.program().map_err(|error| match error {
        CannotRun::Pending(pending) => pending,
        CannotRun::BuildFailed(_) => {
            Pending::fault(format!("{AT_FAULT}: its reference does not build"))
        }
    })?;
    Ok(runner)
}

fn is_any_failed(
    runner: &Runner,
    cases: &[Arc<PreparedCase>],
    limits: Limits,
) -> Result<bool, Pending> {
    for case in cases {
        if is_failure(runner.run_case(case, limits).map_err(as_fault)?.outcome)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_failure(outcome: Outcome) -> Result<bool, Pending> {
    if let Outcome::Pending(pending) = outcome { Err(pending) } else { Ok(outcome.is_failure()) }
}

pub(super) fn as_fault(error: CannotRun) -> Pending {
    match error {
        CannotRun::Pending(pending) => pending,
        CannotRun::BuildFailed(_) => {
            Pending::fault(format!("{AT_FAULT}: one of its programs does not build"))
        }
    }
}
