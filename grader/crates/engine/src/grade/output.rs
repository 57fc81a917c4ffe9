//! Checks that run the whole program on a case, and judge what it prints.
//!
//! `[small_cases]` gives less time on a small input, which keeps a hang cheap. That must not fail a
//! program that is merely slow there, such as one that first fills a table of the largest size. So
//! the short limit holds only for a program that is quick or that hangs.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use super::{Grader, Runner, Task, calls, interactive, prompts, valgrind};
use crate::build::{CannotRun, Program};
use crate::harness::{Report, check_run_is_current};
use crate::judge::{Judged, PreparedCase, failure, rust_panic, uncaught_exception};
use crate::problem::Author;
use model::text::{decode, excerpt};
use model::{
    Channel, CheckResult, Ending, Execution, Failure, FailureKind, GradingNotice, Invocation,
    Limits, Outcome, Part, Pending, ProgramRun, SkipReason, Valgrind, Work,
};
use sandbox::{Job, fair};

/// How many lines of a failed case's input are kept.
const INPUT_LINES: usize = 24;
/// A small case that has no points gets this many times less time.
const ADVISORY_SHARE: u32 = 4;
/// An output larger than this is not kept for another case.
const LARGEST_SHARED_OUTPUT: usize = 8 << 20;

/// Runs one of the suite's cases, and then again under valgrind if the part asks for that.
pub fn check(
    runner: &Runner,
    task: &Task,
    valgrind: Option<&Valgrind>,
    mut limits: Limits,
) -> Result<CheckResult, CannotRun> {
    let grader = runner.grader;
    let part = grader.part_of(task);
    if !runner.applies(part) {
        return Ok(CheckResult::without_run(Outcome::Skipped(SkipReason::NeedsHarness)));
    }
    if part.program.is_some() && matches!(runner.submission.work, Work::Program(_)) {
        return Ok(CheckResult::without_run(Outcome::Skipped(SkipReason::NeedsSources)));
    }
    let case = grader.case_of(task).expect("an output check has a case")?;
    if part.interactor.is_some() {
        return interactive::check(runner, runner.program()?, task, &case, limits);
    }
    if part.advisory {
        let time = short_time_for(runner, runner.program()?, &case) / ADVISORY_SHARE;
        limits.time = limits.time.min(time);
    }
    let mut result = runner.run_case(&case, limits)?;
    runner.first_runs.insert(task, &result);
    if let Some(run) = &result.run
        && let Some(channel) = &run.mismatch
        && result.outcome.failure_kind() == Some(FailureKind::WrongAnswer)
    {
        let output = channel.of(&run.execution).unwrap_or_default();
        let waits = run.execution.waits.as_deref();
        result.diff = case.diff(&grader.problem, channel, &output, waits);
    }
    if let Some(settings) = valgrind {
        result = valgrind::check(runner, task, &case, settings, result);
    }
    if result.outcome.is_failure() {
        result.details = command_line(runner, part, &case);
        // Only the start of a large input is decoded.
        let input = &case.run().stdin;
        result.input = excerpt(&decode(&input[..input.len().min(64 << 10)]), INPUT_LINES);
    }
    // A program that was built with a sanitizer reports the error itself.
    if result.outcome.failure_kind() == Some(FailureKind::MemoryError) && result.command.is_empty()
    {
        let own = runner.own_command(runner.program()?, &[], &case);
        result.command = runner.check_command(task, own, &case.run().stdin);
    }
    Ok(result)
}

/// How the program was started, where the part's cases differ in that. Otherwise it is empty.
fn command_line(runner: &Runner, part: &Part, case: &PreparedCase) -> String {
    if part.cases().iter().all(|other| other.run.args == case.run().args) {
        return String::new();
    }
    let args = invocation_for(runner.grader, case).filled_args();
    let args = shlex::try_join(args.iter().map(String::as_str)).unwrap_or_default();
    format!("$ {} {args}", runner.spec.program)
}

