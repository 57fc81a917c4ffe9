//! What every correct search for one query has in common, however it breaks ties.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use pathgrade_bins::prog5::{Algorithm, Maze, Query};

use crate::steps_from;

/// The shortest paths from one query's start.
pub struct ShortestPaths<'a> {
    maze: &'a Maze,
    query: Query,
    /// Each node's distance from the start, where it can be reached.
    distances: Vec<Option<usize>>,
}

impl<'a> ShortestPaths<'a> {
    /// Searches the whole maze from the query's start.
    pub fn new(maze: &'a Maze, query: Query) -> Self {
        let distances = steps_from(maze.points().len(), query.start, |node| maze.neighbours(node));
        ShortestPaths { maze, query, distances }
    }

    /// How many edges a shortest path to the target has. `None` if there is no path.
    pub fn length(&self) -> Option<usize> {
        self.distances[self.query.end]
    }

    /// The nodes of one shortest path to the target. Empty if there is no path.
    pub fn one_path(&self) -> Vec<usize> {
        if self.length().is_none() {
            return Vec::new();
        }
        let mut node = self.query.end;
        let mut path = vec![node];
        while let Some(previous) = self.predecessor(node) {
            path.push(previous);
            node = previous;
        }
        path.reverse();
        path
    }

    /// The first neighbour that is one step nearer to the start.
    fn predecessor(&self, node: usize) -> Option<usize> {
        let nearer = self.distances[node]?.checked_sub(1)?;
        self.maze.neighbours(node).find(|&from| self.distances[from] == Some(nearer))
    }

    /// The counts of explored nodes that a correct search could report. docs/prog5.md derives them.
    pub fn allowed_counts(&self, algorithm: Algorithm) -> RangeInclusive<usize> {
        let Some(length) = self.length() else { return 0..=usize::MAX };
        let nodes = 0..self.maze.points().len();
        let priorities = nodes.filter_map(|node| self.priority(algorithm, node));
        let least = if algorithm == Algorithm::Bfs {
            priorities.filter(|&priority| priority + 2 <= length).count()
        } else {
            let always_expanded = priorities.filter(|&priority| priority < length).count();
            always_expanded.max(length.saturating_sub(1))
        };
        let mut most = 1;
        for (a, b) in self.maze.edges() {
            if self.may_expand(algorithm, a, length) || self.may_expand(algorithm, b, length) {
                most += 1;
            }
        }
        least..=most
    }

    /// Whether a correct search could report that it explored `count` nodes.
    pub fn allows_count(&self, algorithm: Algorithm, count: i128) -> bool {
        usize::try_from(count).is_ok_and(|count| self.allowed_counts(algorithm).contains(&count))
    }

    /// Whether a search may expand `node` before it finds a path of `length`.
    fn may_expand(&self, algorithm: Algorithm, node: usize, length: usize) -> bool {
        self.priority(algorithm, node).is_some_and(|priority| priority <= length)
    }

    /// The value by which a search orders `node`. `None` if the node cannot be reached.
    fn priority(&self, algorithm: Algorithm, node: usize) -> Option<usize> {
        let distance = self.distances[node]?;
        if algorithm == Algorithm::Bfs {
            return Some(distance);
        }
        let point = self.maze.points()[node];
        let target = self.maze.points()[self.query.end];
        let estimate = point.x.abs_diff(target.x) as usize + point.y.abs_diff(target.y) as usize;
        Some(distance + estimate)
    }

    /// Whether some shortest path takes exactly this many steps to the left.
    pub fn allows_left_steps(&self, left_steps: usize) -> bool {
        let points = self.maze.points();
        // Walks back from the target. A walk is its node, and the left steps that it still needs.
        let mut walks = HashSet::from([(self.query.end, left_steps)]);
        for distance in (0..self.length().unwrap_or(0)).rev() {
            let mut longer_walks = HashSet::new();
            for (node, needed) in walks {
                for from in self.maze.neighbours(node) {
                    if self.distances[from] != Some(distance) {
                        continue;
                    }
                    let is_left_step = points[node].x < points[from].x;
                    if !is_left_step {
                        longer_walks.insert((from, needed));
                    } else if needed > 0 {
                        longer_walks.insert((from, needed - 1));
                    }
                }
            }
            walks = longer_walks;
        }
        walks.contains(&(self.query.start, 0))
    }
}
