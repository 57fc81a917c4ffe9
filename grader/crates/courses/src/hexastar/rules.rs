//! The rules of the search as data, so that a model of a mistake can change one of them.

use pathgrade_bins::hexastar::Map;

use crate::route::{Claim, Place, cell, distances, place};

/// The names of the six directions, in the order of [`EVEN_ROW_MOVES`] and [`ODD_ROW_MOVES`].
pub const DIRECTIONS: [&str; 6] =
    ["west", "north-west", "north-east", "east", "south-east", "south-west"];

/// What each move from an even row adds to the row and to the column.
pub const EVEN_ROW_MOVES: [Place; 6] = [(0, -1), (-1, -1), (-1, 0), (0, 1), (1, 0), (1, -1)];

/// What each move from an odd row adds to the row and to the column.
pub const ODD_ROW_MOVES: [Place; 6] = [(0, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0)];

/// The rules that a search follows on one map.
pub struct Rules<'a> {
    map: &'a Map,
    pub even_row_moves: Vec<Place>,
    pub odd_row_moves: Vec<Place>,
    /// The cost of each kind of terrain. `None` means impassable.
    pub terrain_costs: Vec<Option<u32>>,
    /// Whether no step may end in row 0 or column 0.
    pub skips_first_row_and_column: bool,
}

impl<'a> Rules<'a> {
    /// The handout's rules.
    pub fn correct(map: &'a Map) -> Self {
        Rules {
            map,
            even_row_moves: EVEN_ROW_MOVES.to_vec(),
            odd_row_moves: ODD_ROW_MOVES.to_vec(),
            terrain_costs: map.costs().to_vec(),
            skips_first_row_and_column: false,
        }
    }

    /// Whether the claim's path is a best one under these rules. `None` if they allow no path.
    ///
    /// The printed cost is ignored. The harness adds it up, so it says nothing about the search.
    pub fn is_best_path(&self, claim: Option<&Claim>) -> Option<bool> {
        let start = place(self.map.start());
        let target = place(self.map.target());
        let least = *distances(start, |from| self.steps(from)).get(&target)?;
        let Some(claim) = claim else { return Some(false) };
        let with_least_cost = Claim { cost: least, path: claim.path.clone() };
        Claim::is_best_by(Some(&with_least_cost), (start, target), |from| self.steps(from))
    }

    /// Each place that one step from `from` can reach, with the cost of that step.
    fn steps(&self, from: Place) -> impl Iterator<Item = (Place, i128)> {
        let moves = if from.0 % 2 == 0 { &self.even_row_moves } else { &self.odd_row_moves };
        moves.iter().filter_map(move |&offset| self.step(from, offset))
    }

    /// Where one move leads, and what it costs. `None` if these rules forbid it.
    fn step(&self, from: Place, (down, across): Place) -> Option<(Place, i128)> {
        let exited = place(cell(self.map, from)?);
        let entered = cell(self.map, (exited.0 + down, exited.1 + across))?;
        if self.skips_first_row_and_column && (entered.row == 0 || entered.col == 0) {
            return None;
        }
        let kind = self.map.terrain()[entered.row * self.map.cols() + entered.col];
        let cost = self.terrain_costs.get(usize::from(kind)).copied().flatten()?;
        Some((place(entered), cost.into()))
    }
}
