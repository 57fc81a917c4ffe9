//! The text form: a shortest path, and an order of expansions that A* allows.

use pathgrade_bins::pathfinder::Map;

use super::order::{self, SequenceFault};
use super::{Aspect, Checked, PathfinderPuzzle};
use crate::output::labelled;
use model::Outcome;
use model::text::quote;

pub fn judge(puzzle: &PathfinderPuzzle, output: &[u8]) -> Outcome {
    let printed = match PrintedAnswer::read(output) {
        Ok(printed) => printed,
        Err(fault) => return Outcome::wrong(fault),
    };
    if let Err(fault) = printed.check(puzzle) {
        return Outcome::wrong(fault);
    }
    let solution = &puzzle.solution;
    let is_like_reference = printed.path == solution.path && printed.expanded == solution.expanded;
    if puzzle.aspect == Aspect::Overall && !is_like_reference {
        return Outcome::passed().noting("another order that A* allows");
    }
    Outcome::passed()
}

/// The answer that an output gives. It may be wrong.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PrintedAnswer {
    /// `None` if the output gives no distance.
    pub distance: Option<usize>,
    /// `None` if the output gives no path.
    pub path: Option<Vec<usize>>,
    /// The cells in the order that they were expanded.
    pub expanded: Vec<usize>,
}

impl PrintedAnswer {
    /// Reads an output in the text form, or says what is wrong with its form.
    pub fn read(output: &[u8]) -> Result<PrintedAnswer, String> {
        let [distance, path, expanded] = labelled(output, ["distance", "path", "expanded"])?;
        let distance = if distance == "none" { None } else { Some(parse_number(&distance)?) };
        let path = if path == "none" { None } else { Some(parse_cells(&path)?) };
        Ok(PrintedAnswer { distance, path, expanded: parse_cells(&expanded)? })
    }

    /// Checks the part of the answer that the puzzle's aspect is about, or else all of it.
    fn check(&self, puzzle: &PathfinderPuzzle) -> Checked {
        match puzzle.aspect {
            Aspect::Expansions => self.check_order(puzzle),
            Aspect::DrawSoln => self.check_path(puzzle),
            Aspect::SearchReturn | Aspect::OverallReturn => self.check_distance(puzzle),
            _ => {
                self.check_path(puzzle)?;
                self.check_distance(puzzle)?;
                self.check_order(puzzle)
            }
        }
    }

    /// Checks that it gives a shortest path, or no path if there is none.
    pub fn check_path(&self, puzzle: &PathfinderPuzzle) -> Checked {
        match &self.path {
            Some(path) => check_path(puzzle, path),
            None => check_path_found(puzzle, false),
        }
    }

    fn check_distance(&self, puzzle: &PathfinderPuzzle) -> Checked {
        check_path_found(puzzle, self.distance.is_some())?;
        match (self.distance, puzzle.shortest_distance()) {
            (Some(printed), Some(least)) if printed != least => {
                Err(format!("the distance is {least}, but {printed} is printed"))
            }
            _ => Ok(()),
        }
    }

    fn check_order(&self, puzzle: &PathfinderPuzzle) -> Checked {
        order::replay(&puzzle.map, &self.expanded).map_err(|fault| fault.message)
    }
}

fn parse_number(word: &str) -> Result<usize, String> {
    word.parse().map_err(|_| format!("expected a number from 0 up, found {}", quote(word)))
}

fn parse_cells(line: &str) -> Result<Vec<usize>, String> {
    line.split_whitespace().map(parse_number).collect()
}

/// Checks that a program says that it found a path exactly when there is one.
pub fn check_path_found(puzzle: &PathfinderPuzzle, says_found: bool) -> Checked {
    match puzzle.shortest_distance() {
        Some(least) if !says_found => {
            Err(format!("no path was found, but one of distance {least} exists"))
        }
        None if says_found => Err("a path was reported, but there is none".to_owned()),
        _ => Ok(()),
    }
}

/// Checks that `path` is a shortest path from the start to the goal.
pub fn check_path(puzzle: &PathfinderPuzzle, path: &[usize]) -> Checked {
    if let Some(fault) = first_bad_step(&puzzle.map, path) {
        return Err(fault.message);
    }
    let taken = path.len() - 1;
    match puzzle.shortest_distance() {
        Some(least) if least < taken => {
            Err(format!("the path is valid and has distance {taken}, but one of {least} exists"))
        }
        _ => Ok(()),
    }
}

/// Why `path` is not a path from the start to the goal. A path of any length has no fault.
pub fn first_bad_step(map: &Map, path: &[usize]) -> Option<SequenceFault> {
    if path.first() != Some(&map.start()) {
        let message = format!("the path should begin at the start, cell {}", map.start());
        return Some(SequenceFault { position: 0, message });
    }
    for step in 1..path.len() {
        let from = path[step - 1];
        let to = path[step];
        if !map.neighbours(from).any(|next| next == to) {
            let why = if map.is_water(to) { "is water" } else { "is not beside it" };
            let message = format!("step {step} goes from cell {from} to cell {to}, which {why}");
            return Some(SequenceFault { position: step, message });
        }
    }
    let position = path.len() - 1;
    let last = path[position];
    if last != map.goal() {
        let message = format!("the path stops at cell {last}, but the goal is cell {}", map.goal());
        return Some(SequenceFault { position, message });
    }
    None
}
