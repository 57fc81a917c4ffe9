//! A right line has the least length, the steps of some shortest path, and a count that a
//! correct search could report.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use model::Outcome;
use model::text::count;
use pathgrade_bins::prog5::{Algorithm, Answer, Maze, Query};

use super::Prog5Puzzle;
use crate::output::Numbers;
use crate::{path_to, steps_from};

/// Judges an output. Every path is checked before any count, since a wrong path earns nothing.
pub fn judge(puzzle: &Prog5Puzzle, output: &[u8], golden: Option<&[u8]>) -> Outcome {
    let queries = puzzle.maze.queries();
    if queries.is_empty() && output.trim_ascii().is_empty() {
        return Outcome::passed();
    }
    let printed = match read_lines(output, queries.len()) {
        Ok(lines) => lines,
        Err(fault) => return Outcome::wrong(fault),
    };
    let reference = puzzle.reference_lines();
    for (index, &query) in queries.iter().enumerate() {
        if let Some(fault) = path_fault(puzzle, query, &printed[index], &reference[index]) {
            return wrong_query(index, query, &fault);
        }
    }

    let golden = match golden.and_then(AnswerLine::read_all) {
        Some(lines) if lines.len() == queries.len() => lines,
        _ => reference,
    };
    for (index, &query) in queries.iter().enumerate() {
        if let Some(fault) = count_fault(puzzle, query, &printed[index], &golden[index]) {
            // The count is the only evidence that A* was used, so there it decides everything.
            let credit = if puzzle.algorithm == Algorithm::Bfs { 0.5 } else { 0.0 };
            return wrong_query(index, query, &fault).with_credit(credit);
        }
    }

    if printed.iter().zip(&golden).any(|(line, golden)| line.steps != golden.steps) {
        Outcome::passed().noting("another path of equal length")
    } else if printed != golden {
        Outcome::passed().noting("another count that a correct search can report")
    } else {
        Outcome::passed()
    }
}

/// Reads exactly `expected` lines, or says what is wrong with the output's form.
fn read_lines(output: &[u8], expected: usize) -> Result<Vec<AnswerLine>, String> {
    let numbers = Numbers::read(output)?;
    if let Some(lines) = AnswerLine::from_numbers(&numbers)
        && lines.len() == expected
    {
        return Ok(lines);
    }
    if let Some(fault) = numbers.odd_line(|_| (NUMBERS_PER_LINE, "six numbers")) {
        return Err(fault);
    }
    let printed = numbers.values.len() / NUMBERS_PER_LINE;
    Err(format!("{} printed for {} to find", count(printed, "line"), count(expected, "path")))
}

fn wrong_query(index: usize, Query { start, end }: Query, fault: &str) -> Outcome {
    Outcome::wrong(format!("query {} (node {start} to {end}): {fault}", index + 1))
}

/// What is wrong with a line's length and steps. `reference` is a right line for the same query.
pub fn path_fault(
    puzzle: &Prog5Puzzle,
    query: Query,
    line: &AnswerLine,
    reference: &AnswerLine,
) -> Option<String> {
    let length = line.length;
    let least = reference.length;
    if length == least && line.steps == reference.steps {
        return None;
    }
    if least < 0 {
        return Some("there is no path, so the count should be followed by -1 0 0 0 0".to_owned());
    }
    if length != least {
        return Some(format!("path_length is {length}, but the shortest path has {least}"));
    }
    let is_in_range = line.steps.iter().all(|steps| (0..=length).contains(steps));
    let fault = if !is_in_range || line.steps.iter().sum::<i128>() != length {
        "do not add up to the length"
    } else if displacement(line.steps) != displacement(reference.steps) {
        "do not lead from the start to the target"
    } else if !ShortestPaths::new(&puzzle.maze, query).allows_left_steps(line.steps[0] as usize) {
        "are not the steps of any shortest path"
    } else {
        return None;
    };
    Some(format!(
        "{} {fault}; one shortest path goes {}",
        describe_steps(line.steps),
        describe_steps(reference.steps)
    ))
}

fn describe_steps([left, right, up, down]: StepCounts) -> String {
    format!("{left} left, {right} right, {up} up and {down} down")
}

/// What is wrong with a line's count of explored nodes, if its path is right.
pub fn count_fault(
    puzzle: &Prog5Puzzle,
    query: Query,
    line: &AnswerLine,
    golden: &AnswerLine,
) -> Option<String> {
    let explored = line.explored;
    // The course's own tester passes a count within 20% of the golden one.
    if explored.abs_diff(golden.explored) <= golden.explored.unsigned_abs() / 5 {
        return None;
    }
    let paths = ShortestPaths::new(&puzzle.maze, query);
    if paths.allows_count(puzzle.algorithm, explored) {
        return None;
    }
    let name = if puzzle.algorithm == Algorithm::Bfs { "BFS" } else { "A*" };
    let (least, most) = paths.allowed_counts(puzzle.algorithm).into_inner();
    Some(format!(
        "the path is right, but number_explored is {explored}, \
         and a correct {name} explores {least} to {most}"
    ))
}

const NUMBERS_PER_LINE: usize = 6;

/// How many steps a path takes left, right, up and down, in that order.
pub type StepCounts = [i128; 4];

/// The numbers on the line that answers one query. They may be wrong, and even negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AnswerLine {
    /// How many nodes the search explored.
    pub explored: i128,
    /// How many edges the path has, or -1 if there is no path.
    pub length: i128,
    pub steps: StepCounts,
}

impl AnswerLine {
    /// Every line of an output. `None` unless it holds only numbers that make whole lines.
    pub fn read_all(output: &[u8]) -> Option<Vec<AnswerLine>> {
        let numbers = Numbers::read(output).ok()?;
        AnswerLine::from_numbers(&numbers)
    }

    /// Groups the numbers into lines. `None` if some are left over.
    fn from_numbers(numbers: &Numbers) -> Option<Vec<AnswerLine>> {
        let (groups, left_over) = numbers.values.as_chunks::<NUMBERS_PER_LINE>();
        if !left_over.is_empty() {
            return None;
        }
        let mut lines = Vec::new();
        for &[explored, length, left, right, up, down] in groups {
            lines.push(AnswerLine { explored, length, steps: [left, right, up, down] });
        }
        Some(lines)
    }
}

impl From<&Answer> for AnswerLine {
    fn from(answer: &Answer) -> AnswerLine {
        let explored = answer.explored as i128;
        let Some(steps) = answer.steps else {
            return AnswerLine { explored, length: -1, steps: [0; 4] };
        };
        let steps = [steps.left, steps.right, steps.up, steps.down].map(|count| count as i128);
        AnswerLine { explored, length: steps.iter().sum(), steps }
    }
}

/// How far these steps lead to the right, and how far down.
pub fn displacement([left, right, up, down]: StepCounts) -> (i128, i128) {
    (right - left, down - up)
}

/// The shortest paths from one query's start: what every correct search has in common, however it
/// breaks ties.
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
        path_to(self.query.end, &self.distances, |node| self.maze.neighbours(node))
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
