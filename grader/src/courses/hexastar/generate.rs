//! Random maps.

use pathgrade_bins::InputError;
use pathgrade_bins::hexastar::{Cell, Map};
use pathgrade_bins::internal::hexastar::{COURSE_COSTS, random_map};
use pathgrade_bins::internal::random::{Random, below};
use rand::Rng;

use super::Quest;
use crate::courses::Puzzle;
use crate::problem::{Recipe, Scope};

const FIRE: u8 = 2;

pub fn quest(recipe: &Recipe, random: &mut Random) -> Result<Quest, InputError> {
    // On a large map, open land that costs 1 nearly always lets hexdist mislead.
    for cheapest in [1, 1, 1, 1].into_iter().filter(|_| recipe.size <= 60).chain([2; 20]) {
        let quest = Quest::new(map(recipe, cheapest, random)?);
        if recipe.scope == Scope::Advisory || quest.objection().is_none() {
            return Ok(quest);
        }
    }
    let corner = |col| Cell { row: 0, col };
    Ok(Quest::new(Map::new(COURSE_COSTS.into(), 2, vec![0, 0], corner(0), corner(1))?))
}

fn map(recipe: &Recipe, cheapest: u32, random: &mut Random) -> Result<Map, InputError> {
    let (long, style) = ((recipe.size as usize).max(2), recipe.style.as_str());
    let mut costs: Vec<_> =
        [Some(cheapest)].into_iter().chain(COURSE_COSTS.into_iter().skip(1)).collect();
    if style == "course" {
        return random_map(costs, (long * 2).div_ceil(3), long, random);
    }
    if style == "frontier" {
        // Scattered fire stays on the frontier, and a target on fire is taken after all the open land.
        let mut terrain: Vec<_> =
            (0..long * long).map(|_| if random.random_ratio(35, 100) { FIRE } else { 0 }).collect();
        (terrain[long / 2 * (long + 1)], terrain[0]) = (0, FIRE);
        return Map::new(
            costs,
            long,
            terrain,
            Cell { row: long / 2, col: long / 2 },
            Cell { row: 0, col: 0 },
        );
    }
    let is_mixed = style == "mixed";
    if style == "costs" || (is_mixed && random.random_ratio(2, 3)) {
        let least = if recipe.scope == Scope::Advisory { 0 } else { cheapest };
        costs = (0..4)
            .map(|_| [3, 9, 9, 9000][below(4, random)])
            .collect::<Vec<u32>>()
            .into_iter()
            .map(|most| Some(random.random_range(least..=most)))
            .collect();
    }
    if style == "walls" || (is_mixed && random.random()) {
        costs[usize::from(FIRE)] = None;
    }
    let short = if is_mixed { 1 + below(long, random).max(below(long, random)) } else { long };
    let (rows, cols) = if random.random() { (long, short) } else { (short, long) };
    let kinds: &[u8] = if costs[1] == Some(0) && recipe.scope == Scope::Scored {
        &[0, 0, 2, 3]
    } else {
        &[0, 0, 1, 2, 2, 3]
    };
    let terrain = (0..rows * cols).map(|_| kinds[below(kinds.len(), random)]).collect();
    let [start, target] =
        [(); 2].map(|()| Cell { row: below(rows, random), col: below(cols, random) });
    Map::new(costs, cols, terrain, start, target)
}
