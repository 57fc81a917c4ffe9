//! Shortest routes through a micromouse maze.

pub(crate) mod backtrack;
pub(crate) mod cli;
mod flood;
#[doc(hidden)]
pub(crate) mod formats;
pub(crate) mod generate;
mod maze;
pub(crate) mod parse;
#[cfg(test)]
mod tests;
#[doc(hidden)]
pub(crate) mod walls;

pub use flood::Answer;
pub use maze::{Heading, Maze, Square};

/// Finds the shortest routes from the start to the first goal that each reaches, by flood fill.
///
/// Of several, it gives the one that goes north, east, south and west by preference.
///
/// ```
/// use pathgrade_bins::micromouse::{Maze, solve};
///
/// let input = "o---o---o
/// |     G |
/// o   o   o
/// | S     |
/// o---o---o";
/// assert_eq!(solve(&Maze::read(input.as_bytes())?).to_string(), "length: 2\nroutes: 2\nmoves: NE\n");
/// # Ok::<(), pathgrade_bins::InputError>(())
/// ```
pub fn solve(maze: &Maze) -> Answer {
    flood::solve(maze)
}
