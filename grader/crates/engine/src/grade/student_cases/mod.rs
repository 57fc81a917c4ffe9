//! Scores the cases that a student wrote, by the share of wrong programs that they catch.
//!
//! # Design
//!
//! The wrong programs are chosen once, from the suite alone, so every student meets the same ones.
//! A student's input runs the reference, so it is data and never code: a call may hold only
//! literals and the suite's own functions. Nothing that the reference printed reaches the student.

mod advice;
mod mutants;
mod read;
mod wrong;

use std::sync::Arc;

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
use crate::calls::steps_of;
use crate::judge::{PreparedCase, as_given};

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
    let mut written = read::cases(files, spec, targets.functions.as_ref());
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
            Ok(case) => cases.push(case),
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

/// The student's case with the reference's answer. The inner error is for the student.
fn answered(
    grader: &Grader,
    targets: &Targets,
    written: &Written,
) -> Result<Result<Arc<PreparedCase>, String>, Pending> {
    let input = match &written.input {
        Ok(input) => input.clone(),
        Err(why) => return Ok(Err(why.clone())),
    };
    let (part, template) = targets.template_for(&input);
    let run = as_given(&Invocation { stdin: input, ..template.run.clone() });
    let built_in = grader
        .problem
        .objection(&crate::problem::Input::new(run.clone()), crate::problem::Scope::Scored);
    if let Some(why) = built_in.or(grader.objection(part, &run)?) {
        return Ok(Err(format!(
            "the task does not allow this input: {}",
            one_line(&clip(&why, 200))
        )));
    }
    let Some(case) = clean_answer(grader, targets, part, template, run)? else {
        return Ok(Err(NOT_CLEAN.to_owned()));
    };
    if let Some(expected) = &written.expected
        && !expected.fits(&case, &grader.problem)?
    {
        return Ok(Err("the answer that you expect is not right for this input".to_owned()));
    }
    Ok(Ok(Arc::new(case)))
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
    let known = || targets.known.iter().map(|it| &*it.case);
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
