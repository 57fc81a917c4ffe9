//! The answer to one query, and how a search's trail becomes one.

use std::fmt::{self, Display};

use super::Query;
use super::maze::Direction;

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
    pub(super) fn trace(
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
