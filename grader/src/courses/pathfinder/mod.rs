//! The RISC-V lab: A* that is watched on a terminal.
//!
//! An output is the text form, a terminal stream, or the report of the harness that calls a
//! student's functions one by one. The argument says which line of the marking guide to judge.

mod calls;
mod lists;
mod mistakes;
mod order;
mod pictures;
mod shrink;
mod stream;
#[cfg(test)]
mod tests;
mod text;

use pathgrade_bins::internal::pathfinder::{lab_objection, random_map};
use pathgrade_bins::internal::random::{Random, below};
use pathgrade_bins::pathfinder::{Answer, Map, solve};
use rand::Rng;

use super::{Course, InvalidInput, Puzzle, Recipe, Simpler, parting};
use crate::model::{Outcome, Overlay, Patch, Picture, Scene, Tiling};
use crate::problem::mistake::{Behaviour, Model};
use crate::text::{decode, list};
use calls::Report;
use text::Claim;

pub struct Pathfinder;

/// A line of the marking guide.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Aspect {
    BuildMap,
    IsWater,
    Manhattan,
    DrawMap,
    Expansions,
    DrawSoln,
    Overall,
    ClosedList,
    OpenList,
    SearchReturn,
    OverallReturn,
}

const ASPECTS: [(&str, Aspect); 11] = [
    ("buildMap", Aspect::BuildMap),
    ("isWater", Aspect::IsWater),
    ("manhattan", Aspect::Manhattan),
    ("drawMap", Aspect::DrawMap),
    ("expansions", Aspect::Expansions),
    ("drawSoln", Aspect::DrawSoln),
    ("overall", Aspect::Overall),
    ("closed", Aspect::ClosedList),
    ("open", Aspect::OpenList),
    ("aStar", Aspect::SearchReturn),
    ("pathFinder", Aspect::OverallReturn),
];

fn aspect(args: &[String]) -> Result<Aspect, InvalidInput> {
    let known =
        ASPECTS.iter().find(|(name, _)| matches!(args, [arg] if arg.eq_ignore_ascii_case(name)));
    let unknown = || {
        InvalidInput(format!(
            "pathfinder is judged on one of {}",
            list(ASPECTS.map(|(name, _)| name), usize::MAX)
        ))
    };
    if args.is_empty() { Ok(Aspect::Overall) } else { Ok(known.ok_or_else(unknown)?.1) }
}

impl Course for Pathfinder {
    fn name(&self) -> &'static str {
        "pathfinder"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["pathfinder"]
    }

    fn read(&self, input: &[u8], args: &[String]) -> Result<Box<dyn Puzzle>, InvalidInput> {
        Ok(Box::new(Lab::new(Map::read(input)?, aspect(args)?)))
    }

    fn styles(&self) -> &'static [&'static str] {
        &["lake", "marsh", "mixed"]
    }

    fn largest_size(&self) -> u32 {
        32
    }

    fn generate(
        &self,
        recipe: &Recipe,
        random: &mut Random,
    ) -> Result<Box<dyn Puzzle>, InvalidInput> {
        let long = (recipe.size as usize).max(2);
        let (short, water) = match recipe.style.as_str() {
            "lake" => (long, 15),
            "marsh" => (long, 32),
            _ => (2 + below(long - 1, random), below(45, random)),
        };
        let (rows, cols) = if random.random() { (long, short) } else { (short, long) };
        Ok(Box::new(Lab::new(random_map(rows, cols, water, random)?, aspect(&recipe.args)?)))
    }
}

struct Lab {
    map: Map,
    aspect: Aspect,
    best: Answer,
}

impl Lab {
    fn new(map: Map, aspect: Aspect) -> Lab {
        Lab { best: solve(&map), map, aspect }
    }

    fn cells(&self) -> usize {
        self.map.rows() * self.map.cols()
    }

    /// The path and the expansions, as far as any form of output shows them.
    fn claim(&self, output: &[u8]) -> Option<Claim> {
        let painted = |strokes: &[stream::Stroke]| pictures::claim(self, strokes);
        match Report::read(output) {
            Some(report) => {
                Some(painted(&stream::read(report.call("pathFinder")?.stream.as_bytes()).strokes))
            }
            None if stream::is_one(output) => Some(painted(&stream::read(output).strokes)),
            None => Claim::read(output).ok(),
        }
    }
}

impl Puzzle for Lab {
    fn text(&self) -> String {
        self.map.to_string()
    }

    fn answer(&self) -> String {
        self.best.to_string()
    }

    fn judge(&self, output: &[u8], _golden: Option<&[u8]>) -> Outcome {
        match Report::read(output) {
            Some(report) => report.judge(self),
            None if stream::is_one(output) => pictures::judge_stream(self, output),
            None => text::judge(self, output),
        }
    }

    fn readable(&self, output: &[u8]) -> Option<String> {
        let is_raw = Report::read(output).is_some() || stream::is_one(output);
        (!is_raw).then(|| decode(output))
    }

    fn objection(&self) -> Option<String> {
        let mut water = self.map.water().to_vec();
        water.sort_unstable();
        let repeated = water.windows(2).find(|pair| pair[0] == pair[1]);
        lab_objection(&self.map)
            .or_else(|| Some(format!("water cell {} is listed twice", repeated?[0])))
    }

    fn describe(&self) -> String {
        format!("{}x{} map", self.map.rows(), self.map.cols())
    }

    fn size(&self) -> usize {
        self.cells()
    }

    fn simpler(&self) -> Simpler {
        let aspect = self.aspect;
        Box::new(shrink::simpler(&self.map).map(move |map| Box::new(Lab::new(map, aspect)) as _))
    }

    fn models(&self, seen: Behaviour) -> Vec<Model> {
        mistakes::models(self, seen)
    }

    fn picture(&self, output: Option<&[u8]>, window: u16) -> Picture {
        let (map, cols) = (&self.map, self.map.cols());
        let spot = |&cell: &usize| ((cell / cols).min(1 << 20) as i64, (cell % cols) as i64);
        let trail = |path: &Vec<usize>| path.iter().map(spot).collect();
        let claim = output.and_then(|output| self.claim(output)).unwrap_or_default();
        let bad_step = claim.path.as_ref().and_then(|path| {
            let step = text::bad_step(map, path).map(|(step, _)| step);
            let best = self.best.path.as_ref().filter(|best| best.len() < path.len());
            path.get(step.or_else(|| parting(path, best?))?).copied()
        });
        let bad_expansion = || {
            claim
                .expanded
                .get(order::replay(map, &claim.expanded).err()?.0)
                .copied()
                .filter(|_| output.is_some())
        };
        let patch = |(row, col): (i64, i64)| match row as usize * cols + col as usize {
            cell if map.is_water(cell) => Patch::solid("~"),
            cell => Patch {
                label: cell.to_string(),
                shade: 2 * u8::from(claim.expanded.contains(&cell)),
            },
        };
        let scene = Scene {
            tiling: Tiling::Square,
            top_left: (0, 0),
            bottom_right: spot(&(self.cells() - 1)),
            patch: &patch,
            is_walled: &|_, _| false,
            marks: Overlay {
                start: spot(&map.start()),
                goals: vec![spot(&map.goal())],
                yours: claim.path.iter().map(trail).collect(),
                best: self.best.path.iter().map(trail).collect(),
                fault: bad_step.or_else(bad_expansion).as_ref().map(spot),
            },
            caption: "Each number names a cell, and ~ is water.".to_owned(),
        };
        scene.crop(window)
    }
}
