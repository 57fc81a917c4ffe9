//! Shortest paths through a maze, by breadth-first search or A*.

mod generate;
mod judge;
mod mistakes;
mod picture;
mod shortest_paths;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::sync::OnceLock;

use pathgrade_bins::internal::random::seeded;
use pathgrade_bins::prog5::{Algorithm, Answer, Maze, solve};

use engine::problem::mistake::{Behaviour, Model};
use engine::problem::{Course, Draws, InvalidInput, Parsed, Puzzle, Recipe};
use judge::AnswerLine;
use model::text::count;
use model::{Outcome, Picture};

/// The `prog5` assignment.
pub struct Prog5;

impl Course for Prog5 {
    fn name(&self) -> &'static str {
        "prog5"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["prog5"]
    }

    fn read(&self, input: &[u8], args: &[String]) -> Parsed {
        let maze = Maze::read(input)?;
        Ok(Box::new(Prog5Puzzle::new(maze, parse_algorithm(args)?)))
    }

    fn styles(&self) -> &'static [&'static str] {
        &["maze", "room", "mixed"]
    }

    fn largest_size(&self) -> u32 {
        2000
    }

    fn generate(&self, recipe: &Recipe, seed: u64) -> Parsed {
        let random = &mut seeded(seed);
        let algorithm = parse_algorithm(&recipe.args)?;
        let maze = generate::maze(recipe, algorithm, random)?;
        Ok(Box::new(Prog5Puzzle::new(maze, algorithm)))
    }
}

fn parse_algorithm(args: &[String]) -> Result<Algorithm, InvalidInput> {
    match args {
        [name] => Ok(name.parse()?),
        _ => Err(InvalidInput("prog5 runs with one argument, bfs or astar".to_owned())),
    }
}

/// A maze with its queries, and the algorithm that must answer them.
struct Prog5Puzzle {
    maze: Maze,
    algorithm: Algorithm,
    /// Filled when the answers are first needed.
    solution: OnceLock<Vec<Answer>>,
}

impl Prog5Puzzle {
    fn new(maze: Maze, algorithm: Algorithm) -> Prog5Puzzle {
        Prog5Puzzle { maze, algorithm, solution: OnceLock::new() }
    }

    /// The reference program's answer to each query.
    fn solution(&self) -> &[Answer] {
        self.solution.get_or_init(|| solve(&self.maze, self.algorithm))
    }

    /// The line that the reference program prints for each query.
    fn reference_lines(&self) -> Vec<AnswerLine> {
        self.solution().iter().map(AnswerLine::from).collect()
    }
}

impl Puzzle for Prog5Puzzle {
    fn text(&self) -> String {
        self.maze.to_string()
    }

    fn answer(&self) -> String {
        self.solution().iter().map(|answer| format!("{answer}\n")).collect()
    }

    fn judge(&self, output: &[u8], golden: Option<&[u8]>) -> Outcome {
        judge::judge(self, output, golden)
    }

    fn objection(&self) -> Option<String> {
        if self.maze.queries().is_empty() || self.maze.edges().next().is_none() {
            return Some("a section of the input is empty".to_owned());
        }
        let mut listed = HashSet::new();
        for (a, b) in self.maze.edges() {
            if !listed.insert((a.min(b), a.max(b))) {
                return Some(format!("the edge between nodes {a} and {b} is listed twice"));
            }
        }
        let unreachable = self.solution().iter().position(|answer| answer.steps.is_none())?;
        Some(format!("query {} has no path", unreachable + 1))
    }

    fn describe(&self) -> String {
        format!("maze of {}", count(self.maze.points().len(), "node"))
    }

    fn size(&self) -> usize {
        self.maze.points().len()
    }

    fn redraw(&self, draws: &mut Draws) -> Parsed {
        Ok(Box::new(Prog5Puzzle::new(generate::redraw(&self.maze, draws)?, self.algorithm)))
    }

    fn models(&self, seen: Behaviour) -> Vec<Model> {
        mistakes::models(self, seen)
    }

    fn picture(&self, output: Option<&[u8]>, window: u16) -> Picture {
        picture::draw(self, output, window)
    }
}
