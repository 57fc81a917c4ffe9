//! Endings that the machine, the sandbox or a runtime caused, and that would look like the
//! program's own fault.
//!
//! A container may have less memory than a case's limit, and the grader may inherit a hard limit
//! from `ulimit`. What a program does within those counts. A failure that they may have caused
//! is pending.

use std::ffi::CStr;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::launch::OPEN_FILES;
use super::os::{self, Container};
use super::{CRASH_SIGNALS, JAVA_OPTIONS_VARIABLE, Job, has_printed};
use model::text::{seconds, size};
use model::{Ending, Execution, Limit, Limits, MIB, Pending, Refusal};

/// The container's memory that is kept for the grader. A container that runs out may be ended
/// whole, or become so slow that a right program passes its time limit.
const GRADERS_MEMORY: u64 = 48 * MIB;

/// What runtimes and compilers say when they are refused memory or a thread.
const REFUSED_MEMORY: &[&str] =
    &["alloc", "memory", "reserve", "failed to map", "new thread", "temporarily unavailable"];

/// What a shell, a test framework, a sanitizer or Rust says when a stack is full.
const OVERFLOWED_STACK: &[&str] = &["segmentation", "sigsegv", "stack-overflow", "stack overflow"];

/// Something that the whole container has run out of.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub enum Shortage {
    Memory,
    Processes,
}

/// This machine's own limits. `None` means that there is no such limit.
pub struct Machine {
    container: Container,
    address_space: Option<u64>,
    stack: Option<u64>,
    cpu: Option<Duration>,
    file_size: Option<u64>,
    open_files: Option<u64>,
    /// How many more processes and threads the user who runs commands may start.
    tasks: Option<u64>,
}

impl Machine {
    /// `has_own_user` is whether commands run as a user who has no other processes.
    pub fn find(has_own_user: bool) -> Machine {
        let hard = |resource| getrlimit(resource).maximum;
        Machine {
            container: Container::find(),
            address_space: hard(Resource::As).into_iter().chain(hard(Resource::Data)).min(),
            // Every Mac has a small stack, and a crash there is still a crash.
            stack: hard(Resource::Stack).filter(|_| cfg!(target_os = "linux")),
            cpu: hard(Resource::Cpu).map(Duration::from_secs),
            file_size: hard(Resource::Fsize),
            open_files: hard(Resource::Nofile),
            tasks: hard(Resource::Nproc)
                .map(|most| if has_own_user { most } else { os::tasks_left_for_user(most) }),
        }
    }

    /// The limits at which a command is really stopped.
    pub fn allow(&self, limits: Limits) -> Limits {
        let Some(total) = self.container.memory else { return limits };
        let room = total - GRADERS_MEMORY.min(total / 2);
        Limits { memory: limits.memory.min(room), ..limits }
    }

    /// Calls `work`, and also returns what the kernel ran out of meanwhile.
    /// A program cannot fake this: its own `SIGKILL` is not counted.
    pub fn watch<T>(&self, work: impl FnOnce() -> T) -> (T, Option<Shortage>) {
        let before = self.container.shortages();
        let result = work();
        let mut changed = self.container.shortages().into_iter().filter(|it| !before.contains(it));
        (result, changed.next().map(|(shortage, _)| shortage))
    }

    /// Why a run does not count, if the machine ran out of something although the run was alone.
    pub fn blame(&self, shortage: Shortage) -> Pending {
        Pending::fault(match (shortage, self.container.memory) {
            (Shortage::Memory, Some(total)) => format!(
                "this machine ran out of memory: it has {} in all, so give it more",
                size(total / MIB * MIB)
            ),
            (Shortage::Memory, None) => "this machine ran out of memory".to_owned(),
            (Shortage::Processes, _) => {
                "this machine's container ran out of processes: raise its pids limit".to_owned()
            }
        })
    }

    /// An error if the command was stopped by [`Machine::allow`], and not by the job's limit.
    fn check_memory(&self, job: &Job, execution: &Execution) -> Result<(), Pending> {
        if execution.ending == Ending::Exceeded(Limit::Memory)
            && execution.peak_memory <= job.limits.memory
            && let Some(why) = self.lack_of_memory(job.limits)
        {
            return Err(Pending::fault(why));
        }
        Ok(())
    }

