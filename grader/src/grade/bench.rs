//! Times a program on ever larger inputs, as the handout's table does.

use std::time::Duration;
use std::{env, fs};

use anyhow::Result;

use super::{Attempt, Grader, PreparedCase};
use crate::courses::{self};
use crate::model::{Judgement, Limits, MIB, Submission, Verdict, Work};
use crate::problem::{Recipe, Scope};

const SIZES: [u32; 7] = [10, 20, 50, 100, 200, 500, 1000];
const TRIALS: u32 = 5;
/// The largest map is far larger than any scored case, and the handout sets no speed.
const LIMITS: Limits =
    Limits { time: Duration::from_secs(120), memory: 4096 * MIB, ..Limits::CASE };

/// Makes this program act as a reference program, where that is not installed beside it.
pub const REFERENCE_ARGUMENT: &str = "__reference";

/// The mean of the trials at one size.
#[derive(Clone, Copy, Default)]
pub struct Measure {
    pub elapsed: Duration,
    pub peak_memory: u64,
}

pub struct Contestant<'a> {
    attempt: Attempt<'a>,
    /// What goes before the assignment's own arguments.
    prefix: Vec<String>,
}

pub fn reference(grader: &Grader) -> Result<(Submission, Vec<String>)> {
    let assignment = courses::of(&grader.suite)?;
    let own = env::current_exe()?;
    let (bytes, prefix) = match fs::read(own.with_file_name(assignment.programs()[0])) {
        Ok(bytes) => (bytes, Vec::new()),
        Err(_) => {
            (fs::read(own)?, [REFERENCE_ARGUMENT, assignment.name()].map(String::from).into())
        }
    };
    let work = Work::Program(bytes.into());
    Ok((Submission { id: "reference".into(), work, notices: Vec::new() }, prefix))
}

pub fn sizes(grader: &Grader) -> Result<Vec<u32>> {
    let largest = courses::of(&grader.suite)?.largest_size();
    Ok(SIZES.into_iter().filter(|&size| size <= largest).collect())
}

pub fn input(grader: &Grader, size: u32, args: &[String]) -> Result<PreparedCase> {
    let assignment = courses::of(&grader.suite)?;
    let style = assignment.styles()[0].to_owned();
    let recipe = Recipe { size, style, args: args.to_vec(), scope: Scope::Scored };
    Ok(PreparedCase::of(assignment.follow(&recipe, size.into())?, args))
}

impl<'a> Contestant<'a> {
    pub fn new(grader: &'a Grader, (submission, prefix): &'a (Submission, Vec<String>)) -> Self {
        Contestant { attempt: Attempt::new(grader, submission), prefix: prefix.clone() }
    }

    /// Fails with the judgement of the first trial that is not accepted.
    pub fn measure(&self, standard: &PreparedCase) -> Result<Measure, Judgement> {
        let Grader { sandbox, referee, suite, .. } = self.attempt.grader;
        let args = [&self.prefix[..], suite.build.passed(&standard.args)].concat();
        let job = self.attempt.program()?.job(&args, LIMITS).stdin(standard.input.clone());
        let mut sum = Measure::default();
        for _ in 0..TRIALS {
            let run = sandbox.run(&job)?;
            let judged = || referee.judge_alone(standard, &run.stdout);
            let judgement = crate::judge::failure(&run, &LIMITS).unwrap_or_else(judged);
            if judgement.verdict != Verdict::Accepted {
                return Err(judgement);
            }
            sum.elapsed += run.wall;
            sum.peak_memory += run.peak_memory;
        }
        Ok(Measure {
            elapsed: sum.elapsed / TRIALS,
            peak_memory: sum.peak_memory / u64::from(TRIALS),
        })
    }
}
