//! Random mazes.

use std::collections::HashSet;

use super::Maze;
use crate::InputError;
use crate::random::Random;
use crate::spanning::passages;

/// Every cell can be reached. With no loops there is one route to each, and with 100% no inner wall.
pub fn random_maze(
    width: usize,
    height: usize,
    percent_of_loops: u32,
    random: &mut Random,
) -> Result<Maze, InputError> {
    let open_floor = Maze::new(width, height, |_, _| false)?;
    let open: HashSet<_> = passages(width, height, percent_of_loops, random).into_iter().collect();
    Maze::new(width, height, |from, heading| {
        let [a, b] = [from, open_floor.step(from, heading).unwrap_or(from)]
            .map(|square| square.y * width + square.x);
        !open.contains(&(a.min(b), a.max(b)))
    })
}
