//! What the grader knows about one assignment: its judge, and its [`Course`] if it is built in.
//!
//! A judge that fails gives a [`Pending`]: that is never the student's fault.

mod course;
mod draws;
pub mod mistake;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
pub use course::{Catalog, Comparison, Course, InvalidInput, Parsed, Puzzle, Recipe, Scope};
pub use draws::{Draw, DrawRole, Draws, Layout};
use model::{Checking, Invocation, Outcome, Pending, Wait};

/// One assignment.
#[derive(Clone)]
pub struct Problem {
    pub judge: Arc<dyn Judge>,
    /// `None` for an instructor's own assignment.
    pub course: Option<&'static dyn Course>,
}

impl Problem {
    /// A problem that can only judge outputs.
    pub fn judged_by(judge: Arc<dyn Judge>) -> Problem {
        Problem { judge, course: None }
    }

    /// The problem that a built-in assignment sets.
    pub fn built_in(course: &'static dyn Course) -> Problem {
        Problem { judge: Arc::new(CourseJudge(course)), course: Some(course) }
    }

    /// `input` as a built-in assignment reads it. `None` if there is none, or it cannot.
    pub fn puzzle<'a>(&self, input: &'a Input) -> Option<&'a dyn Puzzle> {
        input.parsed(self.course?).as_deref().ok()
    }

    /// What a built-in assignment's reference program prints.
    pub fn answer(&self, input: &Input) -> Result<Bytes, Pending> {
        let course = self.course.ok_or_else(|| Pending::fault("there is no golden file"))?;
        Ok(input.puzzle(course)?.answer().into())
    }

    /// Why `input` is not valid in `scope`, if a built-in assignment says so.
    pub fn objection(&self, input: &Input, scope: Scope) -> Option<String> {
        match (input.parsed(self.course?), scope) {
            (Err(why), _) => Some(why.0.clone()),
            (Ok(puzzle), Scope::Scored) => puzzle.objection(),
            (Ok(_), Scope::Advisory) => None,
        }
    }

    /// How many cells or nodes a built-in assignment's input has, or how many bytes any other has.
    pub fn size_of(&self, input: &Input) -> usize {
        self.puzzle(input).map_or(input.run.stdin.len(), Puzzle::size)
    }

    /// An output as text to show beside the golden output. `None` if it has no such form.
    pub fn readable(&self, input: &Input, output: &[u8]) -> Option<String> {
        match self.course {
            Some(_) => self.puzzle(input)?.readable(output),
            None => Some(model::text::decode(output)),
        }
    }
}

/// An input to a problem. Parsing and solving a large one is slow, so that is done at most once.
pub struct Input {
    run: Invocation,
    /// What its case tells a checker.
    pub checking: Checking,
    parsed: OnceLock<Parsed>,
}

impl Input {
    /// An input that has not been parsed yet.
    pub fn new(run: Invocation) -> Input {
        Input { run, checking: Checking::default(), parsed: OnceLock::new() }
    }

    /// An input that a built-in assignment made.
    pub fn of(puzzle: Box<dyn Puzzle>, args: &[String]) -> Input {
        let run = Invocation::new(args, puzzle.text());
        Input { parsed: OnceLock::from(Ok(puzzle)), ..Input::new(run) }
    }

    /// How a program is run on this input.
    pub fn run(&self) -> &Invocation {
        &self.run
    }

    /// The input as `course` reads it.
    pub fn puzzle(&self, course: &dyn Course) -> Result<&dyn Puzzle, Pending> {
        let puzzle = self.parsed(course).as_deref();
        puzzle.map_err(|why| Pending::fault(format!("the input is not valid: {}", why.0)))
    }

    fn parsed(&self, course: &dyn Course) -> &Parsed {
        self.parsed.get_or_init(|| course.read(&self.run.stdin, &self.run.args))
    }
}

/// Decides whether an output is right.
pub trait Judge: Send + Sync {
    /// Judges `output`. `golden` is one right answer.
    fn judge(&self, input: &Input, output: &[u8], golden: &[u8]) -> Result<Outcome, Pending>;

    /// Like [`Judge::judge`], for an output whose author is known.
    fn judge_from(
        &self,
        _author: Author,
        input: &Input,
        output: &[u8],
        golden: &[u8],
    ) -> Result<Outcome, Pending> {
        self.judge(input, output, golden)
    }

    /// Judges a golden file itself. A judge that can only compare outputs passes every one.
    fn judge_golden(&self, _input: &Input, _golden: &[u8]) -> Result<Outcome, Pending> {
        Ok(Outcome::passed())
    }

    /// Whether it only compares two texts, and so can judge any text, such as stderr.
    fn only_compares(&self) -> bool {
        false
    }

    /// Stdout and its golden output without their prompts, if it overlooks those. `waits` are where
    /// the program read, if a run showed that.
    fn without_prompts(
        &self,
        _input: &Input,
        _stdout: &[u8],
        _waits: Option<&[Wait]>,
        _golden: &[u8],
    ) -> Option<Unprompted> {
        None
    }

    /// The output and the golden output without what it overlooks, if it overlooks anything.
    fn as_compared(&self, _output: &[u8], _golden: &[u8]) -> Option<[Vec<u8>; 2]> {
        None
    }

    /// Whether judging starts a program. If so, a golden file is judged only when that matters.
    fn runs_a_program(&self) -> bool {
        false
    }
}

/// An output and its golden output, without their prompts.
pub struct Unprompted {
    pub output: Vec<u8>,
    pub golden: Vec<u8>,
    /// The bytes that were taken out of the output, in order.
    pub removed: Vec<Range<usize>>,
}

/// Whose code printed an output.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Author {
    /// The student's whole program.
    Student,
    /// The suite's harness, around the student's work.
    Harness,
}

struct CourseJudge(&'static dyn Course);

impl Judge for CourseJudge {
    fn judge(&self, input: &Input, output: &[u8], golden: &[u8]) -> Result<Outcome, Pending> {
        if output == golden {
            return Ok(Outcome::passed());
        }
        Ok(input.puzzle(self.0)?.judge(output, Some(golden)))
    }

    fn judge_from(
        &self,
        author: Author,
        input: &Input,
        output: &[u8],
        golden: &[u8],
    ) -> Result<Outcome, Pending> {
        if output == golden {
            return Ok(Outcome::passed());
        }
        input.puzzle(self.0)?.judge_from(author, output, golden)
    }

    fn judge_golden(&self, input: &Input, golden: &[u8]) -> Result<Outcome, Pending> {
        Ok(input.puzzle(self.0)?.judge(golden, Some(golden)))
    }
}
