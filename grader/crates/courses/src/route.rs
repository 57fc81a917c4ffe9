//! Judges answers that are a cost and then a path, on any map of rows and columns.
//!
//! A right path runs from the start to the end between neighbours and visits no cell twice. It
//! costs what the answer says, and no other path costs less.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use engine::problem::Draws;
use model::{Outcome, Overlay, Spot};
use pathgrade_bins::dijkstras::Cell;
use pathgrade_bins::internal::random::{Random, below};
use rustc_hash::FxHashMap;

use crate::output::Numbers;
use crate::parting;

/// Printed coordinates are clamped to this in a picture, so that they fit a [`Spot`].
const FARTHEST_SPOT: i128 = 1 << 40;

/// A row and a column as they were printed. They may be outside the map.
pub type Place = (i128, i128);

/// The least cost and one path that has it. `None` if there is no path.
pub type Best<'a> = Option<(i128, &'a [Cell])>;

/// The least cost of reaching each place.
///
/// Every model searches every input of a diagnosis, so the hash has to be a cheap one.
pub type Distances = FxHashMap<Place, i128>;

/// A map of rows and columns that a path crosses.
pub trait Ground {
    /// The number of rows and the number of columns.
    fn extent(&self) -> (usize, usize);

    /// The start and the end.
    fn ends(&self) -> (Cell, Cell);

    /// Whether the two cells are neighbours.
    fn touches(&self, from: Cell, to: Cell) -> bool;

    /// The cost of one step. `None` if `to` is impassable.
    fn toll(&self, from: Cell, to: Cell) -> Option<u64>;
}

pub fn place(cell: Cell) -> Place {
    (cell.row as i128, cell.col as i128)
}

/// The cell at a place. `None` if the place is outside the map.
pub fn cell(map: &impl Ground, (row, col): Place) -> Option<Cell> {
    let (rows, cols) = map.extent();
    let row = usize::try_from(row).ok()?;
    let col = usize::try_from(col).ok()?;
    if row < rows && col < cols { Some(Cell { row, col }) } else { None }
}

/// The cost and the path that a program printed.
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub cost: i128,
    pub path: Vec<Place>,
}

impl Claim {
    /// Parses an output. `None` if it is not one number and then pairs of numbers.
    pub fn read(output: &[u8]) -> Option<Claim> {
        Claim::from_numbers(&Numbers::read(output).ok()?)
    }

    fn from_numbers(numbers: &Numbers) -> Option<Claim> {
        let (&cost, coordinates) = numbers.values.split_first()?;
        let (pairs, left_over) = coordinates.as_chunks();
        if !left_over.is_empty() {
            return None;
        }
        Some(Claim { cost, path: pairs.iter().map(|&[row, col]| (row, col)).collect() })
    }

    /// The position in the path of the first place that breaks a rule, and a sentence about it.
    pub fn first_bad_step(&self, map: &impl Ground) -> Option<(usize, String)> {
        let (start, end) = map.ends();
        let Some(&first) = self.path.first() else {
            return Some((0, format!("no path follows the cost; it should begin at {start}")));
        };
        if first != place(start) {
            return Some((0, format!("the path begins at {first:?}, but the start is {start}")));
        }
        let mut visited = HashSet::from([start]);
        let mut current = start;
        for (step, &next) in self.path.iter().enumerate().skip(1) {
            match take_step(map, current, next, &mut visited) {
                Ok(reached) => current = reached,
                Err(problem) => return Some((step, format!("step {step} {problem}"))),
            }
        }
        if current != end {
            let last_step = self.path.len() - 1;
            return Some((last_step, format!("the path stops at {current}, but the end is {end}")));
        }
        None
    }

    /// What the path really costs. `None` if it is not a valid path from the start to the end.
    pub fn true_cost(&self, map: &impl Ground) -> Option<i128> {
        if self.first_bad_step(map).is_some() {
            return None;
        }
        let mut total = 0;
        for step in self.path.windows(2) {
            total += i128::from(map.toll(cell(map, step[0])?, cell(map, step[1])?)?);
        }
        Some(total)
    }

    /// Why this answer is wrong. `None` if it is right.
    ///
    /// `least` is the cost of a best path. If the map has no path, every path has a bad step.
    pub fn fault(&self, map: &impl Ground, least: Option<i128>) -> Option<String> {
        let (Some(cost), Some(least)) = (self.true_cost(map), least) else {
            return self.first_bad_step(map).map(|(_, sentence)| sentence);
        };
        let printed = self.cost;
        if printed == cost && cost == least {
            None
        } else if printed == cost {
            Some(format!("the path is valid and costs {cost}, but one costing {least} exists"))
        } else if cost == least {
            Some(format!("the path is a best one and costs {cost}, but {printed} is printed"))
        } else {
            Some(format!(
                "the path costs {cost}, not the {printed} printed, and one costing {least} exists"
            ))
        }
    }

    /// Whether `claim` is a right answer under other rules. `None` if those rules allow no path.
    ///
    /// `steps` gives the rules: each place that one step can reach, with the cost of that step.
    pub fn is_best_by<I: Iterator<Item = (Place, i128)>>(
        claim: Option<&Claim>,
        (start, end): (Place, Place),
        steps: impl Fn(Place) -> I,
    ) -> Option<bool> {
        let least = *distances(start, &steps).get(&end)?;
        let Some(claim) = claim else { return Some(false) };
        let joins_the_ends = claim.path.first() == Some(&start) && claim.path.last() == Some(&end);
        Some(joins_the_ends && claim.cost == least && claim.cost_by(steps) == Some(least))
    }

