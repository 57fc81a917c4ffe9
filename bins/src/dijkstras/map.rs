//! The input: a tile table, a grid of tiles and two endpoints.

use std::collections::HashMap;
use std::fmt::{self, Display};

use rand::Rng;

use crate::InputError;
use crate::grid::{Cell, check_size};
use crate::random::Random;
use crate::reader::{MAX_RUN, is_space};
use crate::text::{excerpt, quote};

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

pub(super) const MAX_TILES: usize = 1_000_000;

/// A kind of terrain.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Tile {
    /// How the map writes it: one word, in which case matters.
    pub name: String,
    /// The cost of stepping off it.
    pub cost: u64,
}

/// Tiles with valid, distinct names.
#[derive(Default)]
pub(super) struct TileTable {
    pub tiles: Vec<Tile>,
    index_of: HashMap<Vec<u8>, usize>,
}

impl TileTable {
    pub fn new(tiles: Vec<Tile>) -> Result<Self, InputError> {
        if !(1..=MAX_TILES).contains(&tiles.len()) {
            let count = tiles.len();
            return Err(InputError::new(format!("expected 1 to {MAX_TILES} tiles, found {count}")));
        }
        let mut table = Self::default();
        tiles.into_iter().try_for_each(|tile| table.add(tile))?;
        Ok(table)
    }

    pub fn add(&mut self, tile: Tile) -> Result<(), InputError> {
        let name = tile.name.as_bytes();
        let fault = if name.is_empty() || name.len() > MAX_RUN || name.iter().copied().any(is_space)
        {
            format!("must be named by one word of at most {MAX_RUN} bytes")
        } else if self.index_of.insert(name.to_vec(), self.tiles.len()).is_some() {
            "is in the tile table twice".into()
        } else {
            self.tiles.push(tile);
            return Ok(());
        };
        Err(InputError::new(format!("tile {} {fault}", quote(&tile.name))))
    }

    pub fn find(&self, name: &[u8]) -> Option<usize> {
        self.index_of.get(name).copied()
    }

    /// The first few names, for a message.
    pub fn names(&self) -> String {
        const LISTED: usize = 12;
        let names = self.tiles.iter().take(LISTED).map(|tile| excerpt(&tile.name));
        let names = names.collect::<Vec<_>>().join(", ");
        match self.tiles.len().saturating_sub(LISTED) {
            0 => names,
            more => format!("{names} and {more} more"),
        }
    }
}

/// The six tiles of the handout's example.
pub fn handout_tiles() -> Vec<Tile> {
    let tiles = [("f", 3), ("g", 1), ("G", 2), ("h", 4), ("m", 7), ("r", 5)];
    tiles.map(|(name, cost)| Tile { name: name.into(), cost }).into()
}

/// A map on which every tile is equally likely at every cell.
pub fn random_map(
    tiles: Vec<Tile>,
    rows: usize,
    cols: usize,
    start: Cell,
    end: Cell,
    random: &mut Random,
) -> Result<Map, InputError> {
    let count = tiles.len() as u32;
    Map::new(tiles, rows, cols, |_| random.random_range(0..count) as usize, start, end)
}
