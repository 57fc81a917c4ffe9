//! Whether A* allows an order of expansions, and the lists that it left, however it breaks ties.
//!
//! As in the handout, g is a cell's distance from the start, h is its Manhattan distance to the
//! goal, and f is g + h.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use pathgrade_bins::pathfinder::Map;
use serde::Deserialize;

use super::{Checked, PathfinderPuzzle};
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

/// What the closed list holds for one cell. The harness writes it as an array of three numbers.
#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(from = "[i64; 3]")]
pub struct ClosedEntry {
    /// The cell from which this one was reached, or -1 if it was not visited.
    pub parent: i64,
    pub g: i64,
    pub h: i64,
}

impl ClosedEntry {
    const UNVISITED: ClosedEntry = ClosedEntry { parent: -1, g: 0, h: 0 };

    fn has_parent(self) -> bool {
        self.parent != -1
    }

    fn f(self) -> i64 {
        self.g.saturating_add(self.h)
    }
}

impl From<[i64; 3]> for ClosedEntry {
    fn from([parent, g, h]: [i64; 3]) -> ClosedEntry {
        ClosedEntry { parent, g, h }
    }
}

/// Checks the closed list, which must have one entry for each cell.
pub fn check_closed(puzzle: &PathfinderPuzzle, closed: &[ClosedEntry]) -> Checked {
    let checker = ListChecker::new(puzzle, closed);
    for (cell, ClosedEntry { parent, g, h }) in closed.iter().enumerate() {
        if let Err(fault) = checker.check_closed_entry(cell) {
            return Err(format!(
                "in the closed list, cell {cell} has parent {parent}, g {g} and h {h}, but {fault}"
            ));
        }
    }
    Ok(())
}

/// Checks the open list against the closed list, which must have one entry for each cell.
pub fn check_open(puzzle: &PathfinderPuzzle, open: &[i64], closed: &[ClosedEntry]) -> Checked {
    let checker = ListChecker::new(puzzle, closed);
    let mut cells = Vec::new();
    for &listed in open {
        match checker.open_cell(listed, &cells) {
            Ok(cell) => cells.push(cell),
            Err(fault) => {
                return Err(format!("the open list ends with cell {listed} in it, which {fault}"));
            }
        }
    }
    for cell in 0..puzzle.cell_count() {
        if checker.must_stay_open(cell) && !cells.contains(&cell) {
            return Err(format!(
                "cell {cell} is visited but never expanded, and is missing from the open list"
            ));
        }
    }
    for (position, &cell) in cells.iter().enumerate().skip(1) {
        let heap_parent = cells[(position - 1) / 2];
        if closed[cell].f() < closed[heap_parent].f() {
            return Err(format!(
                "the open list is not a heap: cell {cell} has a lower f than its parent in the heap"
            ));
        }
    }
    Ok(())
}

/// Whether a correct A* expands a cell.
#[derive(Clone, Copy, PartialEq)]
enum Expanded {
    Always,
    /// It depends on how ties are broken.
    Sometimes,
    Never,
}

/// A closed list, and the true distances to check it against.
struct ListChecker<'a> {
    puzzle: &'a PathfinderPuzzle,
    map: &'a Map,
    closed: &'a [ClosedEntry],
    distances: Vec<Option<usize>>,
}

impl<'a> ListChecker<'a> {
    fn new(puzzle: &'a PathfinderPuzzle, closed: &'a [ClosedEntry]) -> Self {
        let map = &puzzle.map;
        ListChecker { puzzle, map, closed, distances: distances(map) }
    }

    /// A* expands a cell whose true f is below the goal's, and never one whose f is above it.
    fn expanded(&self, cell: usize) -> Expanded {
        let goal = self.map.goal();
        let Some(g) = self.distances[cell] else { return Expanded::Never };
        let Some(goal_f) = self.distances[goal] else { return Expanded::Always };
        match (g + self.map.manhattan(cell, goal)).cmp(&goal_f) {
            Ordering::Less => Expanded::Always,
            Ordering::Equal => Expanded::Sometimes,
            Ordering::Greater => Expanded::Never,
        }
    }

