//! Follows a running command: collects its output, holds it to its limits, and ends it.

use std::fs::File;
use std::io::{self, PipeReader, Read};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{OFlags, fcntl_setfl};
use rustix::process::{Pid, Signal, kill_process_group};

use super::launch::Process;
use super::scratch::Scratch;
use super::{checked, os};
use crate::model::{Ending, Execution, Layer, Limit, Limits};

const LOOK_EVERY: Duration = Duration::from_millis(10);
const LOOKS_PER_DISK_CHECK: u32 = 5;
/// How much of each end of stderr, and of a report, is kept.
const KEPT_END: usize = 32 << 10;

/// A look at all of a command's living processes.
#[derive(Default)]
pub struct Census {
    pub tasks: u32,
    pub cpu: Duration,
    pub memory: u64,
    pub runnable: bool,
}

pub struct Watcher {
    child_exits: PipeReader,
    limited: bool,
    sweeps: bool,
}

impl Watcher {
    pub fn new(layers: &[Layer]) -> io::Result<Watcher> {
        let (child_exits, notifier) = io::pipe()?;
        fcntl_setfl(&child_exits, OFlags::NONBLOCK)?;
        signal_hook::low_level::pipe::register(libc::SIGCHLD, notifier)?;
        Ok(Watcher {
            child_exits,
            limited: layers.contains(&Layer::Limits),
            sweeps: layers.contains(&Layer::Sweep),
        })
    }

    pub fn watch(
        &self,
        process: Process,
        limits: Limits,
        scratch: &Scratch,
        requests: &File,
    ) -> io::Result<Execution> {
        let limits = match self.limited {
            true => limits,
            false => Limits { memory: u64::MAX, output: u64::MAX, processes: u32::MAX, ..limits },
        };
        let mut watch = Watch {
            leader: process.pid,
            limits,
            stdout: Stream::new(Some(process.stdout))?,
            stderr: Stream::new(Some(process.stderr))?,
            report: Stream::new(process.report)?,
            ending: None,
            reaped_cpu: Duration::ZERO,
            seen_cpu: Duration::ZERO,
            peak_memory: 0,
            waited: Duration::ZERO,
        };
        let stopped = self.follow(&mut watch, scratch, requests);
        let wall = process.started.elapsed();
        if self.sweeps || watch.ending.is_none() {
            watch.sweep();
        }
        let stopped = stopped?;
        while watch.collect_output() {}
        let ending = match (stopped.or_else(|| watch.overrun()), watch.ending.take()) {
            (Some(limit), _) => Ending::Exceeded(limit),
            (None, Some(Ending::Signalled(libc::SIGXFSZ))) => Ending::Exceeded(Limit::Disk),
            (None, ending) => ending.ok_or_else(|| io::Error::other("a command vanished"))?,
        };
        let cpu = watch.cpu();
        let (stdout, stderr) = (watch.stdout.bytes.into(), watch.stderr.bytes.into());
        Ok(Execution {
            ending,
            stdout,
            stderr,
            report: watch.report.bytes.into(),
            cpu,
            wall,
            peak_memory: watch.peak_memory,
        })
    }

    /// Returns when the command ends, or with the limit that it broke.
    fn follow(
        &self,
        watch: &mut Watch,
        scratch: &Scratch,
        requests: &File,
    ) -> io::Result<Option<Limit>> {
        let deadline = Instant::now() + watch.limits.time * 30 + Duration::from_secs(30);
        let (mut last_look, mut looks) = (Instant::now(), 0);
        loop {
            self.sleep(watch, requests, LOOK_EVERY.saturating_sub(last_look.elapsed()))?;
            watch.collect_output();
            watch.reap();
            if watch.ending.is_some() {
                return Ok(None);
            }
            let mut broken = None;
            if last_look.elapsed() >= LOOK_EVERY {
                // A long gap means that we were not running, which says nothing of the command.
                broken = watch.look(last_look.elapsed().min(LOOK_EVERY * 5));
                (last_look, looks) = (Instant::now(), looks + 1);
                if self.limited && looks % LOOKS_PER_DISK_CHECK == 0 && scratch.is_overfull() {
                    broken = Some(Limit::Disk);
                }
                if last_look > deadline {
                    return Err(io::Error::other(
                        "the machine is too busy to give a command its CPU time",
                    ));
                }
            }
            if let Some(limit) = broken.or_else(|| watch.overrun()) {
                return Ok(Some(limit));
            }
        }
    }

