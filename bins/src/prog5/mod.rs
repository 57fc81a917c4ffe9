//! Shortest paths through a maze, by breadth-first search or by A*.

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

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::InputError;
use crate::text::quote;
use maze::Direction;
pub use maze::{Maze, Point, Query};
pub use tuned::solve;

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

/// What a search found. It prints as one line of the handout's output, without the line end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Answer {
    /// How many nodes were taken off the frontier before the target.
    pub explored: usize,
    /// The steps of a shortest path, or `None` if there is no path.
    pub steps: Option<Steps>,
}

impl Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let explored = self.explored;
        let Some(Steps { left, right, up, down }) = self.steps else {
            return write!(f, "{explored} -1 0 0 0 0");
        };
        write!(f, "{explored} {} {left} {right} {up} {down}", left + right + up + down)
    }
}

/// How many steps a path takes in each direction. Their sum is its length.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Steps {
    /// Steps to a smaller x.
    pub left: usize,
    /// Steps to a larger x.
    pub right: usize,
    /// Steps to a smaller y.
    pub up: usize,
    /// Steps to a larger y.
    pub down: usize,
}

impl Steps {
    /// Walks back from the query's end. `list` gives a node's adjacency list, and `step_into` the
    /// step that first reached it.
    fn trace(
        list: impl Fn(u32) -> [u32; 4],
        query: Query,
        step_into: impl Fn(usize) -> Direction,
    ) -> Self {
        let mut steps = Self::default();
        let mut node = query.end;
        while node != query.start {
            let step = step_into(node);
            match step {
                Direction::Up => steps.up += 1,
                Direction::Right => steps.right += 1,
                Direction::Down => steps.down += 1,
                Direction::Left => steps.left += 1,
            }
            node = list(node as u32)[step.opposite() as usize] as usize;
        }
        steps
    }
}
