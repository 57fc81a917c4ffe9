//! The mistakes that students make in `prog5`, each with what it would print.

use std::collections::HashMap;

use engine::problem::mistake::{Behaviour, Fit, Mistake, Model};
use pathgrade_bins::prog5::{Algorithm, Maze, Point};

use super::Prog5Puzzle;
use super::judge::{AnswerLine, ShortestPaths, StepCounts, displacement, path_fault};
use crate::{common_mistakes, steps_from};

static BFS_FOR_ASTAR: Mistake = Mistake::exact(
    "bfs-for-astar",
    "Your A* explores the same nodes as a BFS. Check that A* is the search that runs, and that the queue's priority includes the estimate.",
);
static UP_DOWN_SWAPPED: Mistake =
    Mistake::exact("up-down-swapped", "Your up and down counts are swapped. y grows downwards.");
static LEFT_RIGHT_SWAPPED: Mistake = Mistake::exact(
    "left-right-swapped",
    "Your left and right counts are swapped. The order is left, right, up, down.",
);
static STEPS_COUNTED_BACKWARDS: Mistake = Mistake::exact(
    "steps-counted-backwards",
    "You count the steps from the target to the start. When you follow the parents back, each step has the opposite direction.",
);
static X_AND_Y_SWAPPED: Mistake = Mistake::exact(
    "x-and-y-swapped",
    "Your left and right counts are swapped with your up and down counts. Each node is given as x, then y.",
);
static DIRECTION_MISCOUNTED: Mistake = Mistake::exact(
    "direction-miscounted",
    "Steps in one direction are counted as another direction, or are not counted. Check your test for each of the four directions.",
);
static LENGTH_COUNTS_NODES: Mistake = Mistake::exact(
    "length-counts-nodes",
    "Your path_length counts the path's nodes. It should count its edges.",
);
static NET_STEPS_ONLY: Mistake = Mistake::exact(
    "net-steps-only",
    "Opposite steps cancel in your counts. Count each step of the path, not the distance between its ends.",
);
static ONE_WAY_EDGES: Mistake = Mistake::exact(
    "one-way-edges",
    "You follow each edge in only one direction. Edges go both ways.",
);
static EDGES_IGNORED: Mistake = Mistake::exact(
    "edges-ignored",
    "You step between nodes that are side by side but have no edge.",
);
static FIRST_QUERY_ONLY: Mistake = Mistake::exact(
    "first-query-only",
    "You answer only the first query. The input may list many paths to find.",
);
static LAST_QUERY_REPEATED: Mistake = Mistake::exact(
    "last-query-repeated",
    "You answer the last query twice. Check how your loop detects the end of the input.",
);
static COUNT_NOT_RESET: Mistake = Mistake::exact(
    "count-not-reset",
    "Your number_explored includes the earlier queries. Start it again for each query.",
);
static WRONG_COUNT: Mistake = Mistake::symptom(
    "wrong-count",
    "Your paths are right, but no correct search explores that number of nodes. Check what you count and when you stop. For A*, also check your estimate.",
);
static NOT_SHORTEST: Mistake = Mistake::symptom(
    "not-shortest",
    "You find a path, but not a shortest one. Check which node you take next. For A*, check that the estimate is never too high, and that you update a node when you find a shorter way to it.",
);
static START_EQUALS_END: Mistake = Mistake::condition(
    "start-equals-end",
    "when a query's start is its target",
    "The length and the steps should then all be 0.",
)
.special_case();

/// The directions, in the order of [`StepCounts`].
const DIRECTIONS: [&str; 4] = ["left", "right", "up", "down"];

/// How well each model of a mistake fits what a program did on `puzzle`.
pub fn models(puzzle: &Prog5Puzzle, seen: Behaviour) -> Vec<Model> {
    let run = MazeRun {
        puzzle,
        seen,
        printed: seen.output().and_then(AnswerLine::read_all).unwrap_or_default(),
        reference: puzzle.reference_lines(),
    };
    let mut models = run.step_models();
    models.extend(run.count_models());
    models.extend(run.edge_models());
    models.extend(run.query_models());
    models.extend(common_mistakes::models(seen, puzzle));
    models
}

/// What a program printed for one puzzle, beside what the reference program prints.
struct MazeRun<'a> {
    puzzle: &'a Prog5Puzzle,
    seen: Behaviour<'a>,
    /// Empty if the output cannot be read.
    printed: Vec<AnswerLine>,
    reference: Vec<AnswerLine>,
}

