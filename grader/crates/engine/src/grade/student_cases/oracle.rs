//! Turns an input into cases, with the reference's answers, or says why it catches nothing.

use std::sync::Arc;

use bytes::Bytes;
use model::text::{clip, decode, one_line, quote};
use model::{Case, Channel, Ending, FailureKind, Invocation, Limits, Outcome, Part, Pending, Tree};

use super::answers::Expected;
use super::fault::Fault;
use super::models::Models;
use crate::build::{self, Program, SANITIZER_FLAGS};
use crate::calls::{routines_used, steps_of};
use crate::grade::{Grader, ReferenceSolution, Runner};
use crate::judge::{PreparedCase, as_given, sanitizer};
use crate::problem::{Input, Scope};

/// With this, a variable that has no value holds the same on every machine. GCC has it from 12.
const FIXED_GARBAGE: &str = "-ftrivial-auto-var-init=pattern";
pub const NOT_RIGHT: &str = "the answer that you expect is not right for this input";
pub const NOT_COMPARED: &str = "its value is of a kind that cannot be compared";
const NOT_CLEAN: &str = "a right program crashes, hangs or reports an error on it";
const NOT_STEADY: &str = "its reference is not deterministic, or fails one of its cases";

/// The cases for one input, or a reason for the student.
pub type Answered = Result<Vec<Arc<PreparedCase>>, String>;

pub struct Oracle {
    pub models: Models,
    /// The reference, built as its mutants are, and the flags for that.
    control: Program,
    pub flags: String,
}

impl Oracle {
    /// Fails unless the reference passes the suite's own cases, under the sanitizers too.
    pub fn new(grader: &Grader, models: Models) -> Result<Oracle, Fault> {
        let (control, flags) = control(&models.reference(grader)?)?;
        let oracle = Oracle { models, control, flags };
        for known in &oracle.models.known {
            known.case.prove_golden(&grader.problem)?;
            if !oracle.is_steady_on(grader, &known.case)? {
                return Err(Fault::of_suite(
                    "its reference has undefined behaviour on one of its cases",
                ));
            }
        }
        Ok(oracle)
    }

    /// A case for each way in which the suite runs the program and allows `input`.
    pub fn answer(
        &self,
        grader: &Grader,
        input: &Bytes,
        expected: Option<&Expected>,
    ) -> Result<Answered, Fault> {
        let signatures =
            grader.suite.signatures.as_ref().filter(|_| self.models.vocabulary.is_some());
        if signatures.is_some_and(|it| routines_used(it, &decode(input)).is_err()) {
            return Ok(Err("it is no call that fits the functions".to_owned()));
        }
        let (mut cases, mut refusals) = (Vec::<Arc<PreparedCase>>::new(), Vec::new());
        for (part, template) in self.models.ways(input) {
            if cases.iter().any(|case| case.run().args == template.run.args) {
                continue;
            }
            let run = match allowed(grader, part, template, input)? {
                Ok(run) => run,
                Err(why) => {
                    refusals.push(format!("the task does not allow this input: {why}"));
                    continue;
                }
            };
            match self.clean_answer(grader, part, template, run)? {
                Err(why) => refusals.insert(0, why.to_owned()),
                Ok(case) => cases.push(Arc::new(case)),
            }
        }
        let Some(expected) = expected.filter(|_| !cases.is_empty()) else {
            return Ok(if cases.is_empty() { Err(refusals.swap_remove(0)) } else { Ok(cases) });
        };
        // One answer cannot be that for every list of arguments.
        for case in &cases {
            if is_right(grader, case, expected)? {
                return Ok(Ok(cases));
            }
        }
        Ok(Err(NOT_RIGHT.to_owned()))
    }

