//! The mistakes that students make in the lab, each with the sign that it leaves.

use engine::problem::mistake::{Behaviour, Fit, Mistake, Model};
use pathgrade_bins::internal::pathfinder::Colour;
use pathgrade_bins::pathfinder::Map;

use super::calls::{Call, CallFault, HarnessReport};
use super::screen::{self, Stroke};
use super::text::PrintedAnswer;
use super::{Aspect, PathfinderPuzzle, order};
use crate::common_mistakes;

static CELLS_DRAWN_2X2: Mistake = Mistake::exact(
    "cells-drawn-2x2",
    "You paint each cell as a 2x2 block. For GLIR_PrintRect, a height and width of 0 mean one cell.",
);
static WRAPS_AROUND_EDGE: Mistake = Mistake::exact(
    "wraps-around-edge",
    "You step from the end of one row to the start of the next. Check the column, not only the cell's number.",
);
static SIGNED_MANHATTAN: Mistake = Mistake::exact(
    "signed-manhattan",
    "Your Manhattan distance lets a difference be negative. Take the absolute value of each of the two differences.",
);
static REGISTER_NOT_RESTORED: Mistake = Mistake::exact(
    "register-not-restored",
    "Your function gives the right result, but changes a register that it must save and restore.",
);
static ENDS_NOT_REDRAWN: Mistake = Mistake::exact(
    "ends-not-redrawn",
    "You do not paint the start and the goal again at the end. You must do that even when there is no path.",
);
static VISITING_ORDER: Mistake = Mistake::exact(
    "visiting-order",
    "Your search is a correct A*, but the lab asks you to visit neighbours in the order left, right, top, bottom.",
);
static BUFFER_NOT_CLEARED: Mistake = Mistake::exact(
    "buffer-not-cleared",
    "You mark the water, but do not write the rest of the buffer. The buffer is not filled with zeros when you get it.",
);
static ESTIMATE_IGNORED: Mistake = Mistake::exact(
    "estimate-ignored",
    "You expand cells in order of g alone, as a breadth-first search does. A* expands them in order of f = g + h.",
);
static GOAL_EXPANDED: Mistake = Mistake::exact(
    "goal-expanded",
    "You list the goal as expanded. The search should stop when it takes the goal from the open list.",
);
static NO_PATH_MISHANDLED: Mistake = Mistake::condition(
    "no-path-mishandled",
    "when there is no path",
    "Check what happens when the open list becomes empty.",
);

/// How well each model of a mistake fits what a program did on `puzzle`.
pub fn models(puzzle: &PathfinderPuzzle, seen: Behaviour) -> Vec<Model> {
    let run = LabRun::new(puzzle, seen);
    let clobbers = matches!(run.call_fault, Some(CallFault::RegistersNotRestored(_)));
    let has_other_order = matches!(run.call_fault, Some(CallFault::OtherVisitingOrder));
    let mut models = vec![
        CELLS_DRAWN_2X2.fits(run.fit_of_2x2_cells()),
        WRAPS_AROUND_EDGE.fits(run.fit_of_wrapping()),
        SIGNED_MANHATTAN.fits(seen.if_failed(run.has_signed_manhattan())),
        REGISTER_NOT_RESTORED.fits(seen.if_failed(clobbers)),
        VISITING_ORDER.fits(seen.if_failed(has_other_order)),
        ENDS_NOT_REDRAWN.fits(run.fit_of_ends_not_redrawn()),
        BUFFER_NOT_CLEARED.fits(seen.if_failed(run.has_uncleared_buffer())),
        ESTIMATE_IGNORED.fits(seen.fit(run.is_breadth_first())),
        GOAL_EXPANDED.fits(seen.if_failed(run.expands_the_goal_last())),
        NO_PATH_MISHANDLED.fits(seen.if_failed(!puzzle.has_path())),
    ];
    models.extend(common_mistakes::models(seen, puzzle));
    models
}

/// What a program did on one puzzle.
struct LabRun<'a> {
    puzzle: &'a PathfinderPuzzle,
    seen: Behaviour<'a>,
    /// `None` for a whole program, which runs without the harness.
    report: Option<HarnessReport>,
    /// What the report shows to be wrong with the judged function.
    call_fault: Option<CallFault>,
    /// A whole program's answer, if it can be read.
    printed: Option<PrintedAnswer>,
}

impl<'a> LabRun<'a> {
    fn new(puzzle: &'a PathfinderPuzzle, seen: Behaviour<'a>) -> Self {
        let report = HarnessReport::read(seen.printed);
        let call_fault = report.as_ref().and_then(|report| report.fault(puzzle));
        let printed = if report.is_none() { puzzle.printed_answer(seen.printed) } else { None };
        LabRun { puzzle, seen, report, call_fault, printed }
    }

    /// The call of the function that `aspect` judges.
    fn call(&self, aspect: Aspect) -> Option<&Call> {
        self.report.as_ref()?.call(aspect.function())
    }

    /// What the function that `aspect` judges painted.
    fn strokes(&self, aspect: Aspect) -> Vec<Stroke> {
        self.call(aspect).map(Call::strokes).unwrap_or_default()
    }

    fn has_no_right_result(&self) -> bool {
        matches!(self.call_fault, Some(CallFault::NoRightResult { .. }))
    }

    /// Whether the puzzle judges `aspect`, and the call has rows of values that all pass `test`.
    fn every_row(&self, aspect: Aspect, test: impl Fn(&[i64]) -> bool) -> bool {
        let Some(call) = self.call(aspect) else { return false };
        self.puzzle.aspect == aspect
            && !call.values.is_empty()
            && call.values.iter().all(|row| test(row))
    }

