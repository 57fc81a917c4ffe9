//! Mistakes in printing the answer after a right search.

use super::Observation;
use crate::route::{Claim, cell, place};
use engine::problem::mistake::{Fit, Mistake, Model};

pub(super) static CHARGES_BOTH_ENDS: Mistake = Mistake::exact(
    "charges-both-ends",
    "Your total includes the last tile. The path never leaves that tile, so it is not charged.",
);
static PATH_SORTED: Mistake = Mistake::exact(
    "path-sorted",
    "You print the right cells, but in sorted order. Print them in the order that the path visits them.",
);
static EXTRA_CELL_BEFORE_START: Mistake = Mistake::exact(
    "extra-cell-before-start",
    "You print an extra cell before the start. Check where you stop when you follow the path back from the end.",
);

/// The models of mistakes in printing.
pub fn models(observed: &Observation) -> [Model; 3] {
    let printed = observed.printed();
    let end_cost = i128::from(observed.map.cost(observed.map.end()));
    let charges_end = printed.right_after(|claim| claim.cost = claim.cost.saturating_sub(end_cost));
    [
        CHARGES_BOTH_ENDS.fits(charges_end),
        PATH_SORTED.fits(printed.satisfies(|claim| is_sorted_best_path(observed, claim))),
        EXTRA_CELL_BEFORE_START.fits(extra_cell_before_start(observed)),
    ]
}

/// Whether the cells are sorted, include both ends, and cost as much as those of a best path.
fn is_sorted_best_path(observed: &Observation, claim: &Claim) -> bool {
    let map = observed.map;
    let mut total = 0;
    for &printed in &claim.path {
        let Some(cell) = cell(map, printed) else { return false };
        total += i128::from(map.cost(cell));
    }
    claim.path.is_sorted()
        && claim.path.contains(&place(map.start()))
        && claim.path.contains(&place(map.end()))
        && claim.cost == observed.least
        && total == observed.least + i128::from(map.cost(map.end()))
}

fn extra_cell_before_start(observed: &Observation) -> Fit {
    if observed.seen.passed() {
        return Fit::Silent;
    }
    let fit = observed.printed().right_after(remove_first_cell);
    if observed.map.start() == observed.map.end() {
        return if fit == Fit::Predicts { Fit::Expects } else { Fit::Silent };
    }
    // A walk back that ends at cell 0 stops too early when the path goes through that cell.
    if fit == Fit::Contradicts
        && let Some(claim) = observed.claim
        && claim.cost == observed.least
        && claim.path.first() == Some(&(0, 0))
    {
        return Fit::Expects;
    }
    fit
}

fn remove_first_cell(claim: &mut Claim) {
    if !claim.path.is_empty() {
        claim.path.remove(0);
    }
}
