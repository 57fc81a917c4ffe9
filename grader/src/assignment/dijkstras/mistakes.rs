//! The mistakes that students make in `dijkstras`, each with what it would print.

use pathgrade_bins::dijkstras::Tile;
use pathgrade_bins::internal::dijkstras::handout_tiles;

use super::Trip;
use super::judge::{Claim, Place, cell, place};
use super::variant::{Rules, SIDES};
use crate::assignment::Problem;
use crate::assignment::mistake::{Behaviour, Fit, Mistake, Model};

static ENTERED: Mistake = Mistake::exact(
    "charges-tile-entered",
    "You charge the tile that you enter, not the one that you leave.",
);
static BOTH_ENDS: Mistake =
    Mistake::exact("charges-both-ends", "Your total includes the last tile, which is never left.");
static START_IGNORED: Mistake = Mistake::exact(
    "start-ignored",
    "You search from the top left, wherever the input puts the start.",
);
static END_IGNORED: Mistake = Mistake::exact(
    "end-ignored",
    "You search for the bottom right, wherever the input puts the end.",
);
static TRANSPOSED: Mistake = Mistake::exact(
    "start-transposed",
    "You read an endpoint as column then row. The input gives the row first.",
);
static RIGHT_AND_DOWN: Mistake = Mistake::exact(
    "only-right-and-down",
    "You move only right and down. A best path may also go up or left.",
);
static MISSED: Mistake = Mistake::exact(
    "missed-direction",
    "One of the four directions is never tried. Look at your list of neighbours.",
);
static DIAGONAL: Mistake =
    Mistake::exact("diagonal-moves", "You move diagonally. Only the four side neighbours count.");
static WRAPS: Mistake = Mistake::exact(
    "wraps-around-edge",
    "You step from the end of one row to the start of the next. Check the column, not only the cell's number.",
);
static SKIPS_ZERO: Mistake = Mistake::exact(
    "skips-first-row-or-column",
    "You never step into row 0 or column 0. Look at your bounds check.",
);
static ONE_DIGIT: Mistake = Mistake::exact(
    "one-digit-costs",
    "You keep only one digit of each cost. Look at how the tile table is read.",
);
static BAKED_IN: Mistake = Mistake::exact(
    "costs-baked-in",
    "You use the handout's costs, not those in the input's tile table.",
);
static IGNORES_COSTS: Mistake = Mistake::exact(
    "ignores-costs",
    "You take the fewest steps, whatever they cost. Look at what orders your queue.",
);
static FIRST_SIGHT: Mistake = Mistake::exact(
    "stops-on-first-sight",
    "You stop when you first reach the end, but a cheaper way to it may still be in the queue.",
);
static INFINITY: Mistake = Mistake::exact(
    "infinity-too-small",
    "You print your \"infinity\" as the cost: real paths can cost more than it.",
);
static NARROW: Mistake = Mistake::exact(
    "narrow-integer",
    "A cost or a total overflows. Look at the types that hold them.",
);
static SORTED: Mistake = Mistake::exact(
    "path-sorted",
    "You print the right cells, but sorted, not in the order of travel.",
);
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
static SAME_ENDS: Mistake = Mistake::condition(
    "start-equals-end",
    "You fail only when the start is the end. The answer is then 0, and that one cell.",
);
static SHAPE: Mistake = Mistake::condition(
    "rows-and-columns-confused",
    "You pass square maps and fail others. Look for a place where rows and columns are mixed up.",
);

const INFINITIES: [i128; 18] = [
    99,
    100,
    999,
    1000,
    9999,
    10_000,
    50_000,
    99_999,
    100_000,
    500_000,
    999_999,
    1_000_000,
    9_999_999,
    10_000_000,
    99_999_999,
    100_000_000,
    999_999_999,
    1_000_000_000,
];

pub fn models(trip: &Trip, seen: Behaviour) -> Vec<Model> {
    let claim = seen.output.and_then(Claim::read);
    let trial = Trial { trip, seen, claim: claim.as_ref(), right: Rules::right(&trip.map) };
    let mut models = [trial.searches(), trial.printing(), trial.numbers()].concat();
    models.push(seen.extra_output(|output| !trip.judge(output, None).verdict.is_failure()));
    let (rows, cols, is_there) =
        (trip.map.rows(), trip.map.cols(), trip.map.start() == trip.map.end());
    let unless =
        |is_weak: bool, fit| if is_weak && fit == Fit::Predicts { Fit::Expects } else { fit };
    models.push(SHAPE.fits(unless(rows.min(cols) == 1, seen.if_failed(rows != cols))));
    // Many programs treat a start that is the end as a special case, rightly or not.
    for model in models.iter_mut().filter(|model| is_there && model.fit == Fit::Contradicts) {
        model.fit = Fit::Silent;
    }
    models.push(SAME_ENDS.fits(unless(rows * cols == 1, seen.if_failed(is_there))));
    models
}

