//! The handout's estimate, which it calls conservative and which is not.

use pathgrade_bins::hexastar::Map;

use crate::courses::route::{Best, Place, cell, distances, place};

/// It gives 2 for the neighbours (0, 1) and (1, 0).
pub fn hexdist(a: Place, b: Place) -> i128 {
    let (down, across) = (a.0 - b.0, a.1 - b.1);
    down.abs().max(across.abs()).max((across - down).abs())
}

/// False only where A* with `hexdist` is optimal under every tie order.
///
/// That is so if, along some best path, no step lowers the estimate by more than it costs. Then f
/// never falls along that path, so each of its cells is taken before any dearer way to it is.
pub fn can_mislead(map: &Map, best: Best) -> bool {
    let (target, Some((least, _))) = (place(map.target()), best) else { return false };
    let honest_steps = |from: Place| {
        let steps = cell(map, from).into_iter().flat_map(|from| map.neighbours(from));
        let steps = steps.filter_map(|to| Some((place(to), i128::from(map.cost(to)?))));
        steps.filter(move |&(to, cost)| hexdist(from, target) <= cost + hexdist(to, target))
    };
    distances(place(map.start()), honest_steps).get(&target) != Some(&least)
}
