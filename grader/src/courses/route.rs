//! Answers that are a cost and then a path, on any map of rows and columns.
//!
//! A right one runs from start to end between neighbours, visits no cell twice, costs what it
//! claims, and costs the least.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use pathgrade_bins::dijkstras::Cell;

use super::numbers::Numbers;
use crate::model::{Outcome, Overlay, Spot};

/// A row and a column as they were printed, which may lie anywhere.
pub type Place = (i128, i128);

pub trait Ground {
    /// Rows and columns.
    fn extent(&self) -> (usize, usize);
    fn ends(&self) -> (Cell, Cell);
    fn touches(&self, from: Cell, to: Cell) -> bool;
    /// `None` where `to` is impassable.
    fn toll(&self, from: Cell, to: Cell) -> Option<u64>;
}

pub fn place(cell: Cell) -> Place {
    (cell.row as i128, cell.col as i128)
}

pub fn cell(map: &impl Ground, (row, col): Place) -> Option<Cell> {
    let (cell, (rows, cols)) =
        (Cell { row: row.try_into().ok()?, col: col.try_into().ok()? }, map.extent());
    (cell.row < rows && cell.col < cols).then_some(cell)
}

/// What an output says.
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub cost: i128,
    pub path: Vec<Place>,
}

impl Claim {
    pub fn read(output: &[u8]) -> Option<Claim> {
        Claim::of(&Numbers::read(output).ok()?)
    }

    fn of(numbers: &Numbers) -> Option<Claim> {
        let (&cost, rest) = numbers.values.split_first()?;
        let (pairs, []) = rest.as_chunks() else { return None };
        Some(Claim { cost, path: pairs.iter().map(|&[row, col]| (row, col)).collect() })
    }

    /// The position in the path of the first place that breaks a rule, and how.
    pub fn first_bad_step(&self, map: &impl Ground) -> Option<(usize, String)> {
        let (start, end) = map.ends();
        let Some((&first, &last)) = self.path.first().zip(self.path.last()) else {
            return Some((0, format!("no path follows the cost; it should begin at {start}")));
        };
        if first != place(start) {
            return Some((0, format!("the path begins at {first:?}, but the start is {start}")));
        }
        let (mut visited, mut from) = (HashSet::from([start]), start);
        for (step, &next) in self.path.iter().enumerate().skip(1) {
            let fault = match (cell(map, next), map.extent()) {
                (None, (rows, cols)) => {
                    format!("goes to {next:?}, which is outside the {rows}x{cols} map")
                }
                (Some(to), _) if to == from => format!("stays at {to}: that cell is printed twice"),
                (Some(to), _) if !map.touches(from, to) => {
                    format!("goes from {from} to {to}, which are not neighbours")
                }
                (Some(to), _) if map.toll(from, to).is_none() => {
                    format!("goes to {to}, which is impassable")
                }
                (Some(to), _) if !visited.insert(to) => {
                    format!("returns to {to}, which the path has already visited")
                }
                (Some(to), _) => {
                    from = to;
                    continue;
                }
            };
            return Some((step, format!("step {step} {fault}")));
        }
        (from != end).then(|| {
            (self.path.len() - 1, format!("the path stops at {last:?}, but the end is {end}"))
        })
    }

    /// What the path really costs, if it is a path from start to end.
    pub fn true_cost(&self, map: &impl Ground) -> Option<i128> {
        let toll =
            |step: &[Place]| map.toll(cell(map, step[0])?, cell(map, step[1])?).map(i128::from);
        self.first_bad_step(map).is_none().then(|| self.path.windows(2).map(toll).sum())?
    }

    /// `least` is `None` where there is no path, so that any path has a bad step.
    pub fn fault(&self, map: &impl Ground, least: Option<i128>) -> Option<String> {
        let Some((cost, least)) = self.true_cost(map).zip(least) else {
            return Some(self.first_bad_step(map)?.1);
        };
        let claimed = self.cost;
        match (claimed == cost, cost == least) {
            (true, true) => None,
            (true, false) => {
                Some(format!("the path is valid and costs {cost}, but one costing {least} exists"))
            }
            (false, true) => {
                Some(format!("the path is a best one and costs {cost}, but {claimed} is printed"))
            }
            (false, false) => Some(format!(
                "the path costs {cost}, not the {claimed} printed, and one costing {least} exists"
            )),
        }
    }

