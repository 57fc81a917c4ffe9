//! Random maps.

use rand::Rng;

use super::{Cell, Map, Tile};
use crate::InputError;
use crate::random::Random;

/// The six tiles of the handout's example.
pub fn handout_tiles() -> Vec<Tile> {
    let tiles = [("f", 3), ("g", 1), ("G", 2), ("h", 4), ("m", 7), ("r", 5)];
    tiles.map(|(name, cost)| Tile { name: name.into(), cost }).into()
}

/// A map on which every tile is equally likely at every cell.
pub fn random_map(
    tiles: Vec<Tile>,
    rows: usize,
    cols: usize,
    start: Cell,
    end: Cell,
    random: &mut Random,
) -> Result<Map, InputError> {
    let count = tiles.len() as u32;
    Map::new(tiles, rows, cols, |_| random.random_range(0..count) as usize, start, end)
}
