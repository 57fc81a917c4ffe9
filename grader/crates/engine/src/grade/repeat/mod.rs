//! Finds a program whose results vary from run to run, by running some of its cases again.

mod chance;

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use bytes::Bytes;
use chance::Chance;
use memchr::memmem;

use super::{Grader, Runner, Task};
use crate::build::{CannotRun, Program};
use model::{
    CheckResult, Ending, FailureKind, GradingNotice, Limits, Notice, Outcome, ProgramRun, Record,
    Tree,
};
use sandbox::{Job, Sandbox, fair};

/// For a program that can draw on chance. One that fails one run in five is nearly always found.
const RERUNS_WITH_CHANCE: usize = 32;
/// For any other program that failed. It may still vary, as when it reads memory that it never set.
const RERUNS_AFTER_FAILURE: usize = 2;
/// No rerun starts after the earlier ones have taken this long.
const BUDGET: Duration = Duration::from_secs(3);

const CLOCK_LIBRARY: &str = "./.pathgrade-clock.so";
/// A prime, so that the seconds, the minutes and the hours all change between reruns.
const SECONDS_BETWEEN_RERUNS: usize = 7919;

/// What is compared between two runs of a case.
#[derive(Clone, Copy, PartialEq)]
enum Behaviour {
    /// All right answers count as the same.
    Right,
    /// It passed a limit. How much it had printed by then depends on the machine.
    Stopped,
    /// It failed, with this hash of its output.
    Failed(FailureKind, blake3::Hash),
}

impl Behaviour {
    /// `None` if the run was not judged.
    fn of(result: &CheckResult) -> Option<Behaviour> {
        let ProgramRun { execution, mismatch, .. } = result.run.as_deref()?;
        match &result.outcome {
            Outcome::Passed { .. } => Some(Behaviour::Right),
            Outcome::Failed(_) if matches!(execution.ending, Ending::Exceeded(_)) => {
                Some(Behaviour::Stopped)
            }
            Outcome::Failed(failure) => {
                let output = mismatch.as_ref().and_then(|channel| channel.of(execution));
                let output = output.as_ref().unwrap_or(&execution.stdout);
                Some(Behaviour::Failed(failure.kind, blake3::hash(output)))
            }
            Outcome::Skipped(_) | Outcome::Pending(_) => None,
        }
    }
}

/// What the program did when each case was graded, by the task's key.
#[derive(Default)]
pub struct FirstRuns(Mutex<HashMap<String, Behaviour>>);

impl FirstRuns {
    /// Remembers a case's result without valgrind.
    pub fn insert(&self, task: &Task, result: &CheckResult) {
        if let Some(behaviour) = Behaviour::of(result) {
            let mut runs = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            runs.insert(task.key.clone(), behaviour);
        }
    }

    fn get(&self, task: &Task) -> Option<Behaviour> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(&task.key).copied()
    }
}

/// Flags a record whose program varies. `saved` is an earlier record of the same program.
pub fn flag_if_unrepeatable(runner: &Runner, saved: Option<&Record>, record: &mut Record) {
    let flag = Notice::from(GradingNotice::Unrepeatable);
    if record.notices.contains(&flag) {
        return;
    }
    let was_flagged = saved.is_some_and(|saved| saved.notices.contains(&flag));
    // A rerun that could not be made shows nothing about the program.
    if was_flagged || runner.all().any(|runner| varies(runner).unwrap_or(false)) {
        record.notices.push(flag);
    }
}

fn varies(runner: &Runner) -> Result<bool, CannotRun> {
    let mut cases = scored_cases(runner);
    if cases.is_empty() {
        return Ok(false);
    }
    let chance = chance::of(runner.program()?, &runner.submission.work);
    let mut reruns = RERUNS_WITH_CHANCE.max(cases.len());
    if chance == Chance::None {
        cases.retain(|(_, first)| matches!(first, Behaviour::Failed(..)));
        reruns = RERUNS_AFTER_FAILURE;
    }
    let started = Instant::now();
    for (number, &(task, first)) in cases.iter().cycle().take(reruns).enumerate() {
        let Some(case) = runner.grader.case_of(task) else { continue };
        let case = case?;
        let limits = runner.grader.part_of(task).limits;
        let mut job = runner.job(runner.program()?, &case, limits);
        if first == Behaviour::Stopped {
            // This keeps a hang cheap. To be stopped again is no difference.
            job.limits = fair::shortened(job.limits);
        }
        if chance == Chance::Clock {
            change_time(runner.grader, runner.program()?, &mut job, number);
        }
        let execution = fair::run(&runner.grader.sandbox, &job)?;
        let again = Behaviour::of(&runner.judge(&case, job, execution)?);
        if again.is_some_and(|again| again != first) {
            return Ok(true);
        }
        if started.elapsed() >= BUDGET {
            break;
        }
    }
    Ok(false)
}

/// The scored cases that `runner` has run. Failures come first, as the likeliest to vary.
fn scored_cases<'a>(runner: &Runner<'a>) -> Vec<(&'a Task, Behaviour)> {
    let mut cases = Vec::new();
    for task in runner.grader.tasks() {
        if let Some(first) = runner.first_runs.get(task)
            && !runner.grader.part_of(task).advisory
        {
            cases.push((task, first));
        }
    }
    cases.sort_by_key(|(_, first)| !matches!(first, Behaviour::Failed(..)));
    cases
}

/// Makes rerun `number` of `program` see a time that no earlier run saw. A preloaded library saves
/// the wait for the next second.
fn change_time(grader: &Grader, program: &Program, job: &mut Job, number: usize) {
    if can_preload(program)
        && let Some(library) =
            grader.clock_library.get_or_init(|| build_clock_library(&grader.sandbox))
    {
        let seconds = (number + 1) * SECONDS_BETWEEN_RERUNS;
        job.files.insert(CLOCK_LIBRARY.trim_start_matches("./"), library.clone());
        job.env.insert("LD_PRELOAD".to_owned(), CLOCK_LIBRARY.to_owned());
        job.env.insert("PATHGRADE_SECONDS_BACK".to_owned(), seconds.to_string());
        return;
    }
    thread::sleep(Duration::from_secs(1));
}

/// A static program loads no library, and AddressSanitizer refuses to start after another one.
fn can_preload(program: &Program) -> bool {
    let Some(code) = program.native_code() else { return true };
    memmem::find(code, b"libc.so").is_some() && memmem::find(code, b"__asan_init").is_none()
}

/// `None` on a machine that has no C compiler, or that is not Linux.
fn build_clock_library(sandbox: &Sandbox) -> Option<Bytes> {
    if !cfg!(target_os = "linux") {
        return None;
    }
    let files = Tree::from_iter([("clock.c", include_str!("clock.c"))]);
    let command = ["cc", "-shared", "-fPIC", "-o", "clock.so", "clock.c"];
    let (_, built) = sandbox.run_and_keep(&Job::new(&files, command, Limits::BUILD)).ok()?;
    built.get("clock.so").cloned()
}
