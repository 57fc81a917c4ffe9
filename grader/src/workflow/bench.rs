//! Times a program on larger and larger inputs, for the table that a handout asks for.

use std::time::Duration;
use std::{env, fs};

use anyhow::Result;

use crate::grade::{Grader, Runner};
use crate::judge::{PreparedCase, failure};
use crate::model::{Invocation, Limits, MIB, Outcome, Pending, Submission, Work};
use crate::problem::{BuiltIn, Recipe, Scope};

const RUNS: u32 = 5;
/// The largest input is far larger than any scored case, and the handout sets no speed.
const LIMITS: Limits =
    Limits { time: Duration::from_secs(120), memory: 4096 * MIB, ..Limits::CASE };

/// Makes the grader act as a reference program, where that is not installed beside it.
pub const REFERENCE_ARGUMENT: &str = "__reference";

/// A program to time.
pub struct Subject {
    submission: Submission,
    /// The arguments that go before the assignment's own.
    leading_args: Vec<String>,
}

/// The mean of the runs at one size.
#[derive(Clone, Copy, Default)]
pub struct Measure {
    pub elapsed: Duration,
    pub peak_memory: u64,
}

/// One size, with a measure for each subject.
pub struct Row {
    pub size: u32,
    pub measures: Vec<Measure>,
}

/// The rows that were measured.
pub struct Table {
    pub rows: Vec<Row>,
    /// The size at which a subject did not pass, and how it ended there.
    pub stopped: Option<(u32, Outcome)>,
}

impl Subject {
    /// A student's program.
    pub fn submission(submission: Submission) -> Subject {
        Subject { submission, leading_args: Vec::new() }
    }

    /// The assignment's reference program.
    pub fn reference(assignment: &BuiltIn) -> Result<Subject> {
        let grader = env::current_exe()?;
        let (bytes, leading_args) = match fs::read(grader.with_file_name(assignment.programs[0])) {
            Ok(bytes) => (bytes, Vec::new()),
            Err(_) => (fs::read(grader)?, vec![REFERENCE_ARGUMENT.into(), assignment.name.into()]),
        };
        let work = Work::Program(bytes.into());
        let submission = Submission { id: "reference".into(), work, notices: Vec::new() };
        Ok(Subject { submission, leading_args })
    }
}

/// Times each subject at each size, and stops at the first answer that is not right.
pub fn measure_all(
    grader: &Grader,
    subjects: &[Subject],
    sizes: &[u32],
    args: &[String],
    on_row: impl Fn(),
) -> Result<Table> {
    let runners: Vec<_> =
        subjects.iter().map(|subject| Runner::new(grader, &subject.submission)).collect();
    let mut rows = Vec::new();
    for &size in sizes {
        let case = typical_case(grader, size, args)?;
        let mut measures = Vec::new();
        for (runner, subject) in runners.iter().zip(subjects) {
            match measure(runner, &subject.leading_args, &case) {
                Ok(measure) => measures.push(measure),
                Err(outcome) => return Ok(Table { rows, stopped: Some((size, outcome)) }),
            }
        }
        rows.push(Row { size, measures });
        on_row();
    }
    Ok(Table { rows, stopped: None })
}

fn typical_case(grader: &Grader, size: u32, args: &[String]) -> Result<PreparedCase, Pending> {
    let generator = grader.problem.generator.as_ref();
    let generator = generator.ok_or_else(|| Pending::fault("this suite cannot generate inputs"))?;
    let style = generator.styles().first().copied().unwrap_or_default().to_owned();
    let recipe = Recipe { size, style, args: args.to_vec(), scope: Scope::Scored };
    PreparedCase::answered(&grader.problem, generator.generate(&recipe, size.into())?)
}

/// The error is the outcome of the first run that does not pass.
fn measure(
    runner: &Runner,
    leading_args: &[String],
    case: &PreparedCase,
) -> Result<Measure, Outcome> {
    let grader = runner.grader;
    let args = [leading_args, grader.suite.build.passed(&case.run().args)].concat();
    let job = runner.program()?.case_job(
        &Invocation { args, ..case.run().clone() },
        &case.expect,
        LIMITS,
    );
    let mut sum = Measure::default();
    for _ in 0..RUNS {
        let execution = grader.sandbox.run(&job)?;
        if let Some(failure) = failure(&execution, &LIMITS) {
            return Err(failure.into());
        }
        let outcome = case.judge(&grader.problem, &case.answer_in(&execution))?;
        if !outcome.is_passed() {
            return Err(outcome);
        }
        sum.elapsed += execution.wall;
        sum.peak_memory += execution.peak_memory;
    }
    Ok(Measure { elapsed: sum.elapsed / RUNS, peak_memory: sum.peak_memory / u64::from(RUNS) })
}
