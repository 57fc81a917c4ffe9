//! The `hexastar` assignment: A* on a grid of hexagons.

mod generate;
mod mistakes;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::OnceLock;

use engine::problem::mistake::{Behaviour, Model};
use engine::problem::{Course, Draws, Parsed, Puzzle, Recipe};
use model::text::decode;
use model::{Outcome, Picture, PictureCell, Scene, Spot, Tiling};
use pathgrade_bins::hexastar::{Cell, Map, Route, solve};
use pathgrade_bins::internal::hexastar::answer;
use pathgrade_bins::internal::random::seeded;

use crate::route::{self, Best, Ground, Place, distances, place};

/// A scored case's total stays below this. Students keep totals in an `int`, and some subtract two
/// of them to compare.
const SCORED_TOTAL: u64 = 1_000_000_000;

/// How many kinds of terrain the course's maps have.
const TERRAIN_KINDS: usize = 4;

/// An output of this many bytes or more is never read as "no path".
const LONG_OUTPUT: usize = 100;

pub struct Hexastar;

impl Course for Hexastar {
    fn name(&self) -> &'static str {
        "hexastar"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["hexastar"]
    }

    fn read(&self, input: &[u8], _args: &[String]) -> Parsed {
        Ok(Box::new(HexastarPuzzle::new(Map::read(input)?)))
    }

    fn styles(&self) -> &'static [&'static str] {
        &["course", "costs", "walls", "frontier", "mixed"]
    }

    fn largest_size(&self) -> u32 {
        2000
    }

    fn generate(&self, recipe: &Recipe, seed: u64) -> Parsed {
        Ok(Box::new(generate::puzzle(recipe, &mut seeded(seed))?))
    }
}

impl Ground for Map {
    fn extent(&self) -> (usize, usize) {
        (self.rows(), self.cols())
    }

    fn ends(&self) -> (Cell, Cell) {
        (self.start(), self.target())
    }

    fn touches(&self, from: Cell, to: Cell) -> bool {
        self.neighbours(from).any(|next| next == to)
    }

    fn toll(&self, _from: Cell, to: Cell) -> Option<u64> {
        self.cost(to).map(u64::from)
    }
}

/// One map, and its best route once that has been found.
struct HexastarPuzzle {
    map: Map,
    route: OnceLock<Option<Route>>,
}

impl HexastarPuzzle {
    fn new(map: Map) -> HexastarPuzzle {
        HexastarPuzzle { map, route: OnceLock::new() }
    }

    fn route(&self) -> Option<&Route> {
        self.route.get_or_init(|| solve(&self.map)).as_ref()
    }

    fn best(&self) -> Best<'_> {
        self.route().map(|route| (route.cost.into(), &route.path[..]))
    }

    fn least_cost(&self) -> Option<i128> {
        self.route().map(|route| route.cost.into())
    }

    /// The different costs of the passable terrain that the map has, sorted.
    fn costs_in_use(&self) -> Vec<u64> {
        let mut costs = BTreeSet::new();
        for (kind, &cost) in self.map.costs().iter().enumerate() {
            if let Some(cost) = cost
                && has_terrain(&self.map, kind)
            {
                costs.insert(u64::from(cost));
            }
        }
        costs.into_iter().collect()
    }
}

/// Whether any cell has this kind of terrain.
fn has_terrain(map: &Map, kind: usize) -> bool {
    map.terrain().contains(&(kind as u8))
}

fn says_no_path(output: &[u8]) -> bool {
    output.len() < LONG_OUTPUT && decode(output).split_whitespace().eq(["no", "path"])
}

/// How to draw one cell. `costs` is [`HexastarPuzzle::costs_in_use`].
fn patch(map: &Map, costs: &[u64], (row, col): Spot) -> PictureCell {
    let cell = route::cell(map, (row.into(), col.into()));
    match cell.and_then(|cell| map.cost(cell)) {
        Some(cost) => PictureCell::costing(cost.into(), costs),
        None => PictureCell::solid("#"),
    }
}

impl Puzzle for HexastarPuzzle {
    fn text(&self) -> String {
        self.map.to_string()
    }

    fn answer(&self) -> String {
        answer(self.route())
    }

