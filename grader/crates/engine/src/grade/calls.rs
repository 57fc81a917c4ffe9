//! Runs and judges a case that calls the student's functions.

use super::{Runner, output};
use crate::build::{CannotRun, Program};
use crate::calls::{self, Callee, doctest};
use crate::judge::{ExactJudge, PreparedCase};
use crate::problem::Input;
use model::{Channel, CheckResult, Comparing, Execution, Invocation, Limits, ProgramRun};
use sandbox::{Job, fair};

const ONLY_AFTER_OTHERS: &str = "it passes alone, so the earlier examples left something behind, \
    as in a global, a class's own variable or a default argument";

impl Runner<'_> {
    /// The submission as its calls are judged. `None` if this runner is for a whole program.
    pub(super) fn callee<'r>(
        &'r self,
        program: &'r Program,
    ) -> Result<Option<Callee<'r>>, CannotRun> {
        let Some(signatures) = &self.spec.signatures else { return Ok(None) };
        let judge = &*self.grader.problem.judge;
        Ok(Some(Callee {
            signatures,
            program,
            sources: self.sources()?.unwrap_or(&program.files),
            text_judge: if judge.only_compares() { judge } else { &ExactJudge },
        }))
    }
}

pub fn judge(
    callee: Callee,
    case: &PreparedCase,
    job: Job,
    mut execution: Execution,
) -> Result<CheckResult, CannotRun> {
    let outcome = calls::judge(callee, case, &job.limits, &mut execution)?;
    // The message has all of a short answer.
    let is_long = memchr::memchr_iter(b'\n', &case.golden).count() > 2;
    let mismatch = (is_long && outcome.is_failure()).then_some(Channel::Stdout);
    Ok(CheckResult::after(ProgramRun { mismatch, ..job.into_run(execution) }, outcome))
}

/// Runs a call, or a doctest's block.
pub fn run(runner: &Runner, case: &PreparedCase, limits: Limits) -> Result<CheckResult, CannotRun> {
    let in_place = in_whole_doctest(runner, case, limits)?;
    if let Some(passed) = in_place.as_ref().filter(|it| it.outcome.is_passed()) {
        return Ok(passed.clone());
    }
    let job = runner.job(runner.program()?, case, limits);
    let execution = fair::run(&runner.grader.sandbox, &job)?;
    let alone = runner.judge(case, job, execution)?;
    Ok(match in_place {
        Some(failed) if alone.outcome.is_passed() => {
            CheckResult { outcome: failed.outcome.noting(ONLY_AFTER_OTHERS), ..failed }
        }
        _ => alone,
    })
}

/// How a block does after all the examples before it, which is how `doctest` runs it. Only that
/// shows a list that two objects share. `None` if a hang or a crash kept the run from its end.
fn in_whole_doctest(
    runner: &Runner,
    case: &PreparedCase,
    limits: Limits,
) -> Result<Option<CheckResult>, CannotRun> {
    let Comparing::Doctest { whole, end } = &case.expect.checking.comparing else {
        return Ok(None);
    };
    let with = |run| PreparedCase::of(Input::new(run), case.expect.clone());
    let invocation = Invocation::new(&[], whole.clone());
    let job = runner.job(runner.program()?, &with(invocation.clone())?, limits);
    let execution = output::run_once(runner, invocation, &job)?;
    let Some((input, execution)) = doctest::up_to(*end, whole, &execution) else { return Ok(None) };
    runner.judge(&with(Invocation::new(&[], input))?, job, execution).map(Some)
}
