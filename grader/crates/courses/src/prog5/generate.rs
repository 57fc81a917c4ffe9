//! Random mazes: a spanning tree of a grid, with some of the other edges put back.

use std::collections::HashSet;

use engine::problem::{DrawRole, Draws, Recipe, Scope};
use indexmap::IndexSet;
use pathgrade_bins::InputError;
use pathgrade_bins::internal::random::{Random, below, passages, shuffle};
use pathgrade_bins::prog5::{Algorithm, Maze, Point, Query};
use rand::Rng;

use super::judge::ShortestPaths;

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

/// A maze from `draws`, which is no larger than `like`. Nodes on one point become one node, and an
/// edge is left out unless its ends are side by side.
pub fn redraw(like: &Maze, draws: &mut Draws) -> Result<Maze, InputError> {
    let own_edges: Vec<_> = like.edges().collect();
    let query_count = draws.count("queries", 1, like.queries().len());
    let node_count = draws.count("nodes", 1, like.points().len());
    let xs = coordinates(draws, "x", node_count, like.points().iter().map(|point| point.x));
    let ys = coordinates(draws, "y", node_count, like.points().iter().map(|point| point.y));
    let mut points = IndexSet::new();
    let nodes = xs.into_iter().zip(ys).map(|(x, y)| points.insert_full(Point { x, y }).0);
    let nodes: Vec<_> = nodes.collect();

    let edge_count = draws.count("edges", 1, own_edges.len());
    let mut node = |name, role, own| nodes[draws.draw(name, role, 0..=node_count - 1, || own)];
    let unordered = |&(a, b): &(usize, usize)| (a.min(b), a.max(b));
    let has_repeats =
        HashSet::<_>::from_iter(own_edges.iter().map(unordered)).len() < own_edges.len();
    let mut listed = HashSet::new();
    let mut edges = Vec::new();
    for &(a, b) in &own_edges[..edge_count] {
        let edge = (node("edge", DrawRole::Fixed, a), node("edge", DrawRole::Fixed, b));
        let (from, to) = (points[edge.0], points[edge.1]);
        let touches = matches!((from.x.abs_diff(to.x), from.y.abs_diff(to.y)), (0, 1) | (1, 0));
        if touches && (listed.insert(unordered(&edge)) || has_repeats) {
            edges.push(edge);
        }
    }
    let queries = like.queries()[..query_count].iter().map(|own| Query {
        start: node("query", DrawRole::Number, own.start),
        end: node("query", DrawRole::Number, own.end),
    });
    let queries = queries.collect();
    Maze::new(points.into_iter().collect(), edges, queries)
}

/// One coordinate of each of `count` nodes. Each is a place in a list of lines, so that a line can
/// be taken out.
fn coordinates(
    draws: &mut Draws,
    axis: &str,
    count: usize,
    own: impl Iterator<Item = i32> + Clone,
) -> Vec<i32> {
    let (first, last) = (own.clone().min().unwrap_or(1), own.clone().max().unwrap_or(1));
    let lines = draws.count(&format!("{axis} lines"), 1, last.abs_diff(first) as usize + 1);
    // The handout's mazes start at 1.
    let origin = first.min(1);
    let own_margin = first.abs_diff(origin) as usize;
    let margin =
        draws.draw(&format!("{axis} margin"), DrawRole::Number, 0..=own_margin, || own_margin);
    let coordinates = own.take(count).map(|own| {
        let line =
            draws.draw(axis, DrawRole::Fixed, 0..=lines - 1, || own.abs_diff(first) as usize);
        origin.saturating_add_unsigned((margin + line) as u32)
    });
    coordinates.collect()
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
