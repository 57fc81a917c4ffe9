//! Simpler maps to try in place of one that a program fails.
//!
//! Every step lowers the first of these that it changes, so shrinking ends: cells, the ends'
//! distance from their corners, the terrain numbers, and costs.

use pathgrade_bins::hexastar::{Cell, Map};

use crate::courses::shrink::{Cut, Edits, lower, towards};

#[derive(Clone)]
struct Draft {
    costs: Vec<Option<u32>>,
    grid: Vec<Vec<u8>>,
    ends: [(usize, usize); 2],
}

pub fn simpler(map: &Map) -> impl Iterator<Item = Map> + use<> {
    let (rows, cols) = (map.rows(), map.cols());
    let ends = [map.start(), map.target()].map(|cell| (cell.row, cell.col));
    let mut edits = Edits::of(Draft {
        costs: map.costs().to_vec(),
        grid: map.terrain().chunks(cols).map(<[u8]>::to_vec).collect(),
        ends,
    });
    for cut in Cut::all(rows, cols) {
        edits.add(move |draft| {
            cut.apply(&mut draft.grid);
            draft.ends = draft.ends.map(|end| cut.follow(end, &draft.grid));
        });
    }
    for (end, corner) in [(0, (0, 0)), (1, (rows - 1, cols - 1))] {
        towards(ends[end], corner)
            .for_each(|place| edits.add(move |draft| draft.ends[end] = place));
    }
    for kind in (1..map.costs().len()).map(|kind| kind as u8) {
        edits.add(move |draft| {
            draft.grid.iter_mut().flatten().filter(|at| **at == kind).for_each(|at| *at = 0)
        });
    }
    for cell in (0..rows * cols).filter(|_| rows * cols <= 36) {
        edits.add(move |draft| draft.grid[cell / cols][cell % cols] = 0);
    }
    for (kind, cost) in
        map.costs().iter().enumerate().filter(|&(kind, _)| map.terrain().contains(&(kind as u8)))
    {
        lower(cost.unwrap_or(0).into(), 1)
            .for_each(|cost| edits.add(move |draft| draft.costs[kind] = Some(cost as u32)));
    }
    edits.each().filter_map(|Draft { costs, grid, ends }| {
        let [start, target] = ends.map(|(row, col)| Cell { row, col });
        Map::new(costs, grid[0].len(), grid.concat(), start, target).ok()
    })
}
