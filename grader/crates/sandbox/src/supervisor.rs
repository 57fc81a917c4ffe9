//! The process that confines itself, then runs commands for the grader and watches them.

use std::fs::{self, File};
use std::io::{self, PipeReader, Read};
use std::os::fd::{FromRawFd, RawFd};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags, fcntl_setfl};
use rustix::io::Errno;
use rustix::process::{setsid, umask};
use serde::Serialize;

use super::launch::{Launch, Launcher, variables_for_commands};
use super::os::Confinement;
use super::pacer::Pacer;
use super::peer::{Peer, PeerDescriptors};
use super::protocol::{self, Protection, Reply, Request, RunReply, Setup};
use super::running::RunningCommand;
use super::scratch::Scratch;
use super::{Job, machine};
use model::{Execution, Layer, Limit, Limits};

/// The first argument that turns the grader's program into a supervisor.
pub const SUPERVISOR_ARGUMENT: &str = "--internal-supervisor";

/// A supervisor's name in `ps`.
pub const PROCESS_NAME: &str = "pathgrade-cell";

/// A supervisor's `main`. It answers requests until the grader closes the pipe.
pub fn supervise() -> ExitCode {
    // SAFETY: nothing else in this process uses its standard input.
    let mut requests = unsafe { File::from_raw_fd(libc::STDIN_FILENO) };
    // SAFETY: nothing else in this process uses its standard output.
    let mut replies = unsafe { File::from_raw_fd(libc::STDOUT_FILENO) };
    match protocol::receive(&mut requests).and_then(Supervisor::new) {
        Ok(mut supervisor) => {
            // This ends with an error when a pipe closes, which is the normal way to stop.
            let _ = supervisor.serve(&mut requests, &mut replies);
            ExitCode::SUCCESS
        }
        Err(error) => {
            let _ = send_reply::<()>(&mut replies, Err(error));
            ExitCode::FAILURE
        }
    }
}

fn send_reply<T: Serialize>(pipe: &mut File, result: io::Result<T>) -> io::Result<()> {
    let reply: Reply<T> = result.map_err(|error| error.to_string());
    protocol::send(pipe, &reply)
}

struct Supervisor {
    protection: Protection,
    scratch: Scratch,
    launcher: Launcher,
    watcher: Watcher,
    /// For the next command, if that is one side of a dialogue.
    peer: Option<Peer>,
}

impl Supervisor {
    fn new(setup: Setup) -> io::Result<Supervisor> {
        // A new session has no terminal, so it does not get the Ctrl-C that is meant for the grader.
        setsid()?;
        umask(Mode::from_raw_mode(0o022));
        machine::lift_soft_limits();
        close_inherited_files(setup.peer);
        let peer = setup.peer.map(PeerDescriptors::open).transpose()?;
        let (confinement, scratch) = Confinement::enter(&setup)?;
        let Protection { mut layers, remarks } = confinement.protection.clone();
        // These two work on every system.
        for layer in [Layer::Limits, Layer::Sweep] {
            if setup.wants(layer) {
                layers.push(layer);
            }
        }
        layers.sort();
        let variables = variables_for_commands(setup.tool_variables, &scratch.temp_folder());
        Ok(Supervisor {
            launcher: Launcher::new(confinement, &layers, variables),
            watcher: Watcher::new(&layers)?,
            protection: Protection { layers, remarks },
            scratch,
            peer,
        })
    }

    /// Replies to the setup, then to each request, until a pipe fails.
    fn serve(&mut self, requests: &mut File, replies: &mut File) -> io::Result<()> {
        send_reply(replies, Ok(&self.protection))?;
        loop {
            match protocol::receive(requests)? {
                Request::Run { job, has_files } => {
                    send_reply(replies, self.run(job, has_files, requests))?;
                }
                Request::ReadFiles => send_reply(replies, Ok(self.scratch.read_files()))?,
            }
        }
    }

    fn run(&mut self, mut job: Job, has_files: bool, requests: &File) -> io::Result<RunReply> {
        let paced = job.paces_stdin.then(|| Pacer::new(job.stdin.clone()));
        let (pacer, paced_stdin) = paced.transpose()?.unzip();
        let stdin = paced_stdin.unwrap_or(self.scratch.prepare(&mut job, has_files)?);
        let (stdin, stdout, heartbeat) = match self.peer.take() {
            Some(Peer { stdin, stdout, heartbeat }) => (stdin, Some(stdout), Some(heartbeat)),
            None => (stdin, None, None),
        };
        let execution = match self.launcher.launch(&job, stdin, stdout, &self.scratch)? {
            Launch::Started(mut command) => {
                (command.heartbeat, command.pacer) = (heartbeat, pacer);
                self.watcher.watch(*command, &self.scratch, requests)?
            }
            Launch::ExecFailed(execution) => *execution,
        };
        self.scratch.check_after_run(execution)
    }
}

/// A command could use a file that the TA's shell left open, whatever the rules about paths say.
fn close_inherited_files(peer: Option<PeerDescriptors>) {
    for fd in open_descriptors() {
        if fd > libc::STDERR_FILENO && !peer.is_some_and(|peer| peer.all().contains(&fd)) {
            // SAFETY: this process has not yet opened anything that it still uses.
            unsafe { libc::close(fd) };
        }
    }
}

/// The list is complete before it is returned, because reading it uses a descriptor too.
fn open_descriptors() -> Vec<RawFd> {
    let Ok(entries) = fs::read_dir("/dev/fd") else { return Vec::new() };
    entries.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

const SAMPLE_INTERVAL: Duration = Duration::from_millis(10);
/// A longer gap between samples means that we were not running, not that the command was idle.
const MAX_SAMPLE_GAP: Duration = Duration::from_millis(50);
const SAMPLES_PER_DISK_CHECK: u32 = 5;

/// Watches each running command, enforces its limits, and ends it.
struct Watcher {
    /// Gets a byte each time that a child exits.
    child_exits: PipeReader,
    has_limits_layer: bool,
    has_sweep_layer: bool,
}

impl Watcher {
    /// Installs the handler of `SIGCHLD`. `layers` are those that took effect.
    fn new(layers: &[Layer]) -> io::Result<Watcher> {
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
    fn watch(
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
