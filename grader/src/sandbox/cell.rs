//! The grader's end of one supervisor.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{self, Child, Stdio};

use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::protocol::{self, Command, Ran, Reply, Request, Setup};
use super::{SUPERVISOR_ARGUMENT, os};
use crate::model::{Ending, Execution, Layer, Limits, Tree};

pub struct Cell {
    supervisor: Child,
    pub layers: Vec<Layer>,
    /// What the scratch folder holds, while no command has changed it.
    loaded: Option<Tree>,
}

impl Cell {
    pub fn start(setup: &Setup) -> io::Result<Cell> {
        let supervisor = process::Command::new(os::own_program()?)
            .arg0("pathgrade-cell")
            .arg(SUPERVISOR_ARGUMENT)
            .env_clear()
            .current_dir("/")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let mut cell = Cell { supervisor, layers: Vec::new(), loaded: None };
        cell.layers = cell.ask(setup)?;
        Ok(cell)
    }

    /// Starts a supervisor and proves it with a whole launch, since some systems grant a
    /// namespace and then refuse its use.
    pub fn try_out(setup: &Setup) -> io::Result<Cell> {
        let mut cell = Cell::start(setup)?;
        let argv = ["/bin/sh", "-c", ":"].map(String::from).to_vec();
        let trial = Command {
            argv,
            limits: Limits::CASE,
            merge_stderr: false,
            env: Default::default(),
            has_report_channel: false,
        };
        match cell.run(&Tree::default(), &trial, &Bytes::new())?.ending {
            Ending::Exited(0) => Ok(cell),
            other => Err(io::Error::other(format!("a trial launch ended as {other:?}"))),
        }
    }

    pub fn holds(&self, files: &Tree) -> bool {
        self.loaded.as_ref().is_some_and(|loaded| loaded.is_clone_of(files))
    }

    pub fn run(&mut self, files: &Tree, command: &Command, stdin: &Bytes) -> io::Result<Execution> {
        let request = Request::Run {
            files: (!self.holds(files)).then(|| files.clone()),
            command: command.clone(),
            stdin: stdin.clone(),
        };
        let Ran { run, files_changed } = self.ask(&request)?;
        self.loaded = (!files_changed).then(|| files.clone());
        Ok(run)
    }

    pub fn save(&mut self) -> io::Result<Tree> {
        self.ask(&Request::Save)
    }

    fn ask<T: DeserializeOwned>(&mut self, message: &impl Serialize) -> io::Result<T> {
        let Child { stdin: Some(requests), stdout: Some(replies), .. } = &mut self.supervisor
        else {
            unreachable!("both pipes stay open until the cell is dropped");
        };
        let reply: Reply<T> =
            protocol::send(requests, message).and_then(|()| protocol::receive(replies)).map_err(
                |error| io::Error::other(format!("its supervisor stopped answering ({error})")),
            )?;
        reply.map_err(io::Error::other)
    }
}

impl Drop for Cell {
    fn drop(&mut self) {
        // Waiting closes the pipe first, which tells the supervisor to clean up and leave.
        let _ = self.supervisor.wait();
    }
}
