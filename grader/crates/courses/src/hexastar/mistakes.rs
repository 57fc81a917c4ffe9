//! The mistakes that students make in `hexastar`, each with a model of what it would print.

use engine::problem::mistake::{Behaviour, Fit, Mistake, Model};
use pathgrade_bins::hexastar::Map;
use pathgrade_bins::internal::hexastar::COURSE_COSTS;

use super::{HexastarPuzzle, hexdist_can_mislead, says_no_path};
use crate::common_mistakes::{self, PATH_REVERSED, PrintedRoute, SKIPS_FIRST_ROW_OR_COLUMN};
use crate::route::{Claim, Place, cell, distances, place};

static WALKS_THROUGH_IMPASSABLE: Mistake = Mistake::exact(
    "walks-through-impassable",
    "You enter terrain whose cost is -1. A cost of -1 means that the terrain is impassable.",
);
static ROW_PARITY_CONFUSED: Mistake = Mistake::exact(
    "row-parity-confused",
    "You use the wrong column steps for a row. Even and odd rows have different steps. Use the steps of the row that you leave.",
);
static MISSED_DIRECTION: Mistake = Mistake::exact(
    "missed-direction",
    "You never try one of the six directions. Check your loop over the neighbours.",
);
static COSTS_BAKED_IN: Mistake = Mistake::exact(
    "costs-baked-in",
    "You use the course's usual costs, not the costs that come with the map.",
);
static CHARGES_CELL_LEFT: Mistake = Mistake::exact(
    "charges-cell-left",
    "You charge the cell that you leave, not the one that you enter.",
);
static NO_PATH_MISHANDLED: Mistake = Mistake::condition(
    "no-path-mishandled",
    "when there is no path",
    "Check what happens when the frontier becomes empty.",
);
static ESTIMATE_TOO_HIGH: Mistake = Mistake::condition(
    "estimate-too-high",
    "when an estimate from the distance can be too high",
    "Then you miss the best path. This happens on terrain that costs 0, and with the handout's hexdist.",
);

/// Each way to confuse the rows: its variant, and the moves used from even and from odd rows.
const WRONG_PARITIES: [(&str, [Place; 6], [Place; 6]); 3] = [
    ("always even", EVEN_ROW_MOVES, EVEN_ROW_MOVES),
    ("always odd", ODD_ROW_MOVES, ODD_ROW_MOVES),
    ("swapped", ODD_ROW_MOVES, EVEN_ROW_MOVES),
];

/// How well each model fits what a program did on `puzzle`.
pub fn models(puzzle: &HexastarPuzzle, seen: Behaviour) -> Vec<Model> {
    let map = &puzzle.map;
    let least = puzzle.least_cost();
    let claim = seen.output().and_then(Claim::read);
    let claim = claim.as_ref();
    let printed = PrintedRoute { map, least, seen, claim };

    let mut models = vec![WALKS_THROUGH_IMPASSABLE.fits(walks_through_impassable(&printed))];
    for (variant, even_row_moves, odd_row_moves) in WRONG_PARITIES {
        let fit = follows(&printed, |rules| {
            rules.even_row_moves = even_row_moves.to_vec();
            rules.odd_row_moves = odd_row_moves.to_vec();
        });
        models.push(ROW_PARITY_CONFUSED.fits(fit).variant(variant));
    }
    let skips_edges = follows(&printed, |rules| rules.skips_first_row_and_column = true);
    let usual_costs = follows(&printed, |rules| rules.terrain_costs = COURSE_COSTS.to_vec());
    let charges_cell_left = printed.satisfies(|claim| charges_cell_left(puzzle, claim));
    let is_misled = claim.is_some_and(|claim| may_be_misled_by_estimate(puzzle, claim));
    models.extend([
        SKIPS_FIRST_ROW_OR_COLUMN.fits(skips_edges),
        COSTS_BAKED_IN.fits(usual_costs),
        CHARGES_CELL_LEFT.fits(charges_cell_left),
        PATH_REVERSED
            .fits(printed.right_after(|claim| turn_round(map, claim)))
            .variant("searched backwards"),
        NO_PATH_MISHANDLED.fits(seen.only_when(least.is_none(), enters_impassable(&printed))),
        ESTIMATE_TOO_HIGH.fits(seen.if_failed(is_misled)),
    ]);
    for (missed, direction) in DIRECTIONS.into_iter().enumerate() {
        let fit = follows(&printed, |rules| {
            rules.even_row_moves.remove(missed);
            rules.odd_row_moves.remove(missed);
        });
        models.push(MISSED_DIRECTION.fits(fit).variant(direction));
    }
    models.extend(common_mistakes::route_models(&printed));
    models.extend(common_mistakes::models(seen, puzzle));
    models
}

/// The fit of a model which says that the program follows the rules as `change` leaves them.
fn follows(printed: &PrintedRoute<Map>, change: impl FnOnce(&mut Rules)) -> Fit {
    let mut rules = Rules::correct(printed.map);
    change(&mut rules);
    let is_as_predicted = match rules.is_best_path(printed.claim) {
        Some(is_best) => is_best,
        None => printed.seen.output().is_some_and(says_no_path),
    };
    printed.seen.fit(is_as_predicted)
}

