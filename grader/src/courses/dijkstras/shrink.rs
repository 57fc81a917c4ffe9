//! Simpler maps to try in place of one that a program fails.
//!
//! Every step lowers the first of these that it changes, so shrinking ends: cells, kinds of tile,
//! the ends' distance from their corners, costs, and the tile numbers in the grid.

use pathgrade_bins::InputError;
use pathgrade_bins::dijkstras::{Cell, Map, Tile, solve};

use super::Trip;
use crate::courses::shrink::{Cut, Edits, lower, towards};

/// Past this many cells, changing them one at a time costs more runs than it is worth.
const SMALL: usize = 36;

/// A map that can be edited.
#[derive(Clone)]
pub struct Draft {
    tiles: Vec<Tile>,
    pub grid: Vec<Vec<usize>>,
    pub start: (usize, usize),
    pub end: (usize, usize),
}

impl Draft {
    pub fn of(map: &Map) -> Draft {
        let row = |row| (0..map.cols()).map(|col| map.tile_index(Cell { row, col })).collect();
        let [start, end] = [map.start(), map.end()].map(|cell| (cell.row, cell.col));
        Draft { tiles: map.tiles().to_vec(), grid: (0..map.rows()).map(row).collect(), start, end }
    }

    pub fn finish(self) -> Result<Map, InputError> {
        let [start, end] = [self.start, self.end].map(|(row, col)| Cell { row, col });
        let grid = self.grid;
        Map::new(self.tiles, grid.len(), grid[0].len(), |cell| grid[cell.row][cell.col], start, end)
    }

    fn cut(&mut self, cut: &Cut) {
        cut.apply(&mut self.grid);
        [self.start, self.end] = [self.start, self.end].map(|cell| cut.follow(cell, &self.grid));
    }

    /// Raises every cost until the best path costs what it did before a cut.
    fn restore_total(&mut self, total: u128) {
        let left = self.clone().finish().map_or(0, |map| solve(&map).cost).max(1);
        for tile in &mut self.tiles {
            let raised = u128::from(tile.cost).saturating_mul(total).div_ceil(left);
            tile.cost = raised.try_into().unwrap_or(u64::MAX);
        }
    }

    /// Keeps a detour worth taking after its way round has been cut shorter.
    fn raise_costliest(&mut self) {
        let used = self.grid.iter().flatten().copied();
        let costliest = used.max_by_key(|&tile| self.tiles[tile].cost).unwrap_or(0);
        self.tiles[costliest].cost = self.tiles[costliest].cost.saturating_mul(4);
    }

    fn merge(&mut self, gone: usize, kept: usize) {
        self.tiles.remove(gone);
        for tile in self.grid.iter_mut().flatten() {
            let merged = if *tile == gone { kept } else { *tile };
            *tile = merged - usize::from(merged > gone);
        }
    }

    fn drop_unused(&mut self) {
        for tile in (0..self.tiles.len()).rev() {
            if !self.grid.iter().flatten().any(|&used| used == tile) {
                self.merge(tile, 0);
            }
        }
    }
}

pub fn simpler(trip: &Trip) -> impl Iterator<Item = Map> + use<> {
    let (draft, total) = (Draft::of(&trip.map), trip.best().cost);
    let (rows, cols, tiles) = (trip.map.rows(), trip.map.cols(), draft.tiles.len());
    let mut edits = Edits::of(draft.clone());
    let cuts = Cut::all(rows, cols);
    for cut in cuts.clone() {
        edits.add(move |draft| draft.cut(&cut));
    }
    for cut in cuts {
        let same = cut.clone();
        edits.add(move |draft| {
            draft.cut(&cut);
            draft.restore_total(total);
        });
        edits.add(move |draft| {
            draft.cut(&same);
            draft.raise_costliest();
        });
    }
    edits.add(Draft::drop_unused);
    for (gone, kept) in
        (0..tiles.min(64)).flat_map(|gone| (0..tiles.min(4)).map(move |kept| (gone, kept)))
    {
        if gone != kept {
            edits.add(move |draft| draft.merge(gone, kept));
        }
    }
    for start in towards(draft.start, (0, 0)) {
        edits.add(move |draft| draft.start = start);
    }
    for end in towards(draft.end, (rows - 1, cols - 1)) {
        edits.add(move |draft| draft.end = end);
    }
    for divisor in [1000, 10, 2] {
        edits.add(move |draft| {
            draft.tiles.iter_mut().for_each(|tile| tile.cost = tile.cost.div_ceil(divisor))
        });
    }
    for (index, tile) in draft.tiles.iter().enumerate() {
        for cost in lower(tile.cost, 1) {
            edits.add(move |draft| draft.tiles[index].cost = cost);
        }
    }
    for cell in (0..rows * cols).filter(|_| rows * cols <= SMALL) {
        edits.add(move |draft| draft.grid[cell / cols][cell % cols] = 0);
    }
    edits.each().filter_map(|edited| edited.finish().ok())
}
