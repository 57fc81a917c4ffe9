//! The plain search, with each rule open to being got wrong.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use pathgrade_bins::dijkstras::Map;

use super::judge::{Claim, Place, cell, place};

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
            let (cols, mut to) = (self.map.cols() as i128, (from.0 + down, from.1 + right));
            if self.wraps {
                to = (to.0 + to.1.div_euclid(cols), to.1.rem_euclid(cols));
            }
            let ends = [cell(self.map, from)?, cell(self.map, to)?];
            let tile = self.map.tile_index(ends[usize::from(self.charges_entry)]);
            (self.may_step)(from, to).then(|| (to, self.prices[tile].into()))
        })
    }

    pub fn distances(&self) -> HashMap<Place, i128> {
        let mut distances = HashMap::new();
        let mut frontier =
            BinaryHeap::from_iter(cell(self.map, self.start).map(|_| Reverse((0, self.start))));
        while let Some(Reverse((distance, from))) = frontier.pop() {
            if distances.contains_key(&from) {
                continue;
            }
            distances.insert(from, distance);
            frontier.extend(self.steps(from).map(|(to, cost)| Reverse((distance + cost, to))));
        }
        distances
    }

    /// Whether the claim is a right answer under these rules. `None` if they allow no path.
    pub fn allow(&self, claim: Option<&Claim>) -> Option<bool> {
        let least = *self.distances().get(&self.end)?;
        Some(claim.is_some_and(|claim| {
            let step = |pair: &[Place]| {
                cell(self.map, pair[0])?;
                self.steps(pair[0]).find(|&(to, _)| to == pair[1]).map(|(_, cost)| cost)
            };
            let cost: Option<i128> = claim.path.windows(2).map(step).sum();
            let ends = (claim.path.first(), claim.path.last());
            (claim.cost, cost, ends) == (least, Some(least), (Some(&self.start), Some(&self.end)))
        }))
    }
}
