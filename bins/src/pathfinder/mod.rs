//! The RISC-V lab's A*: a shortest path over grass, around water.

mod builder;
pub(crate) mod cli;
pub(crate) mod generate;
pub(crate) mod map;
#[doc(hidden)]
pub(crate) mod paint;
mod screen;
#[doc(hidden)]
pub(crate) mod search;
#[cfg(test)]
mod tests;
mod visualiser;

pub use map::Map;
pub use search::Answer;

/// Runs the lab's A*: it visits left, right, top and bottom, and takes the least f, then the least h.
///
/// ```
/// use pathgrade_bins::pathfinder::{Map, solve};
///
/// let answer = solve(&Map::read("2 3\n0 2\n1\n".as_bytes())?);
/// assert_eq!(answer.to_string(), "distance: 4\npath: 0 3 4 5 2\nexpanded: 0 3 4 5\n");
/// # Ok::<(), pathgrade_bins::InputError>(())
/// ```
pub fn solve(map: &Map) -> Answer {
    search::AStar::finished(map).answer()
}
