//! The input: a tile table, a grid of tiles and two endpoints.

use std::fmt::{self, Display};
use std::io::Read;

use super::tiles::{Tile, TileTable};
use crate::InputError;
use crate::grid::{Cell, check_size};

/// A valid input to `dijkstras`. It prints in the format that [`Map::read`] takes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Map {
    pub(super) tiles: Vec<Tile>,
    pub(super) rows: usize,
    pub(super) cols: usize,
    pub(super) grid: Grid,
    pub(super) start: Cell,
    pub(super) end: Cell,
}

impl Map {
    /// Reads the handout's format: tokens in any layout, in UTF-8 or in UTF-16 with a byte-order mark.
    ///
    /// # Errors
    ///
    /// If the input is malformed, or has over 50 million cells or a million kinds of tile.
    pub fn read(input: impl Read) -> Result<Self, InputError> {
        super::parse::map(input)
    }

    /// Builds a map, asking `tile_at` for each cell's index into `tiles`, row by row.
    ///
    /// # Errors
    ///
    /// On anything that [`Map::read`] would refuse.
    pub fn new(
        tiles: Vec<Tile>,
        rows: usize,
        cols: usize,
        mut tile_at: impl FnMut(Cell) -> usize,
        start: Cell,
        end: Cell,
    ) -> Result<Self, InputError> {
        let tiles = TileTable::new(tiles)?.tiles;
        check_size(rows, cols)?;
        start.check_within("start", rows, cols)?;
        end.check_within("end", rows, cols)?;
        let mut grid = Grid::for_tiles(tiles.len());
        for cell in (0..rows).flat_map(|row| (0..cols).map(move |col| Cell { row, col })) {
            let (index, last) = (tile_at(cell), tiles.len() - 1);
            if index > last {
                return Err(InputError::new(format!(
                    "cell {cell} has tile {index}, but the tiles are numbered 0 to {last}"
                )));
            }
            grid.push(index);
        }
        Ok(Self { tiles, rows, cols, grid, start, end })
    }

    /// The tile table, in input order.
    pub fn tiles(&self) -> &[Tile] {
        &self.tiles
    }

    /// The height, at least 1.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The width, at least 1.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// Where the route begins.
    pub fn start(&self) -> Cell {
        self.start
    }

    /// Where the route ends.
    pub fn end(&self) -> Cell {
        self.end
    }

    /// Which of [`Map::tiles`] lies at `cell`.
    ///
    /// # Panics
    ///
    /// If `cell` is outside the map.
    pub fn tile_index(&self, cell: Cell) -> usize {
        assert!(self.contains(cell), "{cell} is outside the map");
        match &self.grid {
            Grid::Narrow(indices) => indices[self.offset(cell)].into(),
            Grid::Wide(indices) => indices[self.offset(cell)] as usize,
        }
    }

    /// The cost of leaving `cell`.
    ///
    /// # Panics
    ///
    /// If `cell` is outside the map.
    pub fn cost(&self, cell: Cell) -> u64 {
        self.tiles[self.tile_index(cell)].cost
    }

    pub(super) fn contains(&self, cell: Cell) -> bool {
        cell.row < self.rows && cell.col < self.cols
    }

    /// Where `cell` is in an array that holds the map row by row.
    pub(super) fn offset(&self, cell: Cell) -> usize {
        cell.row * self.cols + cell.col
    }
}

impl Display for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.tiles.len())?;
        for Tile { name, cost } in &self.tiles {
            writeln!(f, "{name} {cost}")?;
        }
        writeln!(f, "{} {}", self.rows, self.cols)?;
        for row in 0..self.rows {
            for col in 0..self.cols {
                f.write_str(&self.tiles[self.tile_index(Cell { row, col })].name)?;
                f.write_str(if col + 1 < self.cols { " " } else { "\n" })?;
            }
        }
        writeln!(f, "{} {}", self.start.row, self.start.col)?;
        writeln!(f, "{} {}", self.end.row, self.end.col)
    }
}

/// Each cell's index into the tile table, row by row, in one byte when the table allows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Grid {
    Narrow(Vec<u8>),
    Wide(Vec<u32>),
}

impl Grid {
    /// The one byte that is no tile's index in a narrow grid.
    pub const NO_TILE: u8 = u8::MAX;

    pub fn for_tiles(count: usize) -> Self {
        if count <= Self::NO_TILE.into() {
            Self::Narrow(Vec::new())
        } else {
            Self::Wide(Vec::new())
        }
    }

    pub fn push(&mut self, index: usize) {
        match self {
            Self::Narrow(indices) => indices.push(index as u8),
            Self::Wide(indices) => indices.push(index as u32),
        }
    }
}
