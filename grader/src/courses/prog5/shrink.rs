//! Simpler mazes to try in place of one that a program fails.
//!
//! Every step lowers the first of these that it changes, so shrinking ends: queries, nodes,
//! edges, the paths' lengths, and the coordinates.

use std::collections::{HashMap, HashSet};

use pathgrade_bins::prog5::{Maze, Point, Query};

use super::survey::Survey;
use crate::courses::shrink::{Edits, bands, lower};

#[derive(Clone)]
struct Draft {
    points: Vec<Point>,
    edges: Vec<(usize, usize)>,
    queries: Vec<Query>,
}

impl Draft {
    /// Renumbers the nodes, each of which becomes itself, another node, or nothing.
    fn fold(&mut self, fate: impl Fn(usize) -> Option<usize>) {
        let ends: HashSet<_> =
            self.queries.iter().flat_map(|query| [query.start, query.end]).collect();
        let fate = |node| fate(node).or(ends.contains(&node).then_some(node));
        let kept: Vec<_> =
            (0..self.points.len()).filter(|&node| fate(node) == Some(node)).collect();
        let number = |node| kept.binary_search(&fate(node)?).ok();
        let mut listed = HashSet::new();
        let edges = self.edges.iter().filter_map(|&(a, b)| number(a).zip(number(b)));
        self.edges =
            edges.filter(|&(a, b)| a != b && listed.insert((a.min(b), a.max(b)))).collect();
        let query =
            |query: &Query| Some(Query { start: number(query.start)?, end: number(query.end)? });
        self.queries = self.queries.iter().filter_map(query).collect();
        self.points = kept.iter().map(|&node| self.points[node]).collect();
    }

    /// Closes up the gap after `line`, on the x axis or the y axis.
    fn squeeze(&mut self, axis: fn(&mut Point) -> &mut i32, line: i32) {
        self.points.iter_mut().map(axis).filter(|at| **at > line).for_each(|at| *at -= 1);
        let first: HashMap<_, _> =
            self.points.iter().copied().zip(0..self.points.len()).rev().collect();
        let points = self.points.clone();
        self.fold(|node| Some(first[&points[node]]));
    }
}

pub fn simpler(maze: &Maze) -> impl Iterator<Item = Maze> + use<> {
    let draft = Draft {
        points: maze.points().to_vec(),
        edges: maze.edges().collect(),
        queries: maze.queries().to_vec(),
    };
    let mut edits = Edits::of(draft.clone());
    for (_, band) in bands(draft.queries.len()) {
        edits.add(move |draft| drop(draft.queries.drain(band.clone())));
    }
    if let [query] = draft.queries[..] {
        let survey = Survey::new(maze, query);
        let (path, length) = (survey.path(), survey.length().unwrap_or(0));
        let on_path: HashSet<_> = path.iter().copied().collect();
        edits.add(move |draft| draft.fold(|node| on_path.contains(&node).then_some(node)));
        let distances = survey.distances;
        edits.add(move |draft| {
            draft.fold(|node| distances[node].filter(|&far| far <= length).map(|_| node))
        });
        for steps in lower(length as u64, 1).map(|steps| steps as usize) {
            let (start, end) = (path[length - steps], path[steps]);
            edits.add(move |draft| draft.queries[0].end = end);
            edits.add(move |draft| draft.queries[0].start = start);
        }
    }
    let axes: [fn(&mut Point) -> &mut i32; 2] = [|point| &mut point.x, |point| &mut point.y];
    let lines = |axis: fn(&mut Point) -> &mut i32| {
        let lines: std::collections::BTreeSet<_> =
            draft.points.clone().iter_mut().map(|point| *axis(point)).collect();
        lines
    };
    for (_, band) in bands(draft.points.len()) {
        edits.add(move |draft| draft.fold(|node| (!band.contains(&node)).then_some(node)));
    }
    for axis in axes {
        let lines = lines(axis);
        for &line in lines
            .iter()
            .filter(|&&line| line.checked_add(1).is_some_and(|next| lines.contains(&next)))
        {
            edits.add(move |draft| draft.squeeze(axis, line));
        }
    }
    for (_, band) in bands(draft.edges.len()) {
        edits.add(move |draft| drop(draft.edges.drain(band.clone())));
    }
    for axis in axes {
        let least = lines(axis).first().map_or(0, |&least| least.max(0));
        for shift in lower(least as u64, 1).map(|to| least - to as i32) {
            edits.add(move |draft| draft.points.iter_mut().for_each(|point| *axis(point) -= shift));
        }
    }
    edits.each().filter_map(|edited| Maze::new(edited.points, edited.edges, edited.queries).ok())
}
