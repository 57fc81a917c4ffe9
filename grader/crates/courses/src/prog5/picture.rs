//! A maze with a shortest path for one query. An output holds counts, so it has no path to draw.

use std::collections::HashMap;

use pathgrade_bins::prog5::Maze;

use super::Prog5Puzzle;
use super::judge::{AnswerLine, count_fault, path_fault};
use super::shortest_paths::ShortestPaths;
use model::{Overlay, Picture, PictureCell, Scene, Spot, Tiling};

/// Draws the first query that `output` answers wrongly, or else the first query.
pub fn draw(puzzle: &Prog5Puzzle, output: Option<&[u8]>, window: u16) -> Picture {
    let maze = &puzzle.maze;
    let node_at: HashMap<Spot, usize> =
        (0..maze.points().len()).map(|node| (spot(maze, node), node)).collect();
    let (top_left, bottom_right) = corners(maze);
    let index = output.and_then(|output| first_wrong_query(puzzle, output)).unwrap_or(0);

    let mut marks = Overlay { start: top_left, ..Overlay::default() };
    let mut caption = "Each number names a node.".to_owned();
    if let Some(&query) = maze.queries().get(index) {
        let path = ShortestPaths::new(maze, query).one_path();
        marks.start = spot(maze, query.start);
        marks.goals = vec![spot(maze, query.end)];
        marks.best = vec![path.into_iter().map(|node| spot(maze, node)).collect()];
        let number = index + 1;
        caption +=
            &format!(" This is query {number}, from node {} to node {}.", query.start, query.end);
    }
    let scene = Scene {
        tiling: Tiling::Square,
        top_left,
        bottom_right,
        patch: &|at| match node_at.get(&at) {
            Some(node) => PictureCell { label: node.to_string(), shade: 0 },
            None => PictureCell::solid("#"),
        },
        is_walled: &|a, b| match (node_at.get(&a), node_at.get(&b)) {
            (Some(&a), Some(&b)) => maze.neighbours(a).all(|next| next != b),
            (None, None) => false,
            _ => true,
        },
        marks,
        caption,
    };
    scene.crop(window)
}

fn first_wrong_query(puzzle: &Prog5Puzzle, output: &[u8]) -> Option<usize> {
    let printed = AnswerLine::read_all(output)?;
    let reference = puzzle.reference_lines();
    for (index, (line, reference)) in printed.iter().zip(&reference).enumerate() {
        let query = puzzle.maze.queries()[index];
        if path_fault(puzzle, query, line, reference).is_some()
            || count_fault(puzzle, query, line, reference).is_some()
        {
            return Some(index);
        }
    }
    None
}

fn spot(maze: &Maze, node: usize) -> Spot {
    let point = maze.points()[node];
    (i64::from(point.y), i64::from(point.x))
}

/// The top left and bottom right corners of the smallest box that holds every node.
fn corners(maze: &Maze) -> (Spot, Spot) {
    let rows = maze.points().iter().map(|point| i64::from(point.y));
    let cols = maze.points().iter().map(|point| i64::from(point.x));
    let top_left = (rows.clone().min().unwrap_or(0), cols.clone().min().unwrap_or(0));
    let bottom_right = (rows.max().unwrap_or(0), cols.max().unwrap_or(0));
    (top_left, bottom_right)
}
