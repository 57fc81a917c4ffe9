//! Finds the text in a program's output that may be a prompt.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use memchr::memmem;

use super::golden::any_of;
use super::shape::{
    AnswerShapes, asks, comparable, has_letter, question_length, shape, values, values_in,
};
use super::{is_blank, lines};
use crate::model::Wait;

/// How many different prompts are looked for where a run was not watched.
const MOST_REPEATED: usize = 32;

/// A line, or the start of one, that may be a prompt.
pub struct Piece {
    pub span: Range<usize>,
    pub doubt: Doubt,
    /// Whether it came before the first read.
    pub is_opening: bool,
    pub is_like_answer: bool,
}

/// How much reason there is to think that a piece is an answer. The least comes first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Doubt {
    /// It was printed before the first read, now or earlier, so it answers nothing.
    None,
    /// The program left it as a question, or with no line end, and read.
    Asked,
    /// It is a whole line, and the next thing was a read.
    LastLine,
    /// It leads up to a new prompt.
    EarlierLine,
}

impl Doubt {
    pub const ALL: [Doubt; 4] = [Doubt::None, Doubt::Asked, Doubt::LastLine, Doubt::EarlierLine];
}

/// What a program printed between one read and the next.
pub struct Turn {
    /// How much input the program had when it next read.
    pub given: usize,
    /// Its lines. Blank ones go with the line before them.
    pub lines: Vec<Range<usize>>,
}

/// The turns in which a program printed something and then read.
pub fn turns(output: &[u8], waits: &[Wait]) -> Vec<Turn> {
    let mut turns: Vec<Turn> = Vec::new();
    let mut first_prompt: &[u8] = b"";
    let mut position = 0;
    for wait in waits {
        let Some(printed) = output.get(position..wait.printed) else { continue };
        let mut spans: Vec<Range<usize>> = Vec::new();
        for line in lines(printed) {
            let span = position..position + line.len();
            position = span.end;
            match spans.last_mut() {
                Some(last) if is_blank(line) => last.end = span.end,
                None if is_blank(line) && wait.given > 0 => {}
                _ => spans.push(span),
            }
        }
        let Some(last) = spans.last().cloned() else { continue };
        if wait.given == 0 {
            first_prompt = &output[last];
        } else if let Some(answer) = output[last.clone()].strip_suffix(first_prompt)
            && !is_blank(answer)
            && has_letter(first_prompt)
        {
            // An answer with no line end has the next prompt on its line.
            let middle = last.start + answer.len();
            spans.pop();
            spans.extend([last.start..middle, middle..last.end]);
        }
        turns.push(Turn { given: wait.given, lines: spans });
    }
    turns
}

/// The pieces of `output`, in order. `answers` are the shapes of the suite's and of this case's.
pub fn before_reads(
    input: &[u8],
    output: &[u8],
    waits: &[Wait],
    answers: [&AnswerShapes; 2],
) -> Vec<Piece> {
    let in_input = values_in(input);
    let shape_of = |line: &[u8]| comparable(&shape(line, |_| false));
    let mut pieces = Vec::new();
    let mut opening = HashSet::new();
    let mut asked_before = HashSet::new();
    for turn in turns(output, waits) {
        if turn.given == 0 {
            for span in turn.lines {
                let line = &output[span.clone()];
                opening.extend((!is_blank(line)).then(|| shape_of(line)));
                // This case's own answer must not decide, or it would pick from a list of guesses.
                let is_like_answer = !is_blank(line) && answers[0].has(line);
                pieces.push(Piece { span, doubt: Doubt::None, is_opening: true, is_like_answer });
            }
            continue;
        }
        let first = pieces.len();
        let mut leads_to_new_prompt = false;
        // A turn's prompt is at its end, so the search goes backwards and stops at an answer.
        for (place, span) in turn.lines.into_iter().rev().enumerate() {
            let line = &output[span.clone()];
            let is_finished = line.contains(&b'\n');
            let is_like_answer = answers.iter().any(|shapes| shapes.has(line));
            let is_own_words =
                has_letter(line) && values(line).iter().any(|value| !in_input.contains(value));
            let doubt = match place {
                _ if is_like_answer && (is_finished || place > 0) => break,
                _ if opening.contains(&shape_of(line)) => Doubt::None,
                0 if asks(line) => Doubt::Asked,
                _ if is_like_answer => break,
                0 if is_own_words && !is_finished => Doubt::Asked,
                // In a program that did not prompt for its first read, a whole line is an answer.
                0 if is_own_words && !opening.is_empty() => Doubt::LastLine,
                1.. if leads_to_new_prompt && (asks(line) || is_own_words) => Doubt::EarlierLine,
                1.. if asked_before.contains(&shape_of(line)) => Doubt::EarlierLine,
                _ => break,
            };
            if doubt > Doubt::None {
                leads_to_new_prompt |= asked_before.insert(shape_of(line)) && place == 0;
            }
            pieces.push(Piece { span, doubt, is_opening: false, is_like_answer });
        }
        pieces[first..].reverse();
    }
    pieces
}

