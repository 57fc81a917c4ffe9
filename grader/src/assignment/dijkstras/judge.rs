//! A right answer runs from start to end in side steps, visits no cell twice, costs what it
//! claims, and costs the least.

use std::collections::HashSet;

use pathgrade_bins::dijkstras::{Cell, Map};

use super::Trip;
use crate::assignment::numbers::Numbers;
use crate::model::Judgement;

/// A row and a column as they were printed, which may lie anywhere.
pub type Place = (i128, i128);

pub fn place(cell: Cell) -> Place {
    (cell.row as i128, cell.col as i128)
}

pub fn cell(map: &Map, (row, col): Place) -> Option<Cell> {
    let cell = Cell { row: row.try_into().ok()?, col: col.try_into().ok()? };
    (cell.row < map.rows() && cell.col < map.cols()).then_some(cell)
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
    pub fn first_bad_step(&self, map: &Map) -> Option<(usize, String)> {
        let (start, end) = (map.start(), map.end());
        let Some((&first, &last)) = self.path.first().zip(self.path.last()) else {
            return Some((0, format!("no path follows the cost; it should begin at {start}")));
        };
        if first != place(start) {
            return Some((0, format!("the path begins at {first:?}, but the start is {start}")));
        }
        let mut visited = HashSet::from([first]);
        for (step, (&from, &to)) in (1..).zip(self.path.iter().zip(&self.path[1..])) {
            let fault = if cell(map, to).is_none() {
                let (rows, cols) = (map.rows(), map.cols());
                format!("goes to {to:?}, which is outside the {rows}x{cols} map")
            } else if from == to {
                format!("stays at {to:?}: that cell is printed twice")
            } else if from.0.abs_diff(to.0) + from.1.abs_diff(to.1) != 1 {
                format!("goes from {from:?} to {to:?}, which are not neighbours")
            } else if !visited.insert(to) {
                format!("returns to {to:?}, which the path has already visited")
            } else {
                continue;
            };
            return Some((step, format!("step {step} {fault}")));
        }
        let stops_short = || format!("the path stops at {last:?}, but the end is {end}");
        (last != place(end)).then(|| (self.path.len() - 1, stops_short()))
    }

    /// What the path costs by the handout's rule, where it stays on the map.
    pub fn true_cost(&self, map: &Map) -> Option<i128> {
        let (_, left) = self.path.split_last()?;
        left.iter().map(|&place| Some(i128::from(map.cost(cell(map, place)?)))).sum()
    }

    pub fn fault(&self, trip: &Trip) -> Option<String> {
        if let Some((_, fault)) = self.first_bad_step(&trip.map) {
            return Some(fault);
        }
        let (claimed, least) = (self.cost, trip.best().cost as i128);
        let cost = self.true_cost(&trip.map).expect("a valid path is on the map");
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
}

pub fn judge(trip: &Trip, output: &[u8], golden: Option<&[u8]>) -> Judgement {
    let numbers = match Numbers::read(output) {
        Ok(numbers) => numbers,
        Err(fault) => return Judgement::wrong(fault),
    };
    let wrong = |fault: String| {
        let layout = |line| if line == 0 { (1, "the cost") } else { (2, "a row and a column") };
        Judgement::wrong(numbers.odd_line(layout).unwrap_or(fault))
    };
    let Some(claim) = Claim::of(&numbers) else {
        return wrong("the last row has no column".to_owned());
    };
    if let Some(fault) = claim.fault(trip) {
        return wrong(fault);
    }
    let is_expected = match golden.and_then(Claim::read) {
        Some(golden) => golden == claim,
        None => trip.best().path.iter().copied().map(place).eq(claim.path),
    };
    Judgement::accepted(if is_expected { "" } else { "another path of equal cost" })
}
