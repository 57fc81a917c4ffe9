//! The handout's estimate of distance. The handout calls it conservative, but it can be too high.

use pathgrade_bins::hexastar::Map;

use crate::route::{Best, Place, cell, distances, place};

/// The handout's formula. It gives 2 for (0, 1) and (1, 0), although they are neighbours.
pub fn hexdist(a: Place, b: Place) -> i128 {
    let down = a.0 - b.0;
    let across = a.1 - b.1;
    down.abs().max(across.abs()).max((across - down).abs())
}

/// Whether A* with `hexdist` might miss the best path. If not, it finds it however ties are broken.
///
/// A* cannot miss it if some best path has only consistent steps. Then f never falls along that
/// path, so each of its cells is taken before any more expensive way to that cell is.
pub fn can_mislead(map: &Map, best: Best) -> bool {
    let Some((least, _)) = best else { return false };
    let distances = distances(place(map.start()), |from| consistent_steps(map, from));
    distances.get(&place(map.target())) != Some(&least)
}

/// The steps from `from` that lower the estimate by no more than they cost, each with its cost.
fn consistent_steps(map: &Map, from: Place) -> impl Iterator<Item = (Place, i128)> {
    let target = place(map.target());
    let from_cell = cell(map, from).expect("a search reaches only cells of the map");
    map.neighbours(from_cell).filter_map(move |to| {
        let cost = i128::from(map.cost(to)?);
        let estimate_drop = hexdist(from, target) - hexdist(place(to), target);
        if estimate_drop <= cost { Some((place(to), cost)) } else { None }
    })
}
