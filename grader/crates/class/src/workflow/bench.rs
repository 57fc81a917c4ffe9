//! Times a program on larger and larger inputs, for the table that a handout asks for.

use std::cmp::Reverse;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result};

use engine::build::{CannotRun, Program};
use engine::grade::{Grader, ReferenceSolution, Runner};
use engine::judge::{PreparedCase, as_given, failure};
use engine::problem::{Course, Input, Recipe, Scope};
use explain::OwnGenerator;
use model::{Expect, Invocation, Limits, MIB, Outcome, Pending, Submission, Work};

const RUNS: u32 = 5;
/// The largest input is far larger than any scored case, and the handout sets no speed.
const LIMITS: Limits =
    Limits { time: Duration::from_secs(120), memory: 4096 * MIB, ..Limits::CASE };

/// Makes the grader act as a reference program, where that is not installed beside it.
pub const REFERENCE_ARGUMENT: &str = "__reference";

/// How many inputs each of a suite's own generators makes, and how many of them all are timed.
const OWN_SEEDS: u64 = 8;
const OWN_ROWS: usize = 6;

/// A program to time.
pub struct Subject {
    program: Result<Program, CannotRun>,
    /// The arguments that go before the assignment's own.
    leading_args: Vec<String>,
}

/// An input to time, and its size: a built-in assignment's N, or else its bytes.
pub type SizedCase = (u32, PreparedCase);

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
    pub fn submission(grader: &Grader, submission: &Submission) -> Subject {
        let program = Runner::new(grader, submission).program().cloned();
        Subject { program, leading_args: Vec::new() }
    }

    /// A built-in assignment's reference program.
    pub fn built_in_reference(grader: &Grader, assignment: &dyn Course) -> Result<Subject> {
        let own = env::current_exe()?;
        let (bytes, leading_args) = match fs::read(own.with_file_name(assignment.programs()[0])) {
            Ok(bytes) => (bytes, Vec::new()),
            Err(_) => (fs::read(own)?, vec![REFERENCE_ARGUMENT.into(), assignment.name().into()]),
        };
        let work = Work::Program(bytes.into());
        let submission = Submission { id: "reference".into(), work, notices: Vec::new() };
        Ok(Subject { leading_args, ..Subject::submission(grader, &submission) })
    }
}

/// Times each subject on each case, and stops at the first answer that is not right.
pub fn measure_all(
    grader: &Grader,
    subjects: &[Subject],
    cases: impl Iterator<Item = Result<SizedCase, Pending>>,
    on_row: impl Fn(),
) -> Result<Table> {
    let mut rows = Vec::new();
    for case in cases {
        let (size, case) = case?;
        let mut measures = Vec::new();
        for subject in subjects {
            match measure(grader, subject, &case) {
                Ok(measure) => measures.push(measure),
                Err(outcome) => return Ok(Table { rows, stopped: Some((size, outcome)) }),
            }
        }
        rows.push(Row { size, measures });
        on_row();
    }
    Ok(Table { rows, stopped: None })
}

/// The reference of an instructor's own suite, and generated cases from the shortest to the longest.
pub fn own_reference_and_cases(grader: &Grader) -> Result<(Subject, Vec<SizedCase>)> {
    const NEEDS: &str = "this needs a built-in judge, or a suite with a generator and a reference";
    let reference = ReferenceSolution::of(grader).context(NEEDS)?;
    let mut inputs = Vec::new();
    for part in grader.suite.parts.iter().filter(|part| part.program.is_none()) {
        for spec in grader.suite.hunt.generators.iter().filter(|spec| spec.part == part.name) {
            let generator = OwnGenerator::new(grader, spec);
            for seed in 1..=OWN_SEEDS {
                let input = generator.plain_input(seed).context(spec.program.main.clone())?;
                inputs.push((part, as_given(&Invocation::new(&spec.template.run.args, input))));
            }
        }
    }
    inputs.sort_by_key(|(_, run)| Reverse(run.stdin.len()));
    inputs.dedup_by_key(|(_, run)| run.stdin.len());
    let program = reference.program(inputs.first().context(NEEDS)?.0)?;
    let mut cases = Vec::new();
    for (part, run) in inputs.iter().step_by(inputs.len().div_ceil(OWN_ROWS)).rev() {
        let answer = reference.answer(part, run).context("the reference program")?;
        let case = PreparedCase::of(Input::new(run.clone()), Expect::answer(run, answer))?;
        cases.push((run.stdin.len() as u32, case));
    }
    Ok((Subject { program: Ok(program), leading_args: Vec::new() }, cases))
}

/// A built-in assignment's usual kind of input.
pub fn typical_case(grader: &Grader, size: u32, args: &[String]) -> Result<SizedCase, Pending> {
    let course = grader.problem.course;
    let course = course.ok_or_else(|| Pending::fault("this suite cannot generate inputs"))?;
    let style = course.styles()[0].to_owned();
    let recipe = Recipe { size, style, args: args.to_vec(), scope: Scope::Scored };
    let input = Input::of(course.follow(&recipe, size.into())?, args);
    Ok((size, PreparedCase::answered(&grader.problem, input)?))
}

/// The error is the outcome of the first run that does not pass.
fn measure(grader: &Grader, subject: &Subject, case: &PreparedCase) -> Result<Measure, Outcome> {
    let args = [&subject.leading_args, grader.suite.build.passed(&case.run().args)].concat();
    let job = subject.program.as_ref().map_err(CannotRun::clone)?.case_job(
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
