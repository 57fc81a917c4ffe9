//! Runs and judges a case that calls the student's functions.

use super::Runner;
use crate::build::{CannotRun, Program};
use crate::calls::{self, Callee};
use crate::judge::{ExactJudge, PreparedCase};
use crate::problem::Input;
use model::{
    Channel, CheckResult, Comparing, Execution, FailureKind, Invocation, Limits, ProgramRun,
};
use sandbox::{Job, fair};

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

/// Runs a call. A doctest's block that fails alone runs again after all the examples before it, as
/// `doctest` would run it: it may need what they left in a class or a module.
pub fn run(runner: &Runner, case: &PreparedCase, limits: Limits) -> Result<CheckResult, CannotRun> {
    let run = |case: &PreparedCase| {
        let job = runner.job(runner.program()?, case, limits);
        let execution = fair::run(&runner.grader.sandbox, &job)?;
        runner.judge(case, job, execution)
    };
    let alone = run(case)?;
    if let Comparing::Doctest { after_all, .. } = &case.expect.checking.comparing
        && !after_all.is_empty()
        && matches!(
            alone.outcome.failure_kind(),
            Some(FailureKind::WrongAnswer | FailureKind::Crashed)
        )
    {
        let input = Input::new(Invocation::new(&[], after_all.clone()));
        let after_all = run(&PreparedCase::of(input, case.expect.clone())?)?;
        if after_all.outcome.is_passed() {
            return Ok(after_all);
        }
    }
    Ok(alone)
}
