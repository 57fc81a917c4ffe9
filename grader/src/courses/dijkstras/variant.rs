//! The plain search, with each rule open to being got wrong.

use pathgrade_bins::dijkstras::Map;

use crate::courses::route::{Claim, Distances, Place, cell, distances, place};

pub const SIDES: [Place; 4] = [(-1, 0), (0, -1), (0, 1), (1, 0)];

#[derive(Clone)]
pub struct Rules<'a> {
    pub map: &'a Map,
    pub start: Place,
    pub end: Place,
    pub moves: Vec<Place>,
    /// Whether the end of one row adjoins the start of the next.
    pub wraps: bool,
    pub may_step: fn(Place, Place) -> bool,
    /// Each tile's cost.
    pub prices: Vec<u64>,
    pub charges_entry: bool,
}

impl<'a> Rules<'a> {
    pub fn right(map: &'a Map) -> Self {
        Rules {
            map,
            start: place(map.start()),
            end: place(map.end()),
            moves: SIDES.to_vec(),
            wraps: false,
            may_step: |_, _| true,
            prices: map.tiles().iter().map(|tile| tile.cost).collect(),
            charges_entry: false,
        }
    }

    /// Where a step from `from` may lead, and what it costs.
    fn steps(&self, from: Place) -> impl Iterator<Item = (Place, i128)> {
        self.moves.iter().filter_map(move |&(down, right)| {
            cell(self.map, from)?;
            let (cols, mut to) = (self.map.cols() as i128, (from.0 + down, from.1 + right));
            if self.wraps {
                to = (to.0 + to.1.div_euclid(cols), to.1.rem_euclid(cols));
            }
            let ends = [cell(self.map, from)?, cell(self.map, to)?];
            let tile = self.map.tile_index(ends[usize::from(self.charges_entry)]);
            (self.may_step)(from, to).then(|| (to, self.prices[tile].into()))
        })
    }

    pub fn distances(&self) -> Distances {
        distances(self.start, |from| self.steps(from))
    }

    /// Whether the claim is a right answer under these rules. `None` if they allow no path.
    pub fn allow(&self, claim: Option<&Claim>) -> Option<bool> {
        cell(self.map, self.start)?;
        Claim::is_best_by(claim, (self.start, self.end), |from| self.steps(from))
    }
}
