//! Shortest paths through a maze, by breadth-first search or A*.

mod generate;
mod judge;
mod mistakes;
mod picture;
mod shrink;
mod survey;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::sync::OnceLock;

use pathgrade_bins::internal::random::Random;
use pathgrade_bins::prog5::{Algorithm, Answer, Maze, solve};

use super::{Course, InvalidInput, Puzzle, Recipe, Simpler};
use crate::model::{Outcome, Picture};
use crate::problem::mistake::{Behaviour, Model};
use crate::text::count;

pub struct Prog5;

fn algorithm(args: &[String]) -> Result<Algorithm, InvalidInput> {
    match args {
        [name] => Ok(name.parse()?),
        _ => Err(InvalidInput("prog5 runs with one argument, bfs or astar".to_owned())),
    }
}

impl Course for Prog5 {
    fn name(&self) -> &'static str {
        "prog5"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["prog5"]
    }

    fn read(&self, input: &[u8], args: &[String]) -> Result<Box<dyn Puzzle>, InvalidInput> {
        Ok(Box::new(Searches::new(Maze::read(input)?, algorithm(args)?)))
    }

    fn styles(&self) -> &'static [&'static str] {
        &["maze", "room", "mixed"]
    }

    fn largest_size(&self) -> u32 {
        2000
    }

    fn generate(
        &self,
        recipe: &Recipe,
        random: &mut Random,
    ) -> Result<Box<dyn Puzzle>, InvalidInput> {
        let algorithm = algorithm(&recipe.args)?;
        Ok(Box::new(Searches::new(generate::maze(recipe, algorithm, random)?, algorithm)))
    }
}

/// A maze's queries under one algorithm, and their answers once those are asked for.
struct Searches {
    maze: Maze,
    algorithm: Algorithm,
    answers: OnceLock<Vec<Answer>>,
}

impl Searches {
    fn new(maze: Maze, algorithm: Algorithm) -> Searches {
        Searches { maze, algorithm, answers: OnceLock::new() }
    }

    fn answers(&self) -> &[Answer] {
        self.answers.get_or_init(|| solve(&self.maze, self.algorithm))
    }
}

impl Puzzle for Searches {
    fn text(&self) -> String {
        self.maze.to_string()
    }

    fn answer(&self) -> String {
        self.answers().iter().map(|answer| format!("{answer}\n")).collect()
    }

    fn judge(&self, output: &[u8], golden: Option<&[u8]>) -> Outcome {
        judge::judge(self, output, golden)
    }

    fn objection(&self) -> Option<String> {
        if self.maze.queries().is_empty() || self.maze.edges().next().is_none() {
            return Some("a section of the input is empty".to_owned());
        }
        let mut listed = HashSet::new();
        if let Some((a, b)) = self.maze.edges().find(|&(a, b)| !listed.insert((a.min(b), a.max(b))))
        {
            return Some(format!("the edge between nodes {a} and {b} is listed twice"));
        }
        let unreachable = self.answers().iter().position(|answer| answer.steps.is_none())?;
        Some(format!("query {} has no path", unreachable + 1))
    }

    fn describe(&self) -> String {
        format!("maze of {}", count(self.maze.points().len(), "node"))
    }

    fn size(&self) -> usize {
        self.maze.points().len()
    }

    fn simpler(&self) -> Simpler {
        let algorithm = self.algorithm;
        Box::new(
            shrink::simpler(&self.maze)
                .map(move |maze| Box::new(Searches::new(maze, algorithm)) as _),
        )
    }

    fn models(&self, seen: Behaviour) -> Vec<Model> {
        mistakes::models(self, seen)
    }

    fn picture(&self, output: Option<&[u8]>, window: u16) -> Picture {
        picture::draw(self, output, window)
    }
}