fn walks_through_impassable(printed: &PrintedRoute<Map>) -> Fit {
    let fit = printed.seen.if_failed(enters_impassable(printed));
    // Negative steps can also send a search in circles, or along a wrong path.
    if fit == Fit::Contradicts && has_impassable_cell(printed.map) {
        return Fit::Expects;
    }
    fit
}

/// Whether the printed path steps into an impassable cell.
fn enters_impassable(printed: &PrintedRoute<Map>) -> bool {
    let Some(claim) = printed.claim else { return false };
    let mut entered = claim.path.iter().skip(1).filter_map(|&place| cell(printed.map, place));
    entered.any(|cell| printed.map.cost(cell).is_none())
}

/// Makes a path from the target into one from the start, which pays for the other end.
fn turn_round(map: &Map, claim: &mut Claim) {
    let [start, target] = [map.start(), map.target()].map(|end| map.cost(end).unwrap_or(0));
    claim.path.reverse();
    claim.cost = claim.cost.saturating_add(i128::from(target) - i128::from(start));
}

fn has_impassable_cell(map: &Map) -> bool {
    map.terrain().iter().any(|&kind| map.costs()[usize::from(kind)].is_none())
}

/// Whether the path is a best one, and the printed cost counts the start in place of the target.
fn charges_cell_left(puzzle: &HexastarPuzzle, claim: &Claim) -> bool {
    let Some(least) = puzzle.least_cost() else { return false };
    let map = &puzzle.map;
    let start_cost = i128::from(map.cost(map.start()).unwrap_or(0));
    let target_cost = i128::from(map.cost(map.target()).unwrap_or(0));
    claim.true_cost(map) == Some(least) && claim.cost == least + start_cost - target_cost
}

/// Whether the path is valid and costs what is printed, on a map where an estimate can be too high.
fn may_be_misled_by_estimate(puzzle: &HexastarPuzzle, claim: &Claim) -> bool {
    if claim.true_cost(&puzzle.map) != Some(claim.cost) {
        return false;
    }
    puzzle.costs_in_use().contains(&0) || hexdist_can_mislead(&puzzle.map, puzzle.best())
}

/// The names of the six directions, in the order of [`EVEN_ROW_MOVES`] and [`ODD_ROW_MOVES`].
const DIRECTIONS: [&str; 6] =
    ["west", "north-west", "north-east", "east", "south-east", "south-west"];

/// What each move from an even row adds to the row and to the column.
const EVEN_ROW_MOVES: [Place; 6] = [(0, -1), (-1, -1), (-1, 0), (0, 1), (1, 0), (1, -1)];

/// What each move from an odd row adds to the row and to the column.
const ODD_ROW_MOVES: [Place; 6] = [(0, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0)];

/// The rules that a search follows on one map, as data, so that a model can change one of them.
struct Rules<'a> {
    map: &'a Map,
    even_row_moves: Vec<Place>,
    odd_row_moves: Vec<Place>,
    /// The cost of each kind of terrain. `None` means impassable.
    terrain_costs: Vec<Option<u32>>,
    /// Whether no step may end in row 0 or column 0.
    skips_first_row_and_column: bool,
}

impl<'a> Rules<'a> {
    /// The handout's rules.
    fn correct(map: &'a Map) -> Self {
        Rules {
            map,
            even_row_moves: EVEN_ROW_MOVES.to_vec(),
            odd_row_moves: ODD_ROW_MOVES.to_vec(),
            terrain_costs: map.costs().to_vec(),
            skips_first_row_and_column: false,
        }
    }

    /// Whether the claim's path is a best one under these rules. `None` if they allow no path.
    ///
    /// The printed cost is ignored. The harness adds it up, so it says nothing about the search.
    fn is_best_path(&self, claim: Option<&Claim>) -> Option<bool> {
        let start = place(self.map.start());
        let target = place(self.map.target());
        let least = *distances(start, |from| self.steps(from)).get(&target)?;
        let Some(claim) = claim else { return Some(false) };
        let with_least_cost = Claim { cost: least, path: claim.path.clone() };
        Claim::is_best_by(Some(&with_least_cost), (start, target), |from| self.steps(from))
    }

    /// Each place that one step from `from` can reach, with the cost of that step.
    fn steps(&self, from: Place) -> impl Iterator<Item = (Place, i128)> {
        let moves = if from.0 % 2 == 0 { &self.even_row_moves } else { &self.odd_row_moves };
        moves.iter().filter_map(move |&offset| self.step(from, offset))
    }

    /// Where one move leads, and what it costs. `None` if these rules forbid it.
    fn step(&self, from: Place, (down, across): Place) -> Option<(Place, i128)> {
        let exited = place(cell(self.map, from)?);
        let entered = cell(self.map, (exited.0 + down, exited.1 + across))?;
        if self.skips_first_row_and_column && (entered.row == 0 || entered.col == 0) {
            return None;
        }
        let kind = self.map.terrain()[entered.row * self.map.cols() + entered.col];
        let cost = self.terrain_costs.get(usize::from(kind)).copied().flatten()?;
        Some((place(entered), cost.into()))
    }
}
