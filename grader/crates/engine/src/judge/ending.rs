//! Puts each way of failing into plain words: a crash, a passed limit, an exception or a panic.
//!
//! After an uncaught exception, each runtime prints a trace and exits with a fixed status. Both are
//! needed: a program may log an exception that it caught, and it may exit with any status.

use model::text::{clip, decode, one_line, seconds, size};
use model::{Ending, Execution, Failure, FailureKind, Limit, Limits, SourceSpan, Tree, file_name};

const EXCEPTION_STATUS: i32 = 1;
const PANIC_STATUS: i32 = 101;
const PYTHON_FRAME: &str = "  File \"";

/// The failure of a program that crashed or passed a limit. An exit status is not a failure.
pub fn failure(execution: &Execution, limits: &Limits) -> Option<Failure> {
    let (kind, message) = match &execution.ending {
        Ending::Exited(_) => return None,
        Ending::Signalled(signal) => (FailureKind::Crashed, signal_name(*signal)),
        Ending::Unstartable(why) => (FailureKind::Crashed, format!("could not be started: {why}")),
        Ending::Exceeded(Limit::Time) => {
            (FailureKind::TimeLimit, format!("used more than {} of CPU time", seconds(limits.time)))
        }
        Ending::Exceeded(Limit::Waiting) if execution.cpu < limits.time / 10 => {
            (FailureKind::TimeLimit, "waited for input and used no CPU time".to_owned())
        }
        Ending::Exceeded(Limit::Waiting) => {
            let limit = seconds(limits.time);
            (FailureKind::TimeLimit, format!("was asleep or waiting for more than {limit}"))
        }
        Ending::Exceeded(Limit::Memory) => {
            (FailureKind::MemoryLimit, format!("used more than {} of memory", size(limits.memory)))
        }
        Ending::Exceeded(Limit::Output) => {
            (FailureKind::OutputLimit, format!("printed more than {}", size(limits.output)))
        }
        Ending::Exceeded(Limit::Disk) => {
            let (bytes, files) = (size(Limits::DISK), Limits::FILES);
            let message = format!("wrote more than {bytes}, or {files} files, to disk");
            (FailureKind::OutputLimit, message)
        }
        Ending::Exceeded(Limit::Processes) => {
            let most = limits.processes;
            (FailureKind::Crashed, format!("started more than {most} processes or threads"))
        }
    };
    Some(Failure::new(kind, message))
}

fn signal_name(signal: i32) -> String {
    match signal {
        libc::SIGSEGV => "segmentation fault",
        libc::SIGABRT => "aborted (a failed assert, an uncaught exception or a damaged heap)",
        libc::SIGFPE => "arithmetic error, such as a division by zero",
        libc::SIGBUS => "bus error (a bad memory access)",
        libc::SIGILL | libc::SIGTRAP => {
            "illegal instruction (often a function that ends without returning its value)"
        }
        _ => {
            let name = signal_hook::low_level::signal_name(signal);
            return name.map_or(format!("ended by signal {signal}"), |n| format!("ended by {n}"));
        }
    }
    .to_owned()
}

/// The exception that ended a Python or Java program, at its innermost line in `sources`.
pub fn uncaught_exception(execution: &Execution, sources: &Tree) -> Option<Failure> {
    if execution.ending != Ending::Exited(EXCEPTION_STATUS) {
        return None;
    }
    let stderr = decode(&execution.stderr);
    java_exception(&stderr, sources).or_else(|| python_exception(&stderr, sources))
}

/// The panic that ended a Rust program, with its line if that is in `sources`.
pub fn rust_panic(execution: &Execution, sources: &Tree) -> Option<Failure> {
    if execution.ending != Ending::Exited(PANIC_STATUS) {
        return None;
    }
    let stderr = decode(&execution.stderr);
    let (_, trace) = stderr.rsplit_once(" panicked at ")?;
    let mut lines = trace.lines();
    let place = rust_place(lines.next()?, sources);
    Some(crash("panic", lines.next().unwrap_or_default(), place))
}