impl Runner<'_> {
    /// Runs the program on one case, and judges what it prints.
    pub fn run_case(&self, case: &PreparedCase, limits: Limits) -> Result<CheckResult, CannotRun> {
        if case.is_call() {
            return calls::run(self, case, limits);
        }
        let program = self.program()?;
        let run_for = |time| {
            let job = self.job(program, case, limits.with_time(time));
            let execution = run(self, invocation_for(self.grader, case), &job)?;
            self.judge(case, job, execution)
        };
        let short_time = short_time_for(self, program, case);
        if short_time < limits.time && self.shared_runs.is_slow.get() != Some(&Ok(true)) {
            let result = run_for(short_time)?;
            let is_slow =
                || self.shared_runs.is_slow.get_or_init(|| is_slow_on_small_cases(self, program));
            if result.outcome.failure_kind() != Some(FailureKind::TimeLimit)
                || !is_slow().clone()?
            {
                return Ok(result);
            }
        }
        run_for(limits.time)
    }

    /// The job that runs a build of the program. A harness's own time limit replaces the given one.
    pub fn job(&self, program: &Program, case: &PreparedCase, mut limits: Limits) -> Job {
        if let Some(signatures) = &self.spec.signatures {
            return crate::calls::job(signatures, program, case, limits);
        }
        let harness = self.grader.suite.build.harness.as_ref();
        if let Some(time) = harness.and_then(|harness| harness.time_limit())
            && program.is_harnessed()
        {
            limits = limits.with_time(time);
        }
        program.case_job(&invocation_for(self.grader, case), &case.expect, limits)
    }

    /// Judges how one run of the submission's program ended, and what it printed.
    pub fn judge(
        &self,
        case: &PreparedCase,
        job: Job,
        mut execution: Execution,
    ) -> Result<CheckResult, CannotRun> {
        let program = self.program()?;
        if let Some(callee) = self.callee(program)? {
            return calls::judge(&self.grader.suite, callee, case, job, execution);
        }
        if program.is_harnessed() {
            check_run_is_current(&execution)?;
        }
        let report = Report::of_program(&execution);
        let stop = failure(&execution, &job.limits).or_else(|| report.failure());
        if stop.is_none()
            && let Some(exception) = exception_in(self, program, &execution)?
        {
            return Ok(CheckResult::after(job.into_run(execution), exception.into()));
        }
        if stop.is_none() {
            execution.waits = match case.needs_waits(&self.grader.problem, &execution.stdout) {
                true => prompts::waits(self, case, job.limits, &execution.stdout)?,
                false => Some(Vec::new()),
            };
        }
        let author = if program.is_harnessed() { Author::Harness } else { Author::Student };
        let Judged { mut outcome, mismatch } = match stop {
            Some(failure) => Judged { outcome: failure.into(), mismatch: None },
            None => case.judge_run(&self.grader.problem, author, &execution)?,
        };
        let mut notices = Vec::new();
        if let Some(remark) = &report.if_failed
            && outcome.is_failure()
        {
            outcome = outcome.noting(remark);
        }
        if let Ending::Exited(status @ 1..) = execution.ending
            && report == Report::default()
            && case.expect.golden(&Channel::ExitStatus).is_none()
        {
            outcome = outcome.noting(&format!("it exited with status {status}"));
            if outcome.is_passed() {
                notices.push(GradingNotice::NonZeroExit(status).into());
            }
        }
        let run = ProgramRun { mismatch, ..job.into_run(execution) };
        Ok(CheckResult { notices, ..CheckResult::after(run, outcome) })
    }
}

/// What the program itself is given for a case. Some suites give arguments only to the judge.
fn invocation_for(grader: &Grader, case: &PreparedCase) -> Invocation {
    let args = grader.suite.build.passed(&case.run().args).to_vec();
    Invocation { args, ..case.run().clone() }
}

/// The uncaught exception or the panic that ended the submission's program.
pub fn exception_in(
    runner: &Runner,
    program: &Program,
    execution: &Execution,
) -> Result<Option<Failure>, CannotRun> {
    let sources = runner.sources()?.unwrap_or(&program.files);
    let failure = match program.native_code() {
        Some(_) => rust_panic(execution, sources),
        None => uncaught_exception(execution, sources),
    };
    // An exception that never passed through the submission may be the harness's own.
    Ok(failure.filter(|failure| !program.is_harnessed() || failure.findings[0].at.is_some()))
}

fn run(runner: &Runner, invocation: Invocation, job: &Job) -> Result<Execution, Pending> {
    if runner.grader.suite.build.passes_args || !job.collects.is_empty() {
        return fair::run(&runner.grader.sandbox, job);
    }
    run_once(runner, invocation, job)
}

/// Runs `job`, unless another case has run the same.
pub(super) fn run_once(
    runner: &Runner,
    invocation: Invocation,
    job: &Job,
) -> Result<Execution, Pending> {
    if let Some(execution) = runner.shared_runs.get(&invocation, job.limits) {
        return Ok(execution);
    }
    let execution = fair::run(&runner.grader.sandbox, job)?;
    runner.shared_runs.insert(invocation, job.limits, &execution);
    Ok(execution)
}

