//! Endings that the sandbox or a runtime caused, and that would look like the program's own fault.

use super::{JAVA_OPTIONS_VARIABLE, Job};
use crate::model::{Ending, Execution, Limit, Pending};

/// How a shell reports that its command was ended by `SIGSYS`.
const SIGSYS_STATUS: i32 = 128 + libc::SIGSYS;

/// Returns an error if the run failed because of what this machine or the sandbox does not offer.
pub fn check_support(job: &Job, execution: &Execution) -> Result<(), Pending> {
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
        && (stderr_has(execution, "SemLock(") || stderr_has(execution, "socket.socket("))
    {
        return Err(Pending::fault(
            "the sandbox denied Python's multiprocessing a socket or /dev/shm: sockets are never \
             allowed, and /dev/shm needs the namespaces layer (see `grader doctor`)",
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
pub fn interpret_java(job: &Job, execution: &mut Execution) {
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
