//! The mistakes that students make in `dijkstras`, each with what it would print.

use std::sync::LazyLock;

use pathgrade_bins::dijkstras::Tile;
use pathgrade_bins::internal::dijkstras::handout_tiles;

use super::Trip;
use super::variant::{Rules, SIDES};
use crate::courses::route::{Claim, Place, cell, place};
use crate::courses::route_mistakes;
use crate::problem::mistake::{Behaviour, Fit, Mistake, Model};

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
static SAME_ENDS: Mistake = Mistake::condition(
    "start-equals-end",
    "You fail only when the start is the end. The answer is then 0, and that one cell.",
);
static SHAPE: Mistake = Mistake::condition(
    "rows-and-columns-confused",
    "You pass square maps and fail others. Look for a place where rows and columns are mixed up.",
);

static THIN: Mistake = Mistake::condition(
    "single-row-or-column",
    "You fail only on maps of one row or one column, which are valid.",
);
static BOTTOM_ROW: Mistake = Mistake::condition(
    "start-on-bottom-row",
    "You fail only when the start is on the bottom row. Look at how you find its neighbours.",
);
static LONG_NAMES: Mistake = Mistake::condition(
    "one-letter-names",
    "You fail only when a tile's name is longer than one letter.",
);
static FREE_TILES: Mistake = Mistake::condition(
    "zero-cost-tiles",
    "You fail only when a tile costs 0. Look for a place where 0 means \"no edge\" or \"not reached\".",
);
static LETTER_CASE: Mistake = Mistake::exact(
    "letter-case-ignored",
    "You take two tiles whose names differ only in case, such as g and G, for one.",
);
static TABLE_ORDER: Mistake = Mistake::exact(
    "table-order-assumed",
    "You expect the tiles in the handout's order. Look each one up by its name.",
);
static EXTRA_CELL: Mistake = Mistake::exact(
    "extra-cell-before-start",
    "You print one more cell before the start. Look at where your walk back along the path stops.",
);
static FLOAT: Mistake = Mistake::exact(
    "float-totals",
    "Large totals come out slightly rounded. Keep them in an integer type.",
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
    let claim = seen.output().and_then(Claim::read);
    let trial = Trial { trip, seen, claim: claim.as_ref(), right: Rules::right(&trip.map) };
    let mut models = [trial.searches(), trial.printing(), trial.numbers()].concat();
    models.extend(route_mistakes::models(
        &trip.map,
        Some(trip.best().cost as i128),
        seen,
        claim.as_ref(),
    ));
    models.extend(crate::courses::common_mistakes::models(seen, trip));
    let (map, start) = (&trip.map, trip.map.start());
    let (rows, cols, is_there) = (map.rows(), map.cols(), start == map.end());
    let (is_thin, is_low) = (rows.min(cols) == 1, start.row + 1 == rows);
    let has = |is_odd: fn(&Tile) -> bool| map.tiles().iter().any(is_odd);
    models.extend([
        SHAPE.fits(seen.only_when(rows != cols, is_thin)),
        THIN.fits(seen.only_when(is_thin, is_there)),
        BOTTOM_ROW.fits(seen.only_when(is_low, is_thin || is_there)),
        LONG_NAMES.fits(seen.only_when(has(|tile| tile.name.len() > 1), false)),
        FREE_TILES.fits(seen.only_when(has(|tile| tile.cost == 0), false)),
    ]);
    // Many programs treat a start that is the end as a special case, rightly or not.
    for model in models.iter_mut().filter(|model| is_there && model.fit == Fit::Contradicts) {
        model.fit = Fit::Silent;
    }
    models.push(SAME_ENDS.fits(seen.only_when(is_there, rows * cols == 1)));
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
        // An endpoint off the map may land anywhere in memory, even on the right cell.
        if self.seen.passed()
            && [rules.start, rules.end].iter().any(|&end| cell(rules.map, end).is_none())
        {
            return Fit::Silent;
        }
        rules.allow(self.claim).map_or(self.seen.must_fail(), |allowed| self.seen.fit(allowed))
    }

    /// For a model that gives tiles other costs. `price` is `None` for a tile that it cannot speak for.
    fn priced(&self, price: impl Fn(&Tile) -> Option<u64>) -> Fit {
        let tiles = self.trip.map.tiles();
        let prices = tiles.iter().map(|tile| price(tile).unwrap_or(tile.cost)).collect();
        match self.under(|rules| rules.prices = prices) {
            Fit::Contradicts if tiles.iter().any(|tile| price(tile).is_none()) => {
                if self.seen.passed() { Fit::Silent } else { Fit::Expects }
            }
            fit => fit,
        }
    }

    fn holds(&self, test: impl FnOnce(&Claim) -> bool) -> Fit {
        self.seen.fit(self.claim.is_some_and(test))
    }

    fn right_after(&self, mend: impl FnOnce(&mut Claim)) -> Fit {
        self.holds(|claim| {
            let mut mended = claim.clone();
            mend(&mut mended);
            mended.fault(&self.trip.map, Some(self.trip.best().cost as i128)).is_none()
        })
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
            IGNORES_COSTS.fits(self.blindness()),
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

    /// The path has the fewest steps. Only a corner that it could have turned more cheaply tells
    /// that from a search that minds the costs but never steps away from the end.
    fn blindness(&self) -> Fit {
        let (map, Rules { start, end, .. }) = (&self.trip.map, &self.right);
        let steps = (start.0 - end.0).abs() + (start.1 - end.1).abs();
        let fit = self.holds(|claim| {
            let adds_up = |cost| [cost, steps].contains(&claim.cost);
            claim.path.len() as i128 == steps + 1
                && claim.true_cost(&self.trip.map).is_some_and(adds_up)
        });
        let cost = |place| cell(map, place).map(|cell| map.cost(cell));
        let is_careless = |at: &[Place]| {
            cost((at[0].0 + at[2].0 - at[1].0, at[0].1 + at[2].1 - at[1].1)) < cost(at[1])
        };
        match (fit, self.claim) {
            (Fit::Predicts, Some(claim)) if !claim.path.windows(3).any(is_careless) => Fit::Expects,
            _ => fit,
        }
    }

    /// The path goes by a best way to the end's nearest neighbour.
    fn stops_early(&self, claim: &Claim) -> bool {
        let (Some(cost), [.., last, end]) = (claim.true_cost(&self.trip.map), &claim.path[..])
        else {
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
            EXTRA_CELL.fits(
                match self
                    .right_after(|claim| claim.path = claim.path.iter().skip(1).copied().collect())
                {
                    _ if self.seen.passed() || start == end => Fit::Silent,
                    // A walk back that ends at cell 0 is cut short when the path leads through it.
                    Fit::Contradicts
                        if self.claim.is_some_and(|claim| {
                            claim.cost == least && claim.path.first() == Some(&(0, 0))
                        }) =>
                    {
                        Fit::Expects
                    }
                    fit => fit,
                },
            ),
        ]
    }

    fn numbers(&self) -> Vec<Model> {
        let (map, least) = (&self.trip.map, self.trip.best().cost as i128);
        let first_digit = |tile: &Tile| tile.cost / 10u64.pow(tile.cost.max(1).ilog10());
        let mut models = vec![
            ONE_DIGIT.fits(self.priced(|tile| Some(first_digit(tile)))),
            ONE_DIGIT.fits(self.priced(|tile| Some(tile.cost % 10))),
            BAKED_IN.fits(self.priced(|tile| Some(HANDOUT[handout_place(tile)?].cost))),
            LETTER_CASE.fits(self.priced(|tile| {
                map.tiles()
                    .iter()
                    .find(|other| other.name.eq_ignore_ascii_case(&tile.name))
                    .map(|other| other.cost)
            })),
            LETTER_CASE.fits(self.priced(|tile| {
                map.tiles()
                    .iter()
                    .rfind(|other| other.name.eq_ignore_ascii_case(&tile.name))
                    .map(|other| other.cost)
            })),
            TABLE_ORDER.fits(self.priced(|tile| {
                Some(
                    map.tiles()
                        .get(handout_place(tile)?)
                        .filter(|_| map.tiles().len() == HANDOUT.len())?
                        .cost,
                )
            })),
            FLOAT.fits(self.seen.if_failed(
                least > 1 << 24
                    && self.claim.is_some_and(|claim| {
                        claim.cost.abs_diff(least) <= least.unsigned_abs() >> 18
                    }),
            )),
        ];
        models.extend(INFINITIES.map(|infinity| {
            INFINITY.fits(match self.claim {
                _ if least < infinity => self.seen.if_failed(false),
                Some(claim) if least > infinity => self.seen.fit(claim.cost == infinity),
                _ if least == infinity && self.seen.passed() => Fit::Silent,
                _ => self.seen.must_fail(),
            })
        }));
        let dearest = map.tiles().iter().map(|tile| i128::from(tile.cost)).max().unwrap_or(0);
        models.extend([1 << 8, 1 << 16, 1 << 32].map(|range: i128| {
            let gap = self
                .claim
                .and_then(|claim| claim.true_cost(&self.trip.map)?.checked_sub(claim.cost));
            NARROW.fits(match gap {
                _ if self.seen.passed() => Fit::Silent,
                _ if 2 * (least + 2 * dearest) < range => Fit::Contradicts,
                // An overflow can also lose the path, or mislead the search and spare the total.
                None | Some(0) => Fit::Expects,
                Some(gap) => self.seen.fit(gap % range == 0),
            })
        }));
        models
    }
}

static HANDOUT: LazyLock<Vec<Tile>> = LazyLock::new(handout_tiles);

fn handout_place(tile: &Tile) -> Option<usize> {
    HANDOUT.iter().position(|known| known.name == tile.name)
}
