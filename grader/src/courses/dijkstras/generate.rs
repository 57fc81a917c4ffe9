//! Random maps. Each style but `mixed` departs from the handout's maps in one way only.

use pathgrade_bins::InputError;
use pathgrade_bins::dijkstras::{Cell, Map, Tile};
use pathgrade_bins::internal::dijkstras::{handout_tiles, random_map};
use pathgrade_bins::internal::random::Random;
use rand::Rng;

use super::SCORED_TOTAL;
use super::shrink::Draft;
use crate::problem::{Recipe, Scope};

const LETTERS: &[u8; 52] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

pub fn map(recipe: &Recipe, random: &mut Random) -> Result<Map, InputError> {
    let mut varies =
        |style| recipe.style == style || (recipe.style == "mixed" && random.random_ratio(2, 3));
    let (shape, endpoints, table) = (varies("shapes"), varies("endpoints"), varies("tables"));
    let long = recipe.size;
    let short = if shape && long > 1 { random.random_range(1..long) } else { long };
    let (rows, cols) = if random.random() { (long, short) } else { (short, long) };
    let at = |row: u32, col: u32| Cell { row: row as usize, col: col as usize };
    let mut anywhere = || at(random.random_range(0..rows), random.random_range(0..cols));
    let (start, end) =
        if endpoints { (anywhere(), anywhere()) } else { (at(0, 0), at(rows - 1, cols - 1)) };
    let steps = (start.row.abs_diff(end.row) + start.col.abs_diff(end.col)).max(1) as u64;
    let tiles = if table { tiles(recipe.scope, steps, random) } else { handout_tiles() };
    let map = random_map(tiles, rows as usize, cols as usize, start, end, random)?;
    if ["handout", "mixed"].contains(&recipe.style.as_str()) {
        return Ok(map);
    }
    // With both ends on one tile, charging the tile entered costs only the handout's part.
    let mut draft = Draft::of(&map);
    draft.grid[end.row][end.col] = map.tile_index(start);
    draft.finish()
}

/// A table under which a direct path of `steps` steps stays within `scope`.
fn tiles(scope: Scope, steps: u64, random: &mut Random) -> Vec<Tile> {
    let mut goes_beyond = || scope == Scope::Advisory && random.random_ratio(1, 3);
    let (long_names, free_tiles, huge_costs) = (goes_beyond(), goes_beyond(), goes_beyond());
    let ceiling = if huge_costs { 1 << 40 } else { (SCORED_TOTAL - 1) / steps };
    let scales = [3, 9, 99, 9_999, ceiling, ceiling];
    let most = scales[random.random_range(0..6u32) as usize].min(ceiling);
    // The handout's letters at other costs show up a table that is baked in.
    let mut letters = if random.random_ratio(1, 3) { b"fgGhmr".to_vec() } else { LETTERS.to_vec() };
    let count = random.random_range(2..=6u32);
    let tile = |_| {
        let letter =
            char::from(letters.remove(random.random_range(0..letters.len() as u32) as usize));
        // Cheap tiles among costly ones are what make a detour worth taking.
        let cost = match random.random_range(0..4u32) {
            0 if free_tiles => 0,
            0 | 1 => random.random_range(1..=most.min(3)),
            _ => random.random_range(most.div_ceil(2)..=most),
        };
        Tile { name: if long_names { format!("tile_{letter}") } else { letter.into() }, cost }
    };
    (0..count).map(tile).collect()
}
