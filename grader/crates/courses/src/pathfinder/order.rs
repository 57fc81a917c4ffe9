//! Whether A* allows an order of expansions, however it breaks ties.

use std::collections::BTreeMap;

use pathgrade_bins::pathfinder::Map;

use crate::steps_from;

/// The first thing that is wrong in a sequence of cells.
pub struct SequenceFault {
    /// Its index in the sequence.
    pub position: usize,
    pub message: String,
}

/// Runs A* in the given order, and fails at the first expansion that A* does not allow.
/// An order that stops too soon fails at the position after its last.
pub fn replay(map: &Map, expanded: &[usize]) -> Result<(), SequenceFault> {
    let mut search = ReplayedAStar::new(map);
    for (position, &cell) in expanded.iter().enumerate() {
        if let Err(fault) = search.expand(cell) {
            return Err(SequenceFault { position, message: format!("cell {cell} {fault}") });
        }
    }
    // The goal's f equals its g.
    if let Some((lowest_f, cell)) = search.lowest_open()
        && search.open.get(&map.goal()) != Some(&lowest_f)
    {
        let message = format!(
            "the search stopped before the goal's turn, \
             while cell {cell} was open with f = {lowest_f}"
        );
        return Err(SequenceFault { position: expanded.len(), message });
    }
    Ok(())
}

/// Each cell's distance from the start, where it can be reached.
pub fn distances(map: &Map) -> Vec<Option<usize>> {
    steps_from(map.rows() * map.cols(), map.start(), |cell| map.neighbours(cell))
}

/// An A* search that is told which cell to expand next.
struct ReplayedAStar<'a> {
    map: &'a Map,
    /// Each open cell's g, which is its distance from the start as known so far.
    open: BTreeMap<usize, usize>,
    is_expanded: Vec<bool>,
}

impl<'a> ReplayedAStar<'a> {
    fn new(map: &'a Map) -> Self {
        let open = BTreeMap::from([(map.start(), 0)]);
        ReplayedAStar { map, open, is_expanded: vec![false; map.rows() * map.cols()] }
    }

    fn f(&self, cell: usize, g: usize) -> usize {
        g + self.map.manhattan(cell, self.map.goal())
    }

    /// The lowest f of any open cell, and the first cell that has it.
    fn lowest_open(&self) -> Option<(usize, usize)> {
        self.open.iter().map(|(&cell, &g)| (self.f(cell, g), cell)).min()
    }

    /// Expands `cell`, or says why A* may not expand it next.
    fn expand(&mut self, cell: usize) -> Result<(), String> {
        let next_g = self.g_if_allowed(cell)? + 1;
        self.is_expanded[cell] = true;
        self.open.remove(&cell);
        for next in self.map.neighbours(cell) {
            if !self.is_expanded[next] {
                let known_g = self.open.entry(next).or_insert(next_g);
                *known_g = next_g.min(*known_g);
            }
        }
        Ok(())
    }

    /// The cell's g, if A* may expand it next.
    fn g_if_allowed(&self, cell: usize) -> Result<usize, String> {
        if cell >= self.is_expanded.len() {
            return Err("was expanded, but is outside the map".to_owned());
        }
        if self.map.is_water(cell) {
            return Err("is water but was expanded".to_owned());
        }
        if cell == self.map.goal() {
            return Err("is the goal, where the search stops, but was expanded".to_owned());
        }
        if self.is_expanded[cell] {
            return Err("was expanded twice".to_owned());
        }
        let Some(&g) = self.open.get(&cell) else {
            let start = self.map.start();
            if !self.is_expanded[start] {
                return Err(format!("was expanded first, but the start is cell {start}"));
            }
            return Err("was expanded before any cell beside it".to_owned());
        };
        let f = self.f(cell, g);
        if let Some((lowest_f, other)) = self.lowest_open()
            && lowest_f < f
        {
            return Err(format!("was expanded with f = {f} while cell {other} had f = {lowest_f}"));
        }
        Ok(g)
    }
}
