//! Renumbers a maze's nodes so that those that lie close together are close in memory.
//!
//! The frontier of a search crosses many rows. In a file's order, each row is on a page of its own.

use super::{Maze, Point, Query};

/// Nodes are gathered in squares of this side. A square's adjacency lists fill about one page.
const SIDE_BITS: u32 = 4;

/// What `bfs` needs of a maze, under the new numbers.
pub(super) struct Renumbered {
    pub adjacency: Vec<[u32; 4]>,
    pub queries: Vec<Query>,
}

impl Renumbered {
    pub fn new(maze: &Maze) -> Self {
        let square = |node: &u32| {
            let Point { x, y } = maze.points()[*node as usize];
            (y >> SIDE_BITS, x >> SIDE_BITS)
        };
        let mut order: Vec<u32> = (0..maze.points().len() as u32).collect();
        order.sort_by_key(square);
        let mut numbers = vec![0; order.len()];
        for (number, &node) in (0..).zip(&order) {
            numbers[node as usize] = number;
        }
        let new = |node: usize| numbers[node] as usize;
        let list = |&node: &u32| maze.adjacency[node as usize].map(|next| numbers[next as usize]);
        Self {
            adjacency: order.iter().map(list).collect(),
            queries: (maze.queries().iter())
                .map(|query| Query { start: new(query.start), end: new(query.end) })
                .collect(),
        }
    }
}
