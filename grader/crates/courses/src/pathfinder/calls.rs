//! The harness's report: what each function did when it was called alone, with right data.

use engine::problem::Comparison;
use model::text::{clip, list, one_line};
use model::{Failure, FailureKind, Outcome, Pending, SourceSpan};
use serde::Deserialize;

use super::order::{self, ClosedEntry};
use super::screen::{self, Stroke};
use super::text::check_path_found;
use super::{Aspect, Checked, PathfinderPuzzle};

/// The share of a function's points that goes to the calling convention.
const CALLING_CONVENTION_SHARE: f64 = 0.25;
/// The share of each list's points that goes to the handout's visiting order.
const VISITING_ORDER_SHARE: f64 = 0.5;

/// The fault for a report that cannot be judged. Only the harness writes it, so no student pays.
pub fn damaged_report() -> Pending {
    Pending::fault("the harness's report is damaged")
}

/// The JSON that the harness prints for one map.
#[derive(Deserialize)]
pub struct HarnessReport {
    calls: Vec<Call>,
    /// The lists that the handout's pseudocode leaves, on the lab's own heap.
    handout: Lists,
}

/// What one of the student's functions did.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Call {
    function: String,
    /// Why it did not return.
    failure: Option<String>,
    /// Whether the reason is that it ran for too long.
    is_endless: bool,
    /// The student's line at which it stopped, or 0.
    line: u32,
    /// The saved registers that it did not restore.
    clobbered: Vec<String>,
    /// Each call's arguments and then its result, or each index and value of the buffer it filled.
    pub values: Vec<Vec<i64>>,
    /// What it sent to the terminal.
    stream: String,
    #[serde(flatten)]
    pub lists: Lists,
}

/// The two lists of an A* search, as they are when it ends.
#[derive(Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct Lists {
    /// Cell numbers, in the order of the heap.
    open: Vec<i64>,
    /// One entry for each cell.
    pub closed: Vec<ClosedEntry>,
}

/// What is wrong with the function that a puzzle judges.
pub enum CallFault {
    /// It is missing, it did not return, or its result is wrong. That earns nothing.
    NoRightResult { kind: FailureKind, message: String },
    /// Its list is one that A* can leave, but not in the handout's visiting order.
    OtherVisitingOrder,
    /// Its result is right, but it did not restore these registers.
    RegistersNotRestored(Vec<String>),
}

impl HarnessReport {
    /// `None` if the output is not a report.
    pub fn read(output: &[u8]) -> Option<HarnessReport> {
        serde_json::from_slice(output).ok()
    }

    /// What `function` did. `None` if the submission has no such label.
    pub fn call(&self, function: &str) -> Option<&Call> {
        self.calls.iter().find(|call| call.function == function)
    }

    pub fn judge(&self, puzzle: &PathfinderPuzzle) -> Result<Outcome, Pending> {
        if self.call(puzzle.aspect.function()).is_some_and(|call| call.is_damaged(puzzle)) {
            return Err(damaged_report());
        }
        Ok(match self.fault(puzzle) {
            None => Outcome::passed(),
            Some(CallFault::NoRightResult { kind, message }) => {
                let line = self.call(puzzle.aspect.function()).map_or(0, |call| call.line);
                let at = (line > 0).then(|| SourceSpan { file: "pathFinder.s".to_owned(), line });
                Failure::new(kind, message).at(at).into()
            }
            Some(CallFault::OtherVisitingOrder) => {
                let message = "the list is one that A* can leave, \
                               but not by visiting left, right, top, bottom";
                Outcome::wrong(message).with_credit(1.0 - VISITING_ORDER_SHARE)
            }
            Some(CallFault::RegistersNotRestored(registers)) => {
                let function = puzzle.aspect.function();
                let registers = list(&registers, 6);
                Outcome::wrong(format!("{function} works, but does not restore {registers}"))
                    .with_credit(1.0 - CALLING_CONVENTION_SHARE)
            }
        })
    }

    /// What the puzzle's function did, beside what it should do.
    pub fn compare(&self, puzzle: &PathfinderPuzzle) -> Comparison {
        let function = puzzle.aspect.function();
        let Some(call) = self.call(function) else {
            let found = format!("there is no label {function}");
            return Comparison { found, expected: format!("a function with the label {function}") };
        };
        if let Some(failure) = &call.failure {
            let found = one_line(&format!("{function} {failure}"));
            return Comparison { found, expected: format!("{function} returns to its caller") };
        }
        if let Some(CallFault::RegistersNotRestored(registers)) = self.fault(puzzle) {
            let registers = list(&registers, 6);
            let found = format!("{function} changes {registers}");
            return Comparison { found, expected: format!("{function} restores {registers}") };
        }
        if let Some((ExpectedValue { subject, value }, found)) = call.first_wrong_value(puzzle) {
            let found = format!("{subject} {found}");
            return Comparison { found, expected: format!("{subject} {value}") };
        }
        match puzzle.aspect {
            Aspect::SearchReturn | Aspect::OverallReturn => Comparison {
                found: format!("{function} returns {}", call.returned()),
                expected: format!("{function} returns {}", u8::from(puzzle.has_path())),
            },
            Aspect::ClosedList | Aspect::OpenList => {
                Comparison { found: call.lists.text(), expected: self.handout.text() }
            }
            _ => puzzle.compare_drawing(),
        }
    }