impl MazeRun<'_> {
    /// Whether there is one line for each query, and each passes `test` with its query's index.
    fn every_line(&self, test: impl Fn(usize, &AnswerLine) -> bool) -> bool {
        self.printed.len() == self.reference.len()
            && self.printed.iter().enumerate().all(|(index, line)| test(index, line))
    }

    fn has_right_path(&self, index: usize, line: &AnswerLine) -> bool {
        let query = self.puzzle.maze.queries()[index];
        path_fault(self.puzzle, query, line, &self.reference[index]).is_none()
    }

    /// Mistakes in the length and the steps.
    fn step_models(&self) -> Vec<Model> {
        let counts_nodes = self.every_line(|index, line| self.length_counts_nodes(index, line));
        let mut models = vec![
            UP_DOWN_SWAPPED.fits(self.fit_of_changed_steps(swap_up_and_down)),
            LEFT_RIGHT_SWAPPED.fits(self.fit_of_changed_steps(swap_left_and_right)),
            STEPS_COUNTED_BACKWARDS.fits(self.fit_of_changed_steps(reverse_directions)),
            X_AND_Y_SWAPPED.fits(self.fit_of_changed_steps(swap_axes)),
            NET_STEPS_ONLY.fits(self.fit_of_changed_steps(cancel_opposite_steps)),
            LENGTH_COUNTS_NODES.fits(self.seen.fit(counts_nodes)),
        ];
        for (from, from_name) in DIRECTIONS.into_iter().enumerate() {
            for (to, to_name) in DIRECTIONS.into_iter().enumerate() {
                let variant = if from == to {
                    format!("{from_name}-not-counted")
                } else {
                    format!("{from_name}-as-{to_name}")
                };
                let fit = self.fit_of_changed_steps(|steps| miscount(steps, from, to));
                models.push(DIRECTION_MISCOUNTED.fits(fit).variant(variant));
            }
        }
        models.push(NOT_SHORTEST.fits(self.fit_of_longer_paths()));
        models
    }

    /// For a model that finds a shortest path, but applies `change` to its steps.
    fn fit_of_changed_steps(&self, change: impl Fn(StepCounts) -> StepCounts) -> Fit {
        self.seen.fit(self.every_line(|index, line| self.has_changed_steps(index, line, &change)))
    }

    /// Whether `change` turns the steps of some shortest path into the steps on `line`.
    fn has_changed_steps(
        &self,
        index: usize,
        line: &AnswerLine,
        change: impl Fn(StepCounts) -> StepCounts,
    ) -> bool {
        let reference = self.reference[index];
        if line.length != reference.length {
            return false;
        }
        let [left, right, up, down] = reference.steps;
        // One more step to the left means one more to the right, and one fewer up and down.
        for extra in -left.min(right)..=up.min(down) {
            let steps = [left + extra, right + extra, up - extra, down - extra];
            if change(steps) == line.steps
                && self.has_right_path(index, &AnswerLine { steps, ..reference })
            {
                return true;
            }
        }
        false
    }

    fn length_counts_nodes(&self, index: usize, line: &AnswerLine) -> bool {
        let fixed = AnswerLine { length: line.length.saturating_sub(1), ..*line };
        self.has_right_path(index, &fixed)
            || (self.reference[index].length == 0 && line.length == 0)
    }

    fn fit_of_longer_paths(&self) -> Fit {
        let all_arrive = self.every_line(|index, line| arrives(line, &self.reference[index]));
        let mut pairs = self.printed.iter().zip(&self.reference);
        let has_longer_path = pairs.any(|(line, reference)| line.length > reference.length);
        match self.seen.if_failed(all_arrive) {
            // Such a search may find a shortest path by luck, and then fail only on its count.
            Fit::Predicts if !has_longer_path => Fit::Expects,
            fit => fit,
        }
    }

    /// Mistakes in the count of explored nodes.
    fn count_models(&self) -> Vec<Model> {
        let algorithm = self.puzzle.algorithm;
        let has_right_paths = self.every_line(|index, line| self.has_right_path(index, line));
        let is_like_bfs = algorithm == Algorithm::Astar
            && self.every_line(|index, line| self.allows(Algorithm::Bfs, index, line.explored));
        let is_running_total = self.every_line(|index, line| {
            let earlier = if index == 0 { 0 } else { self.printed[index - 1].explored };
            self.allows(algorithm, index, line.explored.saturating_sub(earlier))
        });
        vec![
            BFS_FOR_ASTAR.fits(self.seen.fit(has_right_paths && is_like_bfs)),
            COUNT_NOT_RESET.fits(self.seen.fit(has_right_paths && is_running_total)),
            WRONG_COUNT.fits(self.seen.if_failed(has_right_paths)),
        ]
    }

    /// Whether `algorithm` could explore `count` nodes for the query at `index`.
    fn allows(&self, algorithm: Algorithm, index: usize, count: i128) -> bool {
        let maze = &self.puzzle.maze;
        ShortestPaths::new(maze, maze.queries()[index]).allows_count(algorithm, count)
    }

    /// Mistakes in which edges the search follows.
    fn edge_models(&self) -> Vec<Model> {
        let maze = &self.puzzle.maze;
        let as_listed: Vec<_> = maze.edges().collect();
        let reversed: Vec<_> = maze.edges().map(|(a, b)| (b, a)).collect();
        vec![
            ONE_WAY_EDGES.fits(self.fit_of_search_along(&as_listed)).variant("as-listed"),
            ONE_WAY_EDGES.fits(self.fit_of_search_along(&reversed)).variant("reversed"),
            EDGES_IGNORED.fits(self.fit_of_search_along(&side_by_side_pairs(maze))),
        ]
    }

    /// For a model that searches correctly, but along these one-way edges.
    fn fit_of_search_along(&self, one_way_edges: &[(usize, usize)]) -> Fit {
        let lengths = path_lengths(&self.puzzle.maze, one_way_edges);
        let is_as_predicted = self.every_line(|index, line| match lengths[index] {
            Some(length) => line.length == length,
            None => line.length <= 0,
        });
        let mut pairs = lengths.iter().zip(&self.reference);
        let changes_a_length = pairs.any(|(&length, reference)| length != Some(reference.length));
        match self.seen.fit(is_as_predicted) {
            Fit::Contradicts if lengths.contains(&None) => self.seen.must_fail(),
            // Only the count is wrong. Other edges would cause that, but so would many mistakes.
            Fit::Predicts if !changes_a_length => Fit::Expects,
            fit => fit,
        }
    }

    /// Mistakes in which queries are answered.
    fn query_models(&self) -> Vec<Model> {
        let seen = self.seen;
        let queries = self.puzzle.maze.queries();
        let has_equal_ends = queries.iter().any(|query| query.start == query.end);
        let equal_ends_fit =
            if has_equal_ends { seen.fit(!seen.passed()) } else { seen.if_failed(false) };
        vec![
            FIRST_QUERY_ONLY.fits(seen.fit(self.answers_only_the_first_query())),
            LAST_QUERY_REPEATED.fits(seen.fit(self.repeats_the_last_query())),
            START_EQUALS_END.fits(equal_ends_fit),
        ]
    }

    fn answers_only_the_first_query(&self) -> bool {
        self.printed.len() == 1
            && !self.reference.is_empty()
            && self.has_right_path(0, &self.printed[0])
    }

    fn repeats_the_last_query(&self) -> bool {
        let queries = self.reference.len();
        queries > 0
            && self.printed.len() == queries + 1
            && self.printed[queries - 1].steps == self.printed[queries].steps
            && (0..queries).all(|index| self.has_right_path(index, &self.printed[index]))
    }
}

