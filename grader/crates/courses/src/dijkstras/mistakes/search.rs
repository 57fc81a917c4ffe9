//! Mistakes in the search: where it starts, how it moves and when it stops. Also pairs of mistakes.

use engine::problem::mistake::{Behaviour, Fit, Mistake, Model, Wanted};
use pathgrade_bins::dijkstras::Map;

use super::costs::{ONE_DIGIT_COSTS, first_digit};
use super::{
    CHARGES_BOTH_ENDS, ChargedTile, DOWN, EdgeAccess, LEFT, Observation, RIGHT, Rules, SIDES, UP,
};
use crate::common_mistakes::{PATH_OMITS_AN_END, PATH_REVERSED, SKIPS_FIRST_ROW_OR_COLUMN};
use crate::route::{Claim, Place, cell, place};

static CHARGES_TILE_ENTERED: Mistake = Mistake::exact(
    "charges-tile-entered",
    "You charge the tile that you enter, not the one that you leave.",
);
static START_IGNORED: Mistake = Mistake::exact(
    "start-ignored",
    "You always search from the top-left cell. Use the start that the input gives.",
);
static END_IGNORED: Mistake = Mistake::exact(
    "end-ignored",
    "You always search for the bottom-right cell. Use the end that the input gives.",
);
static START_TRANSPOSED: Mistake = Mistake::exact(
    "start-transposed",
    "You read the start or the end as column then row. The input gives the row first.",
);
static ONLY_RIGHT_AND_DOWN: Mistake = Mistake::exact(
    "only-right-and-down",
    "You move only right and down. A best path may also go up or left.",
);
static MISSED_DIRECTION: Mistake = Mistake::exact(
    "missed-direction",
    "You never try one of the four directions. Check your list of neighbours.",
);
static DIAGONAL_MOVES: Mistake = Mistake::exact(
    "diagonal-moves",
    "You move diagonally. A path may go only up, down, left and right.",
);
static WRAPS_AROUND_EDGE: Mistake = Mistake::exact(
    "wraps-around-edge",
    "You step from the end of one row to the start of the next row. Check the column, not only the cell's number.",
);
static IGNORES_COSTS: Mistake = Mistake::exact(
    "ignores-costs",
    "You take the path with the fewest steps, even when it costs more. Check how your queue is ordered.",
);
static STOPS_ON_FIRST_SIGHT: Mistake = Mistake::exact(
    "stops-on-first-sight",
    "You stop when you first reach the end, but a cheaper way to it may still be in the queue.",
);

const DIAGONALS: [Place; 4] = [(-1, -1), (-1, 1), (1, -1), (1, 1)];

/// Each wrong bounds check: its variant, and its access to row 0 and to column 0.
const WRONG_BOUNDS: [(&str, EdgeAccess, EdgeAccess); 6] = [
    ("row and column closed", EdgeAccess::Closed, EdgeAccess::Closed),
    ("row closed", EdgeAccess::Closed, EdgeAccess::Open),
    ("column closed", EdgeAccess::Open, EdgeAccess::Closed),
    ("only along row and column", EdgeAccess::OnlyAlong, EdgeAccess::OnlyAlong),
    ("only along row", EdgeAccess::OnlyAlong, EdgeAccess::Open),
    ("only along column", EdgeAccess::Open, EdgeAccess::OnlyAlong),
];

