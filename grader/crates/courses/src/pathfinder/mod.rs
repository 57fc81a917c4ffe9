//! The RISC-V lab: an A* search that paints its progress on a terminal.
//!
//! An output is the text form, a terminal stream, or the report of the harness that calls a
//! student's functions one by one. The argument says which line of the marking guide to judge.

mod aspect;
mod calls;
mod generate;
mod lists;
mod mistakes;
mod order;
mod picture;
mod screen;
mod stream;
#[cfg(test)]
mod tests;
mod text;

use pathgrade_bins::internal::pathfinder::lab_objection;
use pathgrade_bins::internal::random::seeded;
use pathgrade_bins::pathfinder::{Answer, Map, solve};

use aspect::Aspect;
use calls::HarnessReport;
use engine::problem::mistake::{Behaviour, Model};
use engine::problem::{Author, Comparison};
use engine::problem::{Course, Draws, Parsed, Puzzle, Recipe};
use model::text::decode;
use model::{Outcome, Pending, Picture};
use text::PrintedAnswer;

/// The result of a check. `Err` is the first fault, in a sentence.
type Checked = Result<(), String>;

/// The `pathfinder` assignment.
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
        let map = generate::map(recipe, &mut seeded(seed))?;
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
        if stream::is_stream(output) {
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
        } else if stream::is_stream(output) {
            Some(screen::painted_answer(self, &stream::read(output).strokes))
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
        stream::is_stream(output).then(|| self.compare_drawing())
    }

    fn readable(&self, output: &[u8]) -> Option<String> {
        if HarnessReport::read(output).is_some() || stream::is_stream(output) {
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
        Ok(Box::new(PathfinderPuzzle::new(generate::redraw(&self.map, draws)?, self.aspect)))
    }

    fn models(&self, seen: Behaviour) -> Vec<Model> {
        mistakes::models(self, seen)
    }

    fn picture(&self, output: Option<&[u8]>, window: u16) -> Picture {
        picture::draw(self, output, window)
    }
}
