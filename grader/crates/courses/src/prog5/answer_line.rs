//! One line of a `prog5` output, which answers one query.

use pathgrade_bins::prog5::Answer;

use crate::numbers::Numbers;

/// How many numbers a line holds.
pub const NUMBERS_PER_LINE: usize = 6;

/// How many steps a path takes left, right, up and down, in that order.
pub type StepCounts = [i128; 4];

/// The numbers on one line. They may be wrong, and even negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AnswerLine {
    /// How many nodes the search explored.
    pub explored: i128,
    /// How many edges the path has, or -1 if there is no path.
    pub length: i128,
    pub steps: StepCounts,
}

impl AnswerLine {
    /// Every line of an output. `None` unless it holds only numbers that make whole lines.
    pub fn read_all(output: &[u8]) -> Option<Vec<AnswerLine>> {
        let numbers = Numbers::read(output).ok()?;
        AnswerLine::from_numbers(&numbers)
    }

    /// Groups the numbers into lines. `None` if some are left over.
    pub fn from_numbers(numbers: &Numbers) -> Option<Vec<AnswerLine>> {
        let (groups, left_over) = numbers.values.as_chunks::<NUMBERS_PER_LINE>();
        if !left_over.is_empty() {
            return None;
        }
        let mut lines = Vec::new();
        for &[explored, length, left, right, up, down] in groups {
            lines.push(AnswerLine { explored, length, steps: [left, right, up, down] });
        }
        Some(lines)
    }
}

impl From<&Answer> for AnswerLine {
    fn from(answer: &Answer) -> AnswerLine {
        let explored = answer.explored as i128;
        let Some(steps) = answer.steps else {
            return AnswerLine { explored, length: -1, steps: [0; 4] };
        };
        let steps = [steps.left, steps.right, steps.up, steps.down].map(|count| count as i128);
        AnswerLine { explored, length: steps.iter().sum(), steps }
    }
}

/// How far these steps lead to the right, and how far down.
pub fn displacement([left, right, up, down]: StepCounts) -> (i128, i128) {
    (right - left, down - up)
}
