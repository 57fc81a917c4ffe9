//! The further runs that show where a program reads, for a suite that ignores prompts.

use std::collections::HashSet;
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use rayon::prelude::*;

use super::{Grader, ReferenceSolution, Runner};
use crate::build::{CannotRun, Program};
use crate::judge::prompts::{self, ReferenceRun};
use crate::judge::{self, PreparedCase, as_given};
use model::{
    Case, Channel, Ending, Execution, Expect, Invocation, Limits, Part, Pending, Prompts, Suite,
    Wait, file_name, fingerprint,
};
use sandbox::{Job, Sandbox};

/// Unbuffered output and a byte for each read take more time than the plain run did.
const SLOWDOWN: u32 = 4;
const SPARE_TIME: Duration = Duration::from_millis(500);
/// The reference is watched on so many cases, and then on those that have a new kind of line.
const FIRST_CASES: usize = 8;
const MOST_CASES: usize = 40;
/// A run that printed more than this is not kept for another check.
const LARGEST_KEPT: usize = 64 << 10;

/// Where the submission reads in `stdout`, which it printed on `case` under `limits`.
/// `None` if no run can show that here.
pub fn waits(
    runner: &Runner,
    case: &PreparedCase,
    limits: Limits,
    stdout: &[u8],
) -> Result<Option<Vec<Wait>>, CannotRun> {
    let kept = || runner.shared_runs.watched.lock().unwrap_or_else(PoisonError::into_inner);
    let earlier = kept()
        .get(case.run())
        .cloned()
        .filter(|(time, run)| *time >= limits.time || !matches!(run.ending, Ending::Exceeded(_)));
    let run = match earlier {
        Some((_, run)) => run,
        None => {
            let program = runner.program()?;
            let job = runner.job(program, case, limits);
            let Some(run) = watch(&runner.grader.sandbox, program, job)? else { return Ok(None) };
            let run = Arc::new(run);
            if run.stdout.len() <= LARGEST_KEPT {
                kept().insert(case.run().clone(), (limits.time, run.clone()));
            }
            run
        }
    };
    Ok(run.waits.as_ref().map(|waits| prompts::waits_in(stdout, &run.stdout, waits)))
}

impl Grader {
    /// Tells the judge the reference's prompts. A reference that does not run leaves the judge as it
    /// is: `bless` and the proof of the suite report that.
    pub(super) fn with_reference_prompts(mut self) -> anyhow::Result<Grader> {
        self.reference_prompts = of_reference(&self);
        let Ok(Some(texts)) = &self.reference_prompts else { return Ok(self) };
        let mut suite = self.suite.clone();
        if let Some(Prompts::BeforeReads(list)) = &mut suite.leniency.prompts {
            list.texts.clone_from(texts);
            list.is_guessed = false;
        }
        self.problem = judge::problem_of(&suite, self.catalog, &self.lazy_sandbox)?;
        self.cache_key.rules = fingerprint(&(&self.cache_key.rules, texts));
        Ok(self)
    }
}

/// Whether the suite ignores prompts, does not list them, and has a reference to learn them from.
pub fn needs_reference_prompts(suite: &Suite) -> bool {
    matches!(&suite.leniency.prompts, Some(Prompts::BeforeReads(list)) if list.is_guessed)
        && suite.reference.is_some()
}

/// `None` if they are not needed, or no run can show them here.
fn of_reference(grader: &Grader) -> Result<Option<Vec<String>>, Pending> {
    if !needs_reference_prompts(&grader.suite) {
        return Ok(None);
    }
    let Some(reference) = ReferenceSolution::of(grader) else { return Ok(None) };
    let cases = telling_cases(grader);
    // A build may use the pool of threads itself, so none may be left waiting for it.
    for (part, _) in &cases {
        reference.program(part)?;
    }
    let runs = cases
        .into_par_iter()
        .map(|(part, case)| watch_reference(reference, part, &as_given(&case.run), &case.expect));
    let runs: Option<Vec<_>> = runs.collect::<Result<_, _>>()?;
    Ok(runs.map(|runs| prompts::of_reference(&runs)))
}