fn swap_up_and_down([left, right, up, down]: StepCounts) -> StepCounts {
    [left, right, down, up]
}

fn swap_left_and_right([left, right, up, down]: StepCounts) -> StepCounts {
    [right, left, up, down]
}

fn reverse_directions([left, right, up, down]: StepCounts) -> StepCounts {
    [right, left, down, up]
}

fn swap_axes([left, right, up, down]: StepCounts) -> StepCounts {
    [up, down, left, right]
}

fn cancel_opposite_steps([left, right, up, down]: StepCounts) -> StepCounts {
    [left - right, right - left, up - down, down - up].map(|steps| steps.max(0))
}

/// Counts the steps in direction `from` as direction `to`. If the two are equal, they are lost.
fn miscount(mut steps: StepCounts, from: usize, to: usize) -> StepCounts {
    steps[to] += steps[from];
    steps[from] = 0;
    steps
}

/// Whether `line` could describe a path to the target, of any length.
fn arrives(line: &AnswerLine, reference: &AnswerLine) -> bool {
    // This comes first, so that the sums below cannot overflow.
    let is_in_range = line.steps.iter().all(|&steps| u32::try_from(steps).is_ok());
    is_in_range
        && line.steps.iter().sum::<i128>() == line.length
        && displacement(line.steps) == displacement(reference.steps)
        && line.length >= reference.length
}

/// Every pair of nodes that are side by side, in both orders.
fn side_by_side_pairs(maze: &Maze) -> Vec<(usize, usize)> {
    let node_at: HashMap<Point, usize> = maze.points().iter().copied().zip(0..).collect();
    let mut pairs = Vec::new();
    for (node, &Point { x, y }) in maze.points().iter().enumerate() {
        for point in [Point { x: x.wrapping_add(1), y }, Point { x, y: y.wrapping_add(1) }] {
            if let Some(&next) = node_at.get(&point) {
                pairs.push((node, next));
                pairs.push((next, node));
            }
        }
    }
    pairs
}

/// The length of each query's shortest path along these one-way edges, where there is one.
fn path_lengths(maze: &Maze, one_way_edges: &[(usize, usize)]) -> Vec<Option<i128>> {
    let nodes = maze.points().len();
    let mut successors = vec![Vec::new(); nodes];
    for &(from, to) in one_way_edges {
        successors[from].push(to);
    }
    let mut lengths = Vec::new();
    for query in maze.queries() {
        let distances = steps_from(nodes, query.start, |node| successors[node].iter().copied());
        lengths.push(distances[query.end].map(|length| length as i128));
    }
    lengths
}
