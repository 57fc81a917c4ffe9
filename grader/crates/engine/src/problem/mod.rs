//! What the grader knows about one assignment, as a set of capabilities.
//!
//! Only the judge is required. Each capability can be a Rust type, as in `courses`, or a program
//! that comes with the suite, as in `judge`. Any of them can fail, and that failure is a
//! [`Pending`]: it is never the student's fault.

mod catalog;
mod input;
pub mod mistake;

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
pub use catalog::{BuiltIn, Catalog};
pub use input::Input;

use mistake::{Behaviour, Model, Wanted};
use model::{Outcome, Pending, Picture, Wait};

/// The capabilities that one assignment has.
#[derive(Clone)]
pub struct Problem {
    pub judge: Arc<dyn Judge>,
    pub oracle: Option<Arc<dyn Oracle>>,
    pub generator: Option<Arc<dyn Generator>>,
    pub validator: Option<Arc<dyn Validator>>,
    pub shrinker: Option<Arc<dyn Shrinker>>,
    pub diagnoser: Option<Arc<dyn Diagnoser>>,
    pub renderer: Option<Arc<dyn Renderer>>,
    pub student_generator: Option<Arc<dyn StudentGeneratorJudge>>,
}

impl Problem {
    /// A problem that can only judge outputs.
    pub fn judged_by(judge: Arc<dyn Judge>) -> Problem {
        Problem {
            judge,
            oracle: None,
            generator: None,
            validator: None,
            shrinker: None,
            diagnoser: None,
            renderer: None,
            student_generator: None,
        }
    }

    /// Why `input` is not valid in `scope`, if a validator says so.
    pub fn objection(&self, input: &Input, scope: Scope) -> Result<Option<String>, Pending> {
        match &self.validator {
            Some(validator) => validator.objection(input, scope),
            None => Ok(None),
        }
    }

    /// An output as text to show beside the golden output. `None` if it has no such form.
    pub fn readable(&self, input: &Input, output: &[u8]) -> Option<String> {
        match &self.renderer {
            // The text only illustrates a verdict, so a failure here just leaves it out.
            Some(renderer) => renderer.readable(input, output).ok().flatten(),
            None => Some(model::text::decode(output)),
        }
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

/// What a submission did and what it should have done, in the same form.
#[derive(Debug, PartialEq)]
pub struct Comparison {
    pub found: String,
    pub expected: String,
}

/// Knows a right answer to any valid input.
pub trait Oracle: Send + Sync {
    /// What a right program prints.
    fn answer(&self, input: &Input) -> Result<Bytes, Pending>;
}

/// Makes random valid inputs.
pub trait Generator: Send + Sync {
    /// The kinds of input that it makes. The first is the most typical, and the last varies most.
    fn styles(&self) -> &[&'static str];

    /// One input. The same recipe and seed give the same input on every machine.
    fn generate(&self, recipe: &Recipe, seed: u64) -> Result<Input, Pending>;
}

/// Decides whether an input is valid.
pub trait Validator: Send + Sync {
    /// Why `input` is not valid in `scope`. `None` if it is valid.
    fn objection(&self, input: &Input, scope: Scope) -> Result<Option<String>, Pending>;
}

/// Makes an input smaller.
pub trait Shrinker: Send + Sync {
    /// How large the input is, in the problem's own unit, such as cells.
    fn size(&self, input: &Input) -> Result<usize, Pending>;

    /// Inputs that are one step simpler, the largest steps first. Every chain of steps ends.
    fn simpler(&self, input: &Input) -> Result<Box<dyn Iterator<Item = Input>>, Pending>;
}

/// Knows the mistakes that students make.
pub trait Diagnoser: Send + Sync {
    /// How well each model of a mistake fits what a program did on `input`.
    fn models(&self, input: &Input, seen: Behaviour) -> Result<Vec<Model>, Pending>;

    /// The same for the models of two mistakes at once. There are many, so it fits only `wanted`.
    fn pairs(&self, input: &Input, seen: Behaviour, wanted: Wanted) -> Result<Vec<Model>, Pending>;
}

/// Shows an input and an output to a person.
pub trait Renderer: Send + Sync {
    /// A few words, such as "3x9 map".
    fn describe(&self, input: &Input) -> Result<String, Pending>;

    /// The output as text to show beside the golden output. `None` if it has no such form.
    fn readable(&self, input: &Input, output: &[u8]) -> Result<Option<String>, Pending>;

    /// What to show for a wrong output that has no readable form.
    fn compare(&self, _input: &Input, _output: &[u8]) -> Result<Option<Comparison>, Pending> {
        Ok(None)
    }

    /// A picture of at most `window` cells each way.
    fn picture(
        &self,
        input: &Input,
        output: Option<&[u8]>,
        window: u16,
    ) -> Result<Picture, Pending>;
}

/// Judges a generator of inputs that the student wrote.
pub trait StudentGeneratorJudge: Send + Sync {
    /// The ways to call the generator, the likeliest first.
    fn conventions(&self) -> &[CallConvention];

    /// The size of the input that the generator wrote, in words. `None` if it is not an input.
    fn size_of(&self, written: &[u8]) -> Result<Option<String>, Pending>;

    /// Judges what the generator wrote when asked for `size`. `None` if it is not an input at all.
    fn judge(&self, written: &[u8], size: u32) -> Result<Option<Outcome>, Pending>;
}

/// One way to call a student's generator. `N` stands for the size, and `FILE` for a file to write.
#[derive(Clone, Copy)]
pub struct CallConvention {
    pub args: &'static str,
    /// The words on stdin, one on each line.
    pub stdin: &'static str,
}

/// What kind of input to generate.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// How large it should be, such as the longer side of a map.
    pub size: u32,
    /// One of [`Generator::styles`].
    pub style: String,
    /// The arguments that the program will run with.
    pub args: Vec<String>,
    pub scope: Scope,
}

/// Which inputs count as valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Only inputs that the handout allows.
    Scored,
    /// Also inputs that the handout neither allows nor forbids.
    Advisory,
}
