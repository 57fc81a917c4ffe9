//! A* on a grid of hexagons, where each step costs the terrain being entered.

pub(crate) mod cli;
pub(crate) mod map;
mod parse;
pub(crate) mod search;
#[cfg(test)]
mod tests;

pub use map::Map;
pub use search::{Route, solve};

pub use crate::grid::Cell;
