//! Where this machine gives a command less than its limits promise.
//!
//! A container may have less memory than a case's limit, and the grader may inherit a hard limit
//! from `ulimit`. What a program does within those counts. A failure that they may have caused
//! is pending.

use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::launch::OPEN_FILES;
use super::os::{self, Container};
use super::{Job, has_printed};
use model::text::{seconds, size};
use model::{Ending, Execution, Limit, Limits, MIB, Pending};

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
    pub fn check_memory(&self, job: &Job, execution: &Execution) -> Result<(), Pending> {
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
    pub fn doubt(&self, job: &Job, execution: &Execution) -> Option<String> {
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
