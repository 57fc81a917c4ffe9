//! The RISC-V lab: an A* search that paints its progress on a terminal.
//!
//! An output is the text form, a terminal stream, or the report of the harness that calls a
//! student's functions one by one. The argument says which line of the marking guide to judge.

mod aspect;
mod calls;
mod mistakes;
mod order;
mod screen;
#[cfg(test)]
mod tests;
mod text;

use engine::problem::mistake::{Behaviour, Model};
use engine::problem::{Author, Comparison, Course, Draws, Parsed, Puzzle, Recipe};
use model::text::decode;
use model::{Outcome, Overlay, Pending, Picture, PictureCell, Scene, Spot, Tiling};
use pathgrade_bins::internal::pathfinder::{lab_objection, random_map};
use pathgrade_bins::internal::random::{below, seeded};
use pathgrade_bins::pathfinder::{Answer, Map, solve};
use rand::Rng;

use crate::parting;
use aspect::Aspect;
use calls::HarnessReport;
use text::{PrintedAnswer, first_bad_step};

/// The result of a check. `Err` is the first fault, in a sentence.
type Checked = Result<(), String>;

pub struct Pathfinder;

impl Course for Pathfinder {
    fn name(&self) -> &'static str {
        "pathfinder"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["pathfinder"]
    }

    fn read(&self, input: &[u8], args: &[String]) -> Parsed {
        let map = Map::read(input)?;
        Ok(Box::new(PathfinderPuzzle::new(map, Aspect::from_args(args)?)))
    }

    fn styles(&self) -> &'static [&'static str] {
        &["lake", "marsh", "mixed"]
    }

    fn largest_size(&self) -> u32 {
        32
    }

    fn generate(&self, recipe: &Recipe, seed: u64) -> Parsed {
        let random = &mut seeded(seed);
        let long = (recipe.size as usize).max(2);
        let (short, percent_of_water) = match recipe.style.as_str() {
            "lake" => (long, 15),
            "marsh" => (long, 32),
            _ => (2 + below(long - 1, random), below(45, random)),
        };
        let (rows, cols) = if random.random() { (long, short) } else { (short, long) };
        let map = random_map(rows, cols, percent_of_water, random)?;
        Ok(Box::new(PathfinderPuzzle::new(map, Aspect::from_args(&recipe.args)?)))
    }
}

/// A map, and the line of the marking guide to judge on it.
struct PathfinderPuzzle {
    map: Map,
    aspect: Aspect,
    /// The reference program's answer.
    solution: Answer,
}

impl PathfinderPuzzle {
    fn new(map: Map, aspect: Aspect) -> PathfinderPuzzle {
        PathfinderPuzzle { solution: solve(&map), map, aspect }
    }

    fn cell_count(&self) -> usize {
        self.map.rows() * self.map.cols()
    }

    /// How many steps a shortest path has. `None` if there is no path.
    fn shortest_distance(&self) -> Option<usize> {
        self.solution.path.as_ref().map(|path| path.len() - 1)
    }

    fn has_path(&self) -> bool {
        self.solution.path.is_some()
    }

    fn judge_whole_program(&self, output: &[u8]) -> Outcome {
        if screen::is_stream(output) {
            screen::judge_stream(self, output)
        } else {
            text::judge(self, output)
        }
    }

    fn compare_drawing(&self) -> Comparison {
        Comparison { found: "a drawing on the terminal".to_owned(), expected: self.answer() }
    }

    /// The path and the expansions, as far as any form of output shows them.
    fn printed_answer(&self, output: &[u8]) -> Option<PrintedAnswer> {
        if let Some(report) = HarnessReport::read(output) {
            let call = report.call(Aspect::Overall.function())?;
            Some(screen::painted_answer(self, &call.strokes()))
        } else if screen::is_stream(output) {
            Some(screen::painted_answer(self, &screen::play(output).strokes))
        } else {
            PrintedAnswer::read(output).ok()
        }
    }
}

impl Puzzle for PathfinderPuzzle {
    fn text(&self) -> String {
        self.map.to_string()
    }

    fn answer(&self) -> String {
        self.solution.to_string()
    }

    fn judge(&self, output: &[u8], _golden: Option<&[u8]>) -> Outcome {
        if let Some(report) = HarnessReport::read(output) {
            report.judge(self).unwrap_or_else(Outcome::Pending)
        } else {
            self.judge_whole_program(output)
        }
    }

