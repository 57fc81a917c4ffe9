//! What is known about one running command: its output, its use of the limits, and its ending.

use std::io::{self, PipeReader, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};
use std::{mem, thread};

use bytes::Bytes;
use rustix::fs::{OFlags, fcntl_setfl};
use rustix::process::{Pid, Signal, kill_process_group};

use super::machine::believe_shell;
use super::os::{self, Escort};
use super::pacer::Pacer;
use super::peer::Heartbeat;
use super::{Job, check_errno};
use model::{Ending, Execution, Limit, Limits};

/// A command may be idle for this long, even if its time limit is shorter.
const MIN_IDLE_LIMIT: Duration = Duration::from_millis(250);

/// In a dialogue, the short waits for the text to be passed on add up, most of all on a busy machine.
const DIALOGUE_IDLE_MARGIN: Duration = Duration::from_secs(10);

const MOST_EVENTS_AT_ONCE: usize = 256;

/// What all of a command's living processes use at one moment.
#[derive(Default)]
pub struct UsageSample {
    /// Processes and threads together.
    pub tasks: u32,
    pub cpu: Duration,
    /// Resident memory, in bytes.
    pub memory: u64,
    /// Whether any task is running or is waiting for a core.
    pub is_runnable: bool,
}

/// A command that has started, with all of its descendants.
pub struct RunningCommand {
    /// The command's first process, which leads its process group.
    leader: Pid,
    pub started: Instant,
    pub limits: Limits,
    stdout: Stream,
    stderr: Stream,
    report: Stream,
    pub escort: Escort,
    is_launcher: bool,
    /// Whether a sample has shown more than one process or thread.
    had_children: bool,
    /// How the leader ended. `None` until it has been reaped.
    ending: Option<Ending>,
    /// The CPU time of the processes that have been reaped.
    reaped_cpu: Duration,
    /// The same for all of this supervisor's earlier commands.
    earlier_cpu: Duration,
    /// The highest total CPU time that a sample has shown.
    sampled_cpu: Duration,
    peak_memory: u64,
    /// Time with nothing ready to run. Unlike wall time, it does not grow on a busy machine.
    idle_time: Duration,
    /// Only one side of a dialogue has this.
    pub heartbeat: Option<Heartbeat>,
    /// Only a command whose reads are noted has this.
    pub pacer: Option<Pacer>,
}

impl RunningCommand {
    /// Takes over the stdout, the stderr and the report channel of the process `leader`.
    pub fn new(
        job: &Job,
        leader: Pid,
        started: Instant,
        pipes: [Option<PipeReader>; 3],
        escort: Escort,
    ) -> io::Result<RunningCommand> {
        let [stdout, stderr, report] = pipes.map(Stream::new);
        Ok(RunningCommand {
            leader,
            started,
            limits: job.limits,
            stdout: stdout?,
            stderr: stderr?,
            report: report?,
            escort,
            is_launcher: job.is_launcher,
            had_children: false,
            earlier_cpu: cpu_of_reaped_children(),
            ending: None,
            reaped_cpu: Duration::ZERO,
            sampled_cpu: Duration::ZERO,
            peak_memory: 0,
            idle_time: Duration::ZERO,
            heartbeat: None,
            pacer: None,
        })
    }

    /// Whether the command's first process has ended. Its descendants may still be running.
    pub fn has_ended(&self) -> bool {
        self.ending.is_some()
    }

