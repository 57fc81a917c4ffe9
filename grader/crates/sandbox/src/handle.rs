//! The grader's end of the pipes to each supervisor, and its pool of idle ones.

use std::collections::VecDeque;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{self, Child, Stdio};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::protocol::{self, Protection, Reply, Request, RunReply, Setup};
use super::supervisor::{PROCESS_NAME, SUPERVISOR_ARGUMENT};
use super::{Job, os};
use model::{Ending, Execution, Limit, Limits, Tree};

/// A running supervisor. Dropping this ends it.
pub struct SupervisorHandle {
    process: Child,
    pub protection: Protection,
    /// See [`RunReply::is_spoiled`].
    pub is_spoiled: bool,
    /// What the scratch folder holds, while no command has changed it.
    loaded_files: Option<Tree>,
}

impl SupervisorHandle {
    /// Starts a supervisor, and waits until it has confined itself.
    fn start_with_any_layers(setup: &Setup) -> io::Result<SupervisorHandle> {
        let mut command = process::Command::new(os::own_program()?);
        if let Some(peer) = setup.peer {
            peer.pass_to(&mut command);
        }
        let process = command
            .arg0(PROCESS_NAME)
            .arg(SUPERVISOR_ARGUMENT)
            .env_clear()
            .current_dir("/")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let mut supervisor = SupervisorHandle {
            process,
            protection: Protection::default(),
            is_spoiled: false,
            loaded_files: None,
        };
        supervisor.protection = supervisor.request(setup)?;
        Ok(supervisor)
    }

    /// Starts one more supervisor. Every layer in `setup` has been recorded as on, so it is an
    /// error if one does not take effect.
    pub fn start(setup: &Setup) -> io::Result<SupervisorHandle> {
        let supervisor = SupervisorHandle::start_with_any_layers(setup)?;
        match setup.layers.iter().find(|layer| !supervisor.protection.layers.contains(layer)) {
            Some(lost) => Err(io::Error::other(format!("its {} layer is gone", lost.name()))),
            None => Ok(supervisor),
        }
    }

    /// Starts a supervisor and runs a test command in it, because some systems create a
    /// namespace and then refuse its use.
    pub fn start_and_test(setup: &Setup) -> io::Result<SupervisorHandle> {
        let mut supervisor = SupervisorHandle::start_with_any_layers(setup)?;
        let do_nothing = Job::new(&Tree::default(), ["/bin/sh", "-c", ":"], Limits::CASE);
        match supervisor.run(&do_nothing)?.ending {
            Ending::Exited(0) => Ok(supervisor),
            other => Err(io::Error::other(format!("a test command ended as {other:?}"))),
        }
    }

    /// Whether `files` are in the scratch folder already, so that they need not be sent.
    fn has_loaded(&self, files: &Tree) -> bool {
        self.loaded_files.as_ref().is_some_and(|loaded| loaded.is_clone_of(files))
    }

    /// Runs a job whose `argv[0]` is a path, and reads back the files that it asks for.
    pub fn run(&mut self, job: &Job) -> io::Result<Execution> {
        let has_files = self.has_loaded(&job.files);
        let files = if has_files { Tree::default() } else { job.files.clone() };
        let RunReply { mut execution, files_changed, is_spoiled } =
            self.request(&Request::Run { job: Job { files, ..job.clone() }, has_files })?;
        self.loaded_files = if files_changed { None } else { Some(job.files.clone()) };
        self.is_spoiled = is_spoiled;
        if job.collects.is_empty() || execution.ending == Ending::Exceeded(Limit::Disk) {
            return Ok(execution);
        }
        let files = self.read_files()?;
        for path in &job.collects {
            match files.get(path) {
                Some(bytes) if bytes.len() as u64 > job.limits.output => {
                    execution.ending = Ending::Exceeded(Limit::Output);
                }
                Some(bytes) => execution.written.insert(path, bytes.clone()),
                None => {}
            }
        }
        Ok(execution)
    }

    /// Runs a job and then ends, which closes this side of a dialogue.
    pub fn run_last(mut self, job: &Job) -> io::Result<Execution> {
        self.run(job)
    }

    /// The working folder as the last command left it.
    pub fn read_files(&mut self) -> io::Result<Tree> {
        self.request(&Request::ReadFiles)
    }

    /// Sends one message, and waits for its reply.
    fn request<T: DeserializeOwned>(&mut self, message: &impl Serialize) -> io::Result<T> {
        let Child { stdin: Some(requests), stdout: Some(replies), .. } = &mut self.process else {
            unreachable!("both pipes stay open until the handle is dropped");
        };
        protocol::send(requests, message).map_err(stopped_answering)?;
        let reply: Reply<T> = protocol::receive(replies).map_err(stopped_answering)?;
        reply.map_err(io::Error::other)
    }
}

impl Drop for SupervisorHandle {
    fn drop(&mut self) {
        // `wait` closes the pipe first, which tells the supervisor to clean up and exit.
        let _ = self.process.wait();
    }
}

fn stopped_answering(cause: io::Error) -> io::Error {
    io::Error::other(format!("its supervisor stopped answering ({cause})"))
}

/// How many sets of replaced files are remembered.
const REMEMBERED: usize = 3;
/// With this many idle supervisors, no more are started.
const MOST_IDLE: usize = 8;

/// The idle supervisors, with the one that has been idle longest first. One that already has a
/// job's files runs it much sooner.
pub struct Pool {
    idle: VecDeque<SupervisorHandle>,
    replaced_files: VecDeque<Tree>,
}

impl Pool {
    pub fn of(supervisor: SupervisorHandle) -> Pool {
        Pool { idle: VecDeque::from([supervisor]), replaced_files: VecDeque::new() }
    }

    /// A supervisor for a job with `files`. `None` if a new one should start.
    pub fn take(&mut self, files: &Tree) -> Option<SupervisorHandle> {
        if let Some(index) = self.idle.iter().position(|idle| idle.has_loaded(files)) {
            return self.idle.remove(index);
        }
        if let Some(index) = self.idle.iter().position(|idle| idle.loaded_files.is_none()) {
            return self.idle.remove(index);
        }
        // Programs that take turns, as a submission and a reference do, each get their own.
        let is_taking_turns = self.replaced_files.iter().any(|old| old.is_clone_of(files));
        if is_taking_turns && self.idle.len() < MOST_IDLE {
            self.replaced_files.clear();
            return None;
        }
        let supervisor = self.idle.pop_front()?;
        self.replaced_files.truncate(REMEMBERED - 1);
        if let Some(old) = &supervisor.loaded_files {
            self.replaced_files.push_front(old.clone());
        }
        Some(supervisor)
    }

    /// Ends every idle supervisor.
    pub fn clear(&mut self) {
        self.idle.clear();
    }

    /// Takes back a supervisor that has finished a job.
    pub fn put_back(&mut self, supervisor: SupervisorHandle) {
        self.idle.push_back(supervisor);
    }
}