    fn judge_from(
        &self,
        author: Author,
        output: &[u8],
        _golden: &[u8],
    ) -> Result<Outcome, Pending> {
        if author == Author::Student {
            return Ok(self.judge_whole_program(output));
        }
        match HarnessReport::read(output) {
            Some(report) => report.judge(self),
            // An instructor's own harness may print what a whole program does.
            None if self.printed_answer(output).is_some() => Ok(self.judge_whole_program(output)),
            None => Err(calls::damaged_report()),
        }
    }

    fn compare(&self, output: &[u8]) -> Option<Comparison> {
        if let Some(report) = HarnessReport::read(output) {
            return Some(report.compare(self));
        }
        screen::is_stream(output).then(|| self.compare_drawing())
    }

    fn readable(&self, output: &[u8]) -> Option<String> {
        if HarnessReport::read(output).is_some() || screen::is_stream(output) {
            return None;
        }
        Some(decode(output))
    }

    fn objection(&self) -> Option<String> {
        if let Some(objection) = lab_objection(&self.map) {
            return Some(objection);
        }
        let mut water = self.map.water().to_vec();
        water.sort_unstable();
        let repeated = water.windows(2).find(|pair| pair[0] == pair[1])?;
        Some(format!("water cell {} is listed twice", repeated[0]))
    }

    fn describe(&self) -> String {
        format!("{}x{} map", self.map.rows(), self.map.cols())
    }

    fn size(&self) -> usize {
        self.cell_count()
    }

    fn redraw(&self, draws: &mut Draws) -> Parsed {
        let like = &self.map;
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
        let map = Map::new(rows, cols, start, goal, water)?;
        Ok(Box::new(PathfinderPuzzle::new(map, self.aspect)))
    }

    fn models(&self, seen: Behaviour) -> Vec<Model> {
        mistakes::models(self, seen)
    }

    /// Draws the map, and marks the first wrong step or else the first wrong expansion.
    fn picture(&self, output: Option<&[u8]>, window: u16) -> Picture {
        let map = &self.map;
        let printed = output.and_then(|output| self.printed_answer(output)).unwrap_or_default();
        let wrong_cell = wrong_path_cell(self, &printed).or_else(|| wrong_expansion(map, &printed));
        let mut marks = Overlay {
            start: spot(map, map.start()),
            goals: vec![spot(map, map.goal())],
            fault: wrong_cell.map(|cell| spot(map, cell)),
            ..Overlay::default()
        };
        if let Some(path) = &printed.path {
            marks.yours.push(path_spots(map, path));
        }
        if let Some(path) = &self.solution.path {
            marks.best.push(path_spots(map, path));
        }
        let scene = Scene {
            tiling: Tiling::Square,
            top_left: (0, 0),
            bottom_right: spot(map, self.cell_count() - 1),
            patch: &|at| patch(map, &printed.expanded, at),
            is_walled: &|_, _| false,
            marks,
            caption: "Each number names a cell, and ~ is water.".to_owned(),
        };
        scene.crop(window)
    }
}

const EXPANDED_SHADE: u8 = 2;
/// A printed cell number may be huge, so its row is limited to prevent overflow.
const LAST_ROW: usize = 1 << 20;

/// Where the printed path breaks a rule, or where a path that is too long leaves the shortest.
fn wrong_path_cell(puzzle: &PathfinderPuzzle, printed: &PrintedAnswer) -> Option<usize> {
    let path = printed.path.as_ref()?;
    if let Some(fault) = first_bad_step(&puzzle.map, path) {
        return path.get(fault.position).copied();
    }
    let shortest = puzzle.solution.path.as_ref()?;
    if path.len() <= shortest.len() {
        return None;
    }
    Some(path[parting(path, shortest)?])
}

fn wrong_expansion(map: &Map, printed: &PrintedAnswer) -> Option<usize> {
    let fault = order::replay(map, &printed.expanded).err()?;
    printed.expanded.get(fault.position).copied()
}

fn patch(map: &Map, expanded: &[usize], (row, col): Spot) -> PictureCell {
    let cell = row as usize * map.cols() + col as usize;
    if map.is_water(cell) {
        return PictureCell::solid("~");
    }
    let shade = if expanded.contains(&cell) { EXPANDED_SHADE } else { 0 };
    PictureCell { label: cell.to_string(), shade }
}

fn path_spots(map: &Map, path: &[usize]) -> Vec<Spot> {
    path.iter().map(|&cell| spot(map, cell)).collect()
}

fn spot(map: &Map, cell: usize) -> Spot {
    let row = (cell / map.cols()).min(LAST_ROW);
    (row as i64, (cell % map.cols()) as i64)
}