    fn true_g(&self, cell: usize) -> Option<i64> {
        self.distances[cell].map(|g| g as i64)
    }

    /// The g that a cell gets when `parent` is expanded.
    fn g_through(&self, parent: usize) -> Option<i64> {
        Some(self.true_g(parent)? + 1)
    }

    /// The lowest g that every correct search finds for `cell`, from a neighbour that it must expand.
    fn guaranteed_g(&self, cell: usize) -> Option<i64> {
        if self.map.is_water(cell) {
            return None;
        }
        let neighbours = self.map.neighbours(cell);
        let parents = neighbours.filter(|&from| self.expanded(from) == Expanded::Always);
        parents.filter_map(|parent| self.g_through(parent)).min()
    }

    fn must_be_visited(&self, cell: usize) -> bool {
        cell == self.map.start()
            || (cell == self.map.goal() && self.puzzle.has_path())
            || self.guaranteed_g(cell).is_some()
    }

    fn check_closed_entry(&self, cell: usize) -> Checked {
        let entry = self.closed[cell];
        if entry == ClosedEntry::UNVISITED {
            if self.must_be_visited(cell) {
                return Err("it should have been visited".to_owned());
            }
            return Ok(());
        }
        if !entry.has_parent() || self.map.is_water(cell) {
            return Err("a cell that is not visited should have -1, 0, 0".to_owned());
        }
        let true_h = self.map.manhattan(cell, self.map.goal()) as i64;
        if entry.h != true_h {
            return Err(format!("its h should be {true_h}"));
        }
        if cell == self.map.start() {
            if entry.parent != cell as i64 || entry.g != 0 {
                return Err("the start should be its own parent, with g 0".to_owned());
            }
            return Ok(());
        }
        self.check_parent_and_g(cell, entry)
    }

    /// For a visited cell that is not the start.
    fn check_parent_and_g(&self, cell: usize, entry: ClosedEntry) -> Checked {
        let goal = self.map.goal();
        let Some(parent) = self.map.neighbours(cell).find(|&from| from as i64 == entry.parent)
        else {
            return Err("its parent should be a grass cell beside it".to_owned());
        };
        if self.expanded(parent) == Expanded::Never
            || parent == goal
            || self.closed[parent] == ClosedEntry::UNVISITED
        {
            return Err(format!("A* does not expand cell {parent}"));
        }
        let expected_g = self.g_through(parent);
        if expected_g != Some(entry.g) {
            let expected_g = expected_g.unwrap_or(0);
            return Err(format!("with cell {parent} as its parent, its g should be {expected_g}"));
        }
        let missed_a_shorter_way = self.guaranteed_g(cell).is_some_and(|g| entry.g > g);
        let is_wrong_goal_g = cell == goal && self.true_g(goal) != Some(entry.g);
        if missed_a_shorter_way || is_wrong_goal_g {
            return Err("A* finds a shorter way to it".to_owned());
        }
        Ok(())
    }

    /// The cell that `listed` names, or why it may not be in the open list after the `earlier` cells.
    fn open_cell(&self, listed: i64, earlier: &[usize]) -> Result<usize, &'static str> {
        let cell = match usize::try_from(listed) {
            Ok(cell) if cell < self.closed.len() && self.closed[cell].has_parent() => cell,
            _ => return Err("was never visited"),
        };
        if earlier.contains(&cell) {
            return Err("is there twice");
        }
        let is_a_parent = self.closed.iter().any(|entry| entry.parent == listed);
        if cell == self.map.goal() || self.expanded(cell) == Expanded::Always || is_a_parent {
            return Err("should have been removed");
        }
        if self.map.is_water(cell)
            || self.map.neighbours(cell).all(|from| self.expanded(from) == Expanded::Never)
        {
            return Err("is not one that A* reaches");
        }
        Ok(cell)
    }

    /// Whether `cell` was visited, or had to be, and A* never expands it.
    fn must_stay_open(&self, cell: usize) -> bool {
        !self.map.is_water(cell)
            && self.expanded(cell) == Expanded::Never
            && (self.closed[cell].has_parent() || self.guaranteed_g(cell).is_some())
    }
}
