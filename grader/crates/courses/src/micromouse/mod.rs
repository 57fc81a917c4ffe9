//! Shortest routes through a micromouse maze.

mod generate;
mod judge;
mod mistakes;
mod picture;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

use pathgrade_bins::internal::micromouse::{Format, read_with_format};
use pathgrade_bins::internal::random::seeded;
use pathgrade_bins::micromouse::{Answer, Maze, solve};

use engine::problem::mistake::{Behaviour, Model};
use engine::problem::{Course, Draws, Parsed, Puzzle, Recipe};
use model::text::decode;
use model::{Outcome, Picture};

/// The `micromouse` assignment.
pub struct Micromouse;

impl Course for Micromouse {
    fn name(&self) -> &'static str {
        "micromouse"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["micromouse"]
    }

    fn read(&self, input: &[u8], _args: &[String]) -> Parsed {
        let (maze, format) = read_with_format(input)?;
        // A puzzle is written out as text, and `.maz` is a binary format.
        let format = if format == Format::Maz { Format::Text } else { format };
        Ok(Box::new(MicromousePuzzle::new(maze, format)))
    }

    fn styles(&self) -> &'static [&'static str] {
        &["contest", "open", "marked", "mixed"]
    }

    fn largest_size(&self) -> u32 {
        128
    }

    fn generate(&self, recipe: &Recipe, seed: u64) -> Parsed {
        let random = &mut seeded(seed);
        let maze = generate::maze(recipe, random)?;
        let format = generate::format(recipe, random);
        Ok(Box::new(MicromousePuzzle::new(maze, format)))
    }
}

/// A maze, and the file format in which a program reads it.
struct MicromousePuzzle {
    maze: Maze,
    format: Format,
    /// Filled when the answer is first needed.
    solution: OnceLock<Answer>,
}

impl MicromousePuzzle {
    /// Uses the text format if `format` cannot hold this maze.
    fn new(maze: Maze, format: Format) -> MicromousePuzzle {
        let format = if format.objection(&maze).is_some() { Format::Text } else { format };
        MicromousePuzzle { maze, format, solution: OnceLock::new() }
    }

    /// The reference program's answer.
    fn solution(&self) -> &Answer {
        self.solution.get_or_init(|| solve(&self.maze))
    }

    /// How many moves a shortest route has. `None` if there is no route.
    fn shortest_length(&self) -> Option<usize> {
        self.solution().moves.as_ref().map(Vec::len)
    }
}

impl Puzzle for MicromousePuzzle {
    fn text(&self) -> String {
        decode(&self.format.write(&self.maze))
    }

    fn answer(&self) -> String {
        self.solution().to_string()
    }

    fn judge(&self, output: &[u8], golden: Option<&[u8]>) -> Outcome {
        judge::judge(self, output, golden)
    }

    fn objection(&self) -> Option<String> {
        let maze = &self.maze;
        let sides = 2..=32;
        if !sides.contains(&maze.width()) || !sides.contains(&maze.height()) || self.size() < 6 {
            return Some("a maze's size must be from 2x3 to 32x32".to_owned());
        }
        if maze.goals().len() > 12 {
            return Some("a maze may have at most 12 goal cells".to_owned());
        }
        if maze.goals().contains(&maze.start()) {
            return Some("the start is a goal".to_owned());
        }
        None
    }

    fn describe(&self) -> String {
        format!("{}x{} maze", self.maze.width(), self.maze.height())
    }

    fn size(&self) -> usize {
        self.maze.width() * self.maze.height()
    }

    fn redraw(&self, draws: &mut Draws) -> Parsed {
        Ok(Box::new(MicromousePuzzle::new(generate::redraw(&self.maze, draws)?, self.format)))
    }

    fn models(&self, seen: Behaviour) -> Vec<Model> {
        mistakes::models(self, seen)
    }

    fn picture(&self, output: Option<&[u8]>, window: u16) -> Picture {
        picture::draw(self, output, window)
    }
}