    fn fit_of_2x2_cells(&self) -> Fit {
        match self.seen.if_failed(has_2x2_block(&self.strokes(self.puzzle.aspect))) {
            // On the last row or column, the terminal clips the block.
            Fit::Contradicts if has_2x2_block(&self.strokes(Aspect::Overall)) => Fit::Expects,
            fit => fit,
        }
    }

    fn fit_of_wrapping(&self) -> Fit {
        match self.seen.if_failed(self.has_wrapped_parent() || self.has_wrapped_step()) {
            // The search may have wrapped there, although its path does not.
            Fit::Contradicts if self.reaches_a_side() => Fit::Expects,
            fit => fit,
        }
    }

    fn has_wrapped_parent(&self) -> bool {
        let Some(call) = self.call(Aspect::ClosedList) else { return false };
        let mut entries = call.lists.closed.iter().enumerate();
        entries.any(|(cell, entry)| wraps(&self.puzzle.map, cell as i64, entry.parent))
    }

    fn has_wrapped_step(&self) -> bool {
        let mut steps = self.printed_path().windows(2);
        steps.any(|step| wraps(&self.puzzle.map, step[0] as i64, step[1] as i64))
    }

    /// Whether the path or an expanded cell is in the first or the last column.
    fn reaches_a_side(&self) -> bool {
        let Some(printed) = &self.printed else { return false };
        let cols = self.puzzle.map.cols();
        let mut cells = printed.expanded.iter().chain(self.printed_path());
        cells.any(|cell| cell % cols == 0 || cell % cols == cols - 1)
    }

    /// Empty if there is none.
    fn printed_path(&self) -> &[usize] {
        self.printed.as_ref().and_then(|printed| printed.path.as_deref()).unwrap_or_default()
    }

    fn has_signed_manhattan(&self) -> bool {
        self.has_no_right_result()
            && self.every_row(Aspect::Manhattan, |row| is_signed_distance(&self.puzzle.map, row))
    }

    fn has_uncleared_buffer(&self) -> bool {
        self.every_row(Aspect::BuildMap, |row| is_marked_or_stale(&self.puzzle.map, row))
    }

    fn fit_of_ends_not_redrawn(&self) -> Fit {
        match self.seen.if_failed(self.has_no_right_result() && self.is_right_with_ends_redrawn()) {
            // With no path the ends are all there is to draw, so any failure looks like this one.
            Fit::Predicts if !self.puzzle.has_path() => Fit::Expects,
            fit => fit,
        }
    }

    fn is_right_with_ends_redrawn(&self) -> bool {
        let map = &self.puzzle.map;
        let mut strokes = self.strokes(self.puzzle.aspect);
        for (cell, colour) in [(map.start(), Colour::Red), (map.goal(), Colour::Yellow)] {
            let colour = colour as u16;
            strokes.push(Stroke { row: cell / map.cols(), col: cell % map.cols(), colour });
        }
        match self.puzzle.aspect {
            Aspect::DrawSoln => screen::check_solution(self.puzzle, &strokes).is_ok(),
            Aspect::Overall => screen::check_overall(self.puzzle, &strokes).is_ok(),
            _ => false,
        }
    }

    /// Whether the path is right, and cells are expanded in order of distance from the start.
    fn is_breadth_first(&self) -> bool {
        let Some(printed) = &self.printed else { return false };
        let map = &self.puzzle.map;
        if printed.check_path(self.puzzle).is_err() || printed.expanded.contains(&map.goal()) {
            return false;
        }
        let distances = order::distances(map);
        let mut previous = 0;
        for &cell in &printed.expanded {
            match distances.get(cell) {
                Some(&Some(distance)) if distance >= previous => previous = distance,
                _ => return false,
            }
        }
        true
    }

    /// Whether the expansions are right except that they end with the goal.
    fn expands_the_goal_last(&self) -> bool {
        let Some(printed) = &self.printed else { return false };
        let Some((&last, before)) = printed.expanded.split_last() else { return false };
        last == self.puzzle.map.goal() && order::replay(&self.puzzle.map, before).is_ok()
    }
}

/// Whether the strokes draw the top and then the left side of a 2x2 rectangle.
fn has_2x2_block(strokes: &[Stroke]) -> bool {
    strokes.windows(4).any(|four| {
        let corner = four[0];
        let right = Stroke { col: corner.col + 1, ..corner };
        let below = Stroke { row: corner.row + 1, ..corner };
        four == [corner, right, corner, below]
    })
}

/// Whether two cells have consecutive numbers, but are in different rows.
fn wraps(map: &Map, a: i64, b: i64) -> bool {
    let cols = map.cols() as i64;
    a >= 0 && b >= 0 && a.abs_diff(b) == 1 && a / cols != b / cols
}

/// Whether a call of `manhattan` returned the sum of the two differences, each with either sign.
fn is_signed_distance(map: &Map, row: &[i64]) -> bool {
    let &[from, to, returned] = row else { return false };
    let cols = map.cols() as i64;
    let down = (from / cols).saturating_sub(to / cols);
    let across = from % cols - to % cols;
    let size = returned.unsigned_abs();
    size == down.abs_diff(across) || size == down.abs_diff(-across)
}

/// Whether an element of the buffer is 1 for water, or neither 0 nor 1 for grass.
fn is_marked_or_stale(map: &Map, row: &[i64]) -> bool {
    let &[cell, value] = row else { return false };
    if map.is_water(cell as usize) { value == 1 } else { value != 0 && value != 1 }
}
