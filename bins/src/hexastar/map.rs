//! The input: a grid of terrain, a cost for each kind, and two endpoints.

use std::fmt::{self, Display};
use std::io::Read;

use rand::Rng;

use super::Cell;
use crate::InputError;
use crate::grid::check_size;
use crate::random::Random;

pub(super) const MAX_TERRAINS: usize = 256;

/// The steps west, north-west, north-east, east, south-east and south-west.
const DOWN: [isize; 6] = [0, -1, -1, 0, 1, 1];
/// From an even row, then from an odd one, which lies half a cell to the right.
const ACROSS: [[isize; 6]; 2] = [[-1, -1, 0, 1, 0, -1], [-1, 0, 1, 1, 1, 0]];

/// A valid input to `hexastar`. It prints in the text format that [`Map::read`] takes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Map {
    pub(super) costs: Vec<Option<u32>>,
    cols: usize,
    pub(super) terrain: Vec<u8>,
    start: Cell,
    target: Cell,
}

impl Map {
    /// Reads the text format, or a map that the course's program saved, in 2017 or since 2023.
    ///
    /// # Errors
    ///
    /// If the input is malformed, or on anything that [`Map::new`] refuses.
    pub fn read(input: impl Read) -> Result<Self, InputError> {
        super::parse::map(input, None)
    }

    /// Builds a map from its terrain, row by row. A cost of `None` is impassable.
    ///
    /// # Errors
    ///
    /// If the terrain does not fill its rows or has no cost, an endpoint is off the map, or there
    /// are over 50 million cells or 256 kinds of terrain.
    pub fn new(
        costs: Vec<Option<u32>>,
        cols: usize,
        terrain: Vec<u8>,
        start: Cell,
        target: Cell,
    ) -> Result<Self, InputError> {
        let rows = terrain.len() / cols.max(1);
        check_size(rows, cols)?;
        start.check_within("start", rows, cols)?;
        target.check_within("target", rows, cols)?;
        let (kinds, last) = (costs.len(), terrain.iter().copied().max().unwrap_or(0));
        let fault = if rows * cols != terrain.len() {
            format!("{} cells do not make rows of {cols}", terrain.len())
        } else if kinds > MAX_TERRAINS {
            format!("expected at most {MAX_TERRAINS} costs, found {kinds}")
        } else if usize::from(last) >= kinds {
            format!("the map has terrain {last}, but there are only {kinds} costs, counted from 0")
        } else {
            return Ok(Self { costs, cols, terrain, start, target });
        };
        Err(InputError::new(fault))
    }

    /// The cost of entering each kind of terrain, or `None` where it is impassable.
    pub fn costs(&self) -> &[Option<u32>] {
        &self.costs
    }

    /// Each cell's index into [`Map::costs`], row by row.
    pub fn terrain(&self) -> &[u8] {
        &self.terrain
    }

    /// The height, at least 1.
    pub fn rows(&self) -> usize {
        self.terrain.len() / self.cols
    }

    /// The width, at least 1.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// Where the route begins. Its own cost is never paid.
    pub fn start(&self) -> Cell {
        self.start
    }

    /// Where the route ends.
    pub fn target(&self) -> Cell {
        self.target
    }

    /// The cost of entering `cell`, or `None` if it is impassable.
    ///
    /// # Panics
    ///
    /// If `cell` is outside the map.
    pub fn cost(&self, cell: Cell) -> Option<u32> {
        assert!(cell.col < self.cols, "{cell} is outside the map");
        self.costs[usize::from(self.terrain[self.offset(cell)])]
    }

    /// The cells that touch `cell`, clockwise from the west.
    pub fn neighbours(&self, cell: Cell) -> impl Iterator<Item = Cell> + use<> {
        around(cell, self.rows(), self.cols)
    }

    pub(super) fn offset(&self, cell: Cell) -> usize {
        cell.row * self.cols + cell.col
    }
}

pub(super) fn around(
    Cell { row, col }: Cell,
    rows: usize,
    cols: usize,
) -> impl Iterator<Item = Cell> {
    let steps = DOWN.into_iter().zip(ACROSS[row % 2]);
    let cells = steps.map(move |(down, across)| Cell {
        row: row.wrapping_add_signed(down),
        col: col.wrapping_add_signed(across),
    });
    cells.filter(move |cell| cell.row < rows && cell.col < cols)
}

impl Display for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} {}", self.rows(), self.cols)?;
        let costs: Vec<_> =
            self.costs.iter().map(|cost| cost.map_or(-1, i64::from).to_string()).collect();
        writeln!(f, "{}", costs.join(" "))?;
        for (index, kind) in (1..).zip(&self.terrain) {
            write!(f, "{kind}{}", if index % self.cols == 0 { "\n" } else { " " })?;
        }
        [self.start, self.target]
            .iter()
            .try_for_each(|Cell { row, col }| writeln!(f, "{row} {col}"))
    }
}

/// Open land, desert, fire and water.
pub const COURSE_COSTS: [Option<u32>; 4] = [Some(1), Some(0), Some(8000), Some(8)];

const OPEN: u8 = 0;
/// Water and then fire, each with its number of passes.
const GROWTH: [(u8, u32); 2] = [(3, 10), (2, 9)];

/// A random map, grown as the course grows them. Its ends are two cells of open land, where
/// it has any.
pub fn random_map(
    costs: Vec<Option<u32>>,
    rows: usize,
    cols: usize,
    random: &mut Random,
) -> Result<Map, InputError> {
    check_size(rows, cols)?;
    let mut terrain = vec![OPEN; rows * cols];
    let cell_at = |offset: usize| Cell { row: offset / cols, col: offset % cols };
    for (kind, passes) in GROWTH {
        for offset in (0..passes).flat_map(|_| 0..rows * cols) {
            let alike = around(cell_at(offset), rows, cols)
                .filter(|next| terrain[next.row * cols + next.col] == kind);
            if terrain[offset] == OPEN && random.random_ratio(4 + 100 * alike.count() as u32, 1000)
            {
                terrain[offset] = kind;
            }
        }
    }
    let mut end = |taken: Option<usize>| {
        let draws = (0..100).map(|_| random.random_range(0..terrain.len() as u32) as usize);
        draws.min_by_key(|&offset| (Some(offset) == taken, terrain[offset] != OPEN)).unwrap_or(0)
    };
    let start = end(None);
    let target = end(Some(start));
    Map::new(costs, cols, terrain, cell_at(start), cell_at(target))
}
