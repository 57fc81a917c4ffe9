//! Gives a [`Course`] to the engine as a [`Problem`] with every capability.

use std::sync::Arc;

use bytes::Bytes;

use super::{Course, InvalidInput, Puzzle};
use engine::problem::mistake::{Behaviour, Model, Wanted};
use engine::problem::{
    Author, CallConvention, Comparison, Diagnoser, Generator, Input, Judge, Oracle, Problem,
    Recipe, Renderer, Scope, Shrinker, StudentGeneratorJudge, Validator,
};
use model::{Invocation, Outcome, Pending, Picture};

/// No handout says how a student's generator takes N or where it writes, so these are all tried.
const GENERATOR_CONVENTIONS: [CallConvention; 12] = [
    CallConvention { args: "N", stdin: "" },
    CallConvention { args: "", stdin: "N" },
    CallConvention { args: "N FILE", stdin: "" },
    CallConvention { args: "-n N", stdin: "" },
    CallConvention { args: "N N", stdin: "" },
    CallConvention { args: "", stdin: "N N" },
    CallConvention { args: "", stdin: "N FILE" },
    CallConvention { args: "FILE N", stdin: "" },
    CallConvention { args: "N N FILE", stdin: "" },
    CallConvention { args: "--size N", stdin: "" },
    CallConvention { args: "-n N -o FILE", stdin: "" },
    CallConvention { args: "-N N", stdin: "" },
];

/// The problem that `course` sets.
pub fn problem(course: &'static dyn Course) -> Problem {
    let capabilities = Arc::new(Capabilities { course });
    Problem {
        judge: capabilities.clone(),
        oracle: Some(capabilities.clone()),
        generator: Some(capabilities.clone()),
        validator: Some(capabilities.clone()),
        shrinker: Some(capabilities.clone()),
        diagnoser: Some(capabilities.clone()),
        renderer: Some(capabilities.clone()),
        student_generator: Some(capabilities),
    }
}

struct Capabilities {
    course: &'static dyn Course,
}

impl Capabilities {
    fn parse<'a>(&self, input: &'a Input) -> Result<&'a dyn Puzzle, InvalidInput> {
        Ok(input.parsed(|run| self.course.read(&run.stdin, &run.args))?.as_ref())
    }

    fn puzzle<'a>(&self, input: &'a Input) -> Result<&'a dyn Puzzle, Pending> {
        self.parse(input).map_err(|why| Pending::fault(format!("the input is not valid: {why}")))
    }
}

fn input_of(puzzle: Box<dyn Puzzle>, args: &[String]) -> Input {
    Input::with_parsed(Invocation::new(args, puzzle.text()), puzzle)
}

impl Judge for Capabilities {
    fn judge(&self, input: &Input, output: &[u8], golden: &[u8]) -> Result<Outcome, Pending> {
        if output == golden {
            return Ok(Outcome::passed());
        }
        Ok(self.puzzle(input)?.judge(output, Some(golden)))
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
        self.puzzle(input)?.judge_from(author, output, golden)
    }

    fn judge_golden(&self, input: &Input, golden: &[u8]) -> Result<Outcome, Pending> {
        Ok(self.puzzle(input)?.judge(golden, Some(golden)))
    }
}

impl Oracle for Capabilities {
    fn answer(&self, input: &Input) -> Result<Bytes, Pending> {
        Ok(self.puzzle(input)?.answer().into())
    }
}

impl Generator for Capabilities {
    fn styles(&self) -> &[&'static str] {
        self.course.styles()
    }

    fn generate(&self, recipe: &Recipe, seed: u64) -> Result<Input, Pending> {
        let puzzle = self.course.follow(recipe, seed).map_err(Pending::fault)?;
        Ok(input_of(puzzle, &recipe.args))
    }
}

impl Validator for Capabilities {
    fn objection(&self, input: &Input, scope: Scope) -> Result<Option<String>, Pending> {
        Ok(match (self.parse(input), scope) {
            (Err(why), _) => Some(why.to_string()),
            (Ok(puzzle), Scope::Scored) => puzzle.objection(),
            (Ok(_), Scope::Advisory) => None,
        })
    }
}

impl Shrinker for Capabilities {
    fn size(&self, input: &Input) -> Result<usize, Pending> {
        Ok(self.puzzle(input)?.size())
    }

    fn simpler(&self, input: &Input) -> Result<Box<dyn Iterator<Item = Input>>, Pending> {
        let args = input.run().args.clone();
        let puzzle = self.puzzle(input)?;
        let text = puzzle.text();
        let edited = puzzle.simpler().map(move |puzzle| input_of(puzzle, &args));
        // An edit may change nothing, and then it is not a step.
        Ok(Box::new(edited.filter(move |edited| edited.run().stdin != text)))
    }
}

impl Diagnoser for Capabilities {
    fn models(&self, input: &Input, seen: Behaviour) -> Result<Vec<Model>, Pending> {
        Ok(self.puzzle(input)?.models(seen))
    }

    fn pairs(&self, input: &Input, seen: Behaviour, wanted: Wanted) -> Result<Vec<Model>, Pending> {
        Ok(self.puzzle(input)?.pairs(seen, wanted))
    }
}

impl Renderer for Capabilities {
    fn describe(&self, input: &Input) -> Result<String, Pending> {
        Ok(self.puzzle(input)?.describe())
    }

    fn compare(&self, input: &Input, output: &[u8]) -> Result<Option<Comparison>, Pending> {
        Ok(self.puzzle(input)?.compare(output))
    }

    fn readable(&self, input: &Input, output: &[u8]) -> Result<Option<String>, Pending> {
        Ok(self.puzzle(input)?.readable(output))
    }

    fn picture(
        &self,
        input: &Input,
        output: Option<&[u8]>,
        window: u16,
    ) -> Result<Picture, Pending> {
        Ok(self.puzzle(input)?.picture(output, window))
    }
}

impl StudentGeneratorJudge for Capabilities {
    fn conventions(&self) -> &[CallConvention] {
        &GENERATOR_CONVENTIONS
    }

    fn size_of(&self, written: &[u8]) -> Result<Option<String>, Pending> {
        Ok(self.course.generated_size(written))
    }

    fn judge(&self, written: &[u8], size: u32) -> Result<Option<Outcome>, Pending> {
        Ok(self.course.judge_generated(written, size))
    }
}
