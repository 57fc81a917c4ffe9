//! Simpler mazes to try in place of one that a program fails.
//!
//! Every step lowers the first of these that it changes, so shrinking ends: queries, nodes,
//! edges, the paths' lengths, and the coordinates.

use std::collections::{BTreeSet, HashMap, HashSet};

use pathgrade_bins::prog5::{Maze, Point, Query};

use super::shortest_paths::ShortestPaths;
use crate::shrink::{Edits, bands, lower};

/// Valid mazes that are one step simpler, the largest steps first.
pub fn simpler(maze: &Maze) -> impl Iterator<Item = Maze> + use<> {
    let mut edits = Edits::of(Draft {
        points: maze.points().to_vec(),
        edges: maze.edges().collect(),
        queries: maze.queries().to_vec(),
    });
    for (_, band) in bands(maze.queries().len()) {
        edits.add(move |draft| {
            draft.queries.drain(band.clone());
        });
    }
    if let [query] = *maze.queries() {
        add_single_query_edits(&mut edits, maze, query);
    }
    for (_, band) in bands(maze.points().len()) {
        edits.add(move |draft| draft.keep_nodes(|node| !band.contains(&node)));
    }
    for axis in Axis::BOTH {
        let lines = axis.occupied_lines(maze);
        for &line in &lines {
            if line < i32::MAX && lines.contains(&(line + 1)) {
                edits.add(move |draft| draft.merge_with_next_line(axis, line));
            }
        }
    }
    for (_, band) in bands(maze.edges().count()) {
        edits.add(move |draft| {
            draft.edges.drain(band.clone());
        });
    }
    for axis in Axis::BOTH {
        let first_line = axis.occupied_lines(maze).first().map_or(0, |&line| line.max(0));
        for new_first_line in lower(first_line as u64, 1) {
            let distance = first_line - new_first_line as i32;
            edits.add(move |draft| draft.move_towards_origin(axis, distance));
        }
    }
    edits.each().filter_map(|draft| Maze::new(draft.points, draft.edges, draft.queries).ok())
}

/// Edits that remove the nodes far from the only query's path, or that shorten the path.
fn add_single_query_edits(edits: &mut Edits<Draft>, maze: &Maze, query: Query) {
    let paths = ShortestPaths::new(maze, query);
    let path = paths.one_path();
    let length = paths.length().unwrap_or(0);

    let on_path: HashSet<_> = path.iter().copied().collect();
    edits.add(move |draft| draft.keep_nodes(|node| on_path.contains(&node)));
    let distances = paths.distances;
    edits.add(move |draft| {
        draft.keep_nodes(|node| distances[node].is_some_and(|distance| distance <= length));
    });
    for new_length in lower(length as u64, 1) {
        let earlier_end = path[new_length as usize];
        let later_start = path[length - new_length as usize];
        edits.add(move |draft| draft.queries[0].end = earlier_end);
        edits.add(move |draft| draft.queries[0].start = later_start);
    }
}

#[derive(Clone, Copy)]
enum Axis {
    X,
    Y,
}

impl Axis {
    const BOTH: [Axis; 2] = [Axis::X, Axis::Y];

    fn coordinate(self, point: Point) -> i32 {
        match self {
            Axis::X => point.x,
            Axis::Y => point.y,
        }
    }

    fn subtract(self, point: &mut Point, distance: i32) {
        match self {
            Axis::X => point.x -= distance,
            Axis::Y => point.y -= distance,
        }
    }

    /// The coordinates on this axis that some node has.
    fn occupied_lines(self, maze: &Maze) -> BTreeSet<i32> {
        maze.points().iter().map(|&point| self.coordinate(point)).collect()
    }
}

/// A maze that is being edited. It may not be valid.
#[derive(Clone)]
struct Draft {
    points: Vec<Point>,
    edges: Vec<(usize, usize)>,
    queries: Vec<Query>,
}

impl Draft {
    /// Removes every node that is not wanted, unless a query starts or ends there.
    fn keep_nodes(&mut self, is_wanted: impl Fn(usize) -> bool) {
        let ends: HashSet<_> =
            self.queries.iter().flat_map(|query| [query.start, query.end]).collect();
        let mut points = Vec::new();
        let mut new_numbers = vec![None; self.points.len()];
        for (node, &point) in self.points.iter().enumerate() {
            if is_wanted(node) || ends.contains(&node) {
                new_numbers[node] = Some(points.len());
                points.push(point);
            }
        }
        self.replace_nodes(points, &new_numbers);
    }

    /// Moves every node after `line` back by one. Nodes that land on the same point become one.
    fn merge_with_next_line(&mut self, axis: Axis, line: i32) {
        let mut points = Vec::new();
        let mut new_numbers = Vec::new();
        let mut number_at = HashMap::new();
        for mut point in self.points.iter().copied() {
            if axis.coordinate(point) > line {
                axis.subtract(&mut point, 1);
            }
            let number = *number_at.entry(point).or_insert(points.len());
            if number == points.len() {
                points.push(point);
            }
            new_numbers.push(Some(number));
        }
        self.replace_nodes(points, &new_numbers);
    }

    /// Makes `points` the nodes. `new_numbers` has each old node's number among them, if it stays.
    fn replace_nodes(&mut self, points: Vec<Point>, new_numbers: &[Option<usize>]) {
        let mut edges = Vec::new();
        let mut listed = HashSet::new();
        for &(a, b) in &self.edges {
            let (Some(a), Some(b)) = (new_numbers[a], new_numbers[b]) else { continue };
            if a != b && listed.insert((a.min(b), a.max(b))) {
                edges.push((a, b));
            }
        }
        let mut queries = Vec::new();
        for query in &self.queries {
            if let (Some(start), Some(end)) = (new_numbers[query.start], new_numbers[query.end]) {
                queries.push(Query { start, end });
            }
        }
        *self = Draft { points, edges, queries };
    }

    fn move_towards_origin(&mut self, axis: Axis, distance: i32) {
        for point in &mut self.points {
            axis.subtract(point, distance);
        }
    }
}
