//! Shortest paths through a maze, by breadth-first search or by A*.

mod answer;
mod board;
pub(crate) mod cli;
pub(crate) mod drawing;
mod maze;
mod parse;
// The definition of a right answer, kept for readers and for the tests of `tuned`.
#[cfg_attr(not(test), expect(dead_code))]
mod plain;
#[cfg(test)]
mod tests;
mod tuned;

use std::str::FromStr;

pub use answer::{Answer, Steps};
pub use maze::{Maze, Point, Query};

use crate::InputError;
use crate::text::quote;

/// How to search. It parses from the program's argument, `bfs` or `astar`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Algorithm {
    /// Breadth-first search.
    Bfs,
    /// A* with the Manhattan distance. Of equally good nodes it takes the one found last.
    Astar,
}

impl FromStr for Algorithm {
    type Err = InputError;

    fn from_str(name: &str) -> Result<Self, InputError> {
        match name.to_ascii_lowercase().as_str() {
            "bfs" => Ok(Self::Bfs),
            "astar" => Ok(Self::Astar),
            _ => Err(InputError::new(format!("expected bfs or astar, found {}", quote(name)))),
        }
    }
}

/// Answers each of the maze's queries, trying neighbours in the order up, right, down, left.
///
/// ```
/// use pathgrade_bins::prog5::{Algorithm, Maze, solve};
///
/// let input = "======= Nodes =======
/// 0 0
/// 1 0
/// 1 1
/// ======= Edges =======
/// 0 1
/// 1 2
/// ======= Find paths =======
/// 0 2";
/// let answers = solve(&Maze::read(input.as_bytes())?, Algorithm::Bfs);
/// assert_eq!(answers[0].to_string(), "2 2 0 1 0 1");
/// # Ok::<(), pathgrade_bins::InputError>(())
/// ```
pub fn solve(maze: &Maze, algorithm: Algorithm) -> Vec<Answer> {
    tuned::solve(maze, algorithm)
}
