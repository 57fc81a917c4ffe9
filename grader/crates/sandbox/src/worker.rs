//! A sandboxed command that stays alive, and answers each line on its stdin with a line.

use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Write};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::dialogue::Side;
use super::{Job, Sandbox, failed};
use model::text::{decode, excerpt};
use model::{Execution, Pending};

/// A running command. It must end when its stdin closes, which dropping this does.
pub struct Worker {
    requests: Option<PipeWriter>,
    replies: BufReader<PipeReader>,
    execution: Option<JoinHandle<io::Result<Execution>>>,
}

impl Sandbox {
    /// Starts a job. Its limits are for its whole life, and its time limit also bounds its waiting.
    pub fn start_worker(&self, job: Job) -> Result<Worker, Pending> {
        let job = self.for_this_machine(&job)?;
        // It has no other side to wait for, so it hears only its own heartbeat.
        let side = io::pipe().and_then(|(from, to)| self.start_side(from, to, Duration::MAX));
        let Side { supervisor, stdin, stdout } = side.map_err(failed)?;
        Ok(Worker {
            requests: Some(stdin),
            replies: BufReader::new(stdout),
            execution: Some(thread::spawn(move || supervisor.run_last(&job))),
        })
    }
}

impl Worker {
    /// Sends a line, and waits for the reply. After an error, the command has ended.
    pub fn ask(&mut self, request: &str) -> Result<String, Pending> {
        let mut reply = String::new();
        if let Some(requests) = &mut self.requests
            && requests.write_all(format!("{request}\n").as_bytes()).is_ok()
            && self.replies.read_line(&mut reply).is_ok()
            && reply.ends_with('\n')
        {
            return Ok(reply);
        }
        let stderr = self.end().map(|execution| decode(&execution.stderr)).unwrap_or_default();
        Err(Pending::fault(format!("it stopped answering\n{}", excerpt(&stderr, 10)).trim_end()))
    }

    fn end(&mut self) -> Option<Execution> {
        self.requests = None;
        self.execution.take()?.join().ok()?.ok()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.end();
    }
}
