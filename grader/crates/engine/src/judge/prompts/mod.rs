//! Takes the prompts out of an output and its golden file. A prompt is printed before a read.
//!
//! A run shows where the program read (`grade/prompts.rs`). What it printed after its last read is
//! never a prompt. What it printed between two reads may begin with an answer, so `pieces` says
//! how sure we are of each line, and the surest are left out first.
//!
//! A golden file has no run. Its prompts are a list of texts (`golden`): the suite gives that, or
//! the reference's runs do (`reference`), or else it is what all the golden files have in common.

mod golden;
mod pieces;
mod reference;
mod shape;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use golden::GoldenPrompts;
pub use golden::{occurs_in, shared_by};
pub use pieces::waits_in;
use pieces::{Doubt, Piece};
pub use reference::{ReferenceRun, of_reference, without_unlisted};
pub use shape::line_shapes;
use shape::{AnswerShapes, words};

use crate::problem::Unprompted;
use model::{Pending, PromptList, Wait};

/// What a suite knows about its prompts and its answers.
pub struct PromptRules {
    in_goldens: GoldenPrompts,
    answers: AnswerShapes,
}

/// How much white space goes with a prompt.
#[derive(Clone, Copy, PartialEq)]
enum Spacing {
    None,
    /// A blank rest of its line. Many programs end that themselves, as a file does not echo Enter.
    RestOfLine,
    All,
}

/// Which of the lines that come before the first read are left out.
#[derive(Clone, Copy, PartialEq)]
enum Opening {
    /// A heading or a label may be printed early.
    AllButAnswers,
    All,
    LastLine,
}

impl PromptRules {
    /// Fails if the list is too long to search with.
    pub fn new(list: &PromptList) -> Result<PromptRules, Pending> {
        let in_goldens = GoldenPrompts::new(&list.texts, list.is_guessed)?;
        let lines = list.visible_lines.iter().map(String::as_bytes);
        let answers = AnswerShapes::of(lines.flat_map(|line| in_goldens.answers_in(line)), b"");
        Ok(PromptRules { in_goldens, answers })
    }

    /// The two texts without their prompts, in a way that `accepts` takes, or else in the way that
    /// leaves them most alike. Without `waits`, the output's prompts are known only by their look.
    pub fn remove(
        &self,
        input: &[u8],
        output: &[u8],
        waits: Option<&[Wait]>,
        golden: &[u8],
        accepts: impl Fn(&[u8], &[u8]) -> bool,
    ) -> Unprompted {
        let own_lines = lines(golden).flat_map(|line| self.in_goldens.answers_in(line));
        let own_answers = AnswerShapes::of(own_lines, input);
        let answers = [&self.answers, &own_answers];
        let pieces = match waits {
            Some(waits) => pieces::before_reads(input, output, waits, answers),
            None => pieces::by_look(input, output, answers),
        };
        let mut nearest: Option<(_, Unprompted)> = None;
        for (prompts, sure) in choices(&pieces) {
            // A program that has answered reads again only if there is more to type.
            let may_ask_again =
                input.trim_ascii().contains(&b'\n') || pieces.iter().any(|piece| !piece.is_opening);
            for spacing in [Spacing::RestOfLine, Spacing::None, Spacing::All] {
                let (answer, removed) = without(output, &prompts, spacing);
                let in_golden = self.in_goldens.find(golden, &answer, may_ask_again);
                let (golden, _) = without(golden, &in_golden, spacing);
                let texts = Unprompted { output: answer, golden, removed };
                if accepts(&texts.output, &texts.golden) {
                    return texts;
                }
                // A prompt that both have makes no difference, but would be in the message.
                let sure = if waits.is_some() { sure } else { 0 };
                let distance = (differing_words(&texts.output, &texts.golden), Reverse(sure));
                if nearest.as_ref().is_none_or(|(least, _)| distance < *least) {
                    nearest = Some((distance, texts));
                }
                if prompts.is_empty() && in_golden.is_empty() {
                    break;
                }
            }
        }
        nearest.expect("there is always the choice to leave nothing out").1
    }
}

/// The sets of pieces that may be the prompts, the smallest first. Pieces go in whole kinds, never
/// one by one, or a program could print several answers and have the right one picked.
/// Each set comes with how many of its pieces we are sure of.
fn choices(pieces: &[Piece]) -> Vec<(Vec<Range<usize>>, usize)> {
    let mut choices = vec![(Vec::new(), 0)];
    let last_of_opening = pieces.iter().rfind(|piece| piece.is_opening).map(|it| it.span.start);
    for most_doubt in Doubt::ALL {
        for opening in [Opening::AllButAnswers, Opening::All, Opening::LastLine] {
            let chosen = pieces.iter().filter(|piece| match opening {
                _ if piece.doubt > most_doubt => false,
                Opening::AllButAnswers => !piece.is_like_answer,
                Opening::All => true,
                Opening::LastLine => {
                    !piece.is_like_answer
                        && (!piece.is_opening || Some(piece.span.start) == last_of_opening)
                }
            });
            let sure = chosen.clone().filter(|piece| piece.doubt <= Doubt::Asked).count();
            let chosen = (chosen.map(|piece| piece.span.clone()).collect(), sure);
            if !choices.contains(&chosen) {
                choices.push(chosen);
            }
        }
    }
    choices
}

/// `text` without `prompts`, which are in order, and the spans that this removed.
fn without(
    text: &[u8],
    prompts: &[Range<usize>],
    spacing: Spacing,
) -> (Vec<u8>, Vec<Range<usize>>) {
    let mut kept = Vec::with_capacity(text.len());
    let mut removed = Vec::new();
    let mut position = 0;
    for prompt in prompts {
        let mut span = prompt.start.max(position)..prompt.end.max(position);
        let (before, after) = (&text[position..span.start], &text[span.end..]);
        if spacing == Spacing::All {
            // The answer before it keeps the end of its own line.
            let end = before.trim_ascii_end().len();
            let line_end = before[end..].iter().position(|&byte| byte == b'\n');
            span.start = line_end.map_or(span.start, |offset| position + end + offset + 1);
        }
        kept.extend_from_slice(&text[position..span.start]);
        let is_at_line_start = kept.last().is_none_or(|&last| last == b'\n');
        let rest_of_line = lines(after).next().unwrap_or_default();
        if spacing == Spacing::All && is_at_line_start {
            span.end += after.len() - after.trim_ascii_start().len();
        } else if spacing == Spacing::RestOfLine
            && is_at_line_start
            && is_blank(rest_of_line)
            && !text[..span.end].ends_with(b"\n")
        {
            span.end += rest_of_line.len();
        }
        position = span.end;
        removed.push(span);
    }
    kept.extend_from_slice(&text[position..]);
    (kept, removed)
}

/// How many words one text has and the other lacks, in any order and letter case.
fn differing_words(one: &[u8], other: &[u8]) -> usize {
    let mut surplus: HashMap<Vec<u8>, isize> = HashMap::new();
    for (text, step) in [(one, 1), (other, -1)] {
        for word in words(text) {
            *surplus.entry(word.to_ascii_lowercase()).or_default() += step;
        }
    }
    surplus.values().map(|count| count.unsigned_abs()).sum()
}

/// Each line, with its line end.
fn lines(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}

fn is_blank(text: &[u8]) -> bool {
    text.trim_ascii_start().is_empty()
}
