//! A maze laid out as a rectangle with one byte a cell, for `bfs`.
//!
//! An adjacency list is 16 bytes, so those of a big maze do not fit in the processor's cache.

use super::maze::Direction;
use super::{Maze, Point, Query};

/// With more cells than this for each node, a board would waste more than it saves.
const MOST_CELLS_FOR_A_NODE: u64 = 4;

/// Cells are numbered row by row, and stand in for the nodes that lie on them.
pub(super) struct Board {
    /// For each cell, a bit for each [`Direction`] in which it has an edge.
    exits: Vec<u8>,
    /// For each set of exits, what each direction adds to a cell's number: nothing, at a wall.
    steps: [[i32; 4]; 16],
    top_left: Point,
    width: u32,
}

impl Board {
    /// There is none for a maze whose nodes lie far apart.
    pub fn new(maze: &Maze) -> Option<Self> {
        let (left, width) = span(maze.points().iter().map(|point| point.x))?;
        let (top, height) = span(maze.points().iter().map(|point| point.y))?;
        let cells = width.checked_mul(height)?;
        if cells > MOST_CELLS_FOR_A_NODE * maze.points().len() as u64 {
            return None;
        }
        let mut board = Self {
            exits: vec![0; cells as usize],
            steps: std::array::from_fn(|exits| steps(exits, width as i32)),
            top_left: Point { x: left, y: top },
            width: width as u32,
        };
        for (node, &point) in maze.points().iter().enumerate() {
            let cell = board.cell(point);
            board.exits[cell] = maze.steps_from(node).map(|(way, _)| 1 << way as u8).sum();
        }
        Some(board)
    }

    pub fn cells(&self) -> usize {
        self.exits.len()
    }

    /// The maze's queries, between cells.
    pub fn queries(&self, maze: &Maze) -> Vec<Query> {
        let cell = |node: usize| self.cell(maze.points()[node]);
        let between_cells =
            |query: &Query| Query { start: cell(query.start), end: cell(query.end) };
        maze.queries().iter().map(between_cells).collect()
    }

    /// A cell's adjacency list, in the form that a [`Maze`] keeps.
    pub fn list(&self, cell: u32) -> [u32; 4] {
        let exits = usize::from(self.exits[cell as usize]) % self.steps.len();
        self.steps[exits].map(|step| cell.wrapping_add_signed(step))
    }

    fn cell(&self, Point { x, y }: Point) -> usize {
        (y.abs_diff(self.top_left.y) * self.width + x.abs_diff(self.top_left.x)) as usize
    }
}

/// The least of some coordinates, and how many there are from it to the greatest.
fn span(coordinates: impl Iterator<Item = i32> + Clone) -> Option<(i32, u64)> {
    let (least, greatest) = (coordinates.clone().min()?, coordinates.max()?);
    Some((least, u64::from(greatest.abs_diff(least)) + 1))
}

fn steps(exits: usize, width: i32) -> [i32; 4] {
    Direction::ALL.map(|way| match way {
        _ if exits & (1 << way as u8) == 0 => 0,
        Direction::Up => -width,
        Direction::Right => 1,
        Direction::Down => width,
        Direction::Left => -1,
    })
}
