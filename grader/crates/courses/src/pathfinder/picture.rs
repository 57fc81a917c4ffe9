//! A map with the printed path, a shortest path, and the cells that were expanded.

use pathgrade_bins::pathfinder::Map;

use super::text::{PrintedAnswer, first_bad_step};
use super::{PathfinderPuzzle, order};
use crate::parting;
use model::{Overlay, Picture, PictureCell, Scene, Spot, Tiling};

const EXPANDED_SHADE: u8 = 2;
/// A printed cell number may be huge, so its row is limited to prevent overflow.
const LAST_ROW: usize = 1 << 20;

/// Draws the map, and marks the first wrong step or else the first wrong expansion.
pub fn draw(puzzle: &PathfinderPuzzle, output: Option<&[u8]>, window: u16) -> Picture {
    let map = &puzzle.map;
    let printed = output.and_then(|output| puzzle.printed_answer(output)).unwrap_or_default();
    let wrong_cell = wrong_path_cell(puzzle, &printed).or_else(|| wrong_expansion(map, &printed));
    let mut marks = Overlay {
        start: spot(map, map.start()),
        goals: vec![spot(map, map.goal())],
        fault: wrong_cell.map(|cell| spot(map, cell)),
        ..Overlay::default()
    };
    if let Some(path) = &printed.path {
        marks.yours.push(path_spots(map, path));
    }
    if let Some(path) = &puzzle.solution.path {
        marks.best.push(path_spots(map, path));
    }
    let scene = Scene {
        tiling: Tiling::Square,
        top_left: (0, 0),
        bottom_right: spot(map, puzzle.cell_count() - 1),
        patch: &|at| patch(map, &printed.expanded, at),
        is_walled: &|_, _| false,
        marks,
        caption: "Each number names a cell, and ~ is water.".to_owned(),
    };
    scene.crop(window)
}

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