    /// What the path costs under the rules that `steps` gives. `None` if they forbid a step.
    fn cost_by<I: Iterator<Item = (Place, i128)>>(
        &self,
        steps: impl Fn(Place) -> I,
    ) -> Option<i128> {
        let mut total = 0;
        for step in self.path.windows(2) {
            let (_, cost) = steps(step[0]).find(|&(to, _)| to == step[1])?;
            total += cost;
        }
        Some(total)
    }
}

/// Checks one step, and adds the cell that it reaches to `visited`. The error follows "step N".
fn take_step(
    map: &impl Ground,
    from: Cell,
    next: Place,
    visited: &mut HashSet<Cell>,
) -> Result<Cell, String> {
    let Some(to) = cell(map, next) else {
        let (rows, cols) = map.extent();
        return Err(format!("goes to {next:?}, which is outside the {rows}x{cols} map"));
    };
    if to == from {
        return Err(format!("stays at {to}: that cell is printed twice"));
    }
    if !map.touches(from, to) {
        return Err(format!("goes from {from} to {to}, which are not neighbours"));
    }
    if map.toll(from, to).is_none() {
        return Err(format!("goes to {to}, which is impassable"));
    }
    if !visited.insert(to) {
        return Err(format!("returns to {to}, which the path has already visited"));
    }
    Ok(to)
}

/// Dijkstra's algorithm. `steps` gives each place that one step can reach, with that step's cost.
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

/// Judges `output`. A right path that is not the one in `golden` passes, with a remark.
pub fn judge(map: &impl Ground, best: Best, output: &[u8], golden: Option<&[u8]>) -> Outcome {
    let numbers = match Numbers::read(output) {
        Ok(numbers) => numbers,
        Err(sentence) => return Outcome::wrong(sentence),
    };
    let Some(claim) = Claim::from_numbers(&numbers) else {
        return wrong(&numbers, "the last cell of the path has a row but no column".to_owned());
    };
    if let Some(sentence) = claim.fault(map, least_cost(best)) {
        return wrong(&numbers, sentence);
    }
    let is_expected_path = match golden.and_then(Claim::read) {
        Some(golden) => claim == golden,
        None => claim.path == best_path(best),
    };
    if is_expected_path {
        Outcome::passed()
    } else {
        Outcome::passed().noting("another path of equal cost")
    }
}

/// A wrong answer. A line with the wrong layout is the likelier cause, so it replaces `sentence`.
fn wrong(numbers: &Numbers, sentence: String) -> Outcome {
    Outcome::wrong(numbers.odd_line(line_layout).unwrap_or(sentence))
}

/// How many numbers belong on a line of an answer, and what they mean.
fn line_layout(position: usize) -> (usize, &'static str) {
    if position == 0 { (1, "the cost") } else { (2, "a row and a column") }
}

fn least_cost(best: Best) -> Option<i128> {
    best.map(|(cost, _)| cost)
}

fn best_path(best: Best) -> Vec<Place> {
    best.map_or(Vec::new(), |(_, path)| path.iter().copied().map(place).collect())
}

/// What to draw over the map: the ends, a best path, the printed path and its first wrong step.
pub fn marks(map: &impl Ground, best: Best, output: Option<&[u8]>) -> Overlay {
    let (start, end) = map.ends();
    let mut overlay =
        Overlay { start: spot(place(start)), goals: vec![spot(place(end))], ..Overlay::default() };
    if best.is_some() {
        overlay.best.push(spots(&best_path(best)));
    }
    if let Some(claim) = output.and_then(Claim::read) {
        overlay.yours.push(spots(&claim.path));
        overlay.fault = first_wrong_place(map, best, &claim).map(spot);
    }
    overlay
}

/// Where the path first breaks a rule, or else where a more expensive path leaves the best one.
fn first_wrong_place(map: &impl Ground, best: Best, claim: &Claim) -> Option<Place> {
    let step = match claim.first_bad_step(map) {
        Some((step, _)) => step,
        None if claim.true_cost(map) == least_cost(best) => return None,
        None => parting(&claim.path, &best_path(best))?,
    };
    // A step off the map is marked at the last cell before it.
    claim.path.iter().take(step + 1).copied().rfind(|&place| cell(map, place).is_some())
}

fn spots(path: &[Place]) -> Vec<Spot> {
    path.iter().copied().map(spot).collect()
}

fn spot((row, col): Place) -> Spot {
    let row = row.clamp(-FARTHEST_SPOT, FARTHEST_SPOT);
    let col = col.clamp(-FARTHEST_SPOT, FARTHEST_SPOT);
    (row as i64, col as i64)
}

/// [`Draws::place`], for a cell.
pub fn draw_cell(draws: &mut Draws, extent: (usize, usize), own: Cell) -> Cell {
    let (row, col) = draws.place(extent, || (own.row, own.col));
    Cell { row, col }
}

pub fn random_cell(rows: usize, cols: usize, random: &mut Random) -> Cell {
    let row = below(rows, random);
    let col = below(cols, random);
    Cell { row, col }
}