    /// The most serious fault in the puzzle's aspect, if there is one.
    pub fn fault(&self, puzzle: &PathfinderPuzzle) -> Option<CallFault> {
        let function = puzzle.aspect.function();
        let Some(call) = self.call(function) else {
            let message = format!("there is no label {function}");
            return Some(CallFault::NoRightResult { kind: FailureKind::WrongAnswer, message });
        };
        if let Some(failure) = &call.failure {
            let kind = if call.is_endless { FailureKind::TimeLimit } else { FailureKind::Crashed };
            let message = one_line(&clip(&format!("{function} {failure}"), 300));
            return Some(CallFault::NoRightResult { kind, message });
        }
        if let Err(message) = call.check(puzzle) {
            return Some(CallFault::NoRightResult { kind: FailureKind::WrongAnswer, message });
        }
        let differs_from_handout = match puzzle.aspect {
            Aspect::ClosedList => call.lists.closed != self.handout.closed,
            Aspect::OpenList => call.lists.open != self.handout.open,
            _ => false,
        };
        if differs_from_handout {
            return Some(CallFault::OtherVisitingOrder);
        }
        if puzzle.aspect.includes_calling_convention() && !call.clobbered.is_empty() {
            return Some(CallFault::RegistersNotRestored(call.clobbered.clone()));
        }
        None
    }
}

impl Lists {
    fn text(&self) -> String {
        let mut text = format!("open: {:?}\n", self.open);
        for (cell, ClosedEntry { parent, g, h }) in self.closed.iter().enumerate() {
            text += &format!("cell {cell}: parent {parent}, g {g}, h {h}\n");
        }
        text
    }
}

impl Call {
    /// What the function painted, in order.
    pub fn strokes(&self) -> Vec<Stroke> {
        screen::play(self.stream.as_bytes()).strokes
    }

    fn check(&self, puzzle: &PathfinderPuzzle) -> Checked {
        match puzzle.aspect {
            Aspect::BuildMap | Aspect::IsWater | Aspect::Manhattan => self.check_values(puzzle),
            Aspect::DrawMap => screen::check_first_map(puzzle, &self.strokes()),
            Aspect::Expansions => screen::check_expansions(puzzle, &self.strokes()),
            Aspect::DrawSoln => screen::check_solution(puzzle, &self.strokes()),
            Aspect::Overall => screen::check_overall(puzzle, &self.strokes()),
            Aspect::ClosedList => order::check_closed(puzzle, self.closed_list(puzzle)?),
            Aspect::OpenList => {
                order::check_open(puzzle, &self.lists.open, self.closed_list(puzzle)?)
            }
            Aspect::SearchReturn | Aspect::OverallReturn => self.check_return_value(puzzle),
        }
    }

    fn closed_list(&self, puzzle: &PathfinderPuzzle) -> Result<&[ClosedEntry], String> {
        if self.lists.closed.len() != puzzle.cell_count() {
            return Err("the closed list is missing".to_owned());
        }
        Ok(&self.lists.closed)
    }

    fn check_return_value(&self, puzzle: &PathfinderPuzzle) -> Checked {
        let returned = self.values.concat();
        if let [value @ (0 | 1)] = returned[..] {
            return check_path_found(puzzle, value == 1);
        }
        Err(format!("{} returns {}, not 0 or 1", self.function, self.returned()))
    }

    fn returned(&self) -> String {
        list(self.values.concat().iter().map(i64::to_string), 1)
    }

    fn check_values(&self, puzzle: &PathfinderPuzzle) -> Checked {
        match self.first_wrong_value(puzzle) {
            Some((ExpectedValue { subject, value }, found)) => {
                Err(format!("{subject} {found}, and should be {value}"))
            }
            None => Ok(()),
        }
    }

    /// What the first wrong row should end with, and what it does end with.
    fn first_wrong_value(&self, puzzle: &PathfinderPuzzle) -> Option<(ExpectedValue, i64)> {
        for row in &self.values {
            let expected = expected_value(puzzle, row)?;
            let found = *row.last()?;
            if found != expected.value {
                return Some((expected, found));
            }
        }
        None
    }

    /// Whether it lacks something that the harness writes for every function that returns.
    fn is_damaged(&self, puzzle: &PathfinderPuzzle) -> bool {
        if self.failure.is_some() {
            return false;
        }
        match puzzle.aspect {
            Aspect::BuildMap | Aspect::IsWater | Aspect::Manhattan => {
                self.values.is_empty()
                    || self.values.iter().any(|row| expected_value(puzzle, row).is_none())
            }
            Aspect::ClosedList | Aspect::OpenList => self.closed_list(puzzle).is_err(),
            Aspect::SearchReturn | Aspect::OverallReturn => self.values.concat().len() != 1,
            Aspect::DrawMap | Aspect::Expansions | Aspect::DrawSoln | Aspect::Overall => false,
        }
    }
}

/// What the last value of one row of [`Call::values`] should be.
struct ExpectedValue {
    /// The start of a sentence about the value, such as "manhattan(1, 24) returns".
    subject: String,
    value: i64,
}

/// `None` for a row that makes no sense, or an aspect that has no such rows.
fn expected_value(puzzle: &PathfinderPuzzle, row: &[i64]) -> Option<ExpectedValue> {
    let map = &puzzle.map;
    let on_map =
        |number: i64| usize::try_from(number).ok().filter(|&cell| cell < puzzle.cell_count());
    let (subject, value) = match (puzzle.aspect, row) {
        (Aspect::BuildMap, &[cell, _]) => {
            (format!("the buffer's element {cell} is"), map.is_water(on_map(cell)?).into())
        }
        (Aspect::IsWater, &[cell, _]) => {
            (format!("isWater of cell {cell} returns"), map.is_water(on_map(cell)?).into())
        }
        (Aspect::Manhattan, &[from, to, _]) => {
            let distance = map.manhattan(on_map(from)?, on_map(to)?);
            (format!("manhattan({from}, {to}) returns"), distance as i64)
        }
        _ => return None,
    };
    Some(ExpectedValue { subject, value })
}
