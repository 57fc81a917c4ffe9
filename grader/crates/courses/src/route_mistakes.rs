//! Mistakes in printing a cost and a path, which look the same on any map.

use super::route::{Claim, Ground, place};
use engine::problem::mistake::{Behaviour, Fit, Mistake, Model};

pub(super) static PATH_REVERSED: Mistake =
    Mistake::exact("path-reversed", "You print the path from the end to the start.");
pub(super) static PATH_OMITS_AN_END: Mistake = Mistake::exact(
    "path-omits-an-end",
    "Your path leaves out the start or the end. It should include both.",
);
static COORDINATES_SWAPPED: Mistake = Mistake::exact(
    "coordinates-swapped",
    "You print each cell as column then row. The row comes first.",
);
static PATH_DOES_NOT_MATCH_COST: Mistake = Mistake::symptom(
    "path-does-not-match-cost",
    "Your cost is right, but the path that you print is more expensive. When you find a cheaper way to a cell, check what happens to its predecessor.",
);
static NOT_CHEAPEST: Mistake = Mistake::symptom(
    "not-cheapest",
    "Your paths are valid and cost what you print, but cheaper paths exist. Check which cell you take next, and what you do when you find a cheaper way to a cell.",
);

/// The models that fit any map. `least` is the cost of a best path, and `claim` is what was printed.
pub fn models(
    map: &impl Ground,
    least: Option<i128>,
    seen: Behaviour,
    claim: Option<&Claim>,
) -> Vec<Model> {
    let printed = PrintedRoute { map, least, seen, claim };
    let (start, end) = map.ends();
    let start = place(start);
    let end = place(end);

    let reversed = printed.right_after(|claim| claim.path.reverse());
    let omits_start = printed.right_after(|claim| claim.path.insert(0, start));
    let omits_end = printed.right_after(|claim| claim.path.push(end));
    let omits_both = printed.right_after(|claim| {
        claim.path.insert(0, start);
        claim.path.push(end);
    });
    let swapped = printed.right_after(swap_coordinates);
    let only_cost_is_right =
        printed.satisfies(|claim| Some(claim.cost) == least && claim.true_cost(map).is_some());
    let cost_matches_path = printed.satisfies(|claim| claim.true_cost(map) == Some(claim.cost));
    vec![
        PATH_REVERSED.fits(reversed),
        PATH_OMITS_AN_END.fits(omits_start).variant("start"),
        PATH_OMITS_AN_END.fits(omits_end).variant("end"),
        PATH_OMITS_AN_END.fits(omits_both).variant("both ends"),
        COORDINATES_SWAPPED.fits(swapped),
        PATH_DOES_NOT_MATCH_COST.fits(only_cost_is_right),
        NOT_CHEAPEST.fits(cost_matches_path),
    ]
}

/// What a program printed for one map.
pub struct PrintedRoute<'a, M> {
    pub map: &'a M,
    /// The cost of a best path. `None` if there is no path.
    pub least: Option<i128>,
    pub seen: Behaviour<'a>,
    /// `None` if the output is not a cost and a path.
    pub claim: Option<&'a Claim>,
}

impl<M: Ground> PrintedRoute<'_, M> {
    /// The fit of a model which says that the printed route passes `test`.
    pub fn satisfies(&self, test: impl FnOnce(&Claim) -> bool) -> Fit {
        if self.least.is_none() {
            // With no path there is nothing to print wrongly.
            return self.seen.if_failed(false);
        }
        self.seen.fit(self.claim.is_some_and(test))
    }

    /// The fit of a model which says that `fix` turns the printed route into a right answer.
    pub fn right_after(&self, fix: impl FnOnce(&mut Claim)) -> Fit {
        self.satisfies(|claim| {
            let mut fixed = claim.clone();
            fix(&mut fixed);
            fixed.fault(self.map, self.least).is_none()
        })
    }
}

fn swap_coordinates(claim: &mut Claim) {
    for (row, col) in &mut claim.path {
        std::mem::swap(row, col);
    }
}
