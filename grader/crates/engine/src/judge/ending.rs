//! Puts each way of failing into plain words.

use model::text::{seconds, size};
use model::{Ending, Execution, Failure, FailureKind, Limit, Limits};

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
            let bytes = size(Limits::DISK);
            let files = Limits::FILES;
            (
                FailureKind::OutputLimit,
                format!("wrote more than {bytes}, or {files} files, to disk"),
            )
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
