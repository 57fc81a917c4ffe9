//! Models of two mistakes at once, where neither alone predicts the output.

use pathgrade_bins::dijkstras::Map;

use super::costs::{ONE_DIGIT_COSTS, first_digit};
use super::printing::CHARGES_BOTH_ENDS;
use super::search::{
    CHARGES_TILE_ENTERED, DIAGONAL_MOVES, DIAGONALS, ONLY_RIGHT_AND_DOWN,
    SKIPS_FIRST_ROW_OR_COLUMN, START_IGNORED, WRAPS_AROUND_EDGE,
};
use crate::dijkstras::rules::{ChargedTile, DOWN, EdgeAccess, RIGHT, Rules};
use crate::route::Claim;
use crate::route_mistakes::{PATH_OMITS_AN_END, PATH_REVERSED};
use engine::problem::mistake::{Behaviour, Fit, Mistake, Model, Wanted};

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

/// How well each wanted pair of mistakes fits what a program did on `map`.
pub fn pairs(map: &Map, seen: Behaviour, wanted: Wanted) -> Vec<Model> {
    let claim = seen.output().and_then(Claim::read);
    let mut models = Vec::new();
    for (place, (first, one)) in CHANGES.iter().enumerate() {
        for (other_place, (second, other)) in CHANGES.iter().enumerate().skip(place + 1) {
            let variant = format!("pair {place} {other_place}");
            if first != second && wanted(&(first.name, variant.clone())) {
                let fit = fit(map, seen, claim.clone(), [one, other]);
                models.push(Model { mistake: first, variant, second: Some(second), fit });
            }
        }
    }
    models
}

fn fit(map: &Map, seen: Behaviour, mut claim: Option<Claim>, changes: [&Change; 2]) -> Fit {
    let mut rules = Rules::correct(map);
    for change in changes {
        match (change, &mut claim) {
            (Change::Search(change), _) => change(&mut rules),
            (Change::Printing(undo), Some(claim)) => undo(&rules, claim),
            (Change::Printing(_), None) => {}
        }
    }
    let fit = match rules.is_best(claim.as_ref()) {
        Some(is_best) => seen.fit(is_best),
        None => seen.must_fail(),
    };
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