/// The pieces of an output that has no run to show its reads: questions at the start of a line, and
/// words before the first answer. Text that an answer has is never one of them.
pub fn by_look(input: &[u8], output: &[u8], answers: [&AnswerShapes; 2]) -> Vec<Piece> {
    let in_input = values_in(input);
    let is_answer = |text: &[u8]| answers.iter().any(|shapes| shapes.has(text));
    let is_words = |text: &[u8]| {
        has_letter(text) && values(text).iter().any(|value| !in_input.contains(value))
    };
    let mut pieces = Vec::new();
    let mut add = |span, doubt, is_opening| {
        pieces.push(Piece { span, doubt, is_opening, is_like_answer: false });
    };
    let mut has_answered = false;
    let mut line_end = 0;
    for line in lines(output) {
        let mut start = line_end;
        line_end += line.len();
        while let Some(length) = question_length(&output[start..line_end])
            && !is_answer(&output[start..line_end])
        {
            add(start..start + length, Doubt::Asked, !has_answered);
            start += length;
        }
        let rest = &output[start..line_end];
        if has_answered || is_blank(rest) {
            continue;
        }
        let mut word_starts = (1..rest.len().min(200)).filter(|&at| rest[at - 1] == b' ');
        if is_answer(rest) || !is_words(rest) {
            has_answered = true;
        } else if let Some(at) = word_starts.find(|&at| answers[1].has(&rest[at..])) {
            add(start..start + at, Doubt::LastLine, true);
            has_answered = true;
        } else {
            add(start..line_end, Doubt::LastLine, true);
        }
    }
    pieces
}

/// Where the reads are in `output`, given the `waits` of a run that printed `watched`.
///
/// The two differ for a program with a random part, or for a build with an edit. A wait then goes
/// after the same text. Past the last wait that could be noted, the same prompts are looked for.
pub fn waits_in(output: &[u8], watched: &[u8], waits: &[Wait]) -> Vec<Wait> {
    let shared = output.iter().zip(watched).take_while(|(a, b)| a == b).count();
    if output == watched && waits.len() < Wait::MOST {
        return waits.to_vec();
    }
    let mut moved: Vec<Wait> = Vec::new();
    let mut repeated = BTreeSet::new();
    for turn in turns(watched, waits) {
        let Some(last) = turn.lines.last() else { continue };
        let prompt = &watched[last.clone()];
        let position = moved.last().map_or(0, |wait| wait.printed);
        let printed = if last.end <= shared {
            Some(last.end)
        } else {
            memmem::find(&output[position..], prompt).map(|at| position + at + prompt.len())
        };
        moved.extend(printed.map(|printed| Wait { printed, given: turn.given }));
        if repeated.len() < MOST_REPEATED && !is_blank(prompt) && (turn.given == 0 || asks(prompt))
        {
            repeated.insert(shape(prompt, |_| false));
        }
    }
    let last = moved.last().copied().unwrap_or(Wait { printed: 0, given: 0 });
    if let Ok(Some(prompts)) = any_of(&repeated, "") {
        let later = prompts.find_iter(&output[last.printed..]);
        let given = last.given.max(1);
        moved.extend(later.map(|found| Wait { printed: last.printed + found.end(), given }));
    }
    moved
}
