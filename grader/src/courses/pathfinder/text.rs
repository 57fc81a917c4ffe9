//! The text form: a shortest path, and an order of expansions that A* allows.

use pathgrade_bins::pathfinder::Map;

use super::{Aspect, Lab, order};
use crate::courses::labelled;
use crate::model::Outcome;
use crate::text::quote;

/// What an output says.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Claim {
    pub distance: Option<usize>,
    pub path: Option<Vec<usize>>,
    pub expanded: Vec<usize>,
}

impl Claim {
    pub fn read(output: &[u8]) -> Result<Claim, String> {
        let [distance, path, expanded] = labelled::read(output, ["distance", "path", "expanded"])?;
        let number = |word: &str| {
            word.parse().map_err(|_| format!("expected a number from 0 up, found {}", quote(word)))
        };
        let cells = |line: &str| line.split_whitespace().map(number).collect::<Result<_, _>>();
        Ok(Claim {
            distance: (distance != "none").then(|| number(&distance)).transpose()?,
            path: (path != "none").then(|| cells(&path)).transpose()?,
            expanded: cells(&expanded)?,
        })
    }

    pub fn found_fault(lab: &Lab, says_found: bool) -> Option<String> {
        match (says_found, &lab.best.path) {
            (false, Some(best)) => {
                Some(format!("no path was found, but one of distance {} exists", best.len() - 1))
            }
            (true, None) => Some("a path was reported, but there is none".to_owned()),
            _ => None,
        }
    }

    pub fn path_fault(&self, lab: &Lab) -> Option<String> {
        let Some(path) = &self.path else { return Claim::found_fault(lab, false) };
        let taken = path.len().saturating_sub(1);
        match (bad_step(&lab.map, path), lab.best.path.as_ref().map(|best| best.len() - 1)) {
            (Some((_, fault)), _) => Some(fault),
            (None, Some(least)) if least < taken => Some(format!(
                "the path is valid and has distance {taken}, but one of {least} exists"
            )),
            _ => None,
        }
    }

    fn distance_fault(&self, lab: &Lab) -> Option<String> {
        let least = lab.best.path.as_ref().map(|best| best.len() - 1);
        let differs = || {
            Some(format!("the distance is {}, but {} is printed", least?, self.distance?))
                .filter(|_| least != self.distance)
        };
        Claim::found_fault(lab, self.distance.is_some()).or_else(differs)
    }
}

pub fn bad_step(map: &Map, path: &[usize]) -> Option<(usize, String)> {
    if path.first() != Some(&map.start()) {
        return Some((0, format!("the path should begin at the start, cell {}", map.start())));
    }
    for (step, pair) in (1..).zip(path.windows(2)) {
        let (from, to) = (pair[0], pair[1]);
        if !map.neighbours(from).any(|next| next == to) {
            let why = if map.is_water(to) { "is water" } else { "is not beside it" };
            return Some((
                step,
                format!("step {step} goes from cell {from} to cell {to}, which {why}"),
            ));
        }
    }
    let last = path[path.len() - 1];
    (last != map.goal()).then(|| {
        (
            path.len() - 1,
            format!("the path stops at cell {last}, but the goal is cell {}", map.goal()),
        )
    })
}

pub fn judge(lab: &Lab, output: &[u8]) -> Outcome {
    let claim = match Claim::read(output) {
        Ok(claim) => claim,
        Err(fault) => return Outcome::wrong(fault),
    };
    let order_fault = || order::replay(&lab.map, &claim.expanded).err().map(|(_, fault)| fault);
    let fault = match lab.aspect {
        Aspect::Expansions => order_fault(),
        Aspect::DrawSoln => claim.path_fault(lab),
        Aspect::SearchReturn | Aspect::OverallReturn => claim.distance_fault(lab),
        _ => claim.path_fault(lab).or_else(|| claim.distance_fault(lab)).or_else(order_fault),
    };
    let is_ours = (&claim.path, &claim.expanded) == (&lab.best.path, &lab.best.expanded);
    let is_whole = lab.aspect == Aspect::Overall;
    fault.map_or_else(
        || {
            Outcome::passed().noting(if is_whole && !is_ours {
                "another order that A* allows"
            } else {
                ""
            })
        },
        Outcome::wrong,
    )
}
