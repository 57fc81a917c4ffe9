//! The mistakes that students make in `hexastar`, each with what it would print.

use pathgrade_bins::hexastar::Cell;
use pathgrade_bins::internal::hexastar::COURSE_COSTS;

use super::{Quest, hexdist, says_no_path};
use crate::courses::route::{Claim, Place, cell, distances, place};
use crate::courses::route_mistakes;
use crate::problem::mistake::{Behaviour, Fit, Mistake, Model};

static THROUGH_WALLS: Mistake = Mistake::exact(
    "walks-through-impassable",
    "You enter terrain whose cost is -1. That is no discount: it is impassable.",
);
static PARITY: Mistake = Mistake::exact(
    "row-parity-confused",
    "You use the wrong row's column steps. They differ between even and odd rows, and go by the row that you leave.",
);
static MISSED: Mistake = Mistake::exact(
    "missed-direction",
    "One of the six directions is never tried. Look at your loop over the neighbours.",
);
static SKIPS_ZERO: Mistake = Mistake::exact(
    "skips-first-row-or-column",
    "You never step into row 0 or column 0. Look at your bounds check.",
);
static BAKED_IN: Mistake = Mistake::exact(
    "costs-baked-in",
    "You use the course's usual costs, not those that come with the map.",
);
static CHARGES_LEFT: Mistake = Mistake::exact(
    "charges-cell-left",
    "You charge the cell that you leave, not the one that you enter.",
);
static NO_PATH: Mistake = Mistake::condition(
    "no-path-mishandled",
    "You fail only when there is no path. Look at what happens when the frontier runs out.",
);
static HEXDIST: Mistake = Mistake::condition(
    "estimate-too-high",
    "You miss the best path only where an estimate by distance can be too high: on free terrain, or with the handout's hexdist.",
);

const EVEN: [Place; 6] = [(0, -1), (-1, -1), (-1, 0), (0, 1), (1, 0), (1, -1)];
const ODD: [Place; 6] = [(0, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0)];

pub fn models(quest: &Quest, seen: Behaviour) -> Vec<Model> {
    let (map, least) = (&quest.map, quest.best().map(|(least, _)| least));
    let (claim, ends) =
        (seen.output().and_then(Claim::read), (place(map.start()), place(map.target())));
    // A driver adds the cost up itself, so only the path shows which rules the search followed.
    let under = |moves: [&[Place]; 2], toll: &dyn Fn(Cell, Cell) -> Option<u32>| {
        let steps = |from: Place| {
            let moves = cell(map, from).map_or(&[][..], |from| moves[from.row % 2]);
            moves.iter().filter_map(move |&(down, across)| {
                let to = (from.0 + down, from.1 + across);
                Some((to, i128::from(toll(cell(map, from)?, cell(map, to)?)?)))
            })
        };
        let cost = distances(ends.0, steps).get(&ends.1).copied().unwrap_or(0);
        let claim = claim.clone().map(|claim| Claim { cost, ..claim });
        seen.fit(
            Claim::is_best_by(claim.as_ref(), ends, steps)
                .unwrap_or(seen.output().is_some_and(says_no_path)),
        )
    };
    let (right, entering) = ([&EVEN[..], &ODD], |_, to| map.cost(to));
    let usual = |_, to: Cell| {
        *COURSE_COSTS.get(usize::from(map.terrain()[to.row * map.cols() + to.col]))?
    };
    let is_in_a_wall = |claim: &Claim| {
        claim.path.iter().skip(1).any(|&at| cell(map, at).is_some_and(|at| map.cost(at).is_none()))
    };
    let has_walls = map.terrain().iter().any(|&kind| map.costs()[usize::from(kind)].is_none());
    let rent = |at| map.cost(at).map_or(0, i128::from);
    let is_offset = |claim: &Claim| {
        claim.true_cost(map) == least
            && least.map(|least| least + rent(map.start()) - rent(map.target())) == Some(claim.cost)
    };
    let is_dearer = claim.as_ref().is_some_and(|claim| claim.true_cost(map) == Some(claim.cost));
    let mut models = vec![
        THROUGH_WALLS.fits(match seen.if_failed(claim.as_ref().is_some_and(is_in_a_wall)) {
            // Negative steps can also send a search in circles, or off course.
            Fit::Contradicts if has_walls => Fit::Expects,
            fit => fit,
        }),
        PARITY.fits(under([&EVEN, &EVEN], &entering)),
        PARITY.fits(under([&ODD, &ODD], &entering)),
        PARITY.fits(under([&ODD, &EVEN], &entering)),
        SKIPS_ZERO.fits(under(right, &|_, to| map.cost(to).filter(|_| to.row > 0 && to.col > 0))),
        BAKED_IN.fits(under(right, &usual)),
        CHARGES_LEFT.fits(if least.is_none() {
            seen.if_failed(false)
        } else {
            seen.fit(claim.as_ref().is_some_and(is_offset))
        }),
        NO_PATH.fits(seen.only_when(least.is_none(), claim.as_ref().is_some_and(is_in_a_wall))),
        HEXDIST.fits(seen.if_failed(
            is_dearer
                && (quest.costs_in_use().contains(&0) || hexdist::can_mislead(map, quest.best())),
        )),
    ];
    for missed in 0..6 {
        let [even, odd] =
            [EVEN, ODD].map(|moves| [&moves[..missed], &moves[missed + 1..]].concat());
        models.push(MISSED.fits(under([&even, &odd], &entering)));
    }
    models.extend(route_mistakes::models(map, least, seen, claim.as_ref()));
    models.extend(crate::courses::common_mistakes::models(seen, quest));
    models
}
