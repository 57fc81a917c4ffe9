//! The mistakes that students make in `dijkstras`, each with a model of what it would print.

mod costs;
mod search;

use engine::problem::mistake::{Behaviour, Fit, Mistake, Model};
use pathgrade_bins::dijkstras::Map;

use super::DijkstrasPuzzle;
use crate::common_mistakes::{self, PrintedRoute};
use crate::route::{Claim, Distances, Place, cell, distances, place};
pub use search::pairs;

/// How well each model fits what a program did on `puzzle`.
pub fn models(puzzle: &DijkstrasPuzzle, seen: Behaviour) -> Vec<Model> {
    let map = &puzzle.map;
    let least = puzzle.least_cost();
    let claim = seen.output().and_then(Claim::read);
    let observed = Observation { map, least, seen, claim: claim.as_ref() };

    let mut models = search::models(&observed);
    models.extend(printing_models(&observed));
    models.extend(costs::models(&observed));
    models.extend(common_mistakes::route_models(&observed.printed()));
    models.extend(common_mistakes::models(seen, puzzle));
    models.extend(condition_models(map, seen));
    if map.start() == map.end() {
        // Many programs treat this as a special case, rightly or not, so it rules out no model.
        for model in &mut models {
            if model.fit == Fit::Contradicts {
                model.fit = Fit::Silent;
            }
        }
    }
    models.push(start_equals_end(map, seen));
    models
}

/// One map, and what a program did on it.
struct Observation<'a> {
    map: &'a Map,
    /// The cost of a best path.
    least: i128,
    seen: Behaviour<'a>,
    /// `None` if the output is not a cost and a path.
    claim: Option<&'a Claim>,
}

impl Observation<'_> {
    /// The fit of a model which says that the program follows the rules as `change` leaves them.
    fn follows(&self, change: impl FnOnce(&mut Rules)) -> Fit {
        let mut rules = Rules::correct(self.map);
        change(&mut rules);
        // An endpoint off the map may land anywhere in memory, even on the right cell.
        if self.seen.passed() && !rules.has_ends_on_map() {
            return Fit::Silent;
        }
        rules.fit(self.seen, self.claim)
    }

    fn printed(&self) -> PrintedRoute<'_, Map> {
        PrintedRoute { map: self.map, least: Some(self.least), seen: self.seen, claim: self.claim }
    }
}

