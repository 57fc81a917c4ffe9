//! Mistakes that look the same in several assignments.

use engine::problem::Puzzle;
use engine::problem::mistake::{Behaviour, Fit, Mistake, Model};
use model::Verdict;
use model::text::decode;

use crate::route::{Claim, Ground, place};

static EXTRA_OUTPUT: Mistake = Mistake::exact(
    "extra-output",
    "Your answer is right, but other text is printed with it. Send prompts, labels and debugging lines to stderr.",
);
static CRASH_AFTER_ANSWER: Mistake = Mistake::symptom(
    "crash-after-answer",
    "Your answer is right, and then the program crashes. Check what it frees, and whether it frees anything twice.",
);
static PRINTS_NOTHING: Mistake = Mistake::symptom(
    "prints-nothing",
    "Your program ends without printing anything on stdout, on every input.",
);

/// The models that fit any assignment.
pub fn models(seen: Behaviour, puzzle: &dyn Puzzle) -> [Model; 3] {
    let has_extra_text = is_right_without_extra_text(puzzle, seen.output().unwrap_or_default());
    let crashed_after_answer = seen.verdict == Verdict::Crashed && is_right(puzzle, seen.printed);
    let printed_nothing = seen.output().is_some_and(|output| output.trim_ascii().is_empty());
    [
        EXTRA_OUTPUT.fits(seen.if_failed(has_extra_text)),
        CRASH_AFTER_ANSWER.fits(seen.if_failed(crashed_after_answer)),
        PRINTS_NOTHING.fits(seen.fit(printed_nothing)),
    ]
}

fn is_right(puzzle: &dyn Puzzle, output: &[u8]) -> bool {
    !puzzle.judge(output, None).is_failure()
}

/// Whether the output has words, and is right without them or without its first or last line.
fn is_right_without_extra_text(puzzle: &dyn Puzzle, output: &[u8]) -> bool {
    let text = decode(output);
    let lines: Vec<_> = text.lines().collect();
    let numeric_lines: Vec<_> = lines.iter().copied().filter(|line| is_numeric(line)).collect();
    if numeric_lines.len() == lines.len() {
        return false;
    }
    let only_digits = text.replace(|c: char| !c.is_ascii_digit(), " ");
    let without_first_line = lines[1..].join("\n");
    let without_last_line = lines[..lines.len() - 1].join("\n");
    let fixes = [numeric_lines.join("\n"), only_digits, without_first_line, without_last_line];
    fixes.iter().any(|fixed| is_right(puzzle, fixed.as_bytes()))
}

fn is_numeric(line: &str) -> bool {
    line.split_whitespace().all(|word| word.parse::<i128>().is_ok())
}

pub static PATH_REVERSED: Mistake =
    Mistake::exact("path-reversed", "You print the path from the end to the start.");
pub static PATH_OMITS_AN_END: Mistake = Mistake::exact(
    "path-omits-an-end",
    "Your path leaves out the start or the end. It should include both.",
);
pub static SKIPS_FIRST_ROW_OR_COLUMN: Mistake = Mistake::exact(
    "skips-first-row-or-column",
    "You never step into row 0 or column 0. Look at your bounds check.",
);
static COORDINATES_SWAPPED: Mistake = Mistake::exact(
    "coordinates-swapped",
    "You print each cell as column then row. The row comes first.",
);
static PATH_DOES_NOT_MATCH_COST: Mistake = Mistake::symptom(
    "path-does-not-match-cost",
    "Your cost is right, but the path that you print is more expensive. When you find a cheaper way to a cell, check what happens to its predecessor.",
);
static NOT_CHEAPEST: Mistake = Mistake::symptom(
    "not-cheapest",
    "Your paths are valid and cost what you print, but cheaper paths exist. Check which cell you take next, and what you do when you find a cheaper way to a cell.",
);

/// The models that fit a cost and a path on any map.
pub fn route_models(printed: &PrintedRoute<impl Ground>) -> Vec<Model> {
    let &PrintedRoute { map, least, .. } = printed;
    let (start, end) = map.ends();
    let start = place(start);
    let end = place(end);

    let reversed = printed.right_after(|claim| claim.path.reverse());
    let omits_start = printed.right_after(|claim| claim.path.insert(0, start));
    let omits_end = printed.right_after(|claim| claim.path.push(end));
    let omits_both = printed.right_after(|claim| {
        claim.path.insert(0, start);
        claim.path.push(end);
    });
    let swapped = printed.right_after(swap_coordinates);
    let only_cost_is_right =
        printed.satisfies(|claim| Some(claim.cost) == least && claim.true_cost(map).is_some());
    let cost_matches_path = printed.satisfies(|claim| claim.true_cost(map) == Some(claim.cost));
    vec![
        PATH_REVERSED.fits(reversed),
        PATH_OMITS_AN_END.fits(omits_start).variant("start"),
        PATH_OMITS_AN_END.fits(omits_end).variant("end"),
        PATH_OMITS_AN_END.fits(omits_both).variant("both ends"),
        COORDINATES_SWAPPED.fits(swapped),
        PATH_DOES_NOT_MATCH_COST.fits(only_cost_is_right),
        NOT_CHEAPEST.fits(cost_matches_path),
    ]
}

/// What a program printed for one map.
pub struct PrintedRoute<'a, M> {
    pub map: &'a M,
    /// The cost of a best path. `None` if there is no path.
    pub least: Option<i128>,
    pub seen: Behaviour<'a>,
    /// `None` if the output is not a cost and a path.
    pub claim: Option<&'a Claim>,
}

impl<M: Ground> PrintedRoute<'_, M> {
    /// The fit of a model which says that the printed route passes `test`.
    pub fn satisfies(&self, test: impl FnOnce(&Claim) -> bool) -> Fit {
        if self.least.is_none() {
            // With no path there is nothing to print wrongly.
            return self.seen.if_failed(false);
        }
        self.seen.fit(self.claim.is_some_and(test))
    }

    /// The fit of a model which says that `fix` turns the printed route into a right answer.
    pub fn right_after(&self, fix: impl FnOnce(&mut Claim)) -> Fit {
        self.satisfies(|claim| {
            let mut fixed = claim.clone();
            fix(&mut fixed);
            fixed.fault(self.map, self.least).is_none()
        })
    }
}

fn swap_coordinates(claim: &mut Claim) {
    for (row, col) in &mut claim.path {
        std::mem::swap(row, col);
    }
}