struct Trial<'a> {
    trip: &'a Trip,
    seen: Behaviour<'a>,
    claim: Option<&'a Claim>,
    right: Rules<'a>,
}

impl Trial<'_> {
    fn under(&self, change: impl FnOnce(&mut Rules)) -> Fit {
        let mut rules = self.right.clone();
        change(&mut rules);
        rules.allow(self.claim).map_or(self.seen.must_fail(), |allowed| self.seen.fit(allowed))
    }

    fn holds(&self, test: impl FnOnce(&Claim) -> bool) -> Fit {
        self.seen.fit(self.claim.is_some_and(test))
    }

    fn right_after(&self, mend: impl FnOnce(&mut Claim)) -> Fit {
        self.holds(|claim| {
            let mut mended = claim.clone();
            mend(&mut mended);
            mended.fault(self.trip).is_none()
        })
    }

    /// What the printed path really costs, if it is a path from start to end.
    fn valid_cost(&self, claim: &Claim) -> Option<i128> {
        claim.true_cost(&self.trip.map).filter(|_| claim.first_bad_step(&self.trip.map).is_none())
    }

    fn searches(&self) -> Vec<Model> {
        let map = &self.trip.map;
        let (corner, flip) =
            ((map.rows() as i128 - 1, map.cols() as i128 - 1), |(a, b): Place| (b, a));
        let mut models = vec![
            ENTERED.fits(self.under(|rules| rules.charges_entry = true)),
            START_IGNORED.fits(self.under(|rules| rules.start = (0, 0))),
            START_IGNORED.fits(self.under(|rules| (rules.start, rules.end) = ((0, 0), corner))),
            END_IGNORED.fits(self.under(|rules| rules.end = corner)),
            TRANSPOSED.fits(self.under(|rules| rules.start = flip(rules.start))),
            TRANSPOSED.fits(self.under(|rules| rules.end = flip(rules.end))),
            TRANSPOSED.fits(
                self.under(|rules| (rules.start, rules.end) = (flip(rules.start), flip(rules.end))),
            ),
            RIGHT_AND_DOWN.fits(self.under(|rules| rules.moves = vec![(0, 1), (1, 0)])),
            DIAGONAL
                .fits(self.under(|rules| rules.moves.extend([(-1, -1), (-1, 1), (1, -1), (1, 1)]))),
            WRAPS.fits(self.under(|rules| rules.wraps = true)),
            IGNORES_COSTS.fits(self.holds(|claim| self.is_blind(claim))),
            FIRST_SIGHT.fits(self.holds(|claim| self.stops_early(claim))),
        ];
        models.extend(SIDES.map(|side| {
            MISSED.fits(self.under(|rules| rules.moves.retain(|&other| other != side)))
        }));
        let bounds: [fn(Place, Place) -> bool; 6] = [
            |_, to| to.0 > 0 && to.1 > 0,
            |_, to| to.0 > 0,
            |_, to| to.1 > 0,
            |from, to| (to.0 > 0 || from.0 == 0) && (to.1 > 0 || from.1 == 0),
            |from, to| to.0 > 0 || from.0 == 0,
            |from, to| to.1 > 0 || from.1 == 0,
        ];
        models.extend(
            bounds.map(|bound| SKIPS_ZERO.fits(self.under(|rules| rules.may_step = bound))),
        );
        models
    }

    /// On open ground, a search that counts only steps goes straight and turns once.
    fn is_blind(&self, claim: &Claim) -> bool {
        let Some(cost) = self.valid_cost(claim) else { return false };
        let turns = claim
            .path
            .windows(3)
            .filter(|three| three[0].0 != three[2].0 && three[0].1 != three[2].1);
        turns.count() <= 1 && [cost, claim.path.len() as i128 - 1].contains(&claim.cost)
    }

    /// The path goes by a best way to the end's nearest neighbour.
    fn stops_early(&self, claim: &Claim) -> bool {
        let (Some(cost), [.., last, end]) = (self.valid_cost(claim), &claim.path[..]) else {
            return false;
        };
        let distances = self.right.distances();
        let nearest =
            SIDES.iter().filter_map(|side| distances.get(&(end.0 + side.0, end.1 + side.1))).min();
        let toll = cell(&self.trip.map, *last).map_or(0, |last| self.trip.map.cost(last));
        claim.cost == cost && nearest == Some(&(cost - i128::from(toll)))
    }

    fn printing(&self) -> Vec<Model> {
        let map = &self.trip.map;
        let (start, end, least) =
            (place(map.start()), place(map.end()), self.trip.best().cost as i128);
        let is_sorted = |claim: &Claim| {
            let cells: Option<Vec<_>> = claim.path.iter().map(|&place| cell(map, place)).collect();
            let sum =
                cells.map(|cells| cells.into_iter().map(|cell| i128::from(map.cost(cell))).sum());
            let is_whole = claim.path.contains(&start) && claim.path.contains(&end);
            claim.path.is_sorted()
                && is_whole
                && claim.cost == least
                && sum == Some(least + i128::from(map.cost(map.end())))
        };
        vec![
            BOTH_ENDS.fits(self.right_after(|claim| {
                claim.cost = claim.cost.saturating_sub(map.cost(map.end()).into())
            })),
            SORTED.fits(self.holds(is_sorted)),
            REVERSED.fits(self.right_after(|claim| claim.path.reverse())),
            OMITS.fits(self.right_after(|claim| claim.path.insert(0, start))),
            OMITS.fits(self.right_after(|claim| claim.path.push(end))),
            OMITS.fits(
                self.right_after(|claim| claim.path = [&[start], &claim.path[..], &[end]].concat()),
            ),
            SWAPPED.fits(self.right_after(|claim| {
                claim.path.iter_mut().for_each(|(a, b)| std::mem::swap(a, b))
            })),
        ]
    }

    fn numbers(&self) -> Vec<Model> {
        let (map, least) = (&self.trip.map, self.trip.best().cost as i128);
        let first_digit = |tile: &Tile| tile.cost / 10u64.pow(tile.cost.max(1).ilog10());
        let baked_in = match self
            .under(|rules| rules.price = |tile| handout_cost(tile).unwrap_or(tile.cost))
        {
            // What it makes of a letter that the handout lacks is anyone's guess.
            Fit::Contradicts if map.tiles().iter().any(|tile| handout_cost(tile).is_none()) => {
                if self.seen.passed {
                    Fit::Silent
                } else {
                    Fit::Expects
                }
            }
            fit => fit,
        };
        let mut models = vec![
            ONE_DIGIT.fits(self.under(|rules| rules.price = first_digit)),
            ONE_DIGIT.fits(self.under(|rules| rules.price = |tile| tile.cost % 10)),
            BAKED_IN.fits(baked_in),
        ];
        models.extend(INFINITIES.map(|infinity| {
            INFINITY.fits(match self.claim {
                _ if least < infinity => self.seen.if_failed(false),
                Some(claim) if least > infinity => self.seen.fit(claim.cost == infinity),
                _ if least == infinity && self.seen.passed => Fit::Silent,
                _ => self.seen.must_fail(),
            })
        }));
        let dearest = map.tiles().iter().map(|tile| i128::from(tile.cost)).max().unwrap_or(0);
        models.extend([1 << 8, 1 << 16, 1 << 32].map(|range: i128| {
            let gap = self.claim.and_then(|claim| self.valid_cost(claim)?.checked_sub(claim.cost));
            NARROW.fits(match gap {
                _ if self.seen.passed => Fit::Silent,
                _ if 2 * (least + 2 * dearest) < range => Fit::Contradicts,
                // An overflow can also lose the path, or mislead the search and spare the total.
                None | Some(0) => Fit::Expects,
                Some(gap) => self.seen.fit(gap % range == 0),
            })
        }));
        models
    }
}

fn handout_cost(tile: &Tile) -> Option<u64> {
    static HANDOUT: std::sync::LazyLock<Vec<Tile>> = std::sync::LazyLock::new(handout_tiles);
    HANDOUT.iter().find(|known| known.name == tile.name).map(|known| known.cost)
}
