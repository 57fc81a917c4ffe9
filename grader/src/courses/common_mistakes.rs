//! Mistakes that look the same in every assignment.

use super::Puzzle;
use crate::model::Verdict;
use crate::problem::mistake::{Behaviour, Mistake, Model};

/// The models that fit any assignment.
pub fn models(seen: Behaviour, problem: &dyn Puzzle) -> [Model; 3] {
    let is_right = |output: &[u8]| !problem.judge(output, None).is_failure();
    [
        extra_output(seen, is_right),
        LATE_CRASH.fits(seen.if_failed(seen.verdict == Verdict::Crashed && is_right(seen.printed))),
        SILENT.fits(seen.fit(seen.output().is_some_and(|output| output.trim_ascii().is_empty()))),
    ]
}

/// Whether the output is right once words, or a line at either end, are taken out.
fn extra_output(seen: Behaviour, is_right: impl Fn(&[u8]) -> bool) -> Model {
    let text = crate::text::decode(seen.output().unwrap_or_default());
    let lines: Vec<_> = text.lines().collect();
    let is_numeric = |line: &&str| line.split_whitespace().all(|word| word.parse::<i128>().is_ok());
    let numeric: Vec<_> = lines.iter().copied().filter(is_numeric).collect();
    let has_words = numeric.len() < lines.len();
    let digits = text.replace(|c: char| !c.is_ascii_digit(), " ");
    let trimmed = [lines.get(1..), lines.get(..lines.len().saturating_sub(1))]
        .map(|lines| lines.unwrap_or_default().join("\n"));
    let mut mended = [numeric.join("\n"), digits].into_iter().chain(trimmed);
    EXTRA_OUTPUT.fits(seen.if_failed(has_words && mended.any(|text| is_right(text.as_bytes()))))
}

static EXTRA_OUTPUT: Mistake = Mistake::exact(
    "extra-output",
    "Your answer is right, but other text is printed with it. Send prompts, labels and debugging lines to stderr.",
);
static LATE_CRASH: Mistake = Mistake::symptom(
    "crash-after-answer",
    "Your answer is right, and then the program crashes. Look at what it frees, and whether it frees anything twice.",
);
static SILENT: Mistake = Mistake::symptom(
    "prints-nothing",
    "Your program ends without printing anything on stdout, whatever the input.",
);