/// Reads `sum.rs:3:5:`.
fn rust_place(text: &str, sources: &Tree) -> Option<SourceSpan> {
    let mut fields = text.split(':');
    let path = fields.next().filter(|path| !path.starts_with("/rustc/"))?;
    own_place(path, fields.next()?, sources)
}

fn python_exception(stderr: &str, sources: &Tree) -> Option<Failure> {
    // The middle of a long stderr is cut, and the heading may have been there.
    let mut trace = stderr;
    if let Some((_, last)) = stderr.rsplit_once("Traceback (most recent call last):\n") {
        // A trace that starts inside a function was caught there, and printed by the program.
        let outermost = last.lines().next()?;
        if !outermost.ends_with("<module>") && !outermost.ends_with("_run_module_as_main") {
            return None;
        }
        trace = last;
    }
    let mut after_frames = trace[trace.rfind(PYTHON_FRAME)?..].lines();
    let headline = after_frames.find(|line| !line.starts_with(' '))?;
    let place = trace.lines().rev().find_map(|line| python_place(line, sources));
    named_crash(headline, place)
}

/// Reads `  File "/work/sum.py", line 3, in main`.
fn python_place(frame: &str, sources: &Tree) -> Option<SourceSpan> {
    let (path, rest) = frame.strip_prefix(PYTHON_FRAME)?.split_once("\", line ")?;
    if path.contains("/lib/python") || path.contains("/lib64/python") {
        return None;
    }
    own_place(path, rest.split(',').next()?, sources)
}

fn java_exception(stderr: &str, sources: &Tree) -> Option<Failure> {
    let (_, trace) = stderr.rsplit_once("Exception in thread \"main\" ")?;
    let headline = trace.lines().next()?;
    let place = trace.lines().find_map(|line| java_place(line, sources));
    let failure = named_crash(headline, place)?;
    if headline.starts_with("java.lang.OutOfMemoryError: Java heap space") {
        let place = failure.findings[0].at.clone();
        return Some(Failure::new(FailureKind::MemoryLimit, failure.message()).at(place));
    }
    Some(failure)
}

/// Reads `at Sum.main(Sum.java:3)`.
fn java_place(frame: &str, sources: &Tree) -> Option<SourceSpan> {
    let (method, place) = frame.strip_prefix("\tat ")?.strip_suffix(')')?.split_once('(')?;
    // The library's methods start with their module, as in `java.base/`.
    if method.contains('/') {
        return None;
    }
    let (name, line) = place.split_once(':')?;
    own_place(name, line, sources)
}

/// A line of the file in `sources` that a trace calls `path`. `None` if there is no such file.
fn own_place(path: &str, line: &str, sources: &Tree) -> Option<SourceSpan> {
    let same_name = sources.paths().filter(|own| file_name(own) == file_name(path));
    let file = same_name.max_by_key(|own| (path.ends_with(own), own.len()))?;
    Some(SourceSpan { file: file.to_owned(), line: line.parse().ok()? })
}

/// `headline` is an exception's name, and then perhaps a colon and its message.
fn named_crash(headline: &str, place: Option<SourceSpan>) -> Option<Failure> {
    let (name, details) = headline.split_once(':').unwrap_or((headline, ""));
    if name.is_empty() || name.contains(' ') {
        return None;
    }
    Some(crash(&format!("uncaught {}", clip(name, 100)), details.trim(), place))
}

fn crash(what: &str, details: &str, place: Option<SourceSpan>) -> Failure {
    let mut message = what.to_owned();
    if let Some(at) = &place {
        message += &format!(" at {}:{}", at.file, at.line);
    }
    if !details.is_empty() {
        message += &format!(": {}", clip(details, 200));
    }
    Failure::new(FailureKind::Crashed, one_line(&message)).at(place)
}
