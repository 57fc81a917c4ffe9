//! A suite's own generator. For one in Python, the random draws are recorded and can be replayed.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use engine::build::Program;
use engine::grade::Grader;
use engine::judge::OutsideProgram;
use engine::problem::Draw;
use model::{Limits, Pending, SuiteGenerator, fill_seed};
use sandbox::{Job, Worker};
use serde::{Deserialize, Serialize};

use crate::draws::Generated;

const WORKER: &str = include_str!("worker.py");
const WORKER_FILE: &str = "pathgrade_worker.py";
/// The worker limits each run itself.
const WORKER_LIMITS: Limits = Limits { time: Duration::from_secs(24 * 3600), ..Limits::BUILD };
/// A generator that makes more draws than this is taken to be in an endless loop.
const MOST_DRAWS: usize = 1_000_000;

/// How new draws are chosen. Each is within its range, so the generator could have made the input.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Style {
    /// At most about this far from zero. For a built-in assignment, it is the size.
    Within(u32),
    /// Often an end of the range, zero, or a repeat of a recent draw.
    Edges,
    /// As the generator's own would be.
    Uniform,
}

/// Any number of threads may share one.
pub struct OwnGenerator {
    pub spec: SuiteGenerator,
    program: OutsideProgram,
    idle_workers: Mutex<Vec<Worker>>,
}

#[derive(Serialize)]
struct Request {
    args: Vec<String>,
    seed: u64,
    style: Style,
    /// Each draw's site and value.
    replay: Vec<(u32, i128)>,
    most_draws: usize,
}

#[derive(Deserialize)]
struct Reply {
    error: Option<String>,
    draws: Vec<Draw>,
    /// One character for each byte.
    text: String,
}

impl OwnGenerator {
    /// A generator that is built and started when it is first used.
    pub fn new(grader: &Grader, spec: &SuiteGenerator) -> OwnGenerator {
        let limits = Limits { output: Limits::DISK, ..Limits::BUILD };
        let program = grader.outside_program(&spec.program).with_limits(limits);
        OwnGenerator { spec: spec.clone(), program, idle_workers: Mutex::default() }
    }

    /// What it prints for a seed with its own randomness, as in `bless`.
    pub fn plain_input(&self, seed: u64) -> Result<Bytes, Pending> {
        self.program.generate(&self.spec.args, seed)
    }

    /// Roughly what one input costs, where the start of a native program costs 1.
    pub fn cost(&self) -> Result<u32, Pending> {
        let program = self.program.program()?;
        Ok(if is_python(&program) { 1 } else { program.launch_cost() })
    }

    /// A new input. Only a generator in Python follows `style`.
    pub fn fresh(&self, grader: &Grader, seed: u64, style: Style) -> Result<Generated, Pending> {
        if !is_python(&self.program.program()?) {
            return Ok(Generated { text: self.plain_input(seed)?, draws: Vec::new() });
        }
        let args = fill_seed(&self.spec.args, seed);
        self.ask(grader, &Request { args, seed, style, replay: Vec::new(), most_draws: MOST_DRAWS })
    }

    /// The input that these draws make. Each is moved into its range, and a missing one is simplest.
    pub fn replay(&self, grader: &Grader, seed: u64, draws: &[Draw]) -> Result<Generated, Pending> {
        let request = Request {
            args: fill_seed(&self.spec.args, seed),
            seed,
            style: Style::Within(0),
            replay: draws.iter().map(|draw| (draw.site, draw.value)).collect(),
            most_draws: 4 * draws.len() + 1000,
        };
        self.ask(grader, &request)
    }

    fn ask(&self, grader: &Grader, request: &Request) -> Result<Generated, Pending> {
        let idle = self.idle_workers.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let mut worker = match idle {
            Some(worker) => worker,
            None => grader.sandbox.start_worker(self.worker_job()?)?,
        };
        let reply = worker.ask(&serde_json::to_string(request).map_err(Pending::fault)?)?;
        let reply: Reply = serde_json::from_str(&reply).map_err(Pending::fault)?;
        self.idle_workers.lock().unwrap_or_else(PoisonError::into_inner).push(worker);
        if let Some(error) = reply.error {
            return Err(Pending::fault(error));
        }
        let text: Vec<u8> = reply.text.chars().map(|byte| byte as u8).collect();
        Ok(Generated { text: text.into(), draws: reply.draws })
    }

    fn worker_job(&self) -> Result<Job, Pending> {
        let Program { mut files, mut argv, .. } = self.program.program()?;
        files.insert(WORKER_FILE, WORKER);
        argv.insert(1, WORKER_FILE.to_owned());
        Ok(Job::new(&files, argv, WORKER_LIMITS))
    }
}

fn is_python(program: &Program) -> bool {
    program.argv[0] == "python3"
}
