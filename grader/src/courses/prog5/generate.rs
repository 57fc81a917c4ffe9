//! Random mazes: a spanning tree of a grid, with some of the other edges put back.

use pathgrade_bins::InputError;
use pathgrade_bins::internal::random::{Random, below, passages, shuffle};
use pathgrade_bins::prog5::{Algorithm, Maze, Point, Query};
use rand::Rng;

use super::survey::Survey;
use crate::problem::{Recipe, Scope};

const QUERIES: usize = 4;
/// A small maze is cheap to search, and a fault may show on only one pair of its nodes.
const QUERIES_WHEN_SMALL: usize = 24;

pub fn maze(
    recipe: &Recipe,
    algorithm: Algorithm,
    random: &mut Random,
) -> Result<Maze, InputError> {
    let is_mixed = recipe.style == "mixed";
    let long = (recipe.size as usize).max(2);
    let short = if is_mixed { 1 + below(long, random).max(below(long, random)) } else { long };
    let (width, height) = if random.random() { (long, short) } else { (short, long) };
    let percent_of_loops = match recipe.style.as_str() {
        "maze" => 10,
        "room" => 70,
        _ => [0, 15, 40, 100][below(4, random)],
    };
    let mut node_at: Vec<_> = (0..width * height).collect();
    if is_mixed && random.random() {
        shuffle(&mut node_at, random);
    }
    let mut points = vec![Point { x: 0, y: 0 }; node_at.len()];
    for (cell, &node) in node_at.iter().enumerate() {
        points[node] = Point { x: (cell % width) as i32 + 1, y: (cell / width) as i32 + 1 };
    }
    let mut passages = passages(width, height, percent_of_loops, random);
    if !is_mixed {
        passages.sort_unstable();
    }
    let mut edges: Vec<_> = passages.into_iter().map(|(a, b)| (node_at[a], node_at[b])).collect();
    if recipe.scope == Scope::Advisory && random.random() {
        edges.push(edges[below(edges.len(), random)]);
    }
    let layout = Maze::new(points.clone(), edges.clone(), Vec::new())?;
    Maze::new(points, edges, queries(&layout, algorithm, random))
}

fn queries(maze: &Maze, algorithm: Algorithm, random: &mut Random) -> Vec<Query> {
    let nodes = maze.points().len();
    let keeps_ends_apart = random.random();
    let mut any = || Query { start: below(nodes, random), end: below(nodes, random) };
    let mut queries: Vec<_> =
        (0..if (5..=16).contains(&nodes) { QUERIES_WHEN_SMALL } else { QUERIES })
            .map(|_| any())
            .collect();
    if keeps_ends_apart {
        // Otherwise nearly every small maze would have a query whose start is its target.
        queries
            .iter_mut()
            .filter(|query| query.start == query.end)
            .for_each(|query| query.end = (query.end + 1) % nodes);
    }
    if algorithm != Algorithm::Bfs {
        let tells_them_apart = |&query: &Query| {
            let survey = Survey::new(maze, query);
            *survey.explored(Algorithm::Bfs).start() * 2 > survey.explored(algorithm).end() * 3
        };
        queries.extend((0..40).map(|_| any()).find(tells_them_apart));
    }
    queries
}
