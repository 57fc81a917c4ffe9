//! Shortest routes through a micromouse maze.

pub(crate) mod backtrack;
pub(crate) mod cli;
#[doc(hidden)]
pub(crate) mod formats;
pub(crate) mod maze;
pub(crate) mod parse;
#[cfg(test)]
mod tests;
#[doc(hidden)]
pub(crate) mod walls;

use std::fmt::{self, Display};

use num_bigint::BigUint;

pub use maze::{Heading, Maze, Square};

/// What a search found. It prints in the program's output format.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    /// One shortest route, or `None` if there is none.
    pub moves: Option<Vec<Heading>>,
    routes: BigUint,
}

impl Answer {
    /// The number of shortest routes, in decimal: it can outgrow every integer type.
    pub fn routes(&self) -> String {
        self.routes.to_string()
    }
}

impl Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(moves) = &self.moves else {
            return f.write_str("length: none\nroutes: 0\nmoves: none\n");
        };
        let letters: String = moves.iter().map(Heading::to_string).collect();
        writeln!(f, "length: {}\nroutes: {}", moves.len(), self.routes)?;
        writeln!(f, "{}", format!("moves: {letters}").trim_end())
    }
}

/// Every cell's distance from the goal, which a mouse then walks down.
struct Flood {
    /// By [`Maze::index`].
    pub distances: Vec<Option<u32>>,
    /// The cells that it reached, nearest to a goal first.
    pub reached: Vec<Square>,
}

/// Spreads from the goals for up to `depth` moves, around the cells that are `is_blocked`.
fn flood(maze: &Maze, depth: u32, is_blocked: impl Fn(usize) -> bool) -> Flood {
    let mut flood =
        Flood { distances: vec![None; maze.walls.len()], reached: maze.goals().to_vec() };
    flood.reached.iter().for_each(|&goal| flood.distances[maze.index(goal)] = Some(0));
    let mut taken = 0;
    while let Some(&square) = flood.reached.get(taken) {
        taken += 1;
        let Some(distance) =
            flood.distances[maze.index(square)].filter(|&distance| distance < depth)
        else {
            break;
        };
        for next in Heading::ALL.into_iter().filter_map(|heading| maze.step(square, heading)) {
            if flood.distances[maze.index(next)].is_none() && !is_blocked(maze.index(next)) {
                flood.distances[maze.index(next)] = Some(distance + 1);
                flood.reached.push(next);
            }
        }
    }
    flood
}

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
    let Flood { distances, reached } = flood(maze, u32::MAX, |_| false);
    let downhill = |from: Square| {
        let nearer = distances[maze.index(from)].and_then(|distance| distance.checked_sub(1));
        let moves = Heading::ALL
            .into_iter()
            .filter_map(move |heading| Some((heading, maze.step(from, heading)?)));
        let distances = &distances;
        moves.filter(move |&(_, to)| nearer.is_some() && distances[maze.index(to)] == nearer)
    };
    // A cell has as many shortest routes as the cells one move nearer have between them.
    let mut routes = vec![BigUint::ZERO; distances.len()];
    for square in reached {
        let onward: BigUint = downhill(square).map(|(_, to)| &routes[maze.index(to)]).sum();
        routes[maze.index(square)] = onward + u8::from(maze.is_goal(square));
    }
    let start = maze.index(maze.start());
    let walk = std::iter::successors(downhill(maze.start()).next(), |&(_, at)| downhill(at).next());
    Answer {
        moves: distances[start].map(|_| walk.map(|(heading, _)| heading).collect()),
        routes: routes.swap_remove(start),
    }
}
