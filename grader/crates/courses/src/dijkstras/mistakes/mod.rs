//! The mistakes that students make in `dijkstras`, each with a model of what it would print.

mod conditions;
mod costs;
mod pairs;
mod printing;
mod search;

pub use pairs::pairs;
use pathgrade_bins::dijkstras::Map;

use super::DijkstrasPuzzle;
use super::rules::Rules;
use crate::common_mistakes;
use crate::route::Claim;
use crate::route_mistakes::{self, PrintedRoute};
use engine::problem::mistake::{Behaviour, Fit, Model};

/// How well each model fits what a program did on `puzzle`.
pub fn models(puzzle: &DijkstrasPuzzle, seen: Behaviour) -> Vec<Model> {
    let map = &puzzle.map;
    let least = puzzle.least_cost();
    let claim = seen.output().and_then(Claim::read);
    let observed = Observation { map, least, seen, claim: claim.as_ref() };

    let mut models = search::models(&observed);
    models.extend(printing::models(&observed));
    models.extend(costs::models(&observed));
    models.extend(route_mistakes::models(map, Some(least), seen, claim.as_ref()));
    models.extend(common_mistakes::models(seen, puzzle));
    models.extend(conditions::models(map, seen));
    if map.start() == map.end() {
        // Many programs treat this as a special case, rightly or not, so it rules out no model.
        for model in &mut models {
            if model.fit == Fit::Contradicts {
                model.fit = Fit::Silent;
            }
        }
    }
    models.push(conditions::start_equals_end(map, seen));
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
        match rules.is_best(self.claim) {
            Some(is_best) => self.seen.fit(is_best),
            None => self.seen.must_fail(),
        }
    }

    fn printed(&self) -> PrintedRoute<'_, Map> {
        PrintedRoute { map: self.map, least: Some(self.least), seen: self.seen, claim: self.claim }
    }
}
