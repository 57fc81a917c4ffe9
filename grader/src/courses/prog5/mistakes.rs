//! The mistakes that students make in `prog5`, each with what it would print.

use std::collections::HashMap;

use pathgrade_bins::prog5::{Algorithm, Maze, Point};

use super::Searches;
use super::judge::Claim;
use super::survey::Survey;
use crate::problem::mistake::{Behaviour, Fit, Mistake, Model};

static BFS_FOR_ASTAR: Mistake = Mistake::exact(
    "bfs-for-astar",
    "Your A* explores just what a BFS would. Check that it is the search that runs, and that the estimate reaches the queue's priority.",
);
static UP_DOWN: Mistake =
    Mistake::exact("up-down-swapped", "Your up and down counts are swapped. y grows downwards.");
static LEFT_RIGHT: Mistake = Mistake::exact(
    "left-right-swapped",
    "Your left and right counts are swapped. The order is left, right, up, down.",
);
static BACKWARDS: Mistake = Mistake::exact(
    "steps-counted-backwards",
    "You count the steps from the target to the start. Walking back along the parents turns each step round.",
);
static AXES: Mistake = Mistake::exact(
    "x-and-y-swapped",
    "Your left and right counts stand where up and down belong. Each node is given as x, then y.",
);
static MISCOUNTED: Mistake = Mistake::exact(
    "direction-miscounted",
    "Steps in one direction are counted as another, or not at all. Look at each of your four tests.",
);
static COUNTS_NODES: Mistake = Mistake::exact(
    "length-counts-nodes",
    "Your path_length counts the path's nodes. It should count its edges.",
);
static NET_STEPS: Mistake = Mistake::exact(
    "net-steps-only",
    "Opposite steps cancel in your counts. Count each step of the path, not the distance between its ends.",
);
static ONE_WAY: Mistake = Mistake::exact(
    "one-way-edges",
    "You follow each edge only in the direction that it is listed. Edges go both ways.",
);
static NO_EDGES: Mistake = Mistake::exact(
    "edges-ignored",
    "You step between nodes that are side by side but have no edge.",
);
static FIRST_ONLY: Mistake = Mistake::exact(
    "first-query-only",
    "You answer only the first path to find. The input may list many.",
);
static LAST_TWICE: Mistake = Mistake::exact(
    "last-query-repeated",
    "You answer the last query twice. Look at how your loop notices the end of the input.",
);
static NOT_RESET: Mistake =
    Mistake::exact("count-not-reset", "number_explored carries over from one query to the next.");
static WRONG_COUNT: Mistake = Mistake::symptom(
    "wrong-count",
    "Your paths are right, but no correct search explores that many nodes. Look at what you count, when you stop and, for A*, your estimate.",
);
static NOT_SHORTEST: Mistake = Mistake::symptom(
    "not-shortest",
    "You find a path, but not a shortest one. Look at which node you take next and, for A*, whether the estimate can be too high or a node's distance can still fall.",
);

static SAME_ENDS: Mistake = Mistake::condition(
    "start-equals-end",
    "You fail only when a query's start is its target. The length and the steps are then all 0.",
);

pub fn models(searches: &Searches, seen: Behaviour) -> Vec<Model> {
    let claims = seen.output().and_then(Claim::read_all).unwrap_or_default();
    let right: Vec<_> = searches.answers().iter().map(Claim::of).collect();
    let trial = Trial { searches, seen, claims: &claims, right: &right };
    let mut models = [trial.steps(), trial.counts(), trial.graphs()].concat();
    let is_right = |index: usize| trial.has_right_path(index, &claims[index]);
    let asked = right.len();
    let is_repeated = claims.len() == asked + 1
        && claims[..asked].last().map(|it| it.steps) == Some(claims[asked].steps);
    let has_same_ends = searches.maze.queries().iter().any(|query| query.start == query.end);
    models.extend([
        FIRST_ONLY.fits(seen.fit(claims.len() == 1 && asked > 0 && is_right(0))),
        LAST_TWICE.fits(seen.fit(is_repeated && (0..asked).all(is_right))),
        SAME_ENDS.fits(if has_same_ends {
            seen.fit(!seen.passed())
        } else {
            seen.if_failed(false)
        }),
    ]);
    models.extend(crate::courses::common_mistakes::models(seen, searches));
    models
}

struct Trial<'a> {
    searches: &'a Searches,
    seen: Behaviour<'a>,
    claims: &'a [Claim],
    right: &'a [Claim],
}

