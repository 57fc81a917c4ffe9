//! What a built-in assignment supplies. The crate `courses` implements these traits.

use model::{EvidenceNotice, Outcome, Pending, Picture, Tree};

use super::mistake::{Behaviour, Model, Wanted};
use super::{Author, Draw, Draws};

/// Everything that is compiled into this grader for particular courses.
pub struct Catalog {
    pub assignments: &'static [&'static dyn Course],
    /// The built-in suites, each in a folder with its name. The students' grader has none.
    pub suites: Tree,
    /// Looks in a submission's README for a table with these rows, for `table_rows`.
    pub find_readme_table: fn(&Tree, &[u32]) -> Option<EvidenceNotice>,
}

impl Catalog {
    /// The assignment with this name, in any letter case.
    pub fn find(&self, name: &str) -> Option<&'static dyn Course> {
        self.assignments.iter().copied().find(|course| course.name().eq_ignore_ascii_case(name))
    }

    /// The names of the built-in suites that this grader holds.
    pub fn suite_names(&self) -> Vec<&'static str> {
        if self.suites.is_empty() {
            return Vec::new();
        }
        self.assignments.iter().map(|course| course.name()).collect()
    }

    /// The names of all the reference programs.
    pub fn programs(&self) -> Vec<&'static str> {
        self.assignments.iter().flat_map(|course| course.programs()).copied().collect()
    }
}

/// The rules of one built-in assignment.
pub trait Course: Sync {
    /// The name of its suite and of its judge.
    fn name(&self) -> &'static str;

    /// Its reference programs, the solver first. Student code must not reach them.
    fn programs(&self) -> &'static [&'static str];

    /// Parses an input, for a program that is run with `args`.
    fn read(&self, input: &[u8], args: &[String]) -> Parsed;

    /// The kinds of input that it generates. The first is the handout's own, which `bench` times.
    /// The last is `mixed`, which varies everything.
    fn styles(&self) -> &'static [&'static str];

    /// The largest [`Recipe::size`] that it generates.
    fn largest_size(&self) -> u32;

    /// A random input. The same recipe and seed give the same one on every machine.
    fn generate(&self, recipe: &Recipe, seed: u64) -> Parsed;

    /// The size of the input that a student's generator wrote, such as "10x10".
    fn generated_size(&self, _written: &[u8]) -> Option<String> {
        None
    }

    /// Judges what a student's generator wrote when asked for `size`.
    /// `None` if it is not an input at all, or the assignment asks for no generator.
    fn judge_generated(&self, _written: &[u8], _size: u32) -> Option<Outcome> {
        None
    }
}

impl dyn Course {
    /// [`Course::generate`], for a recipe that a person wrote.
    pub fn follow(&self, recipe: &Recipe, seed: u64) -> Parsed {
        let name = self.name();
        let Recipe { size, style, .. } = recipe;
        if !self.styles().contains(&style.as_str()) {
            let styles = self.styles().join(", ");
            return Err(InvalidInput(format!("{name} has no style {style:?}; it has {styles}")));
        }
        if !(1..=self.largest_size()).contains(size) {
            let most = self.largest_size();
            return Err(InvalidInput(format!("expected a size from 1 to {most}, found {size}")));
        }
        self.generate(recipe, seed)
    }
}

/// A valid input, or why there is none.
pub type Parsed = Result<Box<dyn Puzzle>, InvalidInput>;

/// One valid input, with the arguments that go with it. It is solved at most once.
pub trait Puzzle: Send + Sync {
    /// The input, as a program reads it.
    fn text(&self) -> String;

    /// What the reference program prints.
    fn answer(&self) -> String;

    /// Judges an output on its merits. `golden` is known to be right.
    fn judge(&self, output: &[u8], golden: Option<&[u8]>) -> Outcome;

    /// An output as text that can be set beside [`Puzzle::answer`], unless it is in another form.
    fn readable(&self, output: &[u8]) -> Option<String> {
        Some(model::text::decode(output))
    }

    /// What to show for a wrong output that has no readable form.
    fn compare(&self, _output: &[u8]) -> Option<Comparison> {
        None
    }

    /// Like [`Puzzle::judge`], for an output whose author is known.
    fn judge_from(
        &self,
        _author: Author,
        output: &[u8],
        golden: &[u8],
    ) -> Result<Outcome, Pending> {
        Ok(self.judge(output, Some(golden)))
    }

    /// Why the handout does not allow this input in a scored case, if it does not.
    fn objection(&self) -> Option<String>;

    /// A few words, such as "3x9 map".
    fn describe(&self) -> String;

    /// How many cells or nodes it has.
    fn size(&self) -> usize;

    /// Generates an input like this one from `draws`. With none to replay, it makes this very one.
    /// So any input has draws to shrink, even a case that a person wrote.
    fn redraw(&self, draws: &mut Draws) -> Parsed;

    /// How a run bears on each model of a mistake.
    fn models(&self, seen: Behaviour) -> Vec<Model>;

    /// The same for the `wanted` models of two mistakes at once.
    fn pairs(&self, _seen: Behaviour, _wanted: Wanted) -> Vec<Model> {
        Vec::new()
    }

    /// At most `window` cells each way.
    fn picture(&self, output: Option<&[u8]>, window: u16) -> Picture;
}

impl dyn Puzzle + '_ {
    /// The draws that make it.
    pub fn draws(&self) -> Vec<Draw> {
        let mut draws = Draws::default();
        if self.redraw(&mut draws).is_ok() { draws.recorded } else { Vec::new() }
    }
}

/// Why an input, its arguments or a recipe is not valid.
#[derive(Clone, Debug)]
pub struct InvalidInput(pub String);

/// This crate cannot name the errors of the assignments' parsers.
impl<E: std::error::Error> From<E> for InvalidInput {
    fn from(error: E) -> Self {
        InvalidInput(error.to_string())
    }
}

impl From<InvalidInput> for Pending {
    fn from(why: InvalidInput) -> Self {
        Pending::fault(why.0)
    }
}

/// What a submission did and what it should have done, in the same form.
#[derive(Debug, PartialEq)]
pub struct Comparison {
    pub found: String,
    pub expected: String,
}

/// What kind of input to generate.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// How large it should be, such as the longer side of a map.
    pub size: u32,
    /// One of [`Course::styles`].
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
