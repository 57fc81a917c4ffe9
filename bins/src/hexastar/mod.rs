//! A* on a grid of hexagons, where each step costs the terrain being entered.

pub(crate) mod cli;
pub(crate) mod generate;
mod map;
mod parse;
mod saved;
pub(crate) mod search;
#[cfg(test)]
mod tests;

pub use map::Map;
pub use search::Route;

pub use crate::grid::Cell;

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
    search::astar(map)
}