    /// Whether it is a right answer under other rules, which `steps` gives. `None` if they allow no path.
    pub fn is_best_by<I: Iterator<Item = (Place, i128)>>(
        claim: Option<&Claim>,
        (start, end): (Place, Place),
        steps: impl Fn(Place) -> I,
    ) -> Option<bool> {
        let least = *distances(start, &steps).get(&end)?;
        Some(claim.is_some_and(|claim| {
            let step = |pair: &[Place]| {
                steps(pair[0]).find(|&(to, _)| to == pair[1]).map(|(_, cost)| cost)
            };
            let cost: Option<i128> = claim.path.windows(2).map(step).sum();
            (claim.cost, cost, claim.path.first(), claim.path.last())
                == (least, Some(least), Some(&start), Some(&end))
        }))
    }
}

/// Every model searches every input of a diagnosis, so the hash has to be a cheap one.
pub type Distances = rustc_hash::FxHashMap<Place, i128>;

pub fn distances<I: Iterator<Item = (Place, i128)>>(
    start: Place,
    steps: impl Fn(Place) -> I,
) -> Distances {
    let mut distances = Distances::from_iter([(start, 0)]);
    let mut frontier = BinaryHeap::from([Reverse((0, start))]);
    while let Some(Reverse((distance, from))) = frontier.pop() {
        for (to, cost) in steps(from) {
            let known = distances.entry(to).or_insert(i128::MAX);
            if distance + cost < *known {
                *known = distance + cost;
                frontier.push(Reverse((*known, to)));
            }
        }
    }
    distances
}

/// The least cost with one path that has it, where there is a path.
pub type Best<'a> = Option<(i128, &'a [Cell])>;

pub fn judge(map: &impl Ground, best: Best, output: &[u8], golden: Option<&[u8]>) -> Outcome {
    let numbers = match Numbers::read(output) {
        Ok(numbers) => numbers,
        Err(fault) => return Outcome::wrong(fault),
    };
    let wrong = |fault: String| {
        let layout = |line| if line == 0 { (1, "the cost") } else { (2, "a row and a column") };
        Outcome::wrong(numbers.odd_line(layout).unwrap_or(fault))
    };
    let Some(claim) = Claim::of(&numbers) else {
        return wrong("the last row has no column".to_owned());
    };
    if let Some(fault) = claim.fault(map, best.map(|(least, _)| least)) {
        return wrong(fault);
    }
    let is_expected = match golden.and_then(Claim::read) {
        Some(golden) => golden == claim,
        None => best.into_iter().flat_map(|(_, path)| path).copied().map(place).eq(claim.path),
    };
    Outcome::passed().noting(if is_expected { "" } else { "another path of equal cost" })
}

pub fn marks(map: &impl Ground, best: Best, output: Option<&[u8]>) -> Overlay {
    let spot = |(row, col): Place| -> Spot {
        [row, col].map(|at| at.clamp(-(1 << 40), 1 << 40) as i64).into()
    };
    let path: Vec<_> = best.into_iter().flat_map(|(_, path)| path).copied().map(place).collect();
    let claim = output.and_then(Claim::read);
    let fault = claim.as_ref().and_then(|claim| {
        let is_dearer = claim.true_cost(map) != best.map(|(least, _)| least);
        let step = claim.first_bad_step(map).map(|(step, _)| step);
        let step = step.or_else(|| super::parting(&claim.path, &path).filter(|_| is_dearer))?;
        // A step off the map is marked where it leaves.
        claim.path.iter().take(step + 1).copied().rfind(|&place| cell(map, place).is_some())
    });
    let trail = |path: &Vec<Place>| path.iter().copied().map(spot).collect();
    Overlay {
        start: spot(place(map.ends().0)),
        goals: vec![spot(place(map.ends().1))],
        yours: claim.iter().map(|claim| trail(&claim.path)).collect(),
        best: best.iter().map(|_| trail(&path)).collect(),
        fault: fault.map(spot),
    }
}
