//! Finds which of several readings of a submission does best on the visible checks.
//!
//! The one that has lost the least so far always runs next, and the first to finish wins. So the
//! result is that of running everything in full, but a program that hangs is run only until it has
//! lost more than the winner.

use std::time::Instant;

use super::{Grader, Task};
use model::{Outcome, Part, Scoring};

/// The place of the best of `count` contenders, on the parts that `can_tell` them apart.
/// In a tie, the first wins.
pub fn best(
    grader: &Grader,
    count: usize,
    can_tell: impl Fn(&Part) -> bool,
    run: impl Fn(usize, &Task) -> Outcome,
) -> usize {
    let tasks = deciding_tasks(grader, can_tell);
    let mut standings = vec![Standing::default(); count];
    loop {
        let leader = (0..count).min_by_key(|&place| standings[place].loss).unwrap_or(0);
        let is_out_of_time = grader.last_start.is_some_and(|last| Instant::now() > last);
        let next = tasks.get(standings[leader].tried).filter(|_| !is_out_of_time);
        let Some(task) = next else { return unless_in_doubt(leader, &standings) };
        standings[leader].add(grader.part_of(task), task, &run(leader, task));
    }
}

/// The visible scored checks, or else the visible advisory ones.
///
/// Hidden checks decide only in a suite that has nothing else. The choice then tells a student
/// which of their files did best, but a choice by name could fail a right program.
fn deciding_tasks(grader: &Grader, can_tell: impl Fn(&Part) -> bool) -> Vec<&Task> {
    let rank =
        |task: &Task| (grader.part_of(task).hides(&task.name), grader.part_of(task).advisory);
    let mut tasks: Vec<_> =
        grader.tasks().iter().filter(|task| can_tell(grader.part_of(task))).collect();
    let first_rank = tasks.iter().map(|task| rank(task)).min();
    tasks.retain(|task| Some(rank(task)) == first_rank);
    tasks
}

/// A winner that fails a check cannot beat a likelier contender that this machine could not run.
/// That one is chosen, so the points are pending.
fn unless_in_doubt(winner: usize, standings: &[Standing]) -> usize {
    let unjudged = standings[..winner].iter().position(|standing| !standing.was_judged);
    unjudged.filter(|_| standings[winner].loss.failures > 0).unwrap_or(winner)
}

/// What a contender has lost. It only grows, and the first field matters most.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Loss {
    /// In millionths, so that equal sums are equal.
    points: u64,
    /// In millionths too. It decides where the checks have no points.
    checks: u64,
    /// A pending check counts as lost above, but it is better than a failure.
    failures: usize,
}

/// How one contender has done so far.
#[derive(Clone, Default)]
struct Standing {
    tried: usize,
    was_judged: bool,
    loss: Loss,
    /// The part in which it last lost something, and the share of that part's weight.
    in_part: (usize, f64),
}

impl Standing {
    fn add(&mut self, part: &Part, task: &Task, outcome: &Outcome) {
        self.tried += 1;
        self.was_judged |= outcome.is_passed() || outcome.is_failure();
        if outcome.is_passed() || matches!(outcome, Outcome::Skipped(_)) {
            return;
        }
        let lost = 1.0 - outcome.credit();
        let weight = |name: &String| part.weights.get(name).copied().unwrap_or(1.0);
        let total: f64 = part.check_names().iter().map(weight).sum();
        let before = if self.in_part.0 == task.part { self.in_part.1 } else { 0.0 };
        let after = before + lost * weight(&task.name) / total.max(f64::MIN_POSITIVE);
        self.in_part = (task.part, after);
        self.loss.points += points_lost(part, after).saturating_sub(points_lost(part, before));
        self.loss.checks += millionths(lost);
        self.loss.failures += usize::from(outcome.is_failure());
    }
}

/// What it costs to fail this share of a part.
fn points_lost(part: &Part, share: f64) -> u64 {
    let least = match part.scoring {
        _ if share == 0.0 => 0.0,
        Scoring::Proportional => 0.0,
        Scoring::Capped { cap } => 1.0 - cap,
        Scoring::AllOrNothing | Scoring::Lowest => 1.0,
    };
    millionths(part.points * share.max(least))
}

fn millionths(amount: f64) -> u64 {
    (amount * 1e6).round() as u64
}
