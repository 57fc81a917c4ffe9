//! Random maps.

use engine::problem::{Draws, Recipe};
use pathgrade_bins::InputError;
use pathgrade_bins::internal::pathfinder::random_map;
use pathgrade_bins::internal::random::{Random, below};
use pathgrade_bins::pathfinder::Map;
use rand::Rng;

/// A random map that follows `recipe`.
pub fn map(recipe: &Recipe, random: &mut Random) -> Result<Map, InputError> {
    let long = (recipe.size as usize).max(2);
    let (short, percent_of_water) = match recipe.style.as_str() {
        "lake" => (long, 15),
        "marsh" => (long, 32),
        _ => (2 + below(long - 1, random), below(45, random)),
    };
    let (rows, cols) = if random.random() { (long, short) } else { (short, long) };
    random_map(rows, cols, percent_of_water, random)
}

/// A map from `draws`, which is no larger than `like`.
pub fn redraw(like: &Map, draws: &mut Draws) -> Result<Map, InputError> {
    let (rows, cols) = draws.grid(2, (like.rows(), like.cols()));
    let mut water: Vec<_> = (0..rows * cols).collect();
    water.retain(|&cell| draws.flag("water", || like.is_water(cell)));
    let [start, goal] = [like.start(), like.goal()].map(|own| {
        let (row, col) = draws.place((rows, cols), || (own / cols, own % cols));
        row * cols + col
    });
    water.retain(|&cell| cell != start && cell != goal);
    // Descending, so that a program that needs its water sorted still fails.
    water.reverse();
    Map::new(rows, cols, start, goal, water)
}
