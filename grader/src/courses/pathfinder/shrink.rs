//! Simpler maps to try in place of one that a program fails: fewer cells, less water, then ends
//! nearer their corners.

use pathgrade_bins::pathfinder::Map;

use crate::courses::shrink::{Cut, Edits, bands, towards};

#[derive(Clone)]
struct Draft {
    is_water: Vec<Vec<bool>>,
    ends: [(usize, usize); 2],
}

pub fn simpler(map: &Map) -> impl Iterator<Item = Map> + use<> {
    let (rows, cols) = (map.rows(), map.cols());
    let is_water = (0..rows)
        .map(|row| (0..cols).map(|col| map.is_water(row * cols + col)).collect())
        .collect();
    let ends = [map.start(), map.goal()].map(|cell| (cell / cols, cell % cols));
    let mut edits = Edits::of(Draft { is_water, ends });
    for cut in Cut::all(rows, cols) {
        edits.add(move |draft| {
            cut.apply(&mut draft.is_water);
            draft.ends = draft.ends.map(|end| cut.follow(end, &draft.is_water));
        });
    }
    let water = map.water();
    for band in std::iter::once(0..water.len()).chain(bands(water.len()).map(|(_, band)| band)) {
        let drained = water[band].to_vec();
        edits.add(move |draft| {
            drained.iter().for_each(|cell| draft.is_water[cell / cols][cell % cols] = false)
        });
    }
    for (end, corner) in [(0, (0, 0)), (1, (rows - 1, cols - 1))] {
        towards(ends[end], corner)
            .for_each(|place| edits.add(move |draft| draft.ends[end] = place));
    }
    edits.each().filter_map(|Draft { is_water, ends }| {
        let (cols, cells) = (is_water[0].len(), is_water.concat());
        let [start, goal] = ends.map(|(row, col)| row * cols + col);
        // Descending, so that a program that needs its water sorted still fails.
        let water =
            (0..cells.len()).rev().filter(|&cell| cells[cell] && cell != start && cell != goal);
        Map::new(is_water.len(), cols, start, goal, water.collect()).ok()
    })
}