impl Trial<'_> {
    fn every(&self, test: impl Fn(usize, &Claim) -> bool) -> bool {
        self.claims.len() == self.right.len()
            && self.claims.iter().enumerate().all(|(index, claim)| test(index, claim))
    }

    fn has_right_path(&self, index: usize, claim: &Claim) -> bool {
        claim
            .path_fault(self.searches, self.searches.maze.queries()[index], &self.right[index])
            .is_none()
    }

    /// For a model under which `distort` turns the steps of a shortest path into those printed.
    fn distorted(&self, distort: impl Fn([i128; 4]) -> [i128; 4]) -> Fit {
        self.seen.fit(self.every(|index, claim| {
            let right = self.right[index];
            let [left, right_steps, up, down] = right.steps;
            // One more step to the left means one more to the right, and one fewer up and down.
            let others = -left.min(right_steps)..=up.min(down);
            let mut others =
                others.map(|more| [left + more, right_steps + more, up - more, down - more]);
            let is_source = |steps| {
                distort(steps) == claim.steps
                    && self.has_right_path(index, &Claim { steps, ..right })
            };
            claim.length == right.length && others.any(is_source)
        }))
    }

    fn steps(&self) -> Vec<Model> {
        let net = |[l, r, u, d]: [i128; 4]| [l - r, r - l, u - d, d - u].map(|steps| steps.max(0));
        let one_less = |index, claim: &Claim| {
            self.has_right_path(index, &Claim { length: claim.length.saturating_sub(1), ..*claim })
        };
        let mut models = vec![
            UP_DOWN.fits(self.distorted(|[l, r, u, d]| [l, r, d, u])),
            LEFT_RIGHT.fits(self.distorted(|[l, r, u, d]| [r, l, u, d])),
            BACKWARDS.fits(self.distorted(|[l, r, u, d]| [r, l, d, u])),
            AXES.fits(self.distorted(|[l, r, u, d]| [u, d, l, r])),
            NET_STEPS.fits(self.distorted(net)),
            COUNTS_NODES.fits(self.seen.fit(self.every(|index, claim| {
                one_less(index, claim) || (self.right[index].length == 0 && claim.length == 0)
            }))),
        ];
        for (from, to) in (0..4).flat_map(|from| (0..4).map(move |to| (from, to))) {
            models.push(MISCOUNTED.fits(self.distorted(|mut steps| {
                steps[to] += steps[from];
                steps[from] = 0;
                steps
            })));
        }
        let is_a_detour = |index: usize, claim: &Claim| {
            let right = self.right[index];
            let is_sane =
                claim.steps.iter().all(|steps| (0..=i128::from(u32::MAX)).contains(steps));
            is_sane
                && claim.steps.iter().sum::<i128>() == claim.length
                && net(claim.steps) == net(right.steps)
                && claim.length >= right.length
        };
        let is_longer =
            self.claims.iter().zip(self.right).any(|(claim, right)| claim.length > right.length);
        models.push(NOT_SHORTEST.fits(match self.seen.if_failed(self.every(is_a_detour)) {
            // A search that wanders may yet come upon a shortest path, with a count that shows it.
            Fit::Predicts if !is_longer => Fit::Expects,
            fit => fit,
        }));
        models
    }

    fn counts(&self) -> Vec<Model> {
        let Searches { maze, algorithm, .. } = self.searches;
        let could_report = |algorithm, index: usize, count: i128| {
            let allowed = Survey::new(maze, maze.queries()[index]).explored(algorithm);
            usize::try_from(count).is_ok_and(|count| allowed.contains(&count))
        };
        let has_right_paths = self.every(|index, claim| self.has_right_path(index, claim));
        let is_like_bfs = *algorithm == Algorithm::Astar
            && self.every(|index, claim| could_report(Algorithm::Bfs, index, claim.explored));
        let is_running_total = self.every(|index, claim| {
            let earlier = index.checked_sub(1).map_or(0, |earlier| self.claims[earlier].explored);
            could_report(*algorithm, index, claim.explored.saturating_sub(earlier))
        });
        vec![
            BFS_FOR_ASTAR.fits(self.seen.fit(has_right_paths && is_like_bfs)),
            NOT_RESET.fits(self.seen.fit(has_right_paths && is_running_total)),
            WRONG_COUNT.fits(self.seen.if_failed(has_right_paths)),
        ]
    }

    fn graphs(&self) -> Vec<Model> {
        let maze = &self.searches.maze;
        let node_at: HashMap<Point, usize> = maze.points().iter().copied().zip(0..).collect();
        let beside = |(node, &Point { x, y }): (usize, &Point)| {
            let next = [Point { x: x.wrapping_add(1), y }, Point { x, y: y.wrapping_add(1) }];
            next.map(|point| node_at.get(&point).map(|&next| [(node, next), (next, node)]))
        };
        let side_by_side = maze.points().iter().enumerate().flat_map(beside).flatten().flatten();
        vec![
            ONE_WAY.fits(self.over(maze, maze.edges().collect())),
            ONE_WAY.fits(self.over(maze, maze.edges().map(|(a, b)| (b, a)).collect())),
            NO_EDGES.fits(self.over(maze, side_by_side.collect())),
        ]
    }

    /// For a model that searches rightly, but along these one-way `arcs`.
    fn over(&self, maze: &Maze, arcs: Vec<(usize, usize)>) -> Fit {
        let mut onward = vec![Vec::new(); maze.points().len()];
        arcs.into_iter().for_each(|(from, to)| onward[from].push(to));
        let length = |query: &pathgrade_bins::prog5::Query| {
            crate::courses::steps_from(onward.len(), query.start, |node| {
                onward[node].iter().copied()
            })[query.end]
        };
        let lengths: Vec<_> = maze.queries().iter().map(length).collect();
        let agrees = self.every(|index, claim| {
            lengths[index].map_or(claim.length <= 0, |length| claim.length == length as i128)
        });
        let differs = lengths
            .iter()
            .zip(self.right)
            .any(|(length, right)| length.map(|it| it as i128) != Some(right.length));
        match self.seen.fit(agrees) {
            Fit::Contradicts if lengths.contains(&None) => self.seen.must_fail(),
            // Its count is of another graph's nodes, but so might any wrong count be.
            Fit::Predicts if !differs => Fit::Expects,
            fit => fit,
        }
    }
}