/// `stdout`, which the reference printed on a new input, without prompts that no case has.
pub fn without_new_prompts(
    reference: ReferenceSolution,
    part: &Part,
    run: &Invocation,
    stdout: Bytes,
) -> Result<Bytes, Pending> {
    let Ok(Some(listed)) = &reference.grader.reference_prompts else { return Ok(stdout) };
    if listed.is_empty() {
        return Ok(stdout);
    }
    let watched = watch_reference(reference, part, run, &Expect::default())?;
    let watched = watched.filter(|it| it.output == stdout);
    Ok(watched.map_or(stdout, |it| prompts::without_unlisted(&it, listed)))
}

/// Cases that between them bring out the reference's prompts, the shortest first.
fn telling_cases(grader: &Grader) -> Vec<(&Part, &Case)> {
    let mut cases: Vec<_> = grader.suite.cases().collect();
    cases.retain(|(part, case)| {
        part.interactor.is_none()
            && case.expect.golden(&Channel::Stdout).is_some()
            && !case.run.stdin.trim_ascii().is_empty()
    });
    cases.sort_by_key(|(_, case)| case.run.stdin.len());
    let mut inputs = HashSet::new();
    let mut kinds = HashSet::new();
    cases.retain(|(part, case)| {
        let golden = case.expect.golden(&Channel::Stdout).and_then(|it| it.bytes.as_deref());
        let known = kinds.len();
        for line in prompts::line_shapes(golden.into_iter()) {
            kinds.insert(line.replace(|it: char| !it.is_alphabetic(), ""));
        }
        inputs.insert((&part.program, &case.run))
            && (inputs.len() <= FIRST_CASES || kinds.len() > known)
    });
    cases.truncate(MOST_CASES);
    cases
}

fn watch_reference(
    reference: ReferenceSolution,
    part: &Part,
    run: &Invocation,
    expect: &Expect,
) -> Result<Option<ReferenceRun>, Pending> {
    let grader = reference.grader;
    let program = reference.program(part)?;
    let args = grader.suite.build.passed(&run.args).to_vec();
    let job = program.case_job(&Invocation { args, ..run.clone() }, expect, part.limits);
    let input = with_last_line_end(&job.stdin);
    let watched = watch(&grader.sandbox, &program, job)?;
    Ok(watched.and_then(|it| Some(ReferenceRun { input, output: it.stdout, waits: it.waits? })))
}

/// Runs `job` with its input paced and its output unbuffered. `None` if that cannot be done.
fn watch(sandbox: &Sandbox, program: &Program, mut job: Job) -> Result<Option<Execution>, Pending> {
    if !cfg!(target_os = "linux") || !unbuffer(sandbox, program, &mut job) {
        return Ok(None);
    }
    job.paces_stdin = true;
    job.stdin = with_last_line_end(&job.stdin);
    job.limits.time = job.limits.time * SLOWDOWN + SPARE_TIME;
    sandbox.run(&job).map(Some)
}

/// Without it, a program would meet the end of its input early, and its last read would not wait.
fn with_last_line_end(input: &Bytes) -> Bytes {
    if input.last().is_none_or(|&last| last == b'\n') {
        return input.clone();
    }
    [input, &b"\n"[..]].concat().into()
}

/// Makes the program write what it prints at once, as on a terminal. Returns whether it will.
fn unbuffer(sandbox: &Sandbox, program: &Program, job: &mut Job) -> bool {
    job.env.insert("PYTHONUNBUFFERED".to_owned(), "1".to_owned());
    let command = job.argv.first().map_or("", String::as_str);
    let is_script = command.starts_with("./") || matches!(file_name(command), "bash" | "sh");
    let uses_libc = match program.native_code() {
        // A static program loads no library, and so not that of `stdbuf`.
        Some(code) => memchr::memmem::find(code, b"libc.so").is_some(),
        None if is_script => true,
        // Java's `System.out` keeps nothing back.
        None => return file_name(command) == "java" || file_name(command).starts_with("python"),
    };
    // AddressSanitizer would refuse to start after another library.
    job.env.entry("ASAN_OPTIONS".to_owned()).or_default().push_str(" verify_asan_link_order=0");
    job.argv.splice(..0, ["stdbuf", "-o0"].map(String::from));
    uses_libc && sandbox.tools().find("stdbuf").is_ok()
}
