//! A map that is being edited, with its history.

use std::collections::BTreeSet;

use crate::pathfinder::Map;
use crate::pathfinder::map::SIDES;

/// A row and a column, which a change of size leaves in place.
pub type Spot = (usize, usize);

#[derive(Clone, Debug, PartialEq)]
pub struct EditedMap {
    pub size: Spot,
    pub start: Spot,
    pub goal: Spot,
    pub water: BTreeSet<Spot>,
}

impl EditedMap {
    pub fn blank() -> EditedMap {
        EditedMap { size: (10, 10), start: (0, 0), goal: (9, 9), water: BTreeSet::new() }
    }

    pub fn of(map: &Map) -> EditedMap {
        let spot = |cell: usize| (cell / map.cols(), cell % map.cols());
        let water = map.water().iter().copied().map(spot).collect();
        EditedMap {
            size: (map.rows(), map.cols()),
            start: spot(map.start()),
            goal: spot(map.goal()),
            water,
        }
    }

    pub fn number(&self, (row, col): Spot) -> usize {
        row * self.size.1 + col
    }

    pub fn map(&self) -> Map {
        let water = self.water.iter().map(|&spot| self.number(spot)).collect();
        Map::new(self.size.0, self.size.1, self.number(self.start), self.number(self.goal), water)
            .expect("every edit keeps a draft valid")
    }

    pub fn nearest(&self, (row, col): Spot) -> Spot {
        (row.min(self.size.0 - 1), col.min(self.size.1 - 1))
    }

    pub fn set_water(&mut self, spot: Spot, is_water: bool) {
        if is_water && spot != self.start && spot != self.goal {
            self.water.insert(spot);
        } else {
            self.water.remove(&spot);
        }
    }

    /// The ends never share a cell, which the lab would refuse.
    pub fn set_ends(&mut self, start: Spot, goal: Spot) {
        if start != goal {
            (self.start, self.goal) = (start, goal);
            self.water.retain(|&spot| spot != start && spot != goal);
        }
    }

    pub fn resize(&mut self, more_rows: isize, more_cols: isize) {
        let side = |side: usize, more| {
            side.saturating_add_signed(more).clamp(*SIDES.start(), *SIDES.end())
        };
        let size @ (rows, cols) = (side(self.size.0, more_rows), side(self.size.1, more_cols));
        self.size = size;
        self.water.retain(|&(row, col)| row < rows && col < cols);
        let start = self.nearest(self.start);
        let goal =
            [self.nearest(self.goal), (0, 0), (0, 1)].into_iter().find(|&goal| goal != start);
        self.set_ends(start, goal.expect("two cells cannot both be the start"));
    }
}

pub struct History {
    pub now: EditedMap,
    past: Vec<EditedMap>,
    undone: Vec<EditedMap>,
}

impl History {
    pub fn new(now: EditedMap) -> History {
        History { now, past: Vec::new(), undone: Vec::new() }
    }

    /// Returns whether anything changed. A change that `continues` the last is undone with it.
    pub fn edit(&mut self, continues: bool, change: impl FnOnce(&mut EditedMap)) -> bool {
        let before = self.now.clone();
        change(&mut self.now);
        let has_changed = self.now != before;
        if has_changed && !continues {
            self.past.push(before);
            self.undone.clear();
        }
        has_changed
    }

    pub fn undo(&mut self) {
        self.undone
            .extend(self.past.pop().map(|earlier| std::mem::replace(&mut self.now, earlier)));
    }

    pub fn redo(&mut self) {
        self.past.extend(self.undone.pop().map(|later| std::mem::replace(&mut self.now, later)));
    }
}
