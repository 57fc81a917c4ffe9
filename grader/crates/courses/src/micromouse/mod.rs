//! Shortest routes through a micromouse maze.

mod generate;
mod judge;
mod mistakes;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

use engine::problem::mistake::{Behaviour, Model};
use engine::problem::{Course, Draws, Parsed, Puzzle, Recipe};
use model::text::decode;
use model::{Outcome, Overlay, Picture, PictureCell, Scene, Spot, Tiling};
use pathgrade_bins::internal::micromouse::{Format, read_with_format};
use pathgrade_bins::internal::random::seeded;
use pathgrade_bins::micromouse::{Answer, Heading, Maze, Square, solve};

use crate::parting;
use judge::{PrintedAnswer, moves_fault, walk};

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

    /// Draws the maze with north at the top, and marks where the printed route goes wrong.
    fn picture(&self, output: Option<&[u8]>, window: u16) -> Picture {
        let maze = &self.maze;
        let mut marks = Overlay {
            start: spot(maze, maze.start()),
            goals: maze.goals().iter().map(|&goal| spot(maze, goal)).collect(),
            ..Overlay::default()
        };
        if let Some(moves) = &self.solution().moves {
            marks.best.push(route_spots(maze, moves));
        }
        if let Some(moves) = output.and_then(|output| PrintedAnswer::read(output).ok()?.moves) {
            marks.yours.push(route_spots(maze, &moves));
            marks.fault = first_wrong_square(self, &moves).map(|square| spot(maze, square));
        }
        let scene = Scene {
            tiling: Tiling::Square,
            top_left: (0, 0),
            bottom_right: (top_y(maze), maze.width() as i64 - 1),
            patch: &|_| PictureCell::default(),
            is_walled: &|from, to| has_wall_between(maze, from, to),
            marks,
            caption: format!("North is up. Shortest routes: {}.", self.solution().routes()),
        };
        Picture { top_number: Some(top_y(maze)), ..scene.crop(window) }
    }
}

/// Where moves that are not a route stop, or where a route that is too long leaves the shortest.
fn first_wrong_square(puzzle: &MicromousePuzzle, moves: &[Heading]) -> Option<Square> {
    let maze = &puzzle.maze;
    let route = walk(maze, moves);
    if moves_fault(maze, moves).is_some() {
        return route.last().copied();
    }
    let shortest = walk(maze, puzzle.solution().moves.as_ref()?);
    if route.len() <= shortest.len() {
        return None;
    }
    Some(route[parting(&route, &shortest)?])
}

/// Whether a wall is between `from` and `to`, which is to the right of it or below it.
fn has_wall_between(maze: &Maze, from: Spot, to: Spot) -> bool {
    let (row, col) = from;
    let square = Square { x: col as usize, y: (top_y(maze) - row) as usize };
    let heading = if row == to.0 { Heading::East } else { Heading::South };
    maze.step(square, heading).is_none()
}

fn route_spots(maze: &Maze, moves: &[Heading]) -> Vec<Spot> {
    walk(maze, moves).into_iter().map(|square| spot(maze, square)).collect()
}

/// A picture's rows count down from the top, but a maze's y counts up from the bottom.
fn spot(maze: &Maze, square: Square) -> Spot {
    (top_y(maze) - square.y as i64, square.x as i64)
}

fn top_y(maze: &Maze) -> i64 {
    maze.height() as i64 - 1
}
