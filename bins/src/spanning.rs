//! The passages of a random maze.

use rand::Rng;

use crate::random::{Random, shuffle};

/// A spanning tree by Kruskal's algorithm, with some of the other passages put back.
/// Cells are numbered row by row, and the lower number comes first in each pair.
pub fn passages(
    width: usize,
    height: usize,
    percent_of_loops: u32,
    random: &mut Random,
) -> Vec<(usize, usize)> {
    let cells = width * height;
    let across = (0..cells).filter(|cell| (cell + 1) % width != 0).map(|cell| (cell, cell + 1));
    let mut walls: Vec<_> = across.chain((width..cells).map(|cell| (cell - width, cell))).collect();
    shuffle(&mut walls, random);
    let mut leader: Vec<_> = (0..cells).collect();
    walls.retain(|&(a, b)| {
        let [a, b] = [a, b].map(|mut cell| {
            while leader[cell] != cell {
                leader[cell] = leader[leader[cell]];
                cell = leader[cell];
            }
            cell
        });
        leader[a] = b;
        a != b || random.random_ratio(percent_of_loops, 100)
    });
    walls
}
