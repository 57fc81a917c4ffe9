//! Runs and judges a case that calls the student's functions.

use super::{Runner, output};
use crate::build::{CannotRun, Program};
use crate::calls::doctest::{self, Example};
use crate::calls::{self, Callee};
use crate::judge::{ExactJudge, PreparedCase};
use crate::problem::Input;
use model::text::decode;
use model::{
    Channel, CheckResult, Comparing, Execution, GradingNotice, Invocation, Limits, Outcome,
    ProgramRun, Suite,
};
use sandbox::{Job, fair};

/// A doctest runs again without an example that hangs or crashes, up to this many times.
const MOST_LEFT_OUT: usize = 8;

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
    suite: &Suite,
    callee: Callee,
    case: &PreparedCase,
    job: Job,
    mut execution: Execution,
) -> Result<CheckResult, CannotRun> {
    let outcome = calls::judge(callee, case, &job.limits, &mut execution)?;
    // The message has all of a short answer.
    let is_long = memchr::memchr_iter(b'\n', &case.golden).count() > 2;
    let mismatch = (is_long && outcome.is_failure()).then_some(Channel::Stdout);
    let doubt = match (&outcome, &case.expect.checking.comparing) {
        (Outcome::Failed(failure), Comparing::Call(_)) => {
            calls::doubt_about(suite, case, &execution.stdout, failure)
        }
        _ => None,
    };
    let notices = Vec::from_iter(doubt.map(|it| GradingNotice::UnlikeReference(it).into()));
    let run = ProgramRun { mismatch, ..job.into_run(execution) };
    Ok(CheckResult { notices, ..CheckResult::after(run, outcome) })
}

/// Runs a call, or a doctest's block.
pub fn run(runner: &Runner, case: &PreparedCase, limits: Limits) -> Result<CheckResult, CannotRun> {
    let in_place = in_whole_doctest(runner, case, limits)?;
    if let Some((passed, _)) = in_place.as_ref().filter(|it| it.0.outcome.is_passed()) {
        return Ok(passed.clone());
    }
    let job = runner.job(runner.program()?, case, limits);
    let execution = fair::run(&runner.grader.sandbox, &job)?;
    let alone = runner.judge(case, job, execution)?;
    Ok(match in_place {
        Some((failed, 0)) if alone.outcome.is_passed() => {
            CheckResult { outcome: failed.outcome.noting(doctest::ONLY_AFTER_OTHERS), ..failed }
        }
        _ => alone,
    })
}

/// How a block does after all the examples before it, which is how `doctest` runs it. Only that
/// shows a list that two objects share. The number is how many of those had to be left out.
/// `None` if the block itself hangs or crashes.
fn in_whole_doctest(
    runner: &Runner,
    case: &PreparedCase,
    limits: Limits,
) -> Result<Option<(CheckResult, usize)>, CannotRun> {
    let Comparing::Doctest { whole, end, .. } = &case.expect.checking.comparing else {
        return Ok(None);
    };
    let [mut all, own] =
        [whole, &case.golden].map(|text| doctest::examples(&decode(text)).unwrap_or_default());
    let with = |examples: &[Example]| {
        let input = Input::new(Invocation::new(&[], doctest::input_of(examples)));
        PreparedCase::of(input, case.expect.clone())
    };
    for left_out in 0..=MOST_LEFT_OUT {
        let whole = with(&all)?;
        let job = runner.job(runner.program()?, &whole, limits);
        match doctest::up_to(*end, &output::run_once(runner, whole.run().clone(), &job)?) {
            Ok(run) => return Ok(Some((runner.judge(&with(&all[..*end])?, job, run)?, left_out))),
            Err(Some(place)) if place + own.len() < *end => all[place].source = "pass".to_owned(),
            Err(_) => break,
        }
    }
    Ok(None)
}