pub fn models(observed: &Observation) -> Vec<Model> {
    let charges_entered = observed.follows(|rules| rules.charged_tile = ChargedTile::Entered);
    let mut models = vec![CHARGES_TILE_ENTERED.fits(charges_entered)];
    models.extend(wrong_ends(observed));

    let right_and_down = observed.follows(|rules| rules.moves = vec![RIGHT, DOWN]);
    let stops_early = observed.printed().satisfies(|claim| stops_early(observed.map, claim));
    models.extend([
        ONLY_RIGHT_AND_DOWN.fits(right_and_down),
        DIAGONAL_MOVES.fits(observed.follows(|rules| rules.moves.extend(DIAGONALS))),
        WRAPS_AROUND_EDGE.fits(observed.follows(|rules| rules.wraps = true)),
        IGNORES_COSTS.fits(ignores_costs(observed)),
        STOPS_ON_FIRST_SIGHT.fits(stops_early),
    ]);
    for (variant, missed) in [("up", UP), ("left", LEFT), ("right", RIGHT), ("down", DOWN)] {
        let fit = observed.follows(|rules| rules.moves.retain(|&side| side != missed));
        models.push(MISSED_DIRECTION.fits(fit).variant(variant));
    }
    for (variant, first_row, first_column) in WRONG_BOUNDS {
        let fit = observed.follows(|rules| {
            rules.first_row = first_row;
            rules.first_column = first_column;
        });
        models.push(SKIPS_FIRST_ROW_OR_COLUMN.fits(fit).variant(variant));
    }
    models
}

/// The models of a search that starts or ends at the wrong cell.
fn wrong_ends(observed: &Observation) -> [Model; 6] {
    let map = observed.map;
    let start = place(map.start());
    let end = place(map.end());
    let top_left = (0, 0);
    let bottom_right = (map.rows() as i128 - 1, map.cols() as i128 - 1);
    [
        START_IGNORED.fits(searches(observed, top_left, end)).variant("start"),
        START_IGNORED.fits(searches(observed, top_left, bottom_right)).variant("both ends"),
        END_IGNORED.fits(searches(observed, start, bottom_right)),
        START_TRANSPOSED.fits(searches(observed, transpose(start), end)).variant("start"),
        START_TRANSPOSED.fits(searches(observed, start, transpose(end))).variant("end"),
        START_TRANSPOSED
            .fits(searches(observed, transpose(start), transpose(end)))
            .variant("both ends"),
    ]
}

/// The fit of a model which says that the program searches from `start` to `end`.
fn searches(observed: &Observation, start: Place, end: Place) -> Fit {
    observed.follows(|rules| {
        rules.start = start;
        rules.end = end;
    })
}

fn transpose((row, col): Place) -> Place {
    (col, row)
}

/// The fit of a model which says that the path has the fewest steps.
///
/// A search that uses the costs but never steps away from the end also prints such a path. Only a
/// turn that could have been cheaper tells the two apart.
fn ignores_costs(observed: &Observation) -> Fit {
    let map = observed.map;
    let fit = observed.printed().satisfies(|claim| has_fewest_steps(map, claim));
    if fit == Fit::Predicts
        && let Some(claim) = observed.claim
        && !has_expensive_turn(map, &claim.path)
    {
        return Fit::Expects;
    }
    fit
}

/// Whether the path has the fewest steps, and the printed cost is its cost or its number of steps.
fn has_fewest_steps(map: &Map, claim: &Claim) -> bool {
    let Some(cost) = claim.true_cost(map) else { return false };
    let steps = map.start().row.abs_diff(map.end().row) + map.start().col.abs_diff(map.end().col);
    claim.path.len() == steps + 1 && (claim.cost == cost || claim.cost == steps as i128)
}

/// Whether two steps of the path would cost less in the other order.
fn has_expensive_turn(map: &Map, path: &[Place]) -> bool {
    path.windows(3).any(|places| {
        let (before, corner, after) = (places[0], places[1], places[2]);
        let other_corner = (before.0 + after.0 - corner.0, before.1 + after.1 - corner.1);
        cost_at(map, other_corner) < cost_at(map, corner)
    })
}

fn cost_at(map: &Map, place: Place) -> Option<u64> {
    Some(map.cost(cell(map, place)?))
}

