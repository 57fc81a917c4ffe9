//! A* on a grid of hexagons.

mod generate;
mod hexdist;
mod mistakes;
mod shrink;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

use pathgrade_bins::hexastar::{Cell, Map, Route, solve};
use pathgrade_bins::internal::hexastar::answer;
use pathgrade_bins::internal::random::Random;

use super::route::{self, Best, Ground};
use super::{Course, InvalidInput, Puzzle, Recipe, Simpler};
use crate::model::{Outcome, Patch, Picture, Scene, Tiling};
use crate::problem::mistake::{Behaviour, Model};
use crate::text::decode;

/// Students keep totals in an `int`, and some subtract two of them to compare.
const SCORED_TOTAL: u64 = 1_000_000_000;

pub struct Hexastar;

impl Course for Hexastar {
    fn name(&self) -> &'static str {
        "hexastar"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["hexastar"]
    }

    fn read(&self, input: &[u8], _args: &[String]) -> Result<Box<dyn Puzzle>, InvalidInput> {
        Ok(Box::new(Quest::new(Map::read(input)?)))
    }

    fn styles(&self) -> &'static [&'static str] {
        &["course", "costs", "walls", "frontier", "mixed"]
    }

    fn largest_size(&self) -> u32 {
        2000
    }

    fn generate(
        &self,
        recipe: &Recipe,
        random: &mut Random,
    ) -> Result<Box<dyn Puzzle>, InvalidInput> {
        Ok(Box::new(generate::quest(recipe, random)?))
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

/// A map, and its best route once that is asked for.
struct Quest {
    map: Map,
    route: OnceLock<Option<Route>>,
}

impl Quest {
    fn new(map: Map) -> Quest {
        Quest { map, route: OnceLock::new() }
    }

    fn route(&self) -> Option<&Route> {
        self.route.get_or_init(|| solve(&self.map)).as_ref()
    }

    fn best(&self) -> Best<'_> {
        self.route().map(|route| (route.cost.into(), &route.path[..]))
    }

    /// The costs of the passable terrain that the map has, sorted.
    fn costs_in_use(&self) -> Vec<u64> {
        let kinds = self
            .map
            .costs()
            .iter()
            .enumerate()
            .filter(|&(kind, _)| self.map.terrain().contains(&(kind as u8)));
        let costs: std::collections::BTreeSet<_> =
            kinds.filter_map(|(_, cost)| cost.map(u64::from)).collect();
        costs.into_iter().collect()
    }
}

fn says_no_path(output: &[u8]) -> bool {
    output.len() < 100 && decode(output).split_whitespace().eq(["no", "path"])
}

impl Puzzle for Quest {
    fn text(&self) -> String {
        self.map.to_string()
    }

    fn answer(&self) -> String {
        answer(self.route())
    }

    fn judge(&self, output: &[u8], golden: Option<&[u8]>) -> Outcome {
        match (says_no_path(output), self.route()) {
            (true, None) => Outcome::passed(),
            (true, Some(route)) => {
                Outcome::wrong(format!("no path was found, but one costing {} exists", route.cost))
            }
            (false, None) => {
                route::judge(&self.map, None, output, golden).noting("there is no path")
            }
            (false, Some(_)) => route::judge(&self.map, self.best(), output, golden),
        }
    }

    fn objection(&self) -> Option<String> {
        let (map, costs) = (&self.map, self.costs_in_use());
        let dearest = costs.last().copied().max(self.route().map(|route| route.cost)).unwrap_or(0);
        let objection = match costs.first() {
            _ if map.costs().len() != 4 => "the course has four kinds of terrain",
            _ if map.start() == map.target() => "the start is the target",
            _ if map.cost(map.start()).and(map.cost(map.target())).is_none() => {
                "an end is impassable"
            }
            _ if dearest >= SCORED_TOTAL => "the costs could overflow an int",
            Some(0) => "terrain that costs nothing makes any estimate by distance too high",
            Some(1) if hexdist::can_mislead(map, self.best()) => {
                "the handout's hexdist can mislead on it"
            }
            _ => return None,
        };
        Some(objection.to_owned())
    }

    fn describe(&self) -> String {
        format!("{}x{} map", self.map.rows(), self.map.cols())
    }

    fn size(&self) -> usize {
        self.map.terrain().len()
    }

    fn simpler(&self) -> Simpler {
        Box::new(shrink::simpler(&self.map).map(|map| Box::new(Quest::new(map)) as _))
    }

    fn models(&self, seen: Behaviour) -> Vec<Model> {
        mistakes::models(self, seen)
    }

    fn picture(&self, output: Option<&[u8]>, window: u16) -> Picture {
        let (map, costs) = (&self.map, self.costs_in_use());
        let cost_at =
            |(row, col): (i64, i64)| map.cost(route::cell(map, (row.into(), col.into()))?);
        let best = self.route().map_or("There is no path.".to_owned(), |route| {
            format!("A best path costs {}.", route.cost)
        });
        let scene = Scene {
            tiling: Tiling::Hexagonal,
            top_left: (0, 0),
            bottom_right: (map.rows() as i64 - 1, map.cols() as i64 - 1),
            patch: &|spot| {
                cost_at(spot).map_or(Patch::solid("#"), |cost| Patch::costing(cost.into(), &costs))
            },
            is_walled: &|_, _| false,
            marks: route::marks(map, self.best(), output),
            caption: format!(
                "Each number is the cost of entering that cell, and # is impassable. {best}"
            ),
        };
        scene.crop(window)
    }
}
