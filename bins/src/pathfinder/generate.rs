//! Random maps.

use super::Map;
use crate::InputError;
use crate::random::{Random, shuffle};

/// The ends differ, and the water is in no order. There may be no path.
pub fn random_map(
    rows: usize,
    cols: usize,
    percent_of_water: usize,
    random: &mut Random,
) -> Result<Map, InputError> {
    Map::new(rows, cols, 0, 0, Vec::new())?;
    let mut cells: Vec<_> = (0..rows * cols).collect();
    shuffle(&mut cells, random);
    let water = cells[2..].iter().copied().take(rows * cols * percent_of_water / 100);
    Map::new(rows, cols, cells[0], cells[1], water.collect())
}
