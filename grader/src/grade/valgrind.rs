//! Memory tests: the right answer, and no error from valgrind.

use std::sync::LazyLock;

use regex::Regex;

use super::{Attempt, CheckResult, Task};
use crate::build::Program;
use crate::build::sources;
use crate::judge::failure;
use crate::model::{Ending, Judgement, Limits, Pending, Tree, Valgrind, Verdict, file_name};
use crate::sandbox::Job;
use crate::text::{clip, decode, one_line};

const LOG: &str = "valgrind.log";
/// The program could rewrite the log, but not valgrind's own exit status.
const ERROR_STATUS: i32 = 97;
const SLOWDOWN: u32 = 10;

pub fn check(
    attempt: &Attempt,
    task: &Task,
    settings: &Valgrind,
    plain: CheckResult,
) -> Result<CheckResult, Judgement> {
    let verdict = plain.judgement.verdict;
    let (Some((job, plain_run)), Verdict::Accepted | Verdict::Crashed) = (&plain.trial, verdict)
    else {
        return Ok(plain);
    };
    let found =
        inspect(attempt, task, settings, job, plain_run.ending != Ending::Exited(ERROR_STATUS));
    Ok(match (found, verdict) {
        (Ok(Some(error)), Verdict::Accepted) => CheckResult { judgement: error, ..plain },
        // A crash has failed already, and valgrind can only add where.
        (Ok(Some(error)), _) if error.verdict == Verdict::MemoryError => {
            CheckResult { judgement: error, ..plain }
        }
        (Err(hold), Verdict::Accepted) => hold.into(),
        _ => plain,
    })
}

fn inspect(
    attempt: &Attempt,
    task: &Task,
    settings: &Valgrind,
    plain: &Job,
    trusts_status: bool,
) -> Result<Option<Judgement>, Judgement> {
    let (sandbox, program) = (&attempt.grader.sandbox, attempt.program()?);
    let Some(code) = program.native_code() else {
        return Err(
            Pending::manual("valgrind cannot see into a script or a virtual machine").into()
        );
    };
    sandbox.tools().find("valgrind")?;
    let holds = |sign: &str| memchr::memmem::find(code, sign.as_bytes()).is_some();
    // Valgrind is blind to a static program's allocations, and cannot run beside a sanitizer.
    let is_visible = holds("libc.so") && !holds("__asan_init") && !holds("__tsan_init");
    let own = Some(program).filter(|_| is_visible);
    let rebuilt = || rebuild(attempt, task);
    let first = if holds(".debug_line") { own.or_else(rebuilt) } else { rebuilt().or(own) };
    let mut program = first
        .ok_or_else(|| Pending::manual("valgrind cannot see into a static or sanitized program"))?;
    let args = &plain.argv[attempt.program()?.argv.len()..];
    let part_limits = attempt.grader.suite.parts[task.part].limits;
    let limits = Limits {
        memory: part_limits.memory * 2,
        ..part_limits.with_time(part_limits.time * SLOWDOWN)
    };
    loop {
        let mut job = program.job(args, limits).stdin(plain.stdin.clone());
        job.argv.splice(..0, command(settings));
        job.files.remove(LOG);
        let (run, files) = sandbox.run_and_keep(&job)?;
        let log = files.get(LOG).map(|bytes| decode(bytes)).unwrap_or_default();
        if let (Ending::Exceeded(_), Some(failure)) = (&run.ending, failure(&run, &limits)) {
            return Ok(Some(failure.noting("that was under valgrind")));
        }
        let is_failed = trusts_status && run.ending == Ending::Exited(ERROR_STATUS);
        if !is_failed && (!log.contains("ERROR SUMMARY") || log.contains("unhandled instruction")) {
            program = rebuilt()
                .filter(|other| !other.files.is_clone_of(&program.files))
                .ok_or_else(|| {
                    let said = decode(&run.stderr) + &log;
                    let said = one_line(&clip(said.trim(), 200));
                    Pending::fault(format!("valgrind could not run the program: {said}"))
                })?;
            continue;
        }
        let is_clean =
            log.lines().all(|line| !line.contains("ERROR SUMMARY") || line.contains(": 0 errors"));
        let error =
            || Judgement::new(Verdict::MemoryError, first_error(&log, attempt.sources().ok()));
        return Ok((is_failed || !is_clean).then(error));
    }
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

/// The same sources by the course's compile line, which keeps file names and lines.
fn rebuild<'a>(attempt: &'a Attempt, task: &Task) -> Option<&'a Program> {
    let (files, settings) = (attempt.sources().ok()?, &attempt.grader.suite.build);
    let main = sources::main_file(files, &settings.program, &settings.other_programs)?;
    let build = attempt.extra(task, |builder| {
        let built = builder.compile(files, main);
        builder.conclude(built.map(|built| built.map(|(program, _)| program)))
    });
    build.program.as_ref().ok()
}

/// The kind of the first error, and the first place in its stack that is the student's.
fn first_error(log: &str, sources: Option<&Tree>) -> String {
    static PLACE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\(([^()]+):[0-9]+\)$").expect("the pattern is valid"));
    let lines: Vec<_> =
        log.lines().filter_map(|line| Some(line.split_once("== ")?.1.trim())).collect();
    let is_frame = |line: &&str| line.starts_with("at 0x") || line.starts_with("by 0x");
    let Some(top) = lines.iter().position(is_frame).filter(|&top| top > 0) else {
        return "valgrind reports an error".to_owned();
    };
    let is_own = |name: &str| match sources {
        Some(files) => files.paths().any(|path| file_name(path) == name),
        None => !name.starts_with("vg_") && name.contains(".c"),
    };
    let mut places =
        lines[top..].iter().copied().take_while(is_frame).filter_map(|frame| PLACE.captures(frame));
    let place = places
        .find(|place| is_own(&place[1]))
        .map(|place| place[0].trim_matches(['(', ')']).to_owned());
    let kind = lines[top - 1].split(" in loss record").next().unwrap_or_default();
    let mut letters = kind.chars();
    let kind: String =
        letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect();
    let is_leak = lines[top - 1].contains("loss record");
    one_line(&clip(
        &match (place, is_leak) {
            (Some(place), true) => format!("leak: {kind}, allocated at {place}"),
            (Some(place), false) => format!("{kind} at {place}"),
            (None, true) => format!("leak: {kind}"),
            (None, false) => kind,
        },
        300,
    ))
}
