//! A maze with the printed route and a shortest route.

use pathgrade_bins::micromouse::{Heading, Maze, Square};

use super::MicromousePuzzle;
use super::judge::{PrintedAnswer, moves_fault, walk};
use crate::parting;
use model::{Overlay, Picture, PictureCell, Scene, Spot, Tiling};

/// Draws the maze with north at the top, and marks where the printed route goes wrong.
pub fn draw(puzzle: &MicromousePuzzle, output: Option<&[u8]>, window: u16) -> Picture {
    let maze = &puzzle.maze;
    let mut marks = Overlay {
        start: spot(maze, maze.start()),
        goals: maze.goals().iter().map(|&goal| spot(maze, goal)).collect(),
        ..Overlay::default()
    };
    if let Some(moves) = &puzzle.solution().moves {
        marks.best.push(route_spots(maze, moves));
    }
    if let Some(moves) = output.and_then(printed_moves) {
        marks.yours.push(route_spots(maze, &moves));
        marks.fault = first_wrong_square(puzzle, &moves).map(|square| spot(maze, square));
    }
    let scene = Scene {
        tiling: Tiling::Square,
        top_left: (0, 0),
        bottom_right: (top_y(maze), maze.width() as i64 - 1),
        patch: &|_| PictureCell::default(),
        is_walled: &|from, to| has_wall_between(maze, from, to),
        marks,
        caption: format!("North is up. Shortest routes: {}.", puzzle.solution().routes()),
    };
    Picture { top_number: Some(top_y(maze)), ..scene.crop(window) }
}

fn printed_moves(output: &[u8]) -> Option<Vec<Heading>> {
    PrintedAnswer::read(output).ok()?.moves
}

/// Where moves that are not a route stop, or where a route that is too long leaves the shortest.
fn first_wrong_square(puzzle: &MicromousePuzzle, moves: &[Heading]) -> Option<Square> {
    let maze = &puzzle.maze;
    let route = walk(maze, moves);
    if moves_fault(maze, moves).is_some() {
        return route.last().copied();
    }
    let shortest = walk(maze, puzzle.solution().moves.as_ref()?);
    if route.len() <= shortest.len() {
        return None;
    }
    Some(route[parting(&route, &shortest)?])
}

/// Whether a wall is between `from` and `to`, which is to the right of it or below it.
fn has_wall_between(maze: &Maze, from: Spot, to: Spot) -> bool {
    let (row, col) = from;
    let square = Square { x: col as usize, y: (top_y(maze) - row) as usize };
    let heading = if row == to.0 { Heading::East } else { Heading::South };
    maze.step(square, heading).is_none()
}

fn route_spots(maze: &Maze, moves: &[Heading]) -> Vec<Spot> {
    walk(maze, moves).into_iter().map(|square| spot(maze, square)).collect()
}

/// A picture's rows count down from the top, but a maze's y counts up from the bottom.
fn spot(maze: &Maze, square: Square) -> Spot {
    (top_y(maze) - square.y as i64, square.x as i64)
}

fn top_y(maze: &Maze) -> i64 {
    maze.height() as i64 - 1
}
