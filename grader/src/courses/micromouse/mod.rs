//! Shortest routes through a micromouse maze.

mod judge;
mod mistakes;
mod shrink;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

use pathgrade_bins::internal::micromouse::{Format, random_maze, read_with_format};
use pathgrade_bins::internal::random::{Random, below};
use pathgrade_bins::micromouse::{Answer, Heading, Maze, Square, solve};
use rand::Rng;

use super::{Course, InvalidInput, Puzzle, Recipe, Simpler, parting};
use crate::model::{Outcome, Overlay, Patch, Picture, Scene, Spot, Tiling};
use crate::problem::mistake::{Behaviour, Model};
use crate::text::decode;
use judge::{Claim, walk};

pub struct Micromouse;

impl Course for Micromouse {
    fn name(&self) -> &'static str {
        "micromouse"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["micromouse"]
    }

    fn read(&self, input: &[u8], _args: &[String]) -> Result<Box<dyn Puzzle>, InvalidInput> {
        let (maze, format) = read_with_format(input)?;
        // A problem's text has to be text.
        Ok(Box::new(Contest::new(maze, if format == Format::Maz { Format::Text } else { format })))
    }

    fn styles(&self) -> &'static [&'static str] {
        &["contest", "open", "marked", "mixed"]
    }

    fn largest_size(&self) -> u32 {
        128
    }

    fn generate(
        &self,
        recipe: &Recipe,
        random: &mut Random,
    ) -> Result<Box<dyn Puzzle>, InvalidInput> {
        let (long, is_mixed) = ((recipe.size as usize).max(3), recipe.style == "mixed");
        let short = if is_mixed { 2 + below(long - 1, random) } else { long };
        let (width, height) = if random.random() { (long, short) } else { (short, long) };
        let loops = if recipe.style == "open" {
            75
        } else if is_mixed {
            [0, 30, 70, 100][below(4, random)]
        } else {
            15
        };
        let mut maze = random_maze(width, height, loops, random)?;
        if is_mixed && random.random_ratio(1, 3) {
            // More walls, which may cut the goal off.
            let shut: Vec<_> =
                (0..width * height).map(|_| Heading::ALL[below(4, random)]).collect();
            maze = Maze::new(width, height, |at, heading| {
                maze.step(at, heading).is_none()
                    || (at.x + at.y) % 2 == 0 && shut[at.y * width + at.x] == heading
            })?;
        }
        if recipe.style == "marked" || (is_mixed && random.random()) {
            let goals = 1 + below(3, random);
            let mut any = || Square { x: below(width, random), y: below(height, random) };
            let start = any();
            let goals: Vec<_> = (0..goals).map(|_| any()).filter(|&goal| goal != start).collect();
            maze = maze.clone().with_ends(start, goals).unwrap_or(maze);
        }
        let format = [Format::Text, Format::Text, Format::Num, Format::Grid]
            [if is_mixed { below(4, random) } else { 0 }];
        Ok(Box::new(Contest::new(maze, format)))
    }
}

/// A maze, the format that it is given in, and its answer once that is asked for.
struct Contest {
    maze: Maze,
    format: Format,
    answer: OnceLock<Answer>,
}

impl Contest {
    fn new(maze: Maze, format: Format) -> Contest {
        let format = if format.objection(&maze).is_some() { Format::Text } else { format };
        Contest { maze, format, answer: OnceLock::new() }
    }

    fn best(&self) -> &Answer {
        self.answer.get_or_init(|| solve(&self.maze))
    }
}

impl Puzzle for Contest {
    fn text(&self) -> String {
        decode(&self.format.write(&self.maze))
    }

    fn answer(&self) -> String {
        self.best().to_string()
    }

    fn judge(&self, output: &[u8], golden: Option<&[u8]>) -> Outcome {
        judge::judge(self, output, golden)
    }

    fn objection(&self) -> Option<String> {
        let (maze, sides) = (&self.maze, [self.maze.width(), self.maze.height()]);
        let objection = match () {
            () if sides.iter().any(|side| !(2..=32).contains(side)) || self.size() < 6 => {
                "mazes run from 2x3 to 32x32"
            }
            () if maze.goals().len() > 12 => "mazes have at most 12 goal cells",
            () if maze.goals().contains(&maze.start()) => "the start is a goal",
            () => return None,
        };
        Some(objection.to_owned())
    }

    fn describe(&self) -> String {
        format!("{}x{} maze", self.maze.width(), self.maze.height())
    }

    fn size(&self) -> usize {
        self.maze.width() * self.maze.height()
    }

    fn simpler(&self) -> Simpler {
        let format = self.format;
        Box::new(
            shrink::simpler(&self.maze).map(move |maze| Box::new(Contest::new(maze, format)) as _),
        )
    }

    fn models(&self, seen: Behaviour) -> Vec<Model> {
        mistakes::models(self, seen)
    }

    fn picture(&self, output: Option<&[u8]>, window: u16) -> Picture {
        let (maze, top) = (&self.maze, self.maze.height() as i64 - 1);
        let spot = |at: &Square| (top - at.y as i64, at.x as i64);
        let square = |(row, col): Spot| Square { x: col as usize, y: (top - row) as usize };
        let trail = |moves: &Vec<Heading>| walk(maze, moves).iter().map(spot).collect::<Vec<_>>();
        let claim = output.and_then(|output| Claim::read(output).ok());
        let moves = claim.and_then(|claim| claim.moves);
        let (yours, best): (Vec<_>, Vec<_>) =
            (moves.iter().map(trail).collect(), self.best().moves.iter().map(trail).collect());
        let fault = moves.as_ref().zip(yours.first()).and_then(|(moves, yours)| {
            match judge::route_fault(maze, moves) {
                Some(_) => yours.last().copied(),
                None => best
                    .first()
                    .filter(|best| best.len() < yours.len())
                    .and_then(|best| Some(yours[parting(yours, best)?])),
            }
        });
        let scene = Scene {
            tiling: Tiling::Square,
            top_left: (0, 0),
            bottom_right: (top, maze.width() as i64 - 1),
            patch: &|_| Patch::default(),
            is_walled: &|a, b| {
                maze.step(square(a), if a.0 == b.0 { Heading::East } else { Heading::South })
                    .is_none()
            },
            marks: Overlay {
                start: spot(&maze.start()),
                goals: maze.goals().iter().map(spot).collect(),
                yours,
                best,
                fault,
            },
            caption: format!("North is up. Shortest routes: {}.", self.best().routes()),
        };
        Picture { top_number: Some(top), ..scene.crop(window) }
    }
}
