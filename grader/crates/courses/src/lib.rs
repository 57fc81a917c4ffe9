//! The five built-in assignments, and everything that is particular to their handouts.
//!
//! Each one implements [`Course`] and [`Puzzle`]. The rest of the grader sees only the [`catalog`].
//! This crate never runs a program or gives points. It alone uses the solvers in `pathgrade-bins`.

mod capabilities;
mod catalog;
mod common_mistakes;
mod dijkstras;
mod hexastar;
mod labelled;
mod micromouse;
mod numbers;
mod pathfinder;
mod prog5;
mod readme_table;
mod route;
mod route_mistakes;
mod shrink;
#[cfg(test)]
mod suite_tests;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use pathgrade_bins::InputError;
use pathgrade_bins::internal::random::{Random, seeded};

pub use catalog::catalog;
use engine::problem::Recipe;
use engine::problem::mistake::{Behaviour, Model, Wanted};
use engine::problem::{Author, Comparison};
use model::{Outcome, Pending, Picture};

/// Every built-in assignment.
pub fn all() -> &'static [&'static dyn Course] {
    &[
        &dijkstras::Dijkstras,
        &prog5::Prog5,
        &hexastar::Hexastar,
        &micromouse::Micromouse,
        &pathfinder::Pathfinder,
    ]
}

/// The built-in assignment with this name, in any letter case.
pub fn find(name: &str) -> Option<&'static dyn Course> {
    all().iter().copied().find(|assignment| assignment.name().eq_ignore_ascii_case(name))
}

/// The rules of one built-in assignment.
pub trait Course: Sync {
    /// The name of its suite and of its judge.
    fn name(&self) -> &'static str;

    /// Our reference programs, which student code must not reach.
    fn programs(&self) -> &'static [&'static str];

    /// Parses an input, for a program that is run with `args`.
    fn read(&self, input: &[u8], args: &[String]) -> Result<Box<dyn Puzzle>, InvalidInput>;

    /// The kinds of input that it generates. The first is the handout's own, which `bench` times.
    /// The last is `mixed`, which varies everything.
    fn styles(&self) -> &'static [&'static str];

    /// The largest [`Recipe::size`] that it generates.
    fn largest_size(&self) -> u32;

    /// A random input. The same recipe and seed give the same one on every machine.
    fn generate(
        &self,
        recipe: &Recipe,
        random: &mut Random,
    ) -> Result<Box<dyn Puzzle>, InvalidInput>;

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
    pub fn follow(&self, recipe: &Recipe, seed: u64) -> Result<Box<dyn Puzzle>, InvalidInput> {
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
        self.generate(recipe, &mut seeded(seed))
    }
}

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

    /// Inputs that are a step simpler, the largest steps first. No chain of steps is endless.
    fn simpler(&self) -> Simpler;

    /// How a run bears on each model of a mistake.
    fn models(&self, seen: Behaviour) -> Vec<Model>;

    /// The same for the `wanted` models of two mistakes at once.
    fn pairs(&self, _seen: Behaviour, _wanted: Wanted) -> Vec<Model> {
        Vec::new()
    }

    /// At most `window` cells each way.
    fn picture(&self, output: Option<&[u8]>, window: u16) -> Picture;
}

/// The inputs that are one step simpler than another.
pub type Simpler = Box<dyn Iterator<Item = Box<dyn Puzzle>>>;

/// The position in `path` of the first place that `best` does not share.
fn parting<T: PartialEq>(path: &[T], best: &[T]) -> Option<usize> {
    path.iter().zip(best).position(|(ours, theirs)| ours != theirs)
}

/// Each node's number of steps from `start`, where it can be reached.
fn steps_from<I: Iterator<Item = usize>>(
    nodes: usize,
    start: usize,
    onward: impl Fn(usize) -> I,
) -> Vec<Option<usize>> {
    let mut distances = vec![None; nodes];
    distances[start] = Some(0);
    let mut frontier = VecDeque::from([(start, 0)]);
    while let Some((node, distance)) = frontier.pop_front() {
        for next in onward(node) {
            if distances[next].is_none() {
                distances[next] = Some(distance + 1);
                frontier.push_back((next, distance + 1));
            }
        }
    }
    distances
}

/// Why an input, its arguments or a recipe is not valid.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct InvalidInput(pub String);

impl From<InputError> for InvalidInput {
    fn from(error: InputError) -> Self {
        InvalidInput(error.to_string())
    }
}
