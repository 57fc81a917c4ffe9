//! Commands that talk while they run: a worker with the grader, and a program with an interactor.
//! Each has its own sandbox, and the grader passes on what they say.
//!
//! ```text
//! program ◀──pipes──▶ grader ◀──pipes──▶ interactor
//! ```

use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsRawFd;
use std::sync::{Mutex, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use rustix::fs::{Mode, fchmod};

use super::handle::SupervisorHandle;
use super::peer::PeerDescriptors;
use super::protocol::Setup;
use super::{Job, Sandbox, failed, lock};
use model::text::{decode, excerpt};
use model::{Ending, Execution, Limit, Pending};

/// Both sides may be idle at once for the program's time limit, but within these bounds.
const SHORTEST_DEADLOCK: Duration = Duration::from_secs(1);
const LONGEST_DEADLOCK: Duration = Duration::from_secs(2);
/// How much longer the interactor may wait, so that the program is ended first.
const INTERACTOR_MARGIN: Duration = Duration::from_secs(2);
/// When a dialogue has four times this many bytes, the first half of its turns is dropped.
const KEPT_BYTES: usize = 256 << 10;

/// One side of a dialogue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Speaker {
    Program,
    Interactor,
}

/// What the two sides did. Neither execution has any stdout.
pub struct Dialogue {
    pub program: Execution,
    pub interactor: Execution,
    /// What each said, in turn. Of a long dialogue, only the end.
    pub turns: Vec<(Speaker, Vec<u8>)>,
    /// The side that closed its stdout first, as it does when it ends.
    pub first_to_end: Speaker,
}

/// What the two threads that pass text on have seen.
#[derive(Default)]
struct Transcript {
    turns: Mutex<Turns>,
    first_to_end: OnceLock<Speaker>,
}

#[derive(Default)]
struct Turns {
    turns: Vec<(Speaker, Vec<u8>)>,
    /// The bytes in all of them.
    size: usize,
}

/// One side's supervisor, and the grader's ends of its command's pipes.
struct Side {
    supervisor: SupervisorHandle,
    stdin: PipeWriter,
    stdout: PipeReader,
}

impl Sandbox {
    /// Runs two jobs, each with the other's stdout as its stdin.
    pub(super) fn dialogue(&self, program: &Job, interactor: &Job) -> Result<Dialogue, Pending> {
        let jobs = [&self.for_this_machine(program)?, &self.for_this_machine(interactor)?];
        let mut dialogue = self.connect(jobs).map_err(failed)?;
        self.interpret(program, &mut dialogue.program)?;
        self.interpret(interactor, &mut dialogue.interactor)?;
        Ok(dialogue)
    }

    fn connect(&self, jobs: [&Job; 2]) -> io::Result<Dialogue> {
        let patience = jobs[0].limits.time.clamp(SHORTEST_DEADLOCK, LONGEST_DEADLOCK);
        let (from_program, to_interactor) = io::pipe()?;
        let (from_interactor, to_program) = io::pipe()?;
        let program = self.start_side(from_interactor, to_interactor, patience)?;
        let interactor = self.start_side(from_program, to_program, patience + INTERACTOR_MARGIN)?;
        let transcript = &Transcript::default();
        let [program_limit, interactor_limit] = jobs.map(|job| job.limits.output);
        let [program, interactor] = thread::scope(|scope| {
            let program_said = scope.spawn(move || {
                transcript.relay(Speaker::Program, program.stdout, interactor.stdin, program_limit)
            });
            let interactor_said = scope.spawn(move || {
                let limit = interactor_limit;
                transcript.relay(Speaker::Interactor, interactor.stdout, program.stdin, limit)
            });
            let interactor_run = scope.spawn(move || interactor.supervisor.run_last(jobs[1]));
            let program_run = program.supervisor.run_last(jobs[0]);
            let interactor_run = interactor_run.join().expect("a run does not panic");
            [(program_run, program_said), (interactor_run, interactor_said)].map(|(run, said)| {
                let is_within_limit = said.join().expect("passing text on does not panic");
                let ending = Ending::Exceeded(Limit::Output);
                run.map(|run| if is_within_limit { run } else { Execution { ending, ..run } })
            })
        });
        let turns = std::mem::take(&mut lock(&transcript.turns).turns);
        let first_to_end = transcript.first_to_end.get().copied().unwrap_or(Speaker::Program);
        Ok(Dialogue { program: program?, interactor: interactor?, turns, first_to_end })
    }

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

    /// A dialogue needs new pipes, and only a new supervisor can inherit them.
    fn start_side(
        &self,
        heartbeat_in: PipeReader,
        heartbeat_out: PipeWriter,
        deadlock_after: Duration,
    ) -> io::Result<Side> {
        let (command_stdin, stdin) = io::pipe()?;
        let (stdout, command_stdout) = io::pipe()?;
        // A command may have another user id, and must still be able to open /dev/stdin.
        let _ = fchmod(&stdin, Mode::from_raw_mode(0o666));
        let _ = fchmod(&stdout, Mode::from_raw_mode(0o666));
        let peer = PeerDescriptors {
            stdin: command_stdin.as_raw_fd(),
            stdout: command_stdout.as_raw_fd(),
            heartbeat_in: heartbeat_in.as_raw_fd(),
            heartbeat_out: heartbeat_out.as_raw_fd(),
            deadlock_after,
        };
        let supervisor =
            SupervisorHandle::start(&Setup { peer: Some(peer), ..self.setup.clone() })?;
        Ok(Side { supervisor, stdin, stdout })
    }
}

impl Transcript {
    /// Passes on all that `speaker` says. Returns false if that was more than `limit` bytes.
    fn relay(
        &self,
        speaker: Speaker,
        mut from: PipeReader,
        mut to: PipeWriter,
        limit: u64,
    ) -> bool {
        let mut buffer = vec![0; 64 << 10];
        let mut total = 0;
        while total <= limit {
            let length = match from.read(&mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Ok(0) | Err(_) => break,
                Ok(length) => length,
            };
            total += length as u64;
            // What the program says to an interactor that has ended would bury the dialogue.
            if self.first_to_end.get() != Some(&Speaker::Interactor) {
                self.record(speaker, &buffer[..length]);
            }
            // The listener may have ended. Reading goes on, so that the speaker gets no SIGPIPE.
            let _ = to.write_all(&buffer[..length]);
        }
        // This is noted before the other side can see the end of its input, and end because of it.
        let _ = self.first_to_end.set(speaker);
        total <= limit
    }

    fn record(&self, speaker: Speaker, bytes: &[u8]) {
        let Turns { turns, size } = &mut *lock(&self.turns);
        match turns.last_mut() {
            Some((last, text)) if *last == speaker && text.len() < KEPT_BYTES => text.extend(bytes),
            _ => turns.push((speaker, bytes.to_vec())),
        }
        *size += bytes.len();
        if *size > 4 * KEPT_BYTES {
            turns.drain(..turns.len() / 2);
            *size = turns.iter().map(|(_, text)| text.len()).sum();
        }
    }
}

/// A sandboxed command that stays alive, and answers each line on its stdin with a line.
/// It must end when its stdin closes, which dropping this does.
pub struct Worker {
    requests: Option<PipeWriter>,
    replies: BufReader<PipeReader>,
    execution: Option<JoinHandle<io::Result<Execution>>>,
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
