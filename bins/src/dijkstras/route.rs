//! The answer, and how a search's trail becomes one.

use std::fmt::{self, Display};

use super::Cell;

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
    pub(super) fn trace(
        start: Cell,
        end: Cell,
        cost: u128,
        came_from: impl Fn(Cell) -> Side,
    ) -> Self {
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
pub(super) enum Side {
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
