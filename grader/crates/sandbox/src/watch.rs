//! The loop that watches a running command, enforces its limits, and ends it.

use std::fs::File;
use std::io::{self, PipeReader, Read};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{OFlags, fcntl_setfl};
use rustix::io::Errno;

use super::pacer::Pacer;
use super::running::RunningCommand;
use super::scratch::Scratch;
use model::{Execution, Layer, Limit, Limits};

const SAMPLE_INTERVAL: Duration = Duration::from_millis(10);
/// A longer gap between samples means that we were not running, not that the command was idle.
const MAX_SAMPLE_GAP: Duration = Duration::from_millis(50);
const SAMPLES_PER_DISK_CHECK: u32 = 5;

/// Watches the commands of one supervisor.
pub struct Watcher {
    /// Gets a byte each time that a child exits.
    child_exits: PipeReader,
    has_limits_layer: bool,
    has_sweep_layer: bool,
}

impl Watcher {
    /// Installs the handler of `SIGCHLD`. `layers` are those that took effect.
    pub fn new(layers: &[Layer]) -> io::Result<Watcher> {
        let (child_exits, notifier) = io::pipe()?;
        fcntl_setfl(&child_exits, OFlags::NONBLOCK)?;
        signal_hook::low_level::pipe::register(libc::SIGCHLD, notifier)?;
        Ok(Watcher {
            child_exits,
            has_limits_layer: layers.contains(&Layer::Limits),
            has_sweep_layer: layers.contains(&Layer::Sweep),
        })
    }

    /// Waits until `command` ends or passes a limit. If the grader closes the pipe `requests`
    /// first, it ends the command and returns an error.
    pub fn watch(
        &self,
        mut command: RunningCommand,
        scratch: &Scratch,
        requests: &File,
    ) -> io::Result<Execution> {
        // Without the limits layer, only time is enforced.
        if !self.has_limits_layer {
            command.limits = Limits {
                memory: u64::MAX,
                output: u64::MAX,
                processes: u32::MAX,
                ..command.limits
            };
        }
        // The processes must be ended even after an error, so the error is returned later.
        let stopped_by = self.wait_for_end_or_limit(&mut command, scratch, requests);
        let wall = command.started.elapsed();
        if self.has_sweep_layer || !command.has_ended() {
            command.kill_all();
        }
        command.finish(stopped_by?, wall)
    }

    /// Returns `None` when the command ends, or else the limit that it passed.
    fn wait_for_end_or_limit(
        &self,
        command: &mut RunningCommand,
        scratch: &Scratch,
        requests: &File,
    ) -> io::Result<Option<Limit>> {
        let deadline = Instant::now() + command.limits.time * 30 + Duration::from_secs(30);
        let mut last_sample = Instant::now();
        let mut samples = 0;
        loop {
            let until_next_sample = SAMPLE_INTERVAL.saturating_sub(last_sample.elapsed());
            let pause = command.pacer.as_ref().map_or(Duration::MAX, Pacer::pause);
            self.wait_for_event(command, requests, until_next_sample.min(pause))?;
            command.collect_output();
            command.reap_children();
            if command.has_ended() {
                return Ok(None);
            }
            command.pace_input();
            let mut exceeded = None;
            if last_sample.elapsed() >= SAMPLE_INTERVAL {
                exceeded = command.sample(last_sample.elapsed().min(MAX_SAMPLE_GAP));
                last_sample = Instant::now();
                samples += 1;
                let checks_disk = self.has_limits_layer && samples % SAMPLES_PER_DISK_CHECK == 0;
                if checks_disk && scratch.is_over_limit() {
                    exceeded = Some(Limit::Disk);
                }
                if last_sample > deadline {
                    return Err(io::Error::other(
                        "the machine is too busy to give a command its CPU time",
                    ));
                }
            }
            if let Some(limit) = exceeded.or(command.exceeded_limit()) {
                return Ok(Some(limit));
            }
        }
    }

    /// Sleeps until there is output, a child exits or `timeout` passes. A system call that waits
    /// for the supervisor also ends the sleep, and is answered.
    fn wait_for_event(
        &self,
        command: &mut RunningCommand,
        requests: &File,
        timeout: Duration,
    ) -> io::Result<()> {
        let mut pipes = vec![
            PollFd::new(requests, PollFlags::IN),
            PollFd::new(&self.child_exits, PollFlags::IN),
        ];
        let calls = command.escort.calls();
        for pipe in calls.into_iter().chain(command.open_pipes()) {
            pipes.push(PollFd::from_borrowed_fd(pipe, PollFlags::IN));
        }
        match poll(&mut pipes, Timespec::try_from(timeout).ok().as_ref()) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        // The grader sends nothing during a run, so an event on its pipe means that it closed.
        let grader_has_exited = !pipes[0].revents().is_empty();
        let child_has_exited = !pipes[1].revents().is_empty();
        let call_events = if calls.is_some() { pipes[2].revents() } else { PollFlags::empty() };
        if call_events.contains(PollFlags::IN) {
            command.escort.answer_call();
        } else if !call_events.is_empty() {
            // Every process is exiting, and `poll` would never sleep again.
            command.escort.stop_listening();
        }
        if child_has_exited {
            // Empties the pipe, so that the next `poll` sleeps.
            let _ = (&self.child_exits).read(&mut [0; 256]);
        }
        if grader_has_exited {
            return Err(io::Error::other("the grader has exited"));
        }
        Ok(())
    }
}
