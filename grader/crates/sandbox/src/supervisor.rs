//! The process that confines itself, then runs commands for the grader.

use std::fs::{self, File};
use std::io;
use std::os::fd::{FromRawFd, RawFd};
use std::process::ExitCode;

use rustix::fs::Mode;
use rustix::process::{setsid, umask};
use serde::Serialize;

use super::launch::{Launch, Launcher};
use super::os::Confinement;
use super::pacer::Pacer;
use super::peer::{Peer, PeerDescriptors};
use super::protocol::{self, Protection, Reply, Request, RunReply, Setup};
use super::scratch::Scratch;
use super::watch::Watcher;
use super::{Job, environment, machine};
use model::Layer;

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
        let variables = environment::for_commands(setup.tool_variables, &scratch.temp_folder());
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
            Launch::ExecFailed(execution) => execution,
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
