//! Wall following: keep one hand on the wall, and hope that it leads to the goal.

use std::collections::HashSet;

use super::{Heading, Maze, Square};

#[derive(Clone, Copy)]
pub enum Hand {
    Left,
    Right,
}

pub struct Walk {
    pub moves: Vec<Heading>,
    pub visited: HashSet<Square>,
    /// If not, it came to a cell facing a way that it had faced there before, and would circle for ever.
    pub has_arrived: bool,
}

/// The mouse begins facing north.
pub fn follow(maze: &Maze, hand: Hand) -> Walk {
    let turns = match hand {
        Hand::Left => [3, 0, 1, 2],
        Hand::Right => [1, 0, 3, 2],
    };
    let (mut at, mut facing) = (maze.start(), Heading::North);
    let (mut moves, mut seen) = (Vec::new(), HashSet::new());
    while seen.insert((at, facing)) && !maze.is_goal(at) {
        let mut ways = turns.into_iter().map(|turn| facing.turned(turn));
        let Some(way) = ways.find_map(|heading| Some((maze.step(at, heading)?, heading))) else {
            break;
        };
        (at, facing) = way;
        moves.push(facing);
    }
    let visited = seen.into_iter().map(|(square, _)| square).collect();
    Walk { moves, visited, has_arrived: maze.is_goal(at) }
}
