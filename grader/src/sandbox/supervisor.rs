//! The process that confines itself, then runs commands for the grader.

use std::fs::{self, File};
use std::io;
use std::os::fd::{FromRawFd, RawFd};
use std::process::ExitCode;

use serde::Serialize;

use super::launch::Launcher;
use super::os;
use super::protocol::{self, Ran, Reply, Request, Setup};
use super::scratch::Scratch;
use super::watch::Watcher;
use crate::model::Layer;

/// The first argument that turns the grader's program into a supervisor.
pub const SUPERVISOR_ARGUMENT: &str = "--internal-supervisor";

pub fn supervise() -> ExitCode {
    // SAFETY: nothing else in this process uses its standard input or output.
    let (mut requests, mut replies) = unsafe { (File::from_raw_fd(0), File::from_raw_fd(1)) };
    let mut supervisor = match protocol::receive(&mut requests).and_then(Supervisor::new) {
        Ok(supervisor) => supervisor,
        Err(error) => {
            let _ = reply::<()>(&mut replies, Err(error));
            return ExitCode::FAILURE;
        }
    };
    let mut sent = reply(&mut replies, Ok(&supervisor.layers));
    while let Ok(request) = sent.and_then(|()| protocol::receive(&mut requests)) {
        sent = match request {
            Request::Run { files, command, stdin } => {
                let prepared = supervisor.scratch.prepare(files, stdin);
                reply(
                    &mut replies,
                    prepared.and_then(|stdin| supervisor.run(&command, stdin, &requests)),
                )
            }
            Request::Save => reply(&mut replies, supervisor.scratch.save()),
        };
    }
    ExitCode::SUCCESS
}

fn reply<T: Serialize>(pipe: &mut File, outcome: io::Result<T>) -> io::Result<()> {
    let reply: Reply<T> = outcome.map_err(|error| error.to_string());
    protocol::send(pipe, &reply)
}

struct Supervisor {
    layers: Vec<Layer>,
    scratch: Scratch,
    launcher: Launcher,
    watcher: Watcher,
}

impl Supervisor {
    fn new(setup: Setup) -> io::Result<Supervisor> {
        // Leaves the terminal behind, and with it the Ctrl-C that is meant for the grader.
        rustix::process::setsid()?;
        rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
        close_inherited_files();
        let (confinement, scratch) = os::Confinement::enter(&setup)?;
        let mut layers = confinement.layers.clone();
        layers.extend(
            setup.layers.iter().filter(|layer| matches!(layer, Layer::Limits | Layer::Sweep)),
        );
        layers.sort();
        Ok(Supervisor {
            launcher: Launcher::new(confinement, &layers, setup.search_path),
            watcher: Watcher::new(&layers)?,
            layers,
            scratch,
        })
    }

    fn run(
        &mut self,
        command: &protocol::Command,
        stdin: File,
        requests: &File,
    ) -> io::Result<Ran> {
        let run = match self.launcher.launch(command, stdin, &self.scratch)? {
            Ok(process) => self.watcher.watch(process, command.limits, &self.scratch, requests)?,
            Err(unstartable) => unstartable,
        };
        self.scratch.settle(run)
    }
}

/// A file that the TA's shell left open would be a way round every rule about paths.
fn close_inherited_files() {
    let entries = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<RawFd> =
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for fd in open.into_iter().filter(|&fd| fd > 2) {
        // SAFETY: this process has not yet opened anything that it still uses.
        unsafe { libc::close(fd) };
    }
}
