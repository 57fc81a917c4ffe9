//! Dijkstra's algorithm with a binary heap: the plain solver, which takes any tile table.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Cell, Map, Route, Side};

/// One way to get to a cell. Arrivals sort by cost, and the fields after it settle ties.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Arrival {
    cost: u128,
    /// How many steps in a row have cost nothing, so that free ground is crossed directly.
    free_steps: u32,
    from: Side,
    cell: Cell,
}

/// Takes arrivals cheapest first, so the first one at each cell is the best way there.
pub(super) fn solve(map: &Map) -> Route {
    let mut came_from: Vec<Option<Side>> = vec![None; map.rows() * map.cols()];
    // No route goes back past the start, so any side will do for it.
    let start = Arrival { cost: 0, free_steps: 0, from: Side::Up, cell: map.start() };
    let mut frontier = BinaryHeap::from([Reverse(start)]);

    while let Some(Reverse(Arrival { cost, free_steps, from, cell })) = frontier.pop() {
        if came_from[map.offset(cell)].is_some() {
            continue;
        }
        came_from[map.offset(cell)] = Some(from);
        if cell == map.end() {
            return Route::trace(map.start(), map.end(), cost, |cell| {
                came_from[map.offset(cell)].expect("a route holds only cells that were reached")
            });
        }

        let toll = map.cost(cell);
        let cost = cost + u128::from(toll);
        let free_steps = if toll == 0 { free_steps + 1 } else { 0 };
        for side in Side::ALL {
            let next = side.of(cell);
            if map.contains(next) && came_from[map.offset(next)].is_none() {
                frontier.push(Reverse(Arrival {
                    cost,
                    free_steps,
                    from: side.opposite(),
                    cell: next,
                }));
            }
        }
    }
    unreachable!("no tile is a wall, so the search reaches every cell")
}
