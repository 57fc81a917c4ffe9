//! Mistakes in printing a cost and a path, which look the same on any map.

use super::route::{Claim, Ground, place};
use crate::problem::mistake::{Behaviour, Mistake, Model};

static REVERSED: Mistake =
    Mistake::exact("path-reversed", "You print the path from the end to the start.");
static OMITS: Mistake = Mistake::exact(
    "path-omits-an-end",
    "Your path leaves out the start or the end. It should hold both.",
);
static SWAPPED: Mistake = Mistake::exact(
    "coordinates-swapped",
    "You print each cell as column then row. The row comes first.",
);
static STALE: Mistake = Mistake::symptom(
    "path-does-not-match-cost",
    "Your cost is right, but your path is a dearer one. When a cell's total falls, look at what happens to its predecessor.",
);
static DEARER: Mistake = Mistake::symptom(
    "not-cheapest",
    "Your paths are valid and add up, but cheaper ones exist. Look at which cell you take next, and at what you do on finding a cheaper way to a cell.",
);

pub fn models(
    map: &impl Ground,
    least: Option<i128>,
    seen: Behaviour,
    claim: Option<&Claim>,
) -> Vec<Model> {
    let (start, end) = (place(map.ends().0), place(map.ends().1));
    // With no path there is nothing to print wrongly.
    let holds = |test: &dyn Fn(&Claim) -> bool| {
        if least.is_none() { seen.if_failed(false) } else { seen.fit(claim.is_some_and(test)) }
    };
    let right_after = |mend: &dyn Fn(&mut Claim)| {
        holds(&|claim| {
            let mut mended = claim.clone();
            mend(&mut mended);
            mended.fault(map, least).is_none()
        })
    };
    vec![
        REVERSED.fits(right_after(&|claim| claim.path.reverse())),
        OMITS.fits(right_after(&|claim| claim.path.insert(0, start))),
        OMITS.fits(right_after(&|claim| claim.path.push(end))),
        OMITS.fits(right_after(&|claim| claim.path = [&[start], &claim.path[..], &[end]].concat())),
        SWAPPED.fits(right_after(&|claim| {
            claim.path.iter_mut().for_each(|(a, b)| std::mem::swap(a, b))
        })),
        STALE.fits(holds(&|claim| Some(claim.cost) == least && claim.true_cost(map).is_some())),
        DEARER.fits(holds(&|claim| claim.true_cost(map) == Some(claim.cost))),
    ]
}
