//! Memory tests: a case passes if its answer is right and valgrind finds no error.

mod log;

use super::{CheckResult, Runner, Task, output};
use crate::build::{CannotRun, Flavour, Program};
use crate::judge::{PreparedCase, failure};
use crate::model::{Ending, Failure, FailureKind, Invocation, Limits, Outcome, Pending, Valgrind};
use crate::text::{clip, decode, one_line};

const LOG: &str = "valgrind.log";
/// The program could rewrite the log, but not valgrind's own exit status.
const ERROR_STATUS: i32 = 97;
/// How many times longer a run may take under valgrind.
const SLOWDOWN: u32 = 10;

/// Runs a case again under valgrind. `plain` is its result without valgrind.
pub fn check(
    runner: &Runner,
    task: &Task,
    case: &PreparedCase,
    settings: &Valgrind,
    plain: CheckResult,
) -> CheckResult {
    let has_crashed = plain.outcome.failure_kind() == Some(FailureKind::Crashed);
    let Some(run) = &plain.run else { return plain };
    if !plain.outcome.is_passed() && !has_crashed {
        return plain;
    }
    let memcheck = Memcheck {
        runner,
        task,
        settings,
        invocation: output::invocation_for(runner.grader, case),
        trusts_status: run.execution.ending != Ending::Exited(ERROR_STATUS),
    };
    match memcheck.find_error() {
        // A crash has failed already, and valgrind can only add where it happened.
        Ok(Some(error)) if !has_crashed || error.kind == FailureKind::MemoryError => {
            CheckResult { outcome: Outcome::Failed(error), ..plain }
        }
        Err(error) if !has_crashed => CheckResult::without_run(error),
        _ => plain,
    }
}

/// One case, to be run under valgrind.
struct Memcheck<'a> {
    runner: &'a Runner<'a>,
    task: &'a Task,
    settings: &'a Valgrind,
    invocation: Invocation,
    /// False if the program exits with [`ERROR_STATUS`] by itself.
    trusts_status: bool,
}

/// What one run under valgrind showed.
enum Inspection {
    Clean,
    Failed(Failure),
    /// Valgrind could not run this build of the program, and said this.
    Unsupported(String),
}

impl<'a> Memcheck<'a> {
    fn find_error(&self) -> Result<Option<Failure>, CannotRun> {
        let first = self.first_program()?;
        let mut inspection = self.inspect(first)?;
        if matches!(inspection, Inspection::Unsupported(_))
            && let Some(debug_build) = self.debug_build()
            && !std::ptr::eq(debug_build, first)
        {
            inspection = self.inspect(debug_build)?;
        }
        match inspection {
            Inspection::Clean => Ok(None),
            Inspection::Failed(failure) => Ok(Some(failure)),
            Inspection::Unsupported(said) => {
                Err(Pending::fault(format!("valgrind could not run the program: {said}")).into())
            }
        }
    }

    /// The student's own build if valgrind can give line numbers for it, or else a debug build.
    fn first_program(&self) -> Result<&'a Program, CannotRun> {
        let own = self.runner.program()?;
        let Some(code) = own.native_code() else {
            let message = "valgrind cannot see into a script or a virtual machine";
            return Err(Pending::manual(message).into());
        };
        self.runner.grader.sandbox.tools().find("valgrind")?;
        // Valgrind does not see a static program's allocations, and cannot run with a sanitizer.
        let is_supported = contains(code, "libc.so")
            && !contains(code, "__asan_init")
            && !contains(code, "__tsan_init");
        if is_supported && contains(code, ".debug_line") {
            return Ok(own);
        }
        match self.debug_build() {
            Some(program) => Ok(program),
            None if is_supported => Ok(own),
            None => {
                Err(Pending::manual("valgrind cannot see into a static or sanitized program")
                    .into())
            }
        }
    }

    fn debug_build(&self) -> Option<&'a Program> {
        let program = self.runner.part_program(self.task, || self.runner.build(Flavour::Debug));
        program.ok().filter(|program| program.native_code().is_some())
    }

    fn inspect(&self, program: &Program) -> Result<Inspection, CannotRun> {
        let usual = self.runner.grader.part_of(self.task).limits;
        let limits = Limits { memory: usual.memory * 2, ..usual.with_time(usual.time * SLOWDOWN) };
        let mut job = program.job(&self.invocation, limits);
        job.argv.splice(..0, command(self.settings));
        job.files.remove(LOG);
        let (execution, files) = self.runner.grader.sandbox.run_and_keep(&job)?;
        if matches!(execution.ending, Ending::Exceeded(_))
            && let Some(failure) = failure(&execution, &limits)
        {
            return Ok(Inspection::Failed(failure.noting("that was under valgrind")));
        }
        let text = files.get(LOG).map(|bytes| decode(bytes)).unwrap_or_default();
        let has_error_status =
            self.trusts_status && execution.ending == Ending::Exited(ERROR_STATUS);
        if !has_error_status && !log::is_complete(&text) {
            let said = decode(&execution.stderr) + &text;
            return Ok(Inspection::Unsupported(one_line(&clip(said.trim(), 200))));
        }
        if has_error_status || log::has_errors(&text) {
            return Ok(Inspection::Failed(log::first_error(&text, self.runner.sources()?)));
        }
        Ok(Inspection::Clean)
    }
}

fn contains(code: &[u8], text: &str) -> bool {
    memchr::memmem::find(code, text.as_bytes()).is_some()
}

fn command(settings: &Valgrind) -> Vec<String> {
    let kinds: Vec<_> =
        settings.leaks.iter().map(|kind| format!("{kind:?}").to_lowercase()).collect();
    let kinds = if kinds.is_empty() { "none".to_owned() } else { kinds.join(",") };
    let line = format!(
        "valgrind --command-line-only=yes --vgdb=no --leak-check=full --num-callers=40 \
         --main-stacksize=268435456 --show-leak-kinds={kinds} --errors-for-leak-kinds={kinds} \
         --error-exitcode={ERROR_STATUS} --log-file={LOG}"
    );
    line.split(' ').map(String::from).collect()
}
