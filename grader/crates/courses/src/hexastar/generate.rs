//! Random maps.
//!
//! A seed must always give the same map, so the order and types of the random draws are fixed.

use pathgrade_bins::InputError;
use pathgrade_bins::hexastar::{Cell, Map};
use pathgrade_bins::internal::hexastar::{COURSE_COSTS, random_map};
use pathgrade_bins::internal::random::{Random, below};
use rand::Rng;

use super::{HexastarPuzzle, TERRAIN_KINDS, has_terrain};
use crate::route;
use engine::problem::{DrawRole, Draws, Puzzle, Recipe, Scope};

const OPEN_LAND: u8 = 0;
const FIRE: u8 = 2;

/// Above this size, open land that costs 1 nearly always lets `hexdist` mislead the search.
const LARGEST_SIZE_WITH_COST_1: u32 = 60;

/// The cost of each kind of terrain. `None` means impassable.
type Costs = Vec<Option<u32>>;

/// A random puzzle that follows `recipe`. Maps are drawn until one is valid in the recipe's scope.
pub fn puzzle(recipe: &Recipe, random: &mut Random) -> Result<HexastarPuzzle, InputError> {
    // The lowest cost of terrain, for each attempt.
    let mut attempts = Vec::new();
    if recipe.size <= LARGEST_SIZE_WITH_COST_1 {
        attempts.extend([1; 4]);
    }
    attempts.extend([2; 20]);
    for lowest_cost in attempts {
        let puzzle = HexastarPuzzle::new(map(recipe, lowest_cost, random)?);
        if recipe.scope == Scope::Advisory || puzzle.objection().is_none() {
            return Ok(puzzle);
        }
    }
    Ok(HexastarPuzzle::new(fallback_map()?))
}

/// A map from `draws`, with the kinds of terrain of `like`.
pub fn redraw(like: &Map, draws: &mut Draws) -> Result<Map, InputError> {
    let (rows, cols) = draws.grid(1, (like.rows(), like.cols()));
    let start = route::draw_cell(draws, (rows, cols), like.start());
    let target = route::draw_cell(draws, (rows, cols), like.target());
    let mut costs = like.costs().to_vec();
    let mut terrain = Vec::new();
    for cell in 0..rows * cols {
        let own = || like.terrain()[cell].into();
        terrain.push(draws.draw("cell", DrawRole::Kind, 0..=costs.len() - 1, own) as u8);
    }
    for (kind, cost) in costs.iter_mut().enumerate() {
        if let Some(cost) = cost.as_mut().filter(|_| has_terrain(like, kind)) {
            let own = *cost as usize;
            *cost = draws.draw("cost", DrawRole::Number, own.min(1)..=own, || own) as u32;
        }
    }
    Map::new(costs, cols, terrain, start, target)
}

/// Two cells of open land, which are valid in every scope.
fn fallback_map() -> Result<Map, InputError> {
    let start = Cell { row: 0, col: 0 };
    let target = Cell { row: 0, col: 1 };
    Map::new(COURSE_COSTS.into(), 2, vec![OPEN_LAND; 2], start, target)
}

fn map(recipe: &Recipe, lowest_cost: u32, random: &mut Random) -> Result<Map, InputError> {
    let long = (recipe.size as usize).max(2);
    let style = recipe.style.as_str();
    let mut costs = COURSE_COSTS.to_vec();
    costs[usize::from(OPEN_LAND)] = Some(lowest_cost);
    if style == "course" {
        return random_map(costs, (long * 2).div_ceil(3), long, random);
    }
    if style == "frontier" {
        return large_frontier_map(costs, long, random);
    }

    let is_mixed = style == "mixed";
    if style == "costs" || (is_mixed && random.random_ratio(2, 3)) {
        let lowest = if recipe.scope == Scope::Advisory { 0 } else { lowest_cost };
        costs = random_costs(lowest, random);
    }
    if style == "walls" || (is_mixed && random.random()) {
        costs[usize::from(FIRE)] = None;
    }
    let short = if is_mixed { 1 + below(long, random).max(below(long, random)) } else { long };
    let (rows, cols) = if random.random() { (long, short) } else { (short, long) };
    let kinds = weighted_kinds(&costs, recipe.scope);
    let terrain = (0..rows * cols).map(|_| kinds[below(kinds.len(), random)]).collect();
    let start = route::random_cell(rows, cols, random);
    let target = route::random_cell(rows, cols, random);
    Map::new(costs, cols, terrain, start, target)
}

/// A square map on which the frontier of a search grows large.
///
/// Scattered fire stays on the frontier, and a target on fire is taken after all the open land.
fn large_frontier_map(costs: Costs, side: usize, random: &mut Random) -> Result<Map, InputError> {
    let mut terrain = Vec::new();
    for _ in 0..side * side {
        terrain.push(if random.random_ratio(35, 100) { FIRE } else { OPEN_LAND });
    }
    let start = Cell { row: side / 2, col: side / 2 };
    let target = Cell { row: 0, col: 0 };
    terrain[start.row * side + start.col] = OPEN_LAND;
    terrain[target.row * side + target.col] = FIRE;
    Map::new(costs, side, terrain, start, target)
}

fn random_costs(lowest: u32, random: &mut Random) -> Costs {
    let scales = [3, 9, 9, 9000];
    let mut highest_costs: Vec<u32> = Vec::new();
    for _ in 0..TERRAIN_KINDS {
        highest_costs.push(scales[below(scales.len(), random)]);
    }
    highest_costs.into_iter().map(|highest| Some(random.random_range(lowest..=highest))).collect()
}

/// The kinds of terrain to draw from. A kind that is listed twice is twice as likely.
fn weighted_kinds(costs: &[Option<u32>], scope: Scope) -> &'static [u8] {
    // A scored map may not have terrain that costs 0.
    if costs[1] == Some(0) && scope == Scope::Scored { &[0, 0, 2, 3] } else { &[0, 0, 1, 2, 2, 3] }
}
