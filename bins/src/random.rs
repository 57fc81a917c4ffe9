//! Random numbers and mazes that a seed fixes on every machine.

use rand::{Rng, SeedableRng};

/// The generator behind every seed. Sample `u32` or `u64` from it: `usize` varies by machine.
pub type Random = rand_chacha::ChaCha8Rng;

/// The generator that `seed` names.
pub fn seeded(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

/// A number in `0..limit`.
pub fn below(limit: usize, random: &mut Random) -> usize {
    random.random_range(0..limit as u32) as usize
}

/// Unlike `rand`'s own, it is sure to stay the same from one release to the next.
pub fn shuffle<T>(items: &mut [T], random: &mut Random) {
    (1..items.len()).rev().for_each(|last| items.swap(last, below(last + 1, random)));
}

/// The passages of a random maze.
///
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
