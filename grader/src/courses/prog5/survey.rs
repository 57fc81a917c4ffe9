//! What every correct search for one query has in common, whatever its tie order.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use pathgrade_bins::prog5::{Algorithm, Maze, Query};

use crate::courses::steps_from;

pub struct Survey<'a> {
    maze: &'a Maze,
    query: Query,
    /// Each node's distance from the start, where it can be reached.
    pub distances: Vec<Option<usize>>,
}

impl<'a> Survey<'a> {
    pub fn new(maze: &'a Maze, query: Query) -> Self {
        let distances = steps_from(maze.points().len(), query.start, |node| maze.neighbours(node));
        Survey { maze, query, distances }
    }

    /// The nodes of one shortest path, or none if there is no path.
    pub fn path(&self) -> Vec<usize> {
        let step_back = |&node: &usize| {
            let nearer = self.distances[node]?.checked_sub(1)?;
            self.maze.neighbours(node).find(|&from| self.distances[from] == Some(nearer))
        };
        let mut path: Vec<_> =
            std::iter::successors(self.length().map(|_| self.query.end), step_back).collect();
        path.reverse();
        path
    }

    pub fn length(&self) -> Option<usize> {
        self.distances[self.query.end]
    }

    /// The counts that a correct search could report. docs/prog5.md derives them.
    pub fn explored(&self, algorithm: Algorithm) -> RangeInclusive<usize> {
        let Some(length) = self.length() else { return 0..=usize::MAX };
        let points = self.maze.points();
        let target = points[self.query.end];
        let key = |node: usize| {
            let ahead = points[node].x.abs_diff(target.x) as usize
                + points[node].y.abs_diff(target.y) as usize;
            Some(self.distances[node]? + if algorithm == Algorithm::Bfs { 0 } else { ahead })
        };
        let keys = (0..points.len()).filter_map(key);
        let least = match algorithm {
            Algorithm::Bfs => keys.filter(|key| key + 2 <= length).count(),
            _ => keys.filter(|&key| key < length).count().max(length.saturating_sub(1)),
        };
        let is_reached = |node| key(node).is_some_and(|key| key <= length);
        let touched = self.maze.edges().filter(|&(a, b)| is_reached(a) || is_reached(b));
        least..=1 + touched.count()
    }

    /// Whether some shortest path takes exactly this many steps to the left.
    pub fn allows_lefts(&self, lefts: usize) -> bool {
        let points = self.maze.points();
        // Walks back from the target, with the left steps that each walk has still to find.
        let mut walks = HashSet::from([(self.query.end, lefts)]);
        for distance in (0..self.length().unwrap_or(0)).rev() {
            let step_back = |(node, lefts): (usize, usize)| {
                let before = self.maze.neighbours(node);
                before.filter(move |&from| self.distances[from] == Some(distance)).filter_map(
                    move |from| {
                        let is_left = points[node].x < points[from].x;
                        Some((from, lefts.checked_sub(is_left.into())?))
                    },
                )
            };
            walks = walks.into_iter().flat_map(step_back).collect();
        }
        walks.contains(&(self.query.start, 0))
    }
}