    /// Sleeps until there is output, a child exits or `timeout` passes.
    fn sleep(&self, watch: &Watch, requests: &File, timeout: Duration) -> io::Result<()> {
        let streams = [&watch.stdout, &watch.stderr, &watch.report]
            .into_iter()
            .filter_map(|stream| stream.pipe.as_ref());
        let sources = [requests.as_fd(), self.child_exits.as_fd()]
            .into_iter()
            .chain(streams.map(AsFd::as_fd));
        let mut sources: Vec<_> =
            sources.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
        match poll(&mut sources, Timespec::try_from(timeout).ok().as_ref()) {
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        if !sources[1].revents().is_empty() {
            let _ = (&self.child_exits).read(&mut [0; 256]);
        }
        // The grader says nothing during a run, so this can only be the pipe closing.
        match sources[0].revents().is_empty() {
            true => Ok(()),
            false => Err(io::Error::other("the grader has gone")),
        }
    }
}

/// What is known of one run so far.
struct Watch {
    leader: Pid,
    limits: Limits,
    stdout: Stream,
    stderr: Stream,
    report: Stream,
    ending: Option<Ending>,
    reaped_cpu: Duration,
    seen_cpu: Duration,
    peak_memory: u64,
    /// Time with nothing ready to run. Unlike wall time, it does not grow on a busy machine.
    waited: Duration,
}

impl Watch {
    fn cpu(&self) -> Duration {
        self.reaped_cpu.max(self.seen_cpu)
    }

    fn overrun(&self) -> Option<Limit> {
        [
            (self.stdout.bytes.len() as u64 > self.limits.output, Limit::Output),
            (self.peak_memory > self.limits.memory, Limit::Memory),
            (self.cpu() > self.limits.time, Limit::Time),
            (self.waited > self.limits.time.max(Duration::from_millis(250)), Limit::Waiting),
        ]
        .into_iter()
        .find_map(|(broken, limit)| broken.then_some(limit))
    }

    fn look(&mut self, since_last: Duration) -> Option<Limit> {
        let Some(census) = os::census() else {
            // Work cannot be told from waiting here, so this is a loose wall limit.
            self.waited += since_last / 3;
            return None;
        };
        self.seen_cpu = self.seen_cpu.max(self.reaped_cpu + census.cpu);
        self.peak_memory = self.peak_memory.max(census.memory);
        if !census.runnable {
            self.waited += since_last;
        }
        (census.tasks > self.limits.processes).then_some(Limit::Processes)
    }

    /// Returns whether there may be more to read at once.
    fn collect_output(&mut self) -> bool {
        let more_stdout =
            self.stdout.bytes.len() as u64 <= self.limits.output && self.stdout.read();
        let more_stderr = self.stderr.read_keeping_ends();
        let more_report = self.report.read_keeping_ends();
        more_stdout || more_stderr || more_report
    }

    /// Accounts for every child that has ended, and returns whether any are left.
    fn reap(&mut self) -> bool {
        loop {
            let mut status = 0;
            // SAFETY: rusage is plain integers, and both pointers outlive the call.
            let (reaped, usage) = unsafe {
                let mut usage: libc::rusage = std::mem::zeroed();
                (checked(libc::wait4(-1, &mut status, libc::WNOHANG, &mut usage)), usage)
            };
            let pid = match reaped {
                Ok(0) => return true,
                Ok(pid) => pid,
                Err(_) => return false,
            };
            for time in [usage.ru_utime, usage.ru_stime] {
                self.reaped_cpu += Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
            }
            self.peak_memory = self.peak_memory.max(usage.ru_maxrss as u64 * os::MAX_RSS_UNIT);
            if Pid::from_raw(pid) == Some(self.leader) && self.ending.is_none() {
                self.ending = Some(match libc::WIFSIGNALED(status) {
                    true => Ending::Signalled(libc::WTERMSIG(status)),
                    false => Ending::Exited(libc::WEXITSTATUS(status)),
                });
            }
        }
    }

    /// Ends every descendant. Orphans become our children, so none are left when we have none.
    fn sweep(&mut self) {
        let _ = kill_process_group(self.leader, Signal::KILL);
        while self.reap() {
            os::kill_descendants();
            std::thread::sleep(Duration::from_micros(200));
        }
    }
}

struct Stream {
    /// `None` once it has closed.
    pipe: Option<PipeReader>,
    bytes: Vec<u8>,
}

impl Stream {
    fn new(pipe: Option<PipeReader>) -> io::Result<Stream> {
        if let Some(pipe) = &pipe {
            fcntl_setfl(pipe, OFlags::NONBLOCK)?;
        }
        Ok(Stream { pipe, bytes: Vec::new() })
    }

    /// Like [`Stream::read`], but keeps only the two ends of a long stream.
    fn read_keeping_ends(&mut self) -> bool {
        let may_have_more = self.read();
        if self.bytes.len() > 3 * KEPT_END {
            self.bytes.splice(KEPT_END..self.bytes.len() - KEPT_END, *b"\n[cut]\n");
        }
        may_have_more
    }

    /// Takes a bounded helping of what is ready, and returns whether there may be more.
    fn read(&mut self) -> bool {
        const HELPING: usize = 64 << 10;
        let Some(pipe) = &self.pipe else { return false };
        match pipe.take(HELPING as u64).read_to_end(&mut self.bytes) {
            Ok(HELPING) => return true,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            _ => self.pipe = None,
        }
        false
    }
}
