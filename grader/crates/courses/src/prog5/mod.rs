//! Shortest paths through a maze, by breadth-first search or A*.

mod generate;
mod judge;
mod mistakes;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use engine::problem::mistake::{Behaviour, Model};
use engine::problem::{Course, Draws, InvalidInput, Parsed, Puzzle, Recipe};
use model::text::count;
use model::{Outcome, Overlay, Picture, PictureCell, Scene, Spot, Tiling};
use pathgrade_bins::internal::random::seeded;
use pathgrade_bins::prog5::{Algorithm, Answer, Maze, solve};

use judge::{AnswerLine, ShortestPaths, count_fault, path_fault};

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

    /// Draws the first query that `output` answers wrongly, or else the first query.
    /// An output holds counts, so it has no path of its own to draw.
    fn picture(&self, output: Option<&[u8]>, window: u16) -> Picture {
        let maze = &self.maze;
        let node_at: HashMap<Spot, usize> =
            (0..maze.points().len()).map(|node| (spot(maze, node), node)).collect();
        let (top_left, bottom_right) = corners(maze);
        let index = output.and_then(|output| first_wrong_query(self, output)).unwrap_or(0);

        let mut marks = Overlay { start: top_left, ..Overlay::default() };
        let mut caption = "Each number names a node.".to_owned();
        if let Some(&query) = maze.queries().get(index) {
            let path = ShortestPaths::new(maze, query).one_path();
            marks.start = spot(maze, query.start);
            marks.goals = vec![spot(maze, query.end)];
            marks.best = vec![path.into_iter().map(|node| spot(maze, node)).collect()];
            let number = index + 1;
            caption += &format!(
                " This is query {number}, from node {} to node {}.",
                query.start, query.end
            );
        }
        let scene = Scene {
            tiling: Tiling::Square,
            top_left,
            bottom_right,
            patch: &|at| match node_at.get(&at) {
                Some(node) => PictureCell { label: node.to_string(), shade: 0 },
                None => PictureCell::solid("#"),
            },
            is_walled: &|a, b| match (node_at.get(&a), node_at.get(&b)) {
                (Some(&a), Some(&b)) => maze.neighbours(a).all(|next| next != b),
                (None, None) => false,
                _ => true,
            },
            marks,
            caption,
        };
        scene.crop(window)
    }
}

fn first_wrong_query(puzzle: &Prog5Puzzle, output: &[u8]) -> Option<usize> {
    let printed = AnswerLine::read_all(output)?;
    let reference = puzzle.reference_lines();
    for (index, (line, reference)) in printed.iter().zip(&reference).enumerate() {
        let query = puzzle.maze.queries()[index];
        if path_fault(puzzle, query, line, reference).is_some()
            || count_fault(puzzle, query, line, reference).is_some()
        {
            return Some(index);
        }
    }
    None
}

fn spot(maze: &Maze, node: usize) -> Spot {
    let point = maze.points()[node];
    (i64::from(point.y), i64::from(point.x))
}

/// The top left and bottom right corners of the smallest box that holds every node.
fn corners(maze: &Maze) -> (Spot, Spot) {
    let rows = maze.points().iter().map(|point| i64::from(point.y));
    let cols = maze.points().iter().map(|point| i64::from(point.x));
    let top_left = (rows.clone().min().unwrap_or(0), cols.clone().min().unwrap_or(0));
    let bottom_right = (rows.max().unwrap_or(0), cols.max().unwrap_or(0));
    (top_left, bottom_right)
}
