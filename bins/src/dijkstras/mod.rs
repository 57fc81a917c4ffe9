//! The cheapest route across a map of tiles, where each step costs the tile being left.

pub(crate) mod cli;
pub(crate) mod map;
mod parse;
mod plain;
#[cfg(test)]
mod tests;
mod tuned;

use std::fmt::{self, Display};

pub use crate::grid::Cell;
pub use map::{Map, Tile};

/// Finds a cheapest route from the map's start to its end.
///
/// Of several, it gives the one found by walking back from the end and always taking the first
/// optimal predecessor in the order up, left, right, down. Tiles that cost nothing could send that
/// walk in circles, so it leaves a patch of them by the fewest steps.
///
/// ```
/// use pathgrade_bins::dijkstras::{Map, solve};
///
/// let input = "2
/// g 1
/// m 7
/// 2 2
/// g m
/// g m
/// 0 0
/// 1 1";
/// let route = solve(&Map::read(input.as_bytes())?);
/// assert_eq!(route.to_string(), "2\n0 0\n1 0\n1 1\n");
/// # Ok::<(), pathgrade_bins::InputError>(())
/// ```
pub fn solve(map: &Map) -> Route {
    tuned::solve(map.clone())
}

/// A cheapest way from start to end. It prints in the handout's output format.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Route {
    /// The sum of the costs of every cell on the path but the last.
    pub cost: u128,
    /// The cells in travel order, including both ends.
    pub path: Vec<Cell>,
}

impl Route {
    /// Walks back from `end`. `came_from` gives the side that a cell was entered by.
    fn trace(start: Cell, end: Cell, cost: u128, came_from: impl Fn(Cell) -> Side) -> Self {
        let mut cell = end;
        let mut path = vec![cell];
        while cell != start {
            cell = came_from(cell).of(cell);
            path.push(cell);
        }
        path.reverse();
        Self { cost, path }
    }
}

impl Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.cost)?;
        self.path.iter().try_for_each(|Cell { row, col }| writeln!(f, "{row} {col}"))
    }
}

/// A side of a cell. When a cell can be entered by two at the same cost, the earlier one wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Up,
    Left,
    Right,
    Down,
}

impl Side {
    pub const ALL: [Self; 4] = [Self::Up, Self::Left, Self::Right, Self::Down];

    pub fn opposite(self) -> Self {
        match self {
            Self::Up => Self::Down,
            Self::Left => Self::Right,
            Self::Right => Self::Left,
            Self::Down => Self::Up,
        }
    }

    /// The cell on this side of `cell`. Past the top or left edge it wraps to far outside any map.
    pub fn of(self, Cell { row, col }: Cell) -> Cell {
        match self {
            Self::Up => Cell { row: row.wrapping_sub(1), col },
            Self::Left => Cell { row, col: col.wrapping_sub(1) },
            Self::Right => Cell { row, col: col + 1 },
            Self::Down => Cell { row: row + 1, col },
        }
    }
}
