//! A* with a binary heap.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt::{self, Display};

use super::{Cell, Map};

/// A cheapest way from start to target. It prints in the program's output format.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Route {
    /// The sum of the costs of every cell on the path but the first.
    pub cost: u64,
    /// The cells in travel order, including both ends.
    pub path: Vec<Cell>,
}

impl Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.cost)?;
        self.path.iter().try_for_each(|Cell { row, col }| writeln!(f, "{row} {col}"))
    }
}

/// What the program prints.
pub fn answer(route: Option<&Route>) -> String {
    route.map_or("no path\n".to_owned(), Route::to_string)
}

/// The fewest steps between two cells. Shifting each pair of rows back by one makes the axes straight.
pub fn distance(a: Cell, b: Cell) -> u64 {
    let axis = |cell: Cell| cell.col as i64 - (cell.row / 2) as i64;
    let (across, down) = (axis(a) - axis(b), a.row as i64 - b.row as i64);
    across.abs().max(down.abs()).max((across + down).abs()) as u64
}

/// Finds a cheapest route from the map's start to its target, in O(n log n).
///
/// ```
/// use pathgrade_bins::hexastar::{Map, solve};
///
/// let input = "2 2
/// 1 0 -1 8
/// 0 2
/// 3 0
/// 0 0
/// 1 1";
/// let route = solve(&Map::read(input.as_bytes())?).unwrap();
/// assert_eq!(route.to_string(), "9\n0 0\n1 0\n1 1\n");
/// # Ok::<(), pathgrade_bins::InputError>(())
/// ```
pub fn solve(map: &Map) -> Option<Route> {
    const UNREACHED: u64 = u64::MAX;
    // No step costs less than the cheapest terrain on the map, so the estimate is never too high,
    // and the first time that a cell is taken is by a cheapest way.
    let cheapest =
        map.terrain.iter().filter_map(|&kind| map.costs[usize::from(kind)]).min().unwrap_or(0);
    let estimate = |cell| distance(cell, map.target()) * u64::from(cheapest);
    let cell_at =
        |offset: u32| Cell { row: offset as usize / map.cols(), col: offset as usize % map.cols() };
    let (start, target) = (map.offset(map.start()), map.offset(map.target()));

    let mut known = vec![UNREACHED; map.terrain.len()];
    let mut came_from = vec![0u32; map.terrain.len()];
    known[start] = 0;
    let mut frontier = BinaryHeap::from([Reverse((estimate(map.start()), start as u32))]);

    while let Some(Reverse((total, offset))) = frontier.pop() {
        let (cell, so_far) = (cell_at(offset), known[offset as usize]);
        if offset as usize == target {
            let back = std::iter::successors(Some(offset), |&at| {
                (at as usize != start).then(|| came_from[at as usize])
            });
            let mut path: Vec<_> = back.map(cell_at).collect();
            path.reverse();
            return Some(Route { cost: so_far, path });
        }
        if total > so_far + estimate(cell) {
            continue;
        }
        for next in map.neighbours(cell) {
            let Some(toll) = map.cost(next) else { continue };
            let (through, at) = (so_far + u64::from(toll), map.offset(next));
            if through < known[at] {
                (known[at], came_from[at]) = (through, offset);
                frontier.push(Reverse((through + estimate(next), at as u32)));
            }
        }
    }
    None
}