/// Runs that several cases can share, because the program is given the same in each.
#[derive(Default)]
pub struct SharedRuns {
    /// What [`is_slow_on_small_cases`] found.
    is_slow: OnceLock<Result<bool, Pending>>,
    plain: Mutex<HashMap<Invocation, (Limits, Execution)>>,
    /// The runs that showed where it reads. Valgrind's run and each traced build use them again.
    pub(super) watched: Mutex<HashMap<Invocation, (Duration, Arc<Execution>)>>,
}

impl SharedRuns {
    /// An earlier run that shows what the program would do under `limits`.
    fn get(&self, invocation: &Invocation, limits: Limits) -> Option<Execution> {
        let runs = self.plain.lock().unwrap_or_else(PoisonError::into_inner);
        let (earlier_limits, execution) = runs.get(invocation)?;
        let differs_only_in_time = *earlier_limits == limits.with_time(earlier_limits.time);
        let ended_in_time =
            execution.cpu < limits.time && !matches!(execution.ending, Ending::Exceeded(_));
        let is_usable = *earlier_limits == limits || (differs_only_in_time && ended_in_time);
        is_usable.then(|| execution.clone())
    }

    fn insert(&self, invocation: Invocation, limits: Limits, execution: &Execution) {
        if execution.stdout.len() < LARGEST_SHARED_OUTPUT {
            let mut runs = self.plain.lock().unwrap_or_else(PoisonError::into_inner);
            runs.insert(invocation, (limits, execution.clone()));
        }
    }
}

/// The time that the suite gives a case for its size, or the longest possible if it sets none.
fn short_time_for(runner: &Runner, program: &Program, case: &PreparedCase) -> Duration {
    // An interpreter or a virtual machine may need much of a short limit just to start.
    let applies = case.run().files.is_empty() && program.launch_cost() == 1;
    let small = runner.grader.suite.small_cases.filter(|_| applies);
    small.map_or(Duration::MAX, |small| small.time_for(case.run().stdin.len()))
}

/// Whether the program finishes a small scored case, but needs much of the short limit for it.
/// The cases with the shortest, the middle and the longest input are tried, with the full limit.
fn is_slow_on_small_cases(runner: &Runner, program: &Program) -> Result<bool, Pending> {
    let grader = runner.grader;
    let mut small = Vec::new();
    for task in grader.tasks() {
        let part = grader.part_of(task);
        if !part.advisory
            && part.interactor.is_none()
            && runner.is_for(part)
            && let Some(Ok(case)) = grader.case_of(task)
            && short_time_for(runner, program, &case) < part.limits.time
        {
            small.push((case, part.limits));
        }
    }
    small.sort_by_key(|(case, _)| case.run().stdin.len());
    let mut places = vec![0, small.len() / 2, small.len().saturating_sub(1)];
    places.dedup();
    for (case, limits) in places.into_iter().filter_map(|place| small.get(place)) {
        let run = grader.sandbox.run(&runner.job(program, case, *limits))?;
        if matches!(run.ending, Ending::Exited(_))
            && run.cpu > short_time_for(runner, program, case) / 2
        {
            return Ok(true);
        }
    }
    Ok(false)
}

#[cfg(test)]
mod tests {
    use super::*;
    use model::Tree;

    #[test]
    fn a_run_is_shared_only_by_the_very_same_invocation() {
        let first = Invocation::new(&[], "1 2");
        let execution = Execution {
            ending: Ending::Exited(0),
            stdout: "3".into(),
            stderr: Default::default(),
            report: Default::default(),
            cpu: Duration::ZERO,
            written: Default::default(),
            wall: Duration::ZERO,
            peak_memory: 0,
            waits: None,
            refusal: None,
        };
        let runs = SharedRuns::default();
        runs.insert(first.clone(), Limits::CASE, &execution);
        assert!(runs.get(&first, Limits::CASE).is_some());
        for other in [
            Invocation::new(&[], "1 3"),
            Invocation::new(&["-v".to_owned()], "1 2"),
            Invocation { files: Tree::from_iter([("words.txt", "a")]), ..first.clone() },
            Invocation { env: [("MODE".into(), "fast".into())].into(), ..first.clone() },
        ] {
            assert!(runs.get(&other, Limits::CASE).is_none(), "{other:?}");
        }
    }
}
