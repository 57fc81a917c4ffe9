//! Memory tests: a case passes if its answer is right and valgrind finds no error.

mod xml;

use std::time::Duration;

use super::{Runner, Task};
use crate::build::{self, ADDRESS_SANITIZER_FLAGS, Artifact, CannotRun, Flavour, Program};
use crate::judge::sanitizer::{self, Report};
use crate::judge::{PreparedCase, failure};
use model::text::{clip, decode, one_line};
use model::{
    CheckResult, Ending, Execution, Failure, FailureKind, GradingNotice, Language, LeakKind,
    Limits, Outcome, Pending, PendingReason, ProgramRun, SourceSpan, Tree, Valgrind, file_name,
};
use sandbox::{Job, Sandbox};

/// Where valgrind writes about its own problems. The program's errors are in the XML reports.
const LOG: &str = "valgrind.log";
/// The program could rewrite the log, but not valgrind's own exit status.
const ERROR_STATUS: i32 = 97;
/// How many times longer a run may take under valgrind.
const SLOWDOWN: u32 = 10;
/// How many times slower valgrind can make a program that does nothing but compute.
const WORST_SLOWDOWN: u32 = 50;
/// The time and the memory that valgrind needs for itself, however small the suite's limits are.
const OWN_TIME: Duration = Duration::from_secs(3);
const OWN_MEMORY: u64 = 256 << 20;

/// Runs a case again under valgrind. `plain` is its result without valgrind.
pub fn check(
    runner: &Runner,
    task: &Task,
    case: &PreparedCase,
    settings: &Valgrind,
    mut plain: CheckResult,
) -> CheckResult {
    let has_crashed = plain.outcome.failure_kind() == Some(FailureKind::Crashed);
    let Some(run) = &plain.run else { return plain };
    if !plain.outcome.is_passed() && !has_crashed {
        return plain;
    }
    let memcheck = Memcheck { runner, task, case, settings, plain: run };
    let found = match memcheck.find_error() {
        Err(CannotRun::Pending(why))
            if why.reason == PendingReason::MissingTool && runner.grader.is_a_kit =>
        {
            let found = memcheck.find_with_sanitizer(&why);
            plain.notices.push(GradingNotice::SanitizerForValgrind.into());
            found
        }
        found => found,
    };
    match found {
        // A crash has failed already, and valgrind can only add where it happened.
        Ok(Some(error)) if !has_crashed || error.kind == FailureKind::MemoryError => {
            let is_memory_error = error.kind == FailureKind::MemoryError;
            let command = if is_memory_error { memcheck.students_command() } else { String::new() };
            CheckResult { outcome: Outcome::Failed(error), command, ..plain }
        }
        Err(error) if !has_crashed => CheckResult::without_run(error),
        _ => plain,
    }
}

/// The first place in `sources` where the job acts on memory that has no value. It changes no grade.
pub fn uninitialised_use(sandbox: &Sandbox, mut job: Job, sources: &Tree) -> Option<SourceSpan> {
    job.limits.time += OWN_TIME;
    job.limits.memory += OWN_MEMORY;
    job.argv.splice(..0, command(&Valgrind { leaks: Vec::new() }, &job.limits));
    xml::remove_reports(&mut job.files);
    let (_, files) = sandbox.run_and_keep(&job).ok()?;
    xml::Reports::read(&files).uninitialised_use(sources)
}