    fn judge(&self, output: &[u8], golden: Option<&[u8]>) -> Outcome {
        let Some(route) = self.route() else {
            if says_no_path(output) {
                return Outcome::passed();
            }
            return route::judge(&self.map, None, output, golden).noting("there is no path");
        };
        if says_no_path(output) {
            let cost = route.cost;
            return Outcome::wrong(format!("no path was found, but one costing {cost} exists"));
        }
        route::judge(&self.map, self.best(), output, golden)
    }

    fn objection(&self) -> Option<String> {
        let map = &self.map;
        let costs = self.costs_in_use();
        let highest_cost = costs.last().copied().unwrap_or(0);
        let total = self.route().map_or(0, |route| route.cost);
        let objection = if map.costs().len() != TERRAIN_KINDS {
            "the map does not have four kinds of terrain, as the course's maps do"
        } else if map.start() == map.target() {
            "the start is the target"
        } else if map.cost(map.start()).is_none() || map.cost(map.target()).is_none() {
            "the start or the target is impassable"
        } else if highest_cost >= SCORED_TOTAL || total >= SCORED_TOTAL {
            "the costs could overflow an int"
        } else if costs.contains(&0) {
            "some terrain costs 0, so any estimate from the distance is too high"
        } else if costs.contains(&1) && hexdist_can_mislead(map, self.best()) {
            "A* with the handout's hexdist can miss the best path on this map"
        } else {
            return None;
        };
        Some(objection.to_owned())
    }

    fn describe(&self) -> String {
        format!("{}x{} map", self.map.rows(), self.map.cols())
    }

    fn size(&self) -> usize {
        self.map.terrain().len()
    }

    fn redraw(&self, draws: &mut Draws) -> Parsed {
        Ok(Box::new(HexastarPuzzle::new(generate::redraw(&self.map, draws)?)))
    }

    fn models(&self, seen: Behaviour) -> Vec<Model> {
        mistakes::models(self, seen)
    }

    fn picture(&self, output: Option<&[u8]>, window: u16) -> Picture {
        let map = &self.map;
        let costs = self.costs_in_use();
        let best = match self.route() {
            Some(route) => format!("A best path costs {}.", route.cost),
            None => "There is no path.".to_owned(),
        };
        let scene = Scene {
            tiling: Tiling::Hexagonal,
            top_left: (0, 0),
            bottom_right: (map.rows() as i64 - 1, map.cols() as i64 - 1),
            patch: &|spot| patch(map, &costs, spot),
            is_walled: &|_, _| false,
            marks: route::marks(map, self.best(), output),
            caption: format!(
                "Each number is the cost of entering that cell, and # is impassable. {best}"
            ),
        };
        scene.crop(window)
    }
}

/// The handout's estimate of distance. The handout calls it conservative, but it can be too high.
/// It gives 2 for (0, 1) and (1, 0), although they are neighbours.
fn hexdist(a: Place, b: Place) -> i128 {
    let down = a.0 - b.0;
    let across = a.1 - b.1;
    down.abs().max(across.abs()).max((across - down).abs())
}

/// Whether A* with `hexdist` might miss the best path. If not, it finds it however ties are broken.
///
/// A* cannot miss it if some best path has only consistent steps. Then f never falls along that
/// path, so each of its cells is taken before any more expensive way to that cell is.
fn hexdist_can_mislead(map: &Map, best: Best) -> bool {
    let Some((least, _)) = best else { return false };
    let distances = distances(place(map.start()), |from| consistent_steps(map, from));
    distances.get(&place(map.target())) != Some(&least)
}

/// The steps from `from` that lower the estimate by no more than they cost, each with its cost.
fn consistent_steps(map: &Map, from: Place) -> impl Iterator<Item = (Place, i128)> {
    let target = place(map.target());
    let from_cell = route::cell(map, from).expect("a search reaches only cells of the map");
    map.neighbours(from_cell).filter_map(move |to| {
        let cost = i128::from(map.cost(to)?);
        let estimate_drop = hexdist(from, target) - hexdist(place(to), target);
        if estimate_drop <= cost { Some((place(to), cost)) } else { None }
    })
}
