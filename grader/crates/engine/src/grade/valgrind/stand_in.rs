//! Checks memory with AddressSanitizer, on a student's machine that has no valgrind.

use super::{OWN_MEMORY, xml};
use crate::build::{self, ADDRESS_SANITIZER_FLAGS, Artifact, CannotRun};
use crate::grade::{Runner, Task};
use crate::judge::PreparedCase;
use crate::judge::sanitizer::{self, Report};
use model::{Failure, FailureKind, Limits, Outcome, Pending, SourceSpan, Tree, file_name};

/// The first memory error on `case`. If the sanitizer does not work here, `no_valgrind` stands.
pub fn find_error(
    runner: &Runner,
    task: &Task,
    case: &PreparedCase,
    limits: Limits,
    no_valgrind: &Pending,
) -> Result<Option<Failure>, CannotRun> {
    let sandbox = &runner.grader.sandbox;
    let own = runner.program()?;
    let sources = runner.sources()?.ok_or_else(|| no_valgrind.clone())?;
    let program = runner.part_program(task, || {
        let flags = ADDRESS_SANITIZER_FLAGS;
        let built = build::rebuild(sandbox, own, &Tree::default(), flags, runner.spec.limits);
        // A Makefile that names its compiler by a path does not get our flags.
        let sanitized = built.ok().filter(|it| it.native_code().is_some_and(is_sanitized));
        Artifact::without_building(sanitized.ok_or_else(|| no_valgrind.clone().into()))
    })?;
    let limits = Limits { memory: limits.memory + OWN_MEMORY, ..limits };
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
    let who =
        place.as_ref().map_or("the program".to_owned(), |at| format!("{}:{}", at.file, at.line));
    Ok(Some(Failure::new(FailureKind::MemoryError, format!("{who} {meaning}")).at(place)))
}

fn is_sanitized(code: &[u8]) -> bool {
    super::contains(code, "__asan_init")
}