static CHARGES_BOTH_ENDS: Mistake = Mistake::exact(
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

/// The models of mistakes in printing the answer after a right search.
fn printing_models(observed: &Observation) -> [Model; 3] {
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
/// The same mistake as the exact one of this name, where the walk back to the start goes astray.
static SEARCHES_FROM_CORNER: Mistake = Mistake::condition(
    "start-ignored",
    "when the start is not the top-left cell",
    "Check which cell your search begins from.",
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

/// The mistakes that are known only by the kind of map that fails, but for [`start_equals_end`].
fn condition_models(map: &Map, seen: Behaviour) -> [Model; 7] {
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
        searches_from_corner(map, seen),
        ONE_LETTER_NAMES.fits(seen.if_failed(has_long_name)),
        LONG_COSTS_MISREAD.fits(seen.fit(has_long_cost != seen.passed())).variant("crash"),
        ZERO_COST_TILES.fits(seen.if_failed(has_free_tile)),
    ]
}

/// A search from the corner can still be right, if a best path from there goes through the start.
fn searches_from_corner(map: &Map, seen: Behaviour) -> Model {
    let (start, end) = (place(map.start()), place(map.end()));
    let from_corner = Rules { start: (0, 0), ..Rules::correct(map) }.distances();
    let is_on_the_way =
        from_corner[&start] + Rules::correct(map).distances()[&end] == from_corner[&end];
    let fit = seen.fit(if seen.passed() { is_on_the_way } else { start != (0, 0) });
    SEARCHES_FROM_CORNER.fits(fit).variant("crash")
}

/// The model of a program that fails only when the start is the end.
fn start_equals_end(map: &Map, seen: Behaviour) -> Model {
    let is_one_cell = map.rows() * map.cols() == 1;
    START_EQUALS_END.fits(seen.only_when(map.start() == map.end(), is_one_cell))
}

const UP: Place = (-1, 0);
const LEFT: Place = (0, -1);
const RIGHT: Place = (0, 1);
const DOWN: Place = (1, 0);
/// The moves that the handout allows.
const SIDES: [Place; 4] = [UP, LEFT, RIGHT, DOWN];

/// The rules that a search follows on one map, as data, so that a model can change one of them.
struct Rules<'a> {
    map: &'a Map,
    start: Place,
    end: Place,
    /// What each move adds to the row and to the column.
    moves: Vec<Place>,
    /// Whether the end of one row is a neighbour of the start of the next row.
    wraps: bool,
    first_row: EdgeAccess,
    first_column: EdgeAccess,
    /// The cost of each tile, in the order of the tile table.
    tile_costs: Vec<u64>,
    charged_tile: ChargedTile,
}

/// Which steps may end in row 0, or in column 0.
#[derive(Clone, Copy)]
enum EdgeAccess {
    /// Every step may.
    Open,
    /// Only a step that begins there may.
    OnlyAlong,
    /// No step may.
    Closed,
}

impl EdgeAccess {
    /// Whether a step may go between these two rows, or these two columns.
    fn allows(self, from: i128, to: i128) -> bool {
        match self {
            EdgeAccess::Open => true,
            EdgeAccess::OnlyAlong => to > 0 || from == 0,
            EdgeAccess::Closed => to > 0,
        }
    }
}

/// Which tile's cost a step pays.
#[derive(Clone, Copy)]
enum ChargedTile {
    /// The tile that the step leaves.
    Exited,
    /// The tile that the step enters.
    Entered,
}

impl<'a> Rules<'a> {
    /// The handout's rules.
    fn correct(map: &'a Map) -> Self {
        Rules {
            map,
            start: place(map.start()),
            end: place(map.end()),
            moves: SIDES.to_vec(),
            wraps: false,
            first_row: EdgeAccess::Open,
            first_column: EdgeAccess::Open,
            tile_costs: map.tiles().iter().map(|tile| tile.cost).collect(),
            charged_tile: ChargedTile::Exited,
        }
    }

    /// The least cost of reaching each cell from the start.
    fn distances(&self) -> Distances {
        distances(self.start, |from| self.steps(from))
    }

    fn has_ends_on_map(&self) -> bool {
        cell(self.map, self.start).is_some() && cell(self.map, self.end).is_some()
    }

    /// The fit of a model which says that the program follows these rules.
    fn fit(&self, seen: Behaviour, claim: Option<&Claim>) -> Fit {
        if !self.has_ends_on_map() {
            return seen.must_fail();
        }
        match Claim::is_best_by(claim, (self.start, self.end), |from| self.steps(from)) {
            Some(is_best) => seen.fit(is_best),
            None => seen.must_fail(),
        }
    }

    /// Each place that one step from `from` can reach, with the cost of that step.
    fn steps(&self, from: Place) -> impl Iterator<Item = (Place, i128)> {
        self.moves.iter().filter_map(move |&offset| self.step(from, offset))
    }

    /// Where one move leads, and what it costs. `None` if these rules forbid it.
    fn step(&self, from: Place, (down, right): Place) -> Option<(Place, i128)> {
        let exited = cell(self.map, from)?;
        let mut row = from.0 + down;
        let mut col = from.1 + right;
        if self.wraps {
            let cols = self.map.cols() as i128;
            row += col.div_euclid(cols);
            col = col.rem_euclid(cols);
        }
        let entered = cell(self.map, (row, col))?;
        if !self.first_row.allows(from.0, row) || !self.first_column.allows(from.1, col) {
            return None;
        }
        let charged = match self.charged_tile {
            ChargedTile::Exited => exited,
            ChargedTile::Entered => entered,
        };
        Some(((row, col), self.tile_costs[self.map.tile_index(charged)].into()))
    }
}
