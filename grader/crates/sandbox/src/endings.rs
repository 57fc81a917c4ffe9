//! Endings that the sandbox or a runtime caused, and that would look like the program's own fault.

use std::ffi::CStr;

use super::machine::Machine;
use super::{CRASH_SIGNALS, JAVA_OPTIONS_VARIABLE, Job};
use model::{Ending, Execution, Limit, Pending, Refusal};

/// How a shell reports that its command was ended by `SIGSYS`.
const SIGSYS_STATUS: i32 = 128 + libc::SIGSYS;

/// Says what really ended a run. It is an error if that was certainly not the program's fault.
pub fn interpret(machine: &Machine, job: &Job, execution: &mut Execution) -> Result<(), Pending> {
    machine.check_memory(job, execution)?;
    check_support(job, execution)?;
    interpret_java(job, execution);
    let has_passed_memory_limit = execution.ending == Ending::Exceeded(Limit::Memory);
    if !has_passed_memory_limit && let Some(why) = machine.doubt(job, execution) {
        execution.refusal = Some(Refusal::ByMachine(why));
    }
    Ok(())
}

/// Where a launcher cannot be traced: it has seen a crash if both its status and its stderr say so.
pub fn believe_shell(execution: &mut Execution) {
    for signal in CRASH_SIGNALS {
        if execution.ending == Ending::Exited(128 + signal) {
            // SAFETY: for a real signal this is a string, and the supervisor has one thread.
            let description = unsafe { CStr::from_ptr(libc::strsignal(signal)) };
            if stderr_has(execution, &description.to_string_lossy()) {
                execution.ending = Ending::Signalled(signal);
            }
        }
    }
}

/// Returns an error if the run failed because of what this machine or the sandbox does not offer.
fn check_support(job: &Job, execution: &Execution) -> Result<(), Pending> {
    if let (Ending::Unstartable(why), Some(tool)) = (&execution.ending, job.tool()) {
        return Err(Pending::missing_tool(format!(
            "{tool} cannot be started inside the sandbox: {why}"
        )));
    }
    if let Some(path) = refused_32_bit_program(job, &execution.ending) {
        return Err(Pending::fault(format!(
            "{path} is a 32-bit program, and the sandbox runs only 64-bit programs: \
             build it without -m32"
        )));
    }
    if execution.ending != Ending::Exited(0)
        && stderr_has(execution, "/multiprocessing/")
        && stderr_has(execution, "\nPermissionError: ")
        && stderr_has(execution, "socket.socket(")
    {
        return Err(Pending::fault(
            "the sandbox denied Python's multiprocessing a socket: only its `fork` and `spawn` \
             methods work, without a Manager",
        ));
    }
    Ok(())
}

/// The seccomp filter ends a 32-bit program with `SIGSYS`. With no 32-bit loader, it cannot start.
fn refused_32_bit_program<'j>(job: &'j Job, ending: &Ending) -> Option<&'j str> {
    let mut programs = job.files.files().filter(|(_, bytes)| bytes.starts_with(b"\x7fELF\x01"));
    let (path, _) = match ending {
        Ending::Signalled(libc::SIGSYS) | Ending::Exited(SIGSYS_STATUS) => programs.next()?,
        Ending::Unstartable(_) => {
            let started = job.argv.first()?.strip_prefix("./")?;
            programs.find(|(path, _)| *path == started)?
        }
        _ => return None,
    };
    Some(path)
}

/// Removes the JVM's line about our options, and reports a full heap as the memory limit.
fn interpret_java(job: &Job, execution: &mut Execution) {
    if let Some(options) = job.env.get(JAVA_OPTIONS_VARIABLE) {
        let line = format!("NOTE: Picked up {JAVA_OPTIONS_VARIABLE}: {options}\n");
        if execution.stderr.starts_with(line.as_bytes()) {
            execution.stderr = execution.stderr.slice(line.len()..);
        }
    }
    if job.heap_follows_limit
        && execution.ending == Ending::Exited(1)
        && stderr_has(execution, "java.lang.OutOfMemoryError: Java heap space")
    {
        execution.ending = Ending::Exceeded(Limit::Memory);
    }
}

fn stderr_has(execution: &Execution, text: &str) -> bool {
    String::from_utf8_lossy(&execution.stderr).contains(text)
}
