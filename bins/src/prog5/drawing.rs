//! Turns a maze drawn as in the handout into nodes, edges and queries.

use std::io::Read;

use super::{Maze, Point, Query};
use crate::error::{InputError, Place};
use crate::text::{decode, quote};

const MAX_BYTES: u64 = 64 << 20;

/// Reads a drawing in which `.` is floor, `s` a start, `e` an end, and `#` or a space is wall.
///
/// A character's column and line, from 0, are its x and y. Nodes are numbered in reading order, and
/// in that order the first `s` goes with the first `e`, the second with the second, and so on.
pub fn from_drawing(drawing: &str) -> Result<Maze, InputError> {
    let mut maze = Maze::empty();
    let (mut starts, mut ends) = (Vec::new(), Vec::new());
    let drawing = drawing.replace("\r\n", "\n");
    for (y, line) in (0..i32::MAX).zip(drawing.split(['\n', '\r'])) {
        for (x, symbol) in (0..i32::MAX).zip(line.trim_end().chars()) {
            let place = Place { line: y as u64 + 1, column: x as u64 + 1 };
            match symbol.to_ascii_lowercase() {
                '#' | ' ' => continue,
                '.' => {}
                's' => starts.push(maze.points().len()),
                'e' => ends.push(maze.points().len()),
                _ => {
                    let found = quote(&symbol.to_string());
                    let message = format!("expected one of # . s e or a space, found {found}");
                    return Err(place.error(message));
                }
            }
            maze.add_node(Point { x, y }).map_err(|error| error.at(place))?;
        }
    }
    if maze.points().is_empty() {
        return Err(InputError::new("expected a drawing with some floor (. s e), found none"));
    }
    if starts.len() != ends.len() {
        let (starts, ends) = (starts.len(), ends.len());
        let message = format!("expected an e for each s, found {starts} s and {ends} e");
        return Err(InputError::new(message));
    }

    join_neighbours(&mut maze)?;
    for (start, end) in starts.into_iter().zip(ends) {
        maze.add_query(Query { start, end })?;
    }
    Ok(maze)
}

/// Joins each node to those on its right and below it. The nodes must be in reading order.
fn join_neighbours(maze: &mut Maze) -> Result<(), InputError> {
    for node in 0..maze.points().len() {
        let Point { x, y } = maze.points()[node];
        for wanted in [(y, x + 1), (y + 1, x)] {
            if let Ok(next) =
                maze.points().binary_search_by_key(&wanted, |point| (point.y, point.x))
            {
                maze.add_edge(node, next)?;
            }
        }
    }
    Ok(())
}

pub(super) fn read_drawing(input: impl Read) -> Result<Maze, InputError> {
    let mut bytes = Vec::new();
    input.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(InputError::unreadable)?;
    if bytes.len() as u64 > MAX_BYTES {
        let limit = MAX_BYTES >> 20;
        return Err(InputError::new(format!(
            "expected a drawing of at most {limit} MiB, found more"
        )));
    }
    from_drawing(&decode(&bytes))
}
