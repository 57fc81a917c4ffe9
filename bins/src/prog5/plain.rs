//! Breadth-first search and A* as a textbook has them. Read these first: [`super::tuned`] gives
//! the same answers, faster.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, VecDeque};

use super::maze::Direction;
use super::{Answer, Maze, Query, Steps};

/// No path goes back past the start, so any direction will do for the step into it.
const INTO_START: Direction = Direction::Up;

/// Takes nodes in the order that they were found, which is nearest first.
pub(super) fn bfs(maze: &Maze, query: Query) -> Answer {
    let mut step_into = HashMap::from([(query.start, INTO_START)]);
    let mut frontier = VecDeque::from([query.start]);
    let mut explored = 0;

    while let Some(node) = frontier.pop_front() {
        if node == query.end {
            let steps = Steps::trace(|node| maze.list(node), query, |node| step_into[&node]);
            return Answer { explored, steps: Some(steps) };
        }
        explored += 1;
        for (step, next) in maze.steps_from(node) {
            step_into.entry(next).or_insert_with(|| {
                frontier.push_back(next);
                step
            });
        }
    }
    Answer { explored, steps: None }
}

/// One way to get to a node. Candidates sort by estimate, and then newest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// The distance so far plus the Manhattan distance still to go.
    estimate: u64,
    serial: Reverse<usize>,
    distance: u64,
    node: usize,
    step: Direction,
}

/// Takes the node with the least estimate. A step changes the Manhattan distance by just one, so
/// the first candidate taken for each node is a shortest way there.
pub(super) fn astar(maze: &Maze, query: Query) -> Answer {
    let target = maze.points()[query.end];
    let mut made = 0;
    let mut candidate = |node: usize, distance: u64, step: Direction| {
        made += 1;
        let estimate = distance + maze.points()[node].manhattan(target);
        Reverse(Candidate { estimate, serial: Reverse(made), distance, node, step })
    };
    let mut step_into = HashMap::new();
    let mut frontier = BinaryHeap::from([candidate(query.start, 0, INTO_START)]);
    let mut explored = 0;

    while let Some(Reverse(Candidate { node, distance, step, .. })) = frontier.pop() {
        if step_into.contains_key(&node) {
            continue;
        }
        step_into.insert(node, step);
        if node == query.end {
            let steps = Steps::trace(|node| maze.list(node), query, |node| step_into[&node]);
            return Answer { explored, steps: Some(steps) };
        }
        explored += 1;
        for (step, next) in maze.steps_from(node) {
            frontier.push(candidate(next, distance + 1, step));
        }
    }
    Answer { explored, steps: None }
}
