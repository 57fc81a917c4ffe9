//! Random mazes: a spanning tree of a grid, with some of the other edges put back.

use pathgrade_bins::InputError;
use pathgrade_bins::internal::random::{Random, below, passages, shuffle};
use pathgrade_bins::prog5::{Algorithm, Maze, Point, Query};
use rand::Rng;

use super::shortest_paths::ShortestPaths;
use engine::problem::{Recipe, Scope};

const QUERIES: usize = 4;
/// A small maze is cheap to search, and a fault may show on only one pair of its nodes.
const QUERIES_WHEN_SMALL: usize = 24;
/// How many random queries to try, to find one on which A* explores much less than BFS.
const ATTEMPTS_TO_SEPARATE: usize = 40;

/// A random maze, with queries for `algorithm`.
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
        let repeated = edges[below(edges.len(), random)];
        edges.push(repeated);
    }

    let layout = Maze::new(points.clone(), edges.clone(), Vec::new())?;
    Maze::new(points, edges, random_queries(&layout, algorithm, random))
}

fn random_queries(maze: &Maze, algorithm: Algorithm, random: &mut Random) -> Vec<Query> {
    let nodes = maze.points().len();
    let count = if (5..=16).contains(&nodes) { QUERIES_WHEN_SMALL } else { QUERIES };
    // Without this, nearly every small maze would have a query whose start is its target.
    let keeps_ends_apart: bool = random.random();
    let mut queries = Vec::new();
    for _ in 0..count {
        let mut query = random_query(nodes, random);
        if keeps_ends_apart && query.start == query.end {
            query.end = (query.end + 1) % nodes;
        }
        queries.push(query);
    }
    if algorithm == Algorithm::Astar {
        for _ in 0..ATTEMPTS_TO_SEPARATE {
            let query = random_query(nodes, random);
            if separates_astar_from_bfs(maze, query) {
                queries.push(query);
                break;
            }
        }
    }
    queries
}

fn random_query(nodes: usize, random: &mut Random) -> Query {
    Query { start: below(nodes, random), end: below(nodes, random) }
}

/// Whether every correct BFS explores over 1.5 times as many nodes as any correct A*.
fn separates_astar_from_bfs(maze: &Maze, query: Query) -> bool {
    let paths = ShortestPaths::new(maze, query);
    let least_for_bfs = *paths.allowed_counts(Algorithm::Bfs).start();
    let most_for_astar = *paths.allowed_counts(Algorithm::Astar).end();
    least_for_bfs * 2 > most_for_astar * 3
}
