//! The input: a graph whose nodes lie on a grid, and the paths to find in it.

use std::fmt::{self, Display};

use crate::InputError;

const MAX_NODES: usize = 25_000_000;
/// Enough to list every edge of a full grid in both directions.
const MAX_EDGES: usize = 4 * MAX_NODES;
const MAX_QUERIES: usize = 1_000_000;

pub(super) const NODES: &str = "======= Nodes =======";
pub(super) const EDGES: &str = "======= Edges =======";
pub(super) const QUERIES: &str = "======= Find paths =======";

/// Where a node lies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Point {
    /// Grows to the right.
    pub x: i32,
    /// Grows downwards.
    pub y: i32,
}

impl Point {
    pub(super) fn manhattan(self, other: Self) -> u64 {
        u64::from(self.x.abs_diff(other.x)) + u64::from(self.y.abs_diff(other.y))
    }
}

impl Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

/// A path to find, between two indices into [`Maze::points`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Query {
    /// The node to search from.
    pub start: usize,
    /// The target.
    pub end: usize,
}

/// The way that a step goes, in the order that searches try them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Direction {
    Up,
    Right,
    Down,
    Left,
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::Up, Self::Right, Self::Down, Self::Left];

    pub fn opposite(self) -> Self {
        Self::ALL[(self as usize + 2) % 4]
    }

    fn between(from: Point, to: Point) -> Option<Self> {
        match (i64::from(to.x) - i64::from(from.x), i64::from(to.y) - i64::from(from.y)) {
            (0, -1) => Some(Self::Up),
            (1, 0) => Some(Self::Right),
            (0, 1) => Some(Self::Down),
            (-1, 0) => Some(Self::Left),
            _ => None,
        }
    }
}

/// A valid input to `prog5`. It prints in the format that [`Maze::read`] takes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Maze {
    points: Vec<Point>,
    edges: Vec<(u32, u32)>,
    queries: Vec<Query>,
    /// Each node's adjacency list, with a slot for each [`Direction`]. Where there is no edge the
    /// slot holds the node itself, which a search has always seen already.
    adjacency: Vec<[u32; 4]>,
}

impl Maze {
    /// Builds a maze. Edges are undirected, and may be listed more than once.
    ///
    /// # Errors
    ///
    /// If two nodes share a point, an edge's nodes are not one step apart, an index names no node,
    /// or there are over 25 million nodes, 100 million edges or a million queries.
    pub fn new(
        points: Vec<Point>,
        edges: Vec<(usize, usize)>,
        queries: Vec<Query>,
    ) -> Result<Self, InputError> {
        let mut maze = Self::empty();
        points.into_iter().try_for_each(|point| maze.add_node(point))?;
        maze.check_points().map_err(|(_, error)| error)?;
        edges.into_iter().try_for_each(|(a, b)| maze.add_edge(a, b))?;
        queries.into_iter().try_for_each(|query| maze.add_query(query))?;
        Ok(maze)
    }

    /// Where each node lies.
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// The edges as they were listed, repeats included.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.edges.iter().map(|&(a, b)| (a as usize, b as usize))
    }

    /// The paths to find.
    pub fn queries(&self) -> &[Query] {
        &self.queries
    }

    /// The nodes that an edge joins to `node`, in the order up, right, down, left.
    ///
    /// # Panics
    ///
    /// If there is no such node.
    pub fn neighbours(&self, node: usize) -> impl Iterator<Item = usize> {
        self.steps_from(node).map(|(_, next)| next)
    }

    /// A node's adjacency list.
    pub(super) fn list(&self, node: u32) -> [u32; 4] {
        self.adjacency[node as usize]
    }

    pub(super) fn steps_from(&self, node: usize) -> impl Iterator<Item = (Direction, usize)> {
        let slots = self.adjacency[node].map(|next| next as usize);
        Direction::ALL.into_iter().zip(slots).filter(move |&(_, next)| next != node)
    }

    pub(super) fn empty() -> Self {
        Self { points: Vec::new(), edges: Vec::new(), queries: Vec::new(), adjacency: Vec::new() }
    }

    pub(super) fn add_node(&mut self, point: Point) -> Result<(), InputError> {
        check_room(self.points.len(), MAX_NODES, "nodes")?;
        self.adjacency.push([self.points.len() as u32; 4]);
        self.points.push(point);
        Ok(())
    }

    /// Fails with a node that lies on an earlier one.
    pub(super) fn check_points(&self) -> Result<(), (usize, InputError)> {
        let point = |node: u32| self.points[node as usize];
        let mut nodes: Vec<u32> = (0..self.points.len() as u32).collect();
        nodes.sort_unstable_by_key(|&node| (point(node).y, point(node).x, node));
        let Some(&[a, b]) = nodes.windows(2).find(|pair| point(pair[0]) == point(pair[1])) else {
            return Ok(());
        };
        Err((b as usize, InputError::new(format!("nodes {a} and {b} are both at {}", point(a)))))
    }

    pub(super) fn add_edge(&mut self, a: usize, b: usize) -> Result<(), InputError> {
        check_room(self.edges.len(), MAX_EDGES, "edges")?;
        let (from, to) = (self.point(a)?, self.point(b)?);
        let direction = Direction::between(from, to).ok_or_else(|| {
            InputError::new(format!(
                "an edge joins node {a} at {from} and node {b} at {to}, which are not one step apart"
            ))
        })?;
        self.adjacency[a][direction as usize] = b as u32;
        self.adjacency[b][direction.opposite() as usize] = a as u32;
        self.edges.push((a as u32, b as u32));
        Ok(())
    }

    pub(super) fn add_query(&mut self, query: Query) -> Result<(), InputError> {
        check_room(self.queries.len(), MAX_QUERIES, "paths to find")?;
        self.point(query.start)?;
        self.point(query.end)?;
        self.queries.push(query);
        Ok(())
    }

    fn point(&self, node: usize) -> Result<Point, InputError> {
        self.points.get(node).copied().ok_or_else(|| {
            let count = self.points.len();
            InputError::new(format!(
                "there is no node {node}: the maze has {count}, counted from 0"
            ))
        })
    }
}

fn check_room(count: usize, limit: usize, what: &str) -> Result<(), InputError> {
    if count < limit {
        return Ok(());
    }
    Err(InputError::new(format!("expected at most {limit} {what}, found more")))
}

impl Display for Maze {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{NODES}")?;
        self.points.iter().try_for_each(|Point { x, y }| writeln!(f, "{x} {y}"))?;
        writeln!(f, "{EDGES}")?;
        self.edges().try_for_each(|(a, b)| writeln!(f, "{a} {b}"))?;
        writeln!(f, "{QUERIES}")?;
        self.queries.iter().try_for_each(|Query { start, end }| writeln!(f, "{start} {end}"))
    }
}