/// One case, to be run under valgrind.
struct Memcheck<'a> {
    runner: &'a Runner<'a>,
    task: &'a Task,
    settings: &'a Valgrind,
    case: &'a PreparedCase,
    /// The run without valgrind.
    plain: &'a ProgramRun,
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

    /// It builds what valgrind saw, since the student's own build may hide the error or its line.
    fn students_command(&self) -> String {
        let Memcheck { runner, task, case, settings, .. } = *self;
        let mut tool = ["valgrind", "--leak-check=full"].map(String::from).to_vec();
        if settings.leaks.contains(&LeakKind::Reachable) {
            tool.push("--show-leak-kinds=all".to_owned());
        }
        let own = self.first_program().ok().and_then(|it| runner.own_command(it, &tool, case));
        runner.check_command(task, own, &case.run().stdin)
    }

    /// Checks memory with AddressSanitizer, on a student's machine that has no valgrind.
    /// If the sanitizer does not work there either, `no_valgrind` stands.
    fn find_with_sanitizer(&self, no_valgrind: &Pending) -> Result<Option<Failure>, CannotRun> {
        let Memcheck { runner, task, case, .. } = *self;
        let sandbox = &runner.grader.sandbox;
        let own = runner.program()?;
        let sources = runner.sources()?.ok_or_else(|| no_valgrind.clone())?;
        let program = runner.part_program(task, || {
            let flags = ADDRESS_SANITIZER_FLAGS;
            let built = build::rebuild(sandbox, own, &Tree::default(), flags, runner.spec.limits);
            // A Makefile that names its compiler by a path does not get our flags.
            let is_sanitized = |code: &[u8]| contains(code, "__asan_init");
            let sanitized = built.ok().filter(|it| it.native_code().is_some_and(is_sanitized));
            Artifact::without_building(sanitized.ok_or_else(|| no_valgrind.clone().into()))
        })?;
        let mut limits = self.limits();
        limits.memory += OWN_MEMORY;
        let mut job = runner.job(program, case, limits);
        job.env.extend(sanitizer::options());
        let execution = sandbox.run(&job)?;
        let Some(Report { meaning, frames }) = Report::of(&execution) else {
            return match runner.judge(case, job, execution)?.outcome {
                Outcome::Passed { .. } => Ok(None),
                _ => Err(no_valgrind.clone().into()),
            };
        };
        let mut places =
            frames.iter().map(|it| SourceSpan { file: file_name(&it.file).into(), line: it.line });
        let place = places.find(|at| xml::is_own(&at.file, Some(sources)));
        let who = place
            .as_ref()
            .map_or("the program".to_owned(), |at| format!("{}:{}", at.file, at.line));
        Ok(Some(Failure::new(FailureKind::MemoryError, format!("{who} {meaning}")).at(place)))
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
                let message = "valgrind cannot see into a static or sanitized program";
                Err(Pending::manual(message).into())
            }
        }
    }

    fn debug_build(&self) -> Option<&'a Program> {
        let program = self.runner.part_program(self.task, || self.runner.build(Flavour::Debug));
        program.ok().filter(|program| program.native_code().is_some())
    }

    fn limits(&self) -> Limits {
        let usual = self.runner.grader.part_of(self.task).limits;
        let time = (usual.time * SLOWDOWN).max(self.plain.execution.cpu * WORST_SLOWDOWN);
        Limits { memory: usual.memory * 2 + OWN_MEMORY, ..usual.with_time(time + OWN_TIME) }
    }

    fn inspect(&self, program: &Program) -> Result<Inspection, CannotRun> {
        let limits = self.limits();
        let mut job = Job { limits, ..self.runner.job(program, self.case, limits) };
        job.argv.splice(..0, command(self.settings, &limits));
        job.files.remove(LOG);
        xml::remove_reports(&mut job.files);
        let (execution, files) = self.runner.grader.sandbox.run_and_keep(&job)?;
        if matches!(execution.ending, Ending::Exceeded(_))
            && let Some(failure) = failure(&execution, &limits)
        {
            return Ok(Inspection::Failed(failure.noting("that was under valgrind")));
        }
        let log = files.get(LOG).map(|bytes| decode(bytes)).unwrap_or_default();
        let reports = xml::Reports::read(&files);
        // The program may exit with this status by itself.
        let has_error_status = execution.ending == Ending::Exited(ERROR_STATUS)
            && self.plain.execution.ending != execution.ending;
        let is_complete = reports.is_complete() && !log.contains("unhandled instruction");
        if !has_error_status && !is_complete {
            let said = decode(&execution.stderr) + &log;
            return Ok(Inspection::Unsupported(one_line(&clip(said.trim(), 200))));
        }
        if has_error_status || reports.has_errors() {
            return Ok(Inspection::Failed(reports.first_error(self.runner.sources()?)));
        }
        self.judge_answer(job, execution)
    }

    /// A run with no memory error counts only if it did the work.
    fn judge_answer(&self, job: Job, execution: Execution) -> Result<Inspection, CannotRun> {
        let has_answered = !self.case.answer_in(&execution).is_empty();
        match self.runner.judge(self.case, job, execution)?.outcome {
            Outcome::Failed(_) if has_answered && self.uses_long_double()? => Err(Pending::manual(
                "the answer is wrong only under valgrind, which computes long double with fewer digits",
            )
            .into()),
            Outcome::Failed(failure) => {
                // Partial credit for the answer does not show that the memory is handled well.
                let failure = Failure { credit: 0.0, ..failure };
                Ok(Inspection::Failed(failure.noting("that was under valgrind")))
            }
            Outcome::Pending(pending) => Err(pending.into()),
            Outcome::Passed { .. } | Outcome::Skipped(_) => Ok(Inspection::Clean),
        }
    }

    fn uses_long_double(&self) -> Result<bool, CannotRun> {
        let Some(sources) = self.runner.sources()? else { return Ok(false) };
        let mut code = sources.files().filter(|(path, _)| Language::of(path).is_some());
        Ok(code.any(|(_, bytes)| contains(bytes, "long double")))
    }
}

fn contains(code: &[u8], text: &str) -> bool {
    memchr::memmem::find(code, text.as_bytes()).is_some()
}

fn command(settings: &Valgrind, limits: &Limits) -> Vec<String> {
    let kinds: Vec<_> =
        settings.leaks.iter().map(|kind| format!("{kind:?}").to_lowercase()).collect();
    let kinds = if kinds.is_empty() { "none".to_owned() } else { kinds.join(",") };
    // Valgrind takes a frame above `--max-stackframe` for a switch to another stack, and then
    // calls each use of that frame an error.
    let stack = limits.stack;
    let reports = xml::FILE_PATTERN;
    let line = format!(
        "valgrind --command-line-only=yes --vgdb=no --leak-check=full --num-callers=40 \
         --main-stacksize={stack} --max-stackframe={stack} \
         --show-leak-kinds={kinds} --errors-for-leak-kinds={kinds} \
         --error-exitcode={ERROR_STATUS} --log-file={LOG} --xml=yes --xml-file={reports}"
    );
    line.split(' ').map(String::from).collect()
}
