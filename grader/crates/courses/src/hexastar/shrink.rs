//! Simpler maps to try in place of one that a program fails.
//!
//! Shrinking ends, because every step lowers the first of these that it changes: the number of
//! cells, the ends' distance from their corners, the terrain numbers, and the costs.

use pathgrade_bins::InputError;
use pathgrade_bins::hexastar::{Cell, Map};

use super::has_terrain;
use crate::shrink::{Cut, Edits, lower, towards};

/// Above this many cells, changing them one at a time takes more runs than it is worth.
const SMALL_MAP_CELLS: usize = 36;

/// A map that can be edited.
#[derive(Clone)]
struct Draft {
    costs: Vec<Option<u32>>,
    /// The kind of terrain at each row and column.
    grid: Vec<Vec<u8>>,
    start: (usize, usize),
    target: (usize, usize),
}

impl Draft {
    fn of(map: &Map) -> Draft {
        Draft {
            costs: map.costs().to_vec(),
            grid: map.terrain().chunks(map.cols()).map(|row| row.to_vec()).collect(),
            start: (map.start().row, map.start().col),
            target: (map.target().row, map.target().col),
        }
    }

    fn finish(self) -> Result<Map, InputError> {
        let start = Cell { row: self.start.0, col: self.start.1 };
        let target = Cell { row: self.target.0, col: self.target.1 };
        Map::new(self.costs, self.grid[0].len(), self.grid.concat(), start, target)
    }

    fn cut(&mut self, cut: &Cut) {
        cut.apply(&mut self.grid);
        self.start = cut.follow(self.start, &self.grid);
        self.target = cut.follow(self.target, &self.grid);
    }

    /// Gives the first kind of terrain to every cell of this kind.
    fn clear_terrain(&mut self, kind: u8) {
        for terrain in self.grid.iter_mut().flatten() {
            if *terrain == kind {
                *terrain = 0;
            }
        }
    }
}

/// Maps that are one step simpler than `map`, the largest steps first.
pub fn simpler(map: &Map) -> impl Iterator<Item = Map> + use<> {
    let mut edits = Edits::of(Draft::of(map));
    for cut in Cut::all(map.rows(), map.cols()) {
        edits.add(move |draft| draft.cut(&cut));
    }
    add_end_moves(&mut edits, map);
    add_terrain_changes(&mut edits, map);
    add_lower_costs(&mut edits, map);
    // An edit may change nothing, and a chain of such steps would never end.
    let original = map.clone();
    edits.each().filter_map(|edited| edited.finish().ok()).filter(move |edited| *edited != original)
}

fn add_end_moves(edits: &mut Edits<Draft>, map: &Map) {
    for start in towards((map.start().row, map.start().col), (0, 0)) {
        edits.add(move |draft| draft.start = start);
    }
    for target in towards((map.target().row, map.target().col), (map.rows() - 1, map.cols() - 1)) {
        edits.add(move |draft| draft.target = target);
    }
}

/// Adds changes to the first kind of terrain: for each other kind, then for each cell.
fn add_terrain_changes(edits: &mut Edits<Draft>, map: &Map) {
    for kind in 1..map.costs().len() {
        edits.add(move |draft| draft.clear_terrain(kind as u8));
    }
    if map.rows() * map.cols() > SMALL_MAP_CELLS {
        return;
    }
    for row in 0..map.rows() {
        for col in 0..map.cols() {
            edits.add(move |draft| draft.grid[row][col] = 0);
        }
    }
}

fn add_lower_costs(edits: &mut Edits<Draft>, map: &Map) {
    for (kind, &cost) in map.costs().iter().enumerate() {
        if let Some(cost) = cost
            && has_terrain(map, kind)
        {
            for lower_cost in lower(cost.into(), 1) {
                edits.add(move |draft| draft.costs[kind] = Some(lower_cost as u32));
            }
        }
    }
}