    /// A refusal, unless the reference ends as it does on the suite's own cases, with a right answer
    /// and no undefined behaviour.
    fn clean_answer(
        &self,
        grader: &Grader,
        part: &Part,
        template: &Case,
        run: Invocation,
    ) -> Result<Result<PreparedCase, &'static str>, Fault> {
        let reference =
            ReferenceSolution::of(grader).ok_or_else(|| Fault::of_suite("it has no reference"))?;
        let (case, ending) = match reference.case(part, template, run)? {
            Ok(both) => both,
            Err(failure) if failure.kind == FailureKind::WrongAnswer => {
                return Ok(Err(NOT_COMPARED));
            }
            Err(_) => return Ok(Err(NOT_CLEAN)),
        };
        let raised = |case: &PreparedCase| {
            let steps = steps_of(&decode(&case.golden)).filter(|_| case.is_call());
            Vec::from_iter(steps.into_iter().flatten().flat_map(|step| step.raised))
        };
        let known = || self.models.known.iter().map(|it| &*it.case);
        let stated =
            |other: &PreparedCase| other.expect.golden(&Channel::ExitStatus)?.bytes.clone();
        let is_usual_status = match ending {
            Ending::Exited(status @ 1..) => {
                known().filter_map(stated).any(|it| decode(&it).trim() == status.to_string())
            }
            _ => true,
        };
        let is_usual_error =
            raised(&case).iter().all(|kind| known().any(|it| raised(it).contains(kind)));
        // A checker that takes the suite's own answers may find that this input has none.
        let has_answer = || {
            !grader.problem.judge.runs_a_program()
                || known().next().is_none()
                || (0..2).any(|_| case.prove_golden(&grader.problem).is_ok())
        };
        let is_clean = is_usual_status
            && is_usual_error
            && sets_its_variables(&case)
            && has_answer()
            && self.is_steady_on(grader, &case)?;
        Ok(is_clean.then_some(case).ok_or(NOT_CLEAN))
    }

    /// Whether the reference gives this answer again, when built as its mutants are.
    fn is_steady_on(&self, grader: &Grader, case: &PreparedCase) -> Result<bool, Fault> {
        let (part, reference) = (self.models.part(), self.models.reference(grader)?);
        if failure_on(&reference, case, part.limits)? == Some(FailureKind::WrongAnswer) {
            return Err(Fault::of_suite(NOT_STEADY));
        }
        let checked = reference.with_program(&self.control);
        let run = grader.sandbox.run(&checked.job(&self.control, case, checked_limits(part)))?;
        Ok(sanitizer::Report::of(&run).is_none()
            && failure_on(&checked, case, checked_limits(part))?.is_none())
    }
}

/// A variable that an error left unset would stand for whatever else has its name, such as `eval`.
fn sets_its_variables(case: &PreparedCase) -> bool {
    let Some(steps) = steps_of(&decode(&case.golden)).filter(|_| case.is_call()) else {
        return true;
    };
    let statements = source::call::parse(&decode(&case.run().stdin)).unwrap_or_default();
    statements.iter().zip(steps).all(|(it, step)| it.target.is_none() || step.raised.is_empty())
}

/// How the program fails `case`. A checker that takes the right answer, and twice cannot even read
/// this one, has rejected it.
pub fn failure_on(
    runner: &Runner,
    case: &PreparedCase,
    limits: Limits,
) -> Result<Option<FailureKind>, Fault> {
    let run = || match runner.run_case(case, limits)?.outcome {
        Outcome::Pending(pending) => Err(Fault::from(pending)),
        outcome => Ok(outcome.failure_kind()),
    };
    run().or_else(|_| run()).or_else(|fault| {
        if_checker_works(runner.grader, case, fault).map(|()| Some(FailureKind::WrongAnswer))
    })
}

fn is_right(grader: &Grader, case: &PreparedCase, expected: &Expected) -> Result<bool, Fault> {
    let fits = || expected.fits(case, &grader.problem);
    fits()
        .or_else(|_| fits())
        .or_else(|fault| if_checker_works(grader, case, fault.into()).map(|()| false))
}

fn if_checker_works(grader: &Grader, case: &PreparedCase, fault: Fault) -> Result<(), Fault> {
    let problem = &grader.problem;
    if problem.judge.runs_a_program() && case.prove_golden(problem).is_ok() {
        Ok(())
    } else {
        Err(fault)
    }
}

/// The run of `input`, or of it without the spaces that nobody sees at the ends of its lines.
fn allowed(
    grader: &Grader,
    part: &Part,
    template: &Case,
    input: &Bytes,
) -> Result<Result<Invocation, String>, Fault> {
    let trimmed: String =
        decode(input).trim_end().lines().flat_map(|it| [it.trim_end(), "\n"]).collect();
    let mut texts = vec![input.clone(), trimmed.into()];
    texts.dedup();
    let mut objection = String::new();
    for stdin in texts {
        let run = as_given(&Invocation { stdin, ..template.run.clone() });
        let built_in = grader.problem.objection(&Input::new(run.clone()), Scope::Scored);
        let own = grader.validate(part, &run)?;
        if own.as_ref().is_some_and(|objection| objection.is_crash) {
            return Err(Fault::of_suite("its validator crashes or hangs on one of the cases"));
        }
        match built_in.or(own.map(|objection| objection.why)) {
            Some(why) => objection = one_line(&clip(&why, 200)),
            None => return Ok(Ok(run)),
        }
    }
    Ok(Err(objection))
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

pub fn checked_build(reference: &Runner, changed: &Tree, flags: &str) -> Option<Program> {
    let (sandbox, limits) = (&reference.grader.sandbox, reference.spec.limits);
    let mut program =
        build::rebuild(sandbox, reference.program().ok()?, changed, flags, limits).ok()?;
    program.env.extend(sanitizer::options());
    Some(program)
}

/// A sanitized build is a few times slower, and larger.
pub fn checked_limits(part: &Part) -> Limits {
    let time = part.limits.time.max(Limits::CASE.time);
    Limits { memory: part.limits.memory.max(Limits::CASE.memory), ..part.limits.with_time(time) }
}
