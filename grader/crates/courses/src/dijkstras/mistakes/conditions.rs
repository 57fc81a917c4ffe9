//! Mistakes that are known only by the kind of map that a program fails.

use pathgrade_bins::dijkstras::Map;

use engine::problem::mistake::{Behaviour, Mistake, Model};

static START_EQUALS_END: Mistake = Mistake::condition(
    "start-equals-end",
    "when the start is the end",
    "Then the cost is 0, and the path is that one cell.",
)
.special_case();
static ROWS_AND_COLUMNS_CONFUSED: Mistake = Mistake::condition(
    "rows-and-columns-confused",
    "on maps that are not square",
    "Look for a place where rows and columns are swapped.",
);
static SINGLE_ROW_OR_COLUMN: Mistake = Mistake::condition(
    "single-row-or-column",
    "on maps with one row or one column",
    "These maps are valid.",
);
static START_ON_BOTTOM_ROW: Mistake = Mistake::condition(
    "start-on-bottom-row",
    "when the start is on the bottom row",
    "Check how you find its neighbours.",
);
static ONE_LETTER_NAMES: Mistake = Mistake::condition(
    "one-letter-names",
    "when a tile's name is longer than one letter",
    "Check how you read the names.",
);
/// The same mistake as the exact one of this name, where the other digits are read as the map.
static LONG_COSTS_MISREAD: Mistake = Mistake::condition(
    "one-digit-costs",
    "when a tile's cost has more than one digit",
    "Check how you read the tile table.",
);
static ZERO_COST_TILES: Mistake = Mistake::condition(
    "zero-cost-tiles",
    "when a tile costs 0",
    "Look for a place where 0 means \"no edge\" or \"not reached\".",
);

/// The models of every condition but [`start_equals_end`].
pub fn models(map: &Map, seen: Behaviour) -> [Model; 6] {
    let is_not_square = map.rows() != map.cols();
    let is_one_line = map.rows() == 1 || map.cols() == 1;
    let starts_at_end = map.start() == map.end();
    let starts_at_bottom = map.start().row + 1 == map.rows();
    let has_long_name = map.tiles().iter().any(|tile| tile.name.len() > 1);
    let has_long_cost = map.tiles().iter().any(|tile| tile.cost > 9);
    let has_free_tile = map.tiles().iter().any(|tile| tile.cost == 0);
    [
        ROWS_AND_COLUMNS_CONFUSED.fits(seen.only_when(is_not_square, is_one_line)),
        SINGLE_ROW_OR_COLUMN.fits(seen.only_when(is_one_line, starts_at_end)),
        START_ON_BOTTOM_ROW.fits(seen.only_when(starts_at_bottom, is_one_line || starts_at_end)),
        ONE_LETTER_NAMES.fits(seen.if_failed(has_long_name)),
        LONG_COSTS_MISREAD.fits(seen.fit(has_long_cost != seen.passed())).variant("crash"),
        ZERO_COST_TILES.fits(seen.if_failed(has_free_tile)),
    ]
}

/// The model of a program that fails only when the start is the end.
pub fn start_equals_end(map: &Map, seen: Behaviour) -> Model {
    let is_one_cell = map.rows() * map.cols() == 1;
    START_EQUALS_END.fits(seen.only_when(map.start() == map.end(), is_one_cell))
}
