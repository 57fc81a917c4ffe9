//! The cheapest route across a map of tiles, where each step costs the tile being left.

pub(crate) mod cli;
pub(crate) mod generate;
mod map;
mod parse;
mod plain;
mod queues;
mod route;
#[cfg(test)]
mod tests;
mod tiles;
mod tuned;

pub use crate::grid::Cell;
pub use map::Map;
pub use route::Route;
pub use tiles::Tile;

/// Finds a cheapest route from the map's start to its end.
///
/// Of several, it gives the one found by walking back from the end and always taking the first
/// optimal predecessor in the order up, left, right, down. Tiles that cost nothing could send that
/// walk in circles, so it leaves a patch of them by the fewest steps.
///
/// ```
/// use pathgrade_bins::dijkstras::{Map, solve};
///
/// let input = "2
/// g 1
/// m 7
/// 2 2
/// g m
/// g m
/// 0 0
/// 1 1";
/// let route = solve(&Map::read(input.as_bytes())?);
/// assert_eq!(route.to_string(), "2\n0 0\n1 0\n1 1\n");
/// # Ok::<(), pathgrade_bins::InputError>(())
/// ```
pub fn solve(map: &Map) -> Route {
    tuned::solve(map.clone())
}