    /// Each way in which this machine gives less than `limits`.
    pub fn lacks(&self, limits: Limits) -> Vec<String> {
        let lacks = [
            self.lack_of_memory(limits),
            self.lack_of_address_space(),
            self.lack_of_stack(limits),
            self.lack_of_time(limits),
            self.lack_of_file_size(),
            self.lack_of_open_files(),
            self.lack_of_tasks(limits),
        ];
        lacks.into_iter().flatten().collect()
    }

    /// A lack that may have caused the run to fail, if it has failed.
    fn doubt(&self, job: &Job, execution: &Execution) -> Option<String> {
        let limits = job.limits;
        let printed = |words| has_printed(execution, words);
        let ended_by = |signal| {
            [Ending::Signalled(signal), Ending::Exited(128 + signal)].contains(&execution.ending)
        };
        // A program may do anything after `malloc` or `fork` has failed. A build says why it stops.
        let may_be_silent = !job.merge_stderr;
        let has_failed = execution.ending != Ending::Exited(0);
        let is_cramped = self.address_space.is_some_and(|bytes| bytes < limits.memory);
        // The kernel samples CPU time, so on a busy machine it may kill far below our count.
        let is_out_of_time = ended_by(libc::SIGKILL)
            || self.cpu.is_some_and(|most| execution.cpu >= most.mul_f64(0.8));

        let lacks = [
            // These runtimes choose a heap's size by the container's.
            self.lack_of_memory(limits)
                .filter(|_| printed(&["outofmemoryerror", "heap out of memory"])),
            self.lack_of_address_space()
                .filter(|_| is_cramped && may_be_silent || has_failed && printed(REFUSED_MEMORY)),
            self.lack_of_stack(limits)
                .filter(|_| ended_by(libc::SIGSEGV) || printed(OVERFLOWED_STACK)),
            self.lack_of_time(limits).filter(|_| is_out_of_time),
            self.lack_of_file_size().filter(|_| {
                execution.ending == Ending::Exceeded(Limit::Disk)
                    || printed(&["file too large", "file size limit"])
            }),
            self.lack_of_open_files().filter(|_| has_failed && may_be_silent),
            self.lack_of_tasks(limits).filter(|_| may_be_silent || printed(REFUSED_MEMORY)),
        ];
        lacks.into_iter().flatten().next()
    }

    fn lack_of_memory(&self, limits: Limits) -> Option<String> {
        let room = self.allow(limits).memory;
        (room < limits.memory).then(|| {
            format!(
                "this machine has only {} of memory for a program, and the limit is {}: give it \
                 more memory, or lower the suite's limit",
                size(room / MIB * MIB),
                size(limits.memory)
            )
        })
    }

    /// Any limit is too low for some right programs: the JVM and the sanitizers reserve far more
    /// than they use.
    fn lack_of_address_space(&self) -> Option<String> {
        Some(ulimit("-v or -d", &size(self.address_space?), "address space"))
    }

    fn lack_of_stack(&self, limits: Limits) -> Option<String> {
        let bytes = self.stack.filter(|&bytes| bytes < limits.stack)?;
        Some(ulimit("-s", &size(bytes), "stack"))
    }

    fn lack_of_time(&self, limits: Limits) -> Option<String> {
        Some(ulimit("-t", &seconds(self.cpu.filter(|&time| time < limits.time)?), "CPU time"))
    }

    fn lack_of_file_size(&self) -> Option<String> {
        let bytes = self.file_size.filter(|&bytes| bytes < Limits::DISK)?;
        Some(ulimit("-f", &size(bytes), "data in one file"))
    }

    fn lack_of_open_files(&self) -> Option<String> {
        let count = self.open_files.filter(|&count| count < OPEN_FILES)?;
        Some(format!("this machine's `ulimit -n` allows only {count} open files: raise it"))
    }

    fn lack_of_tasks(&self, limits: Limits) -> Option<String> {
        let count = self.tasks.filter(|&count| count < limits.processes.into())?;
        Some(format!("this machine's `ulimit -u` leaves room for only {count} processes: raise it"))
    }
}

fn ulimit(option: &str, amount: &str, thing: &str) -> String {
    format!("this machine's `ulimit {option}` allows only {amount} of {thing}: raise it")
}

/// Raises the soft limits on memory as far as they go, for this process and all that it starts.
/// Each command sets its other limits itself.
pub fn lift_soft_limits() {
    for resource in [Resource::As, Resource::Data] {
        let maximum = getrlimit(resource).maximum;
        let _ = setrlimit(resource, Rlimit { current: maximum, maximum });
    }
}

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
