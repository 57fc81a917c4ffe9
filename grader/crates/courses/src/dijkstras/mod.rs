//! The `dijkstras` assignment: the cheapest path across a map of tiles.

mod generate;
mod mistakes;
mod student_generator;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::OnceLock;

use pathgrade_bins::dijkstras::{Cell, Map, Route, solve};
use pathgrade_bins::internal::random::seeded;

use super::route::{self, Best, Ground};
use engine::problem::mistake::{Behaviour, Model, Wanted};
use engine::problem::{Course, Draws, Parsed, Puzzle, Recipe};
use model::text::quote;
use model::{Outcome, Picture, PictureCell, Scene, Spot, Tiling};

/// A scored case's total stays below this, so that an "infinity" of 999999 is not a mistake.
const SCORED_TOTAL: u64 = 900_000;

pub struct Dijkstras;

impl Course for Dijkstras {
    fn name(&self) -> &'static str {
        "dijkstras"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["dijkstras", "generate_map"]
    }

    fn read(&self, input: &[u8], _args: &[String]) -> Parsed {
        Ok(Box::new(DijkstrasPuzzle::new(Map::read(input)?)))
    }

    fn styles(&self) -> &'static [&'static str] {
        &["handout", "shapes", "endpoints", "tables", "mixed"]
    }

    fn largest_size(&self) -> u32 {
        7000
    }

    fn generate(&self, recipe: &Recipe, seed: u64) -> Parsed {
        let random = &mut seeded(seed);
        Ok(Box::new(DijkstrasPuzzle::new(generate::map(recipe, random)?)))
    }

    fn generated_size(&self, written: &[u8]) -> Option<String> {
        student_generator::declared_size(written)
    }

    fn judge_generated(&self, written: &[u8], size: u32) -> Option<Outcome> {
        student_generator::judge(written, size as usize)
    }
}

impl Ground for Map {
    fn extent(&self) -> (usize, usize) {
        (self.rows(), self.cols())
    }

    fn ends(&self) -> (Cell, Cell) {
        (self.start(), self.end())
    }

    fn touches(&self, from: Cell, to: Cell) -> bool {
        from.row.abs_diff(to.row) + from.col.abs_diff(to.col) == 1
    }

    fn toll(&self, from: Cell, _to: Cell) -> Option<u64> {
        Some(self.cost(from))
    }
}

/// One map, and its best route once that has been found.
struct DijkstrasPuzzle {
    map: Map,
    route: OnceLock<Route>,
}

impl DijkstrasPuzzle {
    fn new(map: Map) -> DijkstrasPuzzle {
        DijkstrasPuzzle { map, route: OnceLock::new() }
    }

    fn route(&self) -> &Route {
        self.route.get_or_init(|| solve(&self.map))
    }

    fn least_cost(&self) -> i128 {
        self.route().cost as i128
    }

    fn best(&self) -> Best<'_> {
        Some((self.least_cost(), &self.route().path))
    }
}

impl Puzzle for DijkstrasPuzzle {
    fn text(&self) -> String {
        self.map.to_string()
    }

    fn answer(&self) -> String {
        self.route().to_string()
    }

    fn judge(&self, output: &[u8], golden: Option<&[u8]>) -> Outcome {
        route::judge(&self.map, self.best(), output, golden)
    }

    fn objection(&self) -> Option<String> {
        for tile in self.map.tiles() {
            let name = quote(&tile.name);
            let cost = tile.cost;
            if !matches!(tile.name.as_bytes(), [letter] if letter.is_ascii_alphabetic()) {
                return Some(format!("tile {name} is not named by one ASCII letter"));
            }
            if !(1..SCORED_TOTAL).contains(&cost) {
                let highest = SCORED_TOTAL - 1;
                return Some(format!(
                    "tile {name} costs {cost}, but a cost must be from 1 to {highest}"
                ));
            }
        }
        let total = self.route().cost;
        if total >= SCORED_TOTAL.into() {
            return Some(format!(
                "the best path costs {total}, but it must cost less than {SCORED_TOTAL}"
            ));
        }
        None
    }

    fn describe(&self) -> String {
        format!("{}x{} map", self.map.rows(), self.map.cols())
    }

    fn size(&self) -> usize {
        self.map.rows() * self.map.cols()
    }

    fn redraw(&self, draws: &mut Draws) -> Parsed {
        Ok(Box::new(DijkstrasPuzzle::new(generate::redraw(&self.map, draws)?)))
    }

    fn models(&self, seen: Behaviour) -> Vec<Model> {
        mistakes::models(self, seen)
    }

    fn pairs(&self, seen: Behaviour, wanted: Wanted) -> Vec<Model> {
        mistakes::pairs(&self.map, seen, wanted)
    }

    fn picture(&self, output: Option<&[u8]>, window: u16) -> Picture {
        let map = &self.map;
        let costs: BTreeSet<_> = map.tiles().iter().map(|tile| tile.cost).collect();
        let costs: Vec<_> = costs.into_iter().collect();
        let cost_at = |(row, col): Spot| map.cost(Cell { row: row as usize, col: col as usize });
        let scene = Scene {
            tiling: Tiling::Square,
            top_left: (0, 0),
            bottom_right: (map.rows() as i64 - 1, map.cols() as i64 - 1),
            patch: &|spot| PictureCell::costing(cost_at(spot), &costs),
            is_walled: &|_, _| false,
            marks: route::marks(map, self.best(), output),
            caption: format!(
                "Each number is the cost of leaving that tile. A best path costs {}.",
                self.route().cost
            ),
        };
        scene.crop(window)
    }
}
