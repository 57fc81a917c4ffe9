//! The rules of the search as data, so that a model of a mistake can change one of them.

use pathgrade_bins::dijkstras::Map;

use crate::route::{Claim, Distances, Place, cell, distances, place};

/// A move of one row up.
pub const UP: Place = (-1, 0);
/// A move of one column left.
pub const LEFT: Place = (0, -1);
/// A move of one column right.
pub const RIGHT: Place = (0, 1);
/// A move of one row down.
pub const DOWN: Place = (1, 0);
/// The moves that the handout allows.
pub const SIDES: [Place; 4] = [UP, LEFT, RIGHT, DOWN];

/// The rules that a search follows on one map.
#[derive(Clone)]
pub struct Rules<'a> {
    pub map: &'a Map,
    pub start: Place,
    pub end: Place,
    /// What each move adds to the row and to the column.
    pub moves: Vec<Place>,
    /// Whether the end of one row is a neighbour of the start of the next row.
    pub wraps: bool,
    pub first_row: EdgeAccess,
    pub first_column: EdgeAccess,
    /// The cost of each tile, in the order of the tile table.
    pub tile_costs: Vec<u64>,
    pub charged_tile: ChargedTile,
}

/// Which steps may end in row 0, or in column 0.
#[derive(Clone, Copy)]
pub enum EdgeAccess {
    /// Every step may.
    Open,
    /// Only a step that begins there may.
    OnlyAlong,
    /// No step may.
    Closed,
}

impl EdgeAccess {
    /// Whether a step may go between these two rows, or these two columns.
    fn allows(self, from: i128, to: i128) -> bool {
        match self {
            EdgeAccess::Open => true,
            EdgeAccess::OnlyAlong => to > 0 || from == 0,
            EdgeAccess::Closed => to > 0,
        }
    }
}

/// Which tile's cost a step pays.
#[derive(Clone, Copy)]
pub enum ChargedTile {
    /// The tile that the step leaves.
    Exited,
    /// The tile that the step enters.
    Entered,
}

impl<'a> Rules<'a> {
    /// The handout's rules.
    pub fn correct(map: &'a Map) -> Self {
        Rules {
            map,
            start: place(map.start()),
            end: place(map.end()),
            moves: SIDES.to_vec(),
            wraps: false,
            first_row: EdgeAccess::Open,
            first_column: EdgeAccess::Open,
            tile_costs: map.tiles().iter().map(|tile| tile.cost).collect(),
            charged_tile: ChargedTile::Exited,
        }
    }

    /// The least cost of reaching each cell from the start.
    pub fn distances(&self) -> Distances {
        distances(self.start, |from| self.steps(from))
    }

    /// Whether the start and the end are both on the map.
    pub fn has_ends_on_map(&self) -> bool {
        cell(self.map, self.start).is_some() && cell(self.map, self.end).is_some()
    }

    /// Whether the claim is a right answer under these rules. `None` if they allow no path.
    pub fn is_best(&self, claim: Option<&Claim>) -> Option<bool> {
        if !self.has_ends_on_map() {
            return None;
        }
        Claim::is_best_by(claim, (self.start, self.end), |from| self.steps(from))
    }

    /// Each place that one step from `from` can reach, with the cost of that step.
    fn steps(&self, from: Place) -> impl Iterator<Item = (Place, i128)> {
        self.moves.iter().filter_map(move |&offset| self.step(from, offset))
    }

    /// Where one move leads, and what it costs. `None` if these rules forbid it.
    fn step(&self, from: Place, (down, right): Place) -> Option<(Place, i128)> {
        let exited = cell(self.map, from)?;
        let mut row = from.0 + down;
        let mut col = from.1 + right;
        if self.wraps {
            let cols = self.map.cols() as i128;
            row += col.div_euclid(cols);
            col = col.rem_euclid(cols);
        }
        let entered = cell(self.map, (row, col))?;
        if !self.first_row.allows(from.0, row) || !self.first_column.allows(from.1, col) {
            return None;
        }
        let charged = match self.charged_tile {
            ChargedTile::Exited => exited,
            ChargedTile::Entered => entered,
        };
        Some(((row, col), self.tile_costs[self.map.tile_index(charged)].into()))
    }
}
