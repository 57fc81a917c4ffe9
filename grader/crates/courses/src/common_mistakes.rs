//! Mistakes that look the same in every assignment.

use engine::problem::Puzzle;
use engine::problem::mistake::{Behaviour, Mistake, Model};
use model::Verdict;
use model::text::decode;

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