    /// The output pipes that have not closed.
    pub fn open_pipes(&self) -> impl Iterator<Item = BorrowedFd<'_>> {
        [&self.stdout, &self.stderr, &self.report].into_iter().filter_map(Stream::open_pipe)
    }

    fn cpu(&self) -> Duration {
        self.reaped_cpu.max(self.sampled_cpu)
    }

    /// The first of the output, memory, time and idle limits that has been passed.
    pub fn exceeded_limit(&self) -> Option<Limit> {
        if self.stdout.size() > self.limits.output {
            Some(Limit::Output)
        } else if self.peak_memory > self.limits.memory {
            Some(Limit::Memory)
        } else if self.cpu() > self.limits.time {
            Some(Limit::Time)
        } else if self.has_waited_too_long() {
            Some(Limit::Waiting)
        } else {
            None
        }
    }

    fn has_waited_too_long(&self) -> bool {
        match &self.heartbeat {
            Some(heartbeat) => {
                heartbeat.is_deadlocked()
                    || self.idle_time > self.limits.time + DIALOGUE_IDLE_MARGIN
            }
            None => self.idle_time > self.limits.time.max(MIN_IDLE_LIMIT),
        }
    }

    /// Measures the living processes. Returns [`Limit::Processes`] if there are too many.
    pub fn sample(&mut self, since_last_sample: Duration) -> Option<Limit> {
        let Some(usage) = os::sample_usage() else {
            // This system cannot tell work from waiting, so this is a loose limit on wall time.
            self.idle_time += since_last_sample / 3;
            return None;
        };
        let mut is_active = usage.is_runnable;
        is_active |= self.pacer.as_mut().is_some_and(Pacer::has_given_lately);
        if let Some(heartbeat) = &mut self.heartbeat {
            let has_worked = is_active || self.reaped_cpu + usage.cpu > self.sampled_cpu;
            is_active = heartbeat.exchange(has_worked, since_last_sample);
        }
        self.sampled_cpu = self.sampled_cpu.max(self.reaped_cpu + usage.cpu);
        self.peak_memory = self.peak_memory.max(usage.memory);
        self.had_children |= usage.tasks > 1;
        if !is_active {
            self.idle_time += since_last_sample;
        }
        if usage.tasks > self.limits.processes { Some(Limit::Processes) } else { None }
    }

    /// Reads from each pipe once. Returns whether there may be more to read at once.
    pub fn collect_output(&mut self) -> bool {
        let more_stdout = self.stdout.size() <= self.limits.output && self.stdout.read();
        let more_stderr = self.stderr.read_keeping_ends(STDERR_ENDS);
        let more_report = self.report.read_keeping_ends(REPORT_ENDS);
        more_stdout || more_stderr || more_report
    }

    /// Gives the command more input, if that is paced and the command waits for it.
    pub fn pace_input(&mut self) {
        let Some(pacer) = &mut self.pacer else { return };
        pacer.step(|| {
            while self.stdout.size() <= self.limits.output && self.stdout.read() {}
            self.stdout.size() as usize
        });
    }

    /// Records the usage of every child that has ended. Returns whether any children are left.
    pub fn reap_children(&mut self) -> bool {
        // Traced processes may stop for us without end, and the limits must still be checked.
        for _ in 0..MOST_EVENTS_AT_ONCE {
            let mut status = 0;
            // SAFETY: rusage is plain integers.
            let mut usage: libc::rusage = unsafe { mem::zeroed() };
            // SAFETY: both pointers outlive the call.
            let reaped = unsafe { libc::wait4(-1, &mut status, libc::WNOHANG, &mut usage) };
            let pid = match check_errno(reaped) {
                Ok(0) => return true,
                Ok(pid) => pid,
                Err(_) => return false,
            };
            self.escort.note_status(pid, status);
            if libc::WIFSTOPPED(status) {
                continue;
            }
            // `usage` would count a traced process twice: now, and with its parent.
            self.reaped_cpu = cpu_of_reaped_children() - self.earlier_cpu;
            self.peak_memory = self.peak_memory.max(usage.ru_maxrss as u64 * os::MAX_RSS_UNIT);
            if Pid::from_raw(pid) == Some(self.leader) && self.ending.is_none() {
                self.ending = Some(to_ending(status));
            }
        }
        true
    }

    /// Ends every descendant. Orphans become our children, so when we have no children left,
    /// we have no descendants either.
    pub fn kill_all(&mut self) {
        let _ = kill_process_group(self.leader, Signal::KILL);
        while self.reap_children() {
            os::kill_descendants();
            thread::sleep(Duration::from_micros(200));
        }
    }

    /// Reads the last output, and returns the result. `stopped_by` is the limit for which the
    /// watcher stopped the command, if it did.
    pub fn finish(mut self, stopped_by: Option<Limit>, wall: Duration) -> io::Result<Execution> {
        while self.collect_output() {}
        let exceeded = stopped_by.or(self.exceeded_limit());
        let crash = self.escort.crash().map(Ending::Signalled);
        let ending = match (exceeded, crash.or(self.ending.take())) {
            (Some(limit), _) => Ending::Exceeded(limit),
            (None, Some(Ending::Signalled(libc::SIGXFSZ))) => Ending::Exceeded(Limit::Disk),
            (None, Some(ending)) => ending,
            (None, None) => return Err(io::Error::other("a command ended with no exit status")),
        };
        let mut execution = Execution {
            ending,
            cpu: self.cpu(),
            written: Default::default(),
            wall,
            peak_memory: self.peak_memory,
            stdout: self.stdout.into_bytes(),
            stderr: self.stderr.into_bytes(),
            report: self.report.into_bytes(),
            waits: self.pacer.and_then(Pacer::into_waits),
            refusal: None,
        };
        if self.is_launcher && !self.escort.sees_crashes() {
            believe_shell(&mut execution);
        }
        execution.refusal = self.escort.refusal(&execution, self.had_children);
        Ok(execution)
    }
}