/// Whether the path goes by a best way to the neighbour of the end that is nearest to the start.
fn stops_early(map: &Map, claim: &Claim) -> bool {
    if claim.true_cost(map) != Some(claim.cost) {
        return false;
    }
    let [.., before_end, end] = claim.path[..] else { return false };
    let distances = Rules::correct(map).distances();
    let neighbours = SIDES.map(|(down, right)| (end.0 + down, end.1 + right));
    let nearest = neighbours.iter().filter_map(|neighbour| distances.get(neighbour)).min();
    let last_step_cost = i128::from(cost_at(map, before_end).unwrap_or(0));
    nearest == Some(&(claim.cost - last_step_cost))
}

/// One mistake, as a change to the search or to what is printed.
enum Change {
    Search(fn(&mut Rules)),
    /// This undoes the mistake in a printed answer.
    Printing(fn(&Rules, &mut Claim)),
}

/// The search comes first, because undoing the printing needs the changed rules.
static CHANGES: [(&Mistake, Change); 11] = [
    (&CHARGES_TILE_ENTERED, Change::Search(|rules| rules.charged_tile = ChargedTile::Entered)),
    (&START_IGNORED, Change::Search(|rules| rules.start = (0, 0))),
    (&ONLY_RIGHT_AND_DOWN, Change::Search(|rules| rules.moves = vec![RIGHT, DOWN])),
    (&DIAGONAL_MOVES, Change::Search(|rules| rules.moves.extend(DIAGONALS))),
    (&WRAPS_AROUND_EDGE, Change::Search(|rules| rules.wraps = true)),
    (&SKIPS_FIRST_ROW_OR_COLUMN, Change::Search(|rules| close_edges(rules, EdgeAccess::Closed))),
    (&SKIPS_FIRST_ROW_OR_COLUMN, Change::Search(|rules| close_edges(rules, EdgeAccess::OnlyAlong))),
    (&ONE_DIGIT_COSTS, Change::Search(keep_first_digits)),
    (&PATH_REVERSED, Change::Printing(|_, claim| claim.path.reverse())),
    (&PATH_OMITS_AN_END, Change::Printing(|rules, claim| claim.path.insert(0, rules.start))),
    (&CHARGES_BOTH_ENDS, Change::Printing(take_off_last_tile)),
];

/// How well each wanted pair of mistakes fits what a program did on `map`. Neither of a
/// pair predicts the output alone.
pub fn pairs(map: &Map, seen: Behaviour, wanted: Wanted) -> Vec<Model> {
    let claim = seen.output().and_then(Claim::read);
    let mut models = Vec::new();
    for (place, (first, one)) in CHANGES.iter().enumerate() {
        for (other_place, (second, other)) in CHANGES.iter().enumerate().skip(place + 1) {
            let variant = format!("pair {place} {other_place}");
            if first != second && wanted(&(first.name, variant.clone())) {
                let fit = fit_of_pair(map, seen, claim.clone(), [one, other]);
                models.push(Model { mistake: first, variant, second: Some(second), fit });
            }
        }
    }
    models
}

fn fit_of_pair(map: &Map, seen: Behaviour, mut claim: Option<Claim>, changes: [&Change; 2]) -> Fit {
    let mut rules = Rules::correct(map);
    for change in changes {
        match (change, &mut claim) {
            (Change::Search(change), _) => change(&mut rules),
            (Change::Printing(undo), Some(claim)) => undo(&rules, claim),
            (Change::Printing(_), None) => {}
        }
    }
    let fit = rules.fit(seen, claim.as_ref());
    if fit == Fit::Contradicts && map.start() == map.end() { Fit::Silent } else { fit }
}

fn close_edges(rules: &mut Rules, access: EdgeAccess) {
    rules.first_row = access;
    rules.first_column = access;
}

fn keep_first_digits(rules: &mut Rules) {
    for cost in &mut rules.tile_costs {
        *cost = first_digit(*cost);
    }
}

fn take_off_last_tile(rules: &Rules, claim: &mut Claim) {
    let cost = rules.tile_costs[rules.map.tile_index(rules.map.end())];
    claim.cost = claim.cost.saturating_sub(cost.into());
}
