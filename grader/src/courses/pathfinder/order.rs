//! Whether A* allows an order of expansions, whatever it does on a tie.

use std::collections::BTreeMap;

use pathgrade_bins::pathfinder::Map;

/// Fails with the position of the first expansion that A* does not allow, and why.
/// An order that stops too soon fails at its length.
pub fn replay(map: &Map, expanded: &[usize]) -> Result<(), (usize, String)> {
    let f = |cell: usize, g: usize| g + map.manhattan(cell, map.goal());
    let (mut open, mut done) =
        (BTreeMap::from([(map.start(), 0)]), vec![false; map.rows() * map.cols()]);
    let least =
        |open: &BTreeMap<usize, usize>| open.iter().map(|(&cell, &g)| (f(cell, g), cell)).min();
    for (position, &cell) in expanded.iter().enumerate() {
        let fault = match (open.get(&cell).copied(), least(&open)) {
            _ if cell >= done.len() => "was expanded, but is outside the map".to_owned(),
            _ if map.is_water(cell) => "is water but was expanded".to_owned(),
            _ if cell == map.goal() => {
                "is the goal, where the search stops, but was expanded".to_owned()
            }
            _ if done[cell] => "was expanded twice".to_owned(),
            (None, _) if position == 0 => {
                format!("was expanded first, but the start is cell {}", map.start())
            }
            (None, _) => "was expanded before any cell beside it".to_owned(),
            (Some(g), Some((least, rival))) if least < f(cell, g) => {
                format!("was expanded with f = {} while cell {rival} had f = {least}", f(cell, g))
            }
            (Some(g), _) => {
                done[cell] = true;
                open.remove(&cell);
                for next in map.neighbours(cell).filter(|&next| !done[next]) {
                    open.entry(next)
                        .and_modify(|known| *known = (g + 1).min(*known))
                        .or_insert(g + 1);
                }
                continue;
            }
        };
        return Err((position, format!("cell {cell} {fault}")));
    }
    match least(&open) {
        Some((least, cell)) if open.get(&map.goal()) != Some(&least) => Err((
            expanded.len(),
            format!(
                "the search stopped before the goal's turn, while cell {cell} was open with f = {least}"
            ),
        )),
        _ => Ok(()),
    }
}

/// Each cell's distance from the start.
pub fn distances(map: &Map) -> Vec<Option<usize>> {
    crate::courses::steps_from(map.rows() * map.cols(), map.start(), |cell| map.neighbours(cell))
}
