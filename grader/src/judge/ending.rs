//! Puts each way of failing into plain words.

use crate::model::{Ending, Execution, Judgement, Limit, Limits, Verdict};
use crate::text::{seconds, size};

/// Why a run fails whatever it printed. No handout fixes an exit status, so none is a failure.
pub fn failure(run: &Execution, limits: &Limits) -> Option<Judgement> {
    let (verdict, message) = match &run.ending {
        Ending::Exited(_) => return None,
        Ending::Signalled(signal) => (Verdict::Crashed, signal_name(*signal)),
        Ending::Unstartable(why) => (Verdict::Crashed, format!("could not be started: {why}")),
        Ending::Exceeded(Limit::Time) => {
            (Verdict::TimeLimit, format!("used more than {} of CPU time", seconds(limits.time)))
        }
        Ending::Exceeded(Limit::Waiting) if run.cpu < limits.time / 10 => {
            (Verdict::TimeLimit, "waited for input and used no CPU time".to_owned())
        }
        Ending::Exceeded(Limit::Waiting) => {
            let limit = seconds(limits.time);
            (Verdict::TimeLimit, format!("was asleep or waiting for more than {limit}"))
        }
        Ending::Exceeded(Limit::Memory) => {
            (Verdict::MemoryLimit, format!("used more than {} of memory", size(limits.memory)))
        }
        Ending::Exceeded(Limit::Output) => {
            (Verdict::OutputLimit, format!("printed more than {}", size(limits.output)))
        }
        Ending::Exceeded(Limit::Disk) => {
            let (bytes, files) = (size(Limits::DISK), Limits::FILES);
            (Verdict::OutputLimit, format!("wrote more than {bytes}, or {files} files, to disk"))
        }
        Ending::Exceeded(Limit::Processes) => {
            let most = limits.processes;
            (Verdict::Crashed, format!("started more than {most} processes or threads"))
        }
    };
    Some(Judgement::new(verdict, message))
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
