//! Random maps. Each style but `mixed` differs from the handout's maps in one way only.
//!
//! A seed must always give the same map, so the order and types of the random draws are fixed.

use pathgrade_bins::InputError;
use pathgrade_bins::dijkstras::{Cell, Map, Tile};
use pathgrade_bins::internal::dijkstras::{handout_tiles, random_map};
use pathgrade_bins::internal::random::{Random, below};
use rand::Rng;

use super::SCORED_TOTAL;
use crate::route;
use engine::problem::{DrawRole, Draws, Recipe, Scope};

const ALL_LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const HANDOUT_LETTERS: &[u8] = b"fgGhmr";

/// A random map that follows `recipe`.
pub fn map(recipe: &Recipe, random: &mut Random) -> Result<Map, InputError> {
    let varies_shape = uses_style(recipe, "shapes", random);
    let varies_endpoints = uses_style(recipe, "endpoints", random);
    let varies_table = uses_style(recipe, "tables", random);

    let long = recipe.size;
    let short = if varies_shape && long > 1 { random.random_range(1..long) } else { long };
    let (long, short) = (long as usize, short as usize);
    let (rows, cols) = if random.random() { (long, short) } else { (short, long) };

    let mut start = Cell { row: 0, col: 0 };
    let mut end = Cell { row: rows - 1, col: cols - 1 };
    if varies_endpoints {
        start = route::random_cell(rows, cols, random);
        end = route::random_cell(rows, cols, random);
    }

    let tiles = if varies_table {
        let steps = start.row.abs_diff(end.row) + start.col.abs_diff(end.col);
        random_tiles(recipe.scope, steps.max(1) as u64, random)
    } else {
        handout_tiles()
    };
    let map = random_map(tiles, rows, cols, start, end, random)?;
    if recipe.style == "handout" || recipe.style == "mixed" {
        return Ok(map);
    }
    // When both ends have the same tile, charging the tile entered gives the right total. So that
    // mistake loses points only in the part that uses the handout's maps.
    let tile_at = |cell| map.tile_index(if cell == end { start } else { cell });
    Map::new(map.tiles().to_vec(), map.rows(), map.cols(), tile_at, start, end)
}

/// A map from `draws`, with some of the tile names of `like`.
pub fn redraw(like: &Map, draws: &mut Draws) -> Result<Map, InputError> {
    let (rows, cols) = draws.grid(1, (like.rows(), like.cols()));
    let table = like.tiles();
    let kinds = draws.count("tiles", 1, table.len());
    let start = route::draw_cell(draws, (rows, cols), like.start());
    let end = route::draw_cell(draws, (rows, cols), like.end());
    let least_cost = usize::from(table.iter().all(|tile| tile.cost > 0));
    let mut tiles = Vec::new();
    for kind in 0..kinds {
        let name = draws.draw("name", DrawRole::Fixed, 0..=table.len() - 1, || kind);
        let own_cost = || table[kind].cost as usize;
        let cost = draws.draw("cost", DrawRole::Number, least_cost..=usize::MAX, own_cost);
        tiles.push(Tile { name: table[name].name.clone(), cost: cost as u64 });
    }
    let tile_at =
        |cell| draws.draw("cell", DrawRole::Kind, 0..=kinds - 1, || like.tile_index(cell));
    Map::new(tiles, rows, cols, tile_at, start, end)
}

/// Whether this map varies as `style` does. A `mixed` map uses each style two times in three.
fn uses_style(recipe: &Recipe, style: &str, random: &mut Random) -> bool {
    recipe.style == style || (recipe.style == "mixed" && random.random_ratio(2, 3))
}

/// A tile table under which a direct path of `steps` steps stays within `scope`.
fn random_tiles(scope: Scope, steps: u64, random: &mut Random) -> Vec<Tile> {
    let has_long_names = goes_beyond_handout(scope, random);
    let has_free_tiles = goes_beyond_handout(scope, random);
    let has_huge_costs = goes_beyond_handout(scope, random);

    let cost_limit = if has_huge_costs { 1 << 40 } else { (SCORED_TOTAL - 1) / steps };
    let scales = [3, 9, 99, 9_999, cost_limit, cost_limit];
    let highest_cost = scales[below(scales.len(), random)].min(cost_limit);

    // The handout's letters with other costs catch a program that has the table in its code.
    let letters = if random.random_ratio(1, 3) { HANDOUT_LETTERS } else { ALL_LETTERS };
    let mut unused_letters = letters.to_vec();

    let mut tiles = Vec::new();
    for _ in 0..random.random_range(2..=6u32) {
        let letter = char::from(unused_letters.remove(below(unused_letters.len(), random)));
        let name = if has_long_names { format!("tile_{letter}") } else { letter.to_string() };
        // Cheap tiles among expensive ones make a detour worth taking.
        let cost = match below(4, random) {
            0 if has_free_tiles => 0,
            0 | 1 => random.random_range(1..=highest_cost.min(3)),
            _ => random.random_range(highest_cost.div_ceil(2)..=highest_cost),
        };
        tiles.push(Tile { name, cost });
    }
    tiles
}

/// Whether to use something that the handout does not promise. Only advisory maps do.
fn goes_beyond_handout(scope: Scope, random: &mut Random) -> bool {
    scope == Scope::Advisory && random.random_ratio(1, 3)
}
