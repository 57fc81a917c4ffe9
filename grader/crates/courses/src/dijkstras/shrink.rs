//! Simpler maps to try in place of one that a program fails.
//!
//! Shrinking ends, because every step lowers the first of these that it changes: the number of
//! cells, the kinds of tile, the ends' distance from their corners, the costs, and the tile numbers
//! in the grid.

use pathgrade_bins::InputError;
use pathgrade_bins::dijkstras::{Cell, Map, Tile, solve};

use super::DijkstrasPuzzle;
use crate::shrink::{Cut, Edits, lower, towards};

/// Above this many cells, changing them one at a time takes more runs than it is worth.
const SMALL_MAP_CELLS: usize = 36;

/// Only this many tiles from the top of the table are merged into another tile.
const MERGE_SOURCES: usize = 64;

/// Only this many tiles from the top of the table have another tile merged into them.
const MERGE_TARGETS: usize = 4;

/// A map that can be edited.
#[derive(Clone)]
pub struct Draft {
    tiles: Vec<Tile>,
    /// For each row and column, the position of that cell's tile in the tile table.
    pub grid: Vec<Vec<usize>>,
    start: (usize, usize),
    end: (usize, usize),
}

impl Draft {
    /// A copy of `map` to edit.
    pub fn of(map: &Map) -> Draft {
        let mut grid = Vec::new();
        for row in 0..map.rows() {
            grid.push((0..map.cols()).map(|col| map.tile_index(Cell { row, col })).collect());
        }
        Draft {
            tiles: map.tiles().to_vec(),
            grid,
            start: (map.start().row, map.start().col),
            end: (map.end().row, map.end().col),
        }
    }

    /// The edited map, if it is valid.
    pub fn finish(self) -> Result<Map, InputError> {
        let start = Cell { row: self.start.0, col: self.start.1 };
        let end = Cell { row: self.end.0, col: self.end.1 };
        let grid = self.grid;
        Map::new(self.tiles, grid.len(), grid[0].len(), |cell| grid[cell.row][cell.col], start, end)
    }

    fn cut(&mut self, cut: &Cut) {
        cut.apply(&mut self.grid);
        self.start = cut.follow(self.start, &self.grid);
        self.end = cut.follow(self.end, &self.grid);
    }

    /// Scales every cost so that the best path costs `total`, as it did before a cut.
    fn restore_total(&mut self, total: u128) {
        let current_total = match self.clone().finish() {
            Ok(map) => solve(&map).cost.max(1),
            Err(_) => 1,
        };
        for tile in &mut self.tiles {
            let scaled = u128::from(tile.cost).saturating_mul(total).div_ceil(current_total);
            tile.cost = scaled.try_into().unwrap_or(u64::MAX);
        }
    }

    /// Raises the highest cost on the map, so that a detour is still worth taking after a cut.
    fn raise_highest_cost(&mut self) {
        let used = self.grid.iter().flatten().copied();
        let most_expensive = used.max_by_key(|&tile| self.tiles[tile].cost).unwrap_or(0);
        let tile = &mut self.tiles[most_expensive];
        tile.cost = tile.cost.saturating_mul(4);
    }

    fn divide_costs(&mut self, divisor: u64) {
        for tile in &mut self.tiles {
            tile.cost = tile.cost.div_ceil(divisor);
        }
    }

    /// Removes one tile from the table, and gives its cells the tile `kept`.
    fn merge_tiles(&mut self, removed: usize, kept: usize) {
        self.tiles.remove(removed);
        for tile in self.grid.iter_mut().flatten() {
            if *tile == removed {
                *tile = kept;
            }
            if *tile > removed {
                *tile -= 1;
            }
        }
    }

    fn remove_unused_tiles(&mut self) {
        for tile in (0..self.tiles.len()).rev() {
            if !self.grid.iter().any(|row| row.contains(&tile)) {
                self.merge_tiles(tile, 0);
            }
        }
    }
}

/// Maps that are one step simpler than that of `puzzle`, the largest steps first.
pub fn simpler(puzzle: &DijkstrasPuzzle) -> impl Iterator<Item = Map> + use<> {
    let map = &puzzle.map;
    let mut edits = Edits::of(Draft::of(map));
    add_cuts(&mut edits, map, puzzle.route().cost);
    add_tile_removals(&mut edits, map);
    add_end_moves(&mut edits, map);
    add_lower_costs(&mut edits, map);
    add_cell_changes(&mut edits, map);
    // An edit may change nothing, and a chain of such steps would never end.
    let original = map.clone();
    edits.each().filter_map(|edited| edited.finish().ok()).filter(move |edited| *edited != original)
}

/// Adds each cut alone, and then with higher costs. `total` is the cost of the best path.
fn add_cuts(edits: &mut Edits<Draft>, map: &Map, total: u128) {
    let cuts = Cut::all(map.rows(), map.cols());
    for cut in cuts.clone() {
        edits.add(move |draft| draft.cut(&cut));
    }
    for cut in cuts {
        let same_cut = cut.clone();
        edits.add(move |draft| {
            draft.cut(&cut);
            draft.restore_total(total);
        });
        edits.add(move |draft| {
            draft.cut(&same_cut);
            draft.raise_highest_cost();
        });
    }
}

fn add_tile_removals(edits: &mut Edits<Draft>, map: &Map) {
    edits.add(Draft::remove_unused_tiles);
    let count = map.tiles().len();
    for removed in 0..count.min(MERGE_SOURCES) {
        for kept in 0..count.min(MERGE_TARGETS) {
            if removed != kept {
                edits.add(move |draft| draft.merge_tiles(removed, kept));
            }
        }
    }
}

fn add_end_moves(edits: &mut Edits<Draft>, map: &Map) {
    for start in towards((map.start().row, map.start().col), (0, 0)) {
        edits.add(move |draft| draft.start = start);
    }
    for end in towards((map.end().row, map.end().col), (map.rows() - 1, map.cols() - 1)) {
        edits.add(move |draft| draft.end = end);
    }
}

fn add_lower_costs(edits: &mut Edits<Draft>, map: &Map) {
    for divisor in [1000, 10, 2] {
        edits.add(move |draft| draft.divide_costs(divisor));
    }
    for (index, tile) in map.tiles().iter().enumerate() {
        for cost in lower(tile.cost, 1) {
            edits.add(move |draft| draft.tiles[index].cost = cost);
        }
    }
}

/// Adds, for each cell of a small map, a change that gives it the first tile.
fn add_cell_changes(edits: &mut Edits<Draft>, map: &Map) {
    if map.rows() * map.cols() > SMALL_MAP_CELLS {
        return;
    }
    for row in 0..map.rows() {
        for col in 0..map.cols() {
            edits.add(move |draft| draft.grid[row][col] = 0);
        }
    }
}