fn cpu_of_reaped_children() -> Duration {
    // SAFETY: rusage is plain integers.
    let mut usage: libc::rusage = unsafe { mem::zeroed() };
    // SAFETY: the pointer outlives the call.
    unsafe { libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage) };
    to_duration(usage.ru_utime) + to_duration(usage.ru_stime)
}

fn to_duration(time: libc::timeval) -> Duration {
    Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000)
}

fn to_ending(wait_status: libc::c_int) -> Ending {
    if libc::WIFSIGNALED(wait_status) {
        Ending::Signalled(libc::WTERMSIG(wait_status))
    } else {
        Ending::Exited(libc::WEXITSTATUS(wait_status))
    }
}

/// The most that one read takes, so that endless output cannot delay the checks of the limits.
const CHUNK_SIZE: usize = 64 << 10;
/// How much of each end of stderr is kept.
const STDERR_ENDS: usize = 32 << 10;
/// How much of each end of a report is kept. It may tell of thousands of tests.
const REPORT_ENDS: usize = 4 << 20;

/// One of a command's output pipes, and what has been read from it. A read never blocks.
struct Stream {
    /// `None` once it has closed.
    pipe: Option<PipeReader>,
    bytes: Vec<u8>,
}

impl Stream {
    /// Without a pipe, the stream is closed and empty.
    fn new(pipe: Option<PipeReader>) -> io::Result<Stream> {
        if let Some(pipe) = &pipe {
            fcntl_setfl(pipe, OFlags::NONBLOCK)?;
        }
        Ok(Stream { pipe, bytes: Vec::new() })
    }

    fn open_pipe(&self) -> Option<BorrowedFd<'_>> {
        self.pipe.as_ref().map(AsFd::as_fd)
    }

    fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    /// Reads at most one chunk of what is ready, and returns whether there may be more.
    fn read(&mut self) -> bool {
        let Some(pipe) = &self.pipe else { return false };
        match pipe.take(CHUNK_SIZE as u64).read_to_end(&mut self.bytes) {
            Ok(CHUNK_SIZE) => true,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => false,
            // The pipe has ended, or is broken.
            _ => {
                self.pipe = None;
                false
            }
        }
    }

    /// Like [`Stream::read`], but keeps only the two ends of a long stream.
    fn read_keeping_ends(&mut self, kept: usize) -> bool {
        let may_have_more = self.read();
        if self.bytes.len() > 3 * kept {
            let middle = kept..self.bytes.len() - kept;
            self.bytes.splice(middle, *b"\n[cut]\n");
        }
        may_have_more
    }

    /// Closes the pipe, and returns what was read.
    fn into_bytes(self) -> Bytes {
        self.bytes.into()
    }
}
