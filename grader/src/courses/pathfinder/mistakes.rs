//! The mistakes that students make in the lab, each with the sign that it leaves.

use pathgrade_bins::internal::pathfinder::Colour;

use super::calls::{self, Report};
use super::stream::{self, Stroke};
use super::{Aspect, Lab, order, pictures};
use crate::problem::mistake::{Behaviour, Fit, Mistake, Model};

static TWO_BY_TWO: Mistake = Mistake::exact(
    "cells-drawn-2x2",
    "You paint each cell as a 2x2 block. To GLIR_PrintRect, a height and width of 0 mean one cell.",
);
static WRAPS: Mistake = Mistake::exact(
    "wraps-around-edge",
    "You step from the end of one row to the start of the next. Check the column, not only the cell's number.",
);
static SIGNED: Mistake = Mistake::exact(
    "signed-manhattan",
    "Your Manhattan distance lets a difference be negative. Each of the two needs its absolute value.",
);
static CLOBBERS: Mistake = Mistake::exact(
    "register-not-restored",
    "Your function gives the right result, but changes a register that it must save and restore.",
);
static NO_REDRAW: Mistake = Mistake::exact(
    "ends-not-redrawn",
    "You do not paint the start and the goal again at the end. That is due whether or not there is a path.",
);
static ORDER: Mistake = Mistake::exact(
    "visiting-order",
    "Your search is a right A*, but the lab asks for left, right, top, bottom.",
);
static UNCLEARED: Mistake = Mistake::exact(
    "buffer-not-cleared",
    "You mark the water, and leave the rest of the buffer as you found it. It does not come zeroed.",
);
static BREADTH_FIRST: Mistake = Mistake::exact(
    "estimate-ignored",
    "You expand cells in order of g alone, as a breadth-first search does. A* goes by f = g + h.",
);
static GOAL_EXPANDED: Mistake = Mistake::exact(
    "goal-expanded",
    "You list the goal as expanded. The search stops when the goal's turn comes.",
);
static NO_PATH: Mistake = Mistake::condition(
    "no-path-mishandled",
    "You fail only when there is no path. Look at what happens when the open list runs out.",
);

pub fn models(lab: &Lab, seen: Behaviour) -> Vec<Model> {
    let (map, cols) = (&lab.map, lab.map.cols() as i64);
    let report = Report::read(seen.printed);
    let call = |function| report.as_ref().and_then(|report| report.call(function));
    let (own, credit) =
        (call(lab.aspect.function()), report.as_ref().map(|report| report.judge(lab).credit()));
    let strokes = own.map(|call| stream::read(call.stream.as_bytes()).strokes).unwrap_or_default();
    let claim = lab.claim(seen.printed).filter(|_| report.is_none());
    let expanded = claim.as_ref().map_or(&[][..], |claim| &claim.expanded);

    let is_block = |run: &[Stroke]| {
        let Stroke { row, col, .. } = run[0];
        run[1..] == [Stroke { col: col + 1, ..run[0] }, run[0], Stroke { row: row + 1, ..run[0] }]
    };
    let is_a_wrap = |a: i64, b: i64| a >= 0 && b >= 0 && a.abs_diff(b) == 1 && a / cols != b / cols;
    let has_wrapped_parent = call("aStar").is_some_and(|call| {
        (0..).zip(&call.lists.closed).any(|(cell, entry)| is_a_wrap(cell, entry[0]))
    });
    let reached =
        [expanded, claim.as_ref().and_then(|claim| claim.path.as_deref()).unwrap_or_default()]
            .concat();
    let has_wrapped_step =
        |path: &[usize]| path.windows(2).any(|step| is_a_wrap(step[0] as i64, step[1] as i64));
    let is_signed = |values: &Vec<i64>| {
        let &[a, b, found] = &values[..] else { return false };
        let (down, across) = ((a / cols).saturating_sub(b / cols), a % cols - b % cols);
        [down, -down, down.abs()].iter().any(|down| {
            [across, -across, across.abs()]
                .iter()
                .any(|across| found.unsigned_abs() == down.abs_diff(-across))
        })
    };
    let is_stale = |values: &Vec<i64>| matches!(values[..], [cell, found] if map.is_water(cell as usize) == (found == 1) && found != 0);
    let ends = [(map.start(), Colour::Red), (map.goal(), Colour::Yellow)];
    let redrawn = ends.map(|(cell, colour)| Stroke {
        row: cell / map.cols(),
        col: cell % map.cols(),
        colour: colour as u16,
    });
    let mended = [&strokes[..], &redrawn].concat();
    let distances = order::distances(map);
    let by_g: Option<Vec<_>> = expanded.iter().map(|&cell| *distances.get(cell)?).collect();

    let is = |aspect| lab.aspect == aspect;
    let lacks_only_the_ends = credit == Some(0.0)
        && ((is(Aspect::DrawSoln) && pictures::solution(lab, &mended).is_ok())
            || (is(Aspect::Overall) && pictures::overall(lab, &mended).is_ok()));
    let mut models = vec![
        TWO_BY_TWO.fits(match seen.if_failed(strokes.windows(4).any(is_block)) {
            // On the last row or column, the terminal clips the block.
            Fit::Contradicts
                if call("pathFinder").is_some_and(|call| {
                    stream::read(call.stream.as_bytes()).strokes.windows(4).any(is_block)
                }) =>
            {
                Fit::Expects
            }
            fit => fit,
        }),
        WRAPS.fits(
            match seen.if_failed(
                has_wrapped_parent
                    || claim
                        .as_ref()
                        .and_then(|claim| claim.path.as_deref())
                        .is_some_and(has_wrapped_step),
            ) {
                Fit::Contradicts
                    if reached
                        .iter()
                        .any(|cell| [0, map.cols() - 1].contains(&(cell % map.cols()))) =>
                {
                    Fit::Expects
                }
                fit => fit,
            },
        ),
        SIGNED.fits(seen.if_failed(
            is(Aspect::Manhattan)
                && own.is_some_and(|call| {
                    credit == Some(0.0)
                        && !call.values.is_empty()
                        && call.values.iter().all(is_signed)
                }),
        )),
        CLOBBERS.fits(seen.if_failed(credit == Some(1.0 - calls::CONVENTION))),
        ORDER.fits(seen.if_failed(credit == Some(1.0 - calls::VISITING_ORDER))),
        NO_REDRAW.fits(match seen.if_failed(lacks_only_the_ends) {
            // With no path the ends are all there is to draw, so any failure looks like this one.
            Fit::Predicts if lab.best.path.is_none() => Fit::Expects,
            fit => fit,
        }),
        UNCLEARED.fits(seen.if_failed(
            is(Aspect::BuildMap)
                && own.is_some_and(|call| {
                    !call.values.is_empty() && call.values.iter().all(is_stale)
                }),
        )),
        BREADTH_FIRST.fits(seen.fit(
            claim.as_ref().is_some_and(|claim| claim.path_fault(lab).is_none())
                && by_g.is_some_and(|by_g| by_g.is_sorted())
                && !expanded.contains(&map.goal()),
        )),
        GOAL_EXPANDED.fits(seen.if_failed(expanded.split_last().is_some_and(|(&last, before)| {
            last == map.goal() && order::replay(map, before).is_ok()
        }))),
        NO_PATH.fits(seen.only_when(lab.best.path.is_none(), false)),
    ];
    models.extend(crate::courses::common_mistakes::models(seen, lab));
    models
}
