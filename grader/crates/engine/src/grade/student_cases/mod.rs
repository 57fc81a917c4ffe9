//! Scores the cases that a student wrote, by the share of wrong programs that they catch.
//!
//! # Design
//!
//! The wrong programs are chosen once, from the suite alone, so every student meets the same ones.
//! A student's input runs the reference, so it is data and never code: a call may hold only
//! literals and the suite's own functions. Nothing that the reference printed reaches the student.

mod advice;
mod models;
mod mutants;
mod read;
mod wrong;

use std::sync::Arc;

use bytes::Bytes;
use model::text::{clip, count, decode, one_line};
use model::{
    Case, CheckResult, Ending, GradingNotice, Invocation, Outcome, Part, Pending, StudentCases,
    Work,
};
pub use read::has_files;
use read::{MOST_CASES, Written};
pub(super) use wrong::Targets;

use super::{Grader, ReferenceSolution, Runner, Task};
use crate::build::CannotRun;
use crate::calls::{routines_used, steps_of};
use crate::judge::{PreparedCase, as_given};
use crate::problem::{Input, Scope};

/// How many cases that catch nothing are named.
const MOST_NOTES: usize = 10;
const NOT_CLEAN: &str = "a right program crashes, hangs or reports an error on it";

pub fn check(runner: &Runner, task: &Task, spec: &StudentCases) -> Result<CheckResult, CannotRun> {
    let grader = runner.grader;
    let part = grader.part_of(task);
    let Work::Sources(files) = &runner.submission.work else {
        runner.program()?;
        return Ok(CheckResult::without_run(none_found(spec)));
    };
    let targets = grader.targets(task, spec)?;
    let mut written = read::cases(files, spec, targets.models.functions.as_ref());
    if written.is_empty() {
        return Ok(CheckResult::without_run(none_found(spec)));
    }
    let mut notes = Vec::new();
    if let Some(first) = written.get(MOST_CASES) {
        notes.push(format!(
            "only {MOST_CASES} of your cases are run, and {} is the first left out",
            first.name
        ));
        written.truncate(MOST_CASES);
    }
    let mut cases = Vec::new();
    for case in &written {
        match answered(grader, targets, case)? {
            Ok(runs) => cases.extend(runs),
            Err(why) => notes.push(format!("{} catches nothing: {why}", case.name)),
        }
    }
    let mut missed = Vec::new();
    for wrong in &targets.wrong {
        if !targets.is_caught(grader, wrong, &cases)? {
            missed.push(wrong);
        }
    }
    let (all, caught) = (targets.wrong.len(), targets.wrong.len() - missed.len());
    let summary = format!(
        "with {}, you catch {caught} of {}",
        count(written.len(), "case"),
        count(all, "wrong program")
    );
    let mut outcome = match missed.is_empty() {
        true => Outcome::passed().noting(&summary),
        false => Outcome::wrong(summary).with_credit(caught as f64 / all as f64),
    };
    for advice in advice::for_missed(&missed, targets, &cases) {
        outcome = outcome.noting(&advice);
    }
    notes.truncate(if part.hidden { 0 } else { MOST_NOTES });
    let notices = notes.into_iter().map(|note| GradingNotice::StudentCase(note).into()).collect();
    Ok(CheckResult { notices, ..CheckResult::without_run(outcome) })
}

fn none_found(spec: &StudentCases) -> Outcome {
    Outcome::wrong(format!("you handed in no case that matches {}", spec.pattern))
}

/// The student's case with the reference's answer, in each way that the suite runs the program and
/// allows it. The inner error is for the student.
fn answered(
    grader: &Grader,
    targets: &Targets,
    written: &Written,
) -> Result<Result<Vec<Arc<PreparedCase>>, String>, Pending> {
    let input = match &written.input {
        Ok(input) => input,
        Err(why) => return Ok(Err(why.clone())),
    };
    if let Some(signatures) =
        grader.suite.signatures.as_ref().filter(|_| targets.models.functions.is_some())
        && routines_used(signatures, &decode(input)).is_err()
    {
        return Ok(Err("its arguments do not fit the function".to_owned()));
    }
    let (mut cases, mut refusals) = (Vec::<Arc<PreparedCase>>::new(), Vec::new());
    for (part, template) in targets.models.ways(input) {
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
        match (clean_answer(grader, targets, part, template, run)?, &written.expected) {
            (None, _) => refusals.insert(0, NOT_CLEAN.to_owned()),
            (Some(case), Some(expected)) if !expected.fits(&case, &grader.problem)? => {
                refusals
                    .insert(0, "the answer that you expect is not right for this input".to_owned());
            }
            (Some(case), _) => cases.push(Arc::new(case)),
        }
    }
    Ok(if cases.is_empty() { Err(refusals.swap_remove(0)) } else { Ok(cases) })
}

/// The run of `input`, or of it without the spaces that nobody sees at the ends of its lines.
fn allowed(
    grader: &Grader,
    part: &Part,
    template: &Case,
    input: &Bytes,
) -> Result<Result<Invocation, String>, Pending> {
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
            return Err(Pending::fault(
                "the suite is at fault: its validator crashes or hangs on a case of this student's",
            ));
        }
        match built_in.or(own.map(|objection| objection.why)) {
            Some(why) => objection = one_line(&clip(&why, 200)),
            None => return Ok(Ok(run)),
        }
    }
    Ok(Err(objection))
}

/// `None` unless the reference answers as it answers the suite's own cases, and with no undefined behaviour.
fn clean_answer(
    grader: &Grader,
    targets: &Targets,
    part: &Part,
    template: &Case,
    run: Invocation,
) -> Result<Option<PreparedCase>, Pending> {
    let reference =
        ReferenceSolution::of(grader).ok_or_else(|| Pending::fault("there is no reference"))?;
    let Ok((case, ending)) = reference.case(part, template, run)? else { return Ok(None) };
    let raised = |case: &PreparedCase| {
        let steps = steps_of(&decode(&case.golden)).filter(|_| case.is_call()).unwrap_or_default();
        Vec::from_iter(steps.into_iter().flat_map(|step| step.raised))
    };
    let known = || targets.models.known.iter().map(|it| &*it.case);
    let stated =
        |other: &PreparedCase| other.expect.golden(&model::Channel::ExitStatus)?.bytes.clone();
    let is_usual_status = match ending {
        Ending::Exited(status @ 1..) => {
            known().filter_map(stated).any(|it| decode(&it).trim() == status.to_string())
        }
        _ => true,
    };
    let is_usual_error =
        raised(&case).iter().all(|kind| known().any(|it| raised(it).contains(kind)));
    if !is_usual_status || !is_usual_error {
        return Ok(None);
    }
    Ok(targets.is_steady_on(grader, &case)?.then_some(case))
}
