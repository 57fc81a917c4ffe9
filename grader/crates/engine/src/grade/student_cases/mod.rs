//! Scores the cases that a student wrote, by the share of wrong programs that they catch.
//!
//! # Design
//!
//! The wrong programs are chosen once, from the suite alone, so every student meets the same ones.
//! A student's input runs the reference, so it is data and never code: a call may hold only
//! values, operators and the suite's own functions. Nothing that the reference printed reaches
//! the student. A test in a form that we cannot run is our limit, so it holds a grade that it may
//! have lowered.

mod advice;
mod answers;
mod calls;
mod fault;
mod models;
mod mutants;
mod oracle;
mod read;
mod script;
mod vocabulary;
mod wrong;

use std::sync::Arc;

use answers::Expected;
pub(super) use fault::Fault;
use model::text::count;
use model::{CheckResult, GradingNotice, Notice, Outcome, StudentCases, Tree, Work};
use oracle::Oracle;
pub use read::has_files;
use read::{Content, MOST_CASES, Written};
use script::{LeftOut, Script};
use wrong::Origin;
pub(super) use wrong::Targets;

use super::{Grader, Runner, Task};
use crate::build::CannotRun;
use crate::judge::PreparedCase;

/// How many cases that catch nothing are named.
const MOST_NOTES: usize = 10;

pub fn check(runner: &Runner, task: &Task, spec: &StudentCases) -> Result<CheckResult, CannotRun> {
    let Work::Sources(files) = &runner.submission.work else {
        runner.program()?;
        return Ok(CheckResult::without_run(none_found(spec)));
    };
    Ok(score(runner.grader, task, spec, files).map_err(|fault| fault.for_students())?)
}

fn score(
    grader: &Grader,
    task: &Task,
    spec: &StudentCases,
    files: &Tree,
) -> Result<CheckResult, Fault> {
    let part = grader.part_of(task);
    let targets = grader.targets(task, spec)?;
    let mut written = read::cases(files, spec, &targets.oracle.models);
    if written.is_empty() {
        return Ok(CheckResult::without_run(none_found(spec)));
    }
    let mut left_out = LeftOut::default();
    if let Some(first) = written.get(MOST_CASES) {
        left_out.notes.push(format!(
            "only {MOST_CASES} of your cases are run, and the first left out is in {}",
            first.name
        ));
        written.truncate(MOST_CASES);
    }
    let (cases, valid) = valid_cases(grader, &targets.oracle, written, &mut left_out)?;
    let (mut missed, mut unproven) = (Vec::new(), Vec::new());
    for wrong in &targets.wrong {
        let is_caught = targets.is_caught(grader, wrong, &cases)?;
        if !is_caught {
            missed.push(wrong);
        }
        if let Origin::Example { name, .. } = &wrong.origin
            && wrong.caught_by.is_empty()
        {
            unproven.push(GradingNotice::UnprovenExample { name: name.clone(), is_caught });
        }
    }
    let (all, caught) = (targets.wrong.len(), targets.wrong.len() - missed.len());
    let summary = format!(
        "with {}, you catch {caught} of {}",
        count(valid, if spec.are_calls { "valid call" } else { "valid case" }),
        count(all, "wrong program")
    );
    let mut outcome = match missed.is_empty() {
        true => Outcome::passed().noting(&summary),
        false => Outcome::wrong(summary).with_credit(caught as f64 / all as f64),
    };
    for advice in advice::for_missed(&missed, targets, &cases, grader.suite.hints) {
        outcome = outcome.noting(&advice);
    }
    let LeftOut { mut notes, doubt, .. } = left_out;
    let doubt = doubt.filter(|_| !missed.is_empty());
    let doubt = doubt.map(|place| GradingNotice::CaseNotRun { part: part.name.clone(), place });
    notes.truncate(if part.hidden { 0 } else { MOST_NOTES });
    let notes = notes.into_iter().map(GradingNotice::StudentCase);
    let notices = notes.chain(doubt).chain(unproven).map(Notice::from).collect();
    Ok(CheckResult { notices, ..CheckResult::without_run(outcome) })
}

/// The runs of the cases that count, and how many inputs or calls those are. It adds each other to `left_out`.
fn valid_cases(
    grader: &Grader,
    oracle: &Oracle,
    written: Vec<Written>,
    left_out: &mut LeftOut,
) -> Result<(Vec<Arc<PreparedCase>>, usize), Fault> {
    let (mut cases, mut valid) = (Vec::new(), 0);
    for Written { name, content } in written {
        let mut calls = 1;
        let answered = match content {
            Content::Unread(why) => Err(why),
            Content::Input(input, answer) => {
                oracle.answer(grader, &input, answer.map(Expected::Output).as_ref())?
            }
            Content::Calls(lines) => {
                let Some(vocabulary) = &oracle.models.vocabulary else { continue };
                let mut script = Script { grader, oracle, vocabulary, file: &name, lines };
                let runs = script.sound_part(left_out)?;
                calls = if runs.is_empty() { 0 } else { script.calls() };
                Ok(runs)
            }
        };
        match answered {
            Ok(runs) => {
                cases.extend(runs);
                valid += calls;
            }
            Err(why) => left_out.notes.push(format!("{name} catches nothing: {why}")),
        }
    }
    Ok((cases, valid))
}

fn none_found(spec: &StudentCases) -> Outcome {
    Outcome::wrong(format!("you handed in no case that matches {}", spec.pattern))
}
