//! Mistakes in reading the tiles' costs, and in the types that hold totals.

use std::sync::LazyLock;

use pathgrade_bins::dijkstras::Tile;
use pathgrade_bins::internal::dijkstras::handout_tiles;

use super::Observation;
use engine::problem::mistake::{Fit, Mistake, Model};

pub(super) static ONE_DIGIT_COSTS: Mistake = Mistake::exact(
    "one-digit-costs",
    "You keep only one digit of each cost. Check how you read the tile table.",
);
static COSTS_BAKED_IN: Mistake = Mistake::exact(
    "costs-baked-in",
    "You use the handout's costs, not the costs in the input's tile table.",
);
static LETTER_CASE_IGNORED: Mistake = Mistake::exact(
    "letter-case-ignored",
    "You ignore letter case in tile names. For example, g and G are different tiles.",
);
static TABLE_ORDER_ASSUMED: Mistake = Mistake::exact(
    "table-order-assumed",
    "You expect the tiles in the handout's order. Find each tile by its name.",
);
static FLOAT_TOTALS: Mistake = Mistake::exact(
    "float-totals",
    "Your large totals are slightly rounded. Keep them in an integer type.",
);
static INFINITY_TOO_SMALL: Mistake = Mistake::exact(
    "infinity-too-small",
    "You print your value for \"infinity\" as the cost. A real path can cost more than that value.",
);
static NARROW_INTEGER: Mistake = Mistake::exact(
    "narrow-integer",
    "A cost or a total overflows. Check the types that hold them.",
);

static HANDOUT_TILES: LazyLock<Vec<Tile>> = LazyLock::new(handout_tiles);

/// A `float` holds every whole number up to this one exactly.
const LARGEST_EXACT_FLOAT: i128 = 1 << 24;

/// A rounded total differs from the right one by at most one part in this many.
const FLOAT_TOLERANCE: u128 = 1 << 18;

/// The values that students use for "infinity".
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

pub fn models(observed: &Observation) -> Vec<Model> {
    let table = observed.map.tiles();
    let first_digit = uses_costs(observed, |tile| Some(first_digit(tile.cost)));
    let last_digit = uses_costs(observed, |tile| Some(tile.cost % 10));
    let first_match = uses_costs(observed, |tile| costs_in_any_case(table, tile).next());
    let last_match = uses_costs(observed, |tile| costs_in_any_case(table, tile).last());
    let by_position = uses_costs(observed, |tile| cost_at_handout_position(table, tile));
    let mut models = vec![
        ONE_DIGIT_COSTS.fits(first_digit).variant("first digit"),
        ONE_DIGIT_COSTS.fits(last_digit).variant("last digit"),
        COSTS_BAKED_IN.fits(uses_costs(observed, handout_cost)),
        LETTER_CASE_IGNORED.fits(first_match).variant("first match"),
        LETTER_CASE_IGNORED.fits(last_match).variant("last match"),
        TABLE_ORDER_ASSUMED.fits(by_position),
        FLOAT_TOTALS.fits(observed.seen.if_failed(is_rounded(observed))),
    ];
    for infinity in INFINITIES {
        let fit = uses_infinity(observed, infinity);
        models.push(INFINITY_TOO_SMALL.fits(fit).variant(infinity.to_string()));
    }
    for bits in [8, 16, 32] {
        let fit = overflows(observed, bits);
        models.push(NARROW_INTEGER.fits(fit).variant(format!("{bits} bits")));
    }
    models
}

/// The fit of a model that gives the tiles other costs.
///
/// `wrong_cost` returns `None` for a tile whose cost the model cannot predict.
fn uses_costs(observed: &Observation, wrong_cost: impl Fn(&Tile) -> Option<u64>) -> Fit {
    let tiles = observed.map.tiles();
    let costs = tiles.iter().map(|tile| wrong_cost(tile).unwrap_or(tile.cost)).collect();
    let fit = observed.follows(|rules| rules.tile_costs = costs);
    let has_unknown_cost = tiles.iter().any(|tile| wrong_cost(tile).is_none());
    if fit == Fit::Contradicts && has_unknown_cost {
        return if observed.seen.passed() { Fit::Silent } else { Fit::Expects };
    }
    fit
}

pub(super) fn first_digit(mut number: u64) -> u64 {
    while number >= 10 {
        number /= 10;
    }
    number
}

/// The costs of the tiles that have the name of `tile`, in any letter case.
fn costs_in_any_case(table: &[Tile], tile: &Tile) -> impl Iterator<Item = u64> {
    table.iter().filter(|other| other.name.eq_ignore_ascii_case(&tile.name)).map(|other| other.cost)
}

fn handout_position(tile: &Tile) -> Option<usize> {
    HANDOUT_TILES.iter().position(|known| known.name == tile.name)
}

fn handout_cost(tile: &Tile) -> Option<u64> {
    Some(HANDOUT_TILES[handout_position(tile)?].cost)
}

/// The cost in `table` at the position that `tile` has in the handout's table.
fn cost_at_handout_position(table: &[Tile], tile: &Tile) -> Option<u64> {
    if table.len() != HANDOUT_TILES.len() {
        return None;
    }
    Some(table[handout_position(tile)?].cost)
}

/// Whether the right total is too large for a `float`, and the printed total is very near it.
fn is_rounded(observed: &Observation) -> bool {
    let Some(claim) = observed.claim else { return false };
    let least = observed.least;
    least > LARGEST_EXACT_FLOAT
        && claim.cost.abs_diff(least) <= least.unsigned_abs() / FLOAT_TOLERANCE
}

/// The fit of a model which says that each distance starts at `infinity`.
fn uses_infinity(observed: &Observation, infinity: i128) -> Fit {
    let seen = observed.seen;
    if observed.least < infinity {
        return seen.if_failed(false);
    }
    if observed.least == infinity {
        return if seen.passed() { Fit::Silent } else { Fit::Expects };
    }
    match observed.claim {
        Some(claim) => seen.fit(claim.cost == infinity),
        None => seen.must_fail(),
    }
}

/// The fit of a model which says that costs or totals are kept in an integer of `bits` bits.
fn overflows(observed: &Observation, bits: u32) -> Fit {
    if observed.seen.passed() {
        return Fit::Silent;
    }
    let modulus: i128 = 1 << bits;
    let highest_cost = observed.map.tiles().iter().map(|tile| tile.cost).max().unwrap_or(0);
    let highest_total = observed.least + 2 * i128::from(highest_cost);
    if highest_total < modulus / 2 {
        return Fit::Contradicts;
    }
    match error_in_total(observed) {
        // An overflow can also lose the path, or mislead the search and leave the total right.
        None | Some(0) => Fit::Expects,
        Some(error) => observed.seen.fit(error % modulus == 0),
    }
}

/// The real cost of the printed path, less the printed cost. `None` if the path is not valid.
fn error_in_total(observed: &Observation) -> Option<i128> {
    let claim = observed.claim?;
    claim.true_cost(observed.map)?.checked_sub(claim.cost)
}
