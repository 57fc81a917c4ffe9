//! Finds the text in a program's output that may be a prompt.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use memchr::memmem;

use super::golden::any_of;
use super::shape::{
    AnswerShapes, asks, comparable, has_letter, question_length, shape, values, values_in,
};
use super::{is_blank, lines};
use model::Wait;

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
    /// It leads up to a new prompt, or the program has nothing to answer yet.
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
    let turns = turns(output, waits);
    let is_answer = |line: &[u8]| answers.iter().any(|shapes| shapes.has(line));
    let first_prompt = turns.iter().rfind(|turn| turn.given == 0).and_then(|it| it.lines.last());
    let first_prompt = first_prompt.map_or(&[][..], |span| &output[span.clone()]);
    let only_prompts = turns_without_answer(input, output, &turns, is_answer);
    for (turn, only_prompts) in turns.into_iter().zip(only_prompts) {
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
            let is_like_answer = is_answer(line);
            let follows_answer =
                line.strip_suffix(first_prompt).is_some_and(|it| !is_blank(it) && is_answer(it));
            let is_own_words =
                has_letter(line) && values(line).iter().any(|value| !in_input.contains(value));
            let doubt = match place {
                _ if is_like_answer && (is_finished || place > 0) => break,
                _ if opening.contains(&shape_of(line)) => Doubt::None,
                0 if asks(line) => Doubt::Asked,
                _ if is_like_answer => break,
                0 if !is_finished && (is_own_words || !follows_answer) => Doubt::Asked,
                // In a program that did not prompt for its first read, a whole line is an answer.
                0 if is_own_words && !opening.is_empty() => Doubt::LastLine,
                1.. if leads_to_new_prompt && (asks(line) || is_own_words) => Doubt::EarlierLine,
                1.. if asked_before.contains(&shape_of(line)) => Doubt::EarlierLine,
                _ if only_prompts && !follows_answer => Doubt::EarlierLine,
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

/// For each turn, whether all its lines may be a prompt, whatever they say.
///
/// That is so in a program that prompts at first, and answers only when it has read everything.
/// One that answers as it reads may print a wrong answer in any turn. There, a turn may be only
/// as long as the opening, and only if the opening comes again, and so is no greeting.
fn turns_without_answer(
    input: &[u8],
    output: &[u8],
    turns: &[Turn],
    is_answer: impl Fn(&[u8]) -> bool,
) -> Vec<bool> {
    let text = |turn: &Turn| -> Vec<&[u8]> {
        turn.lines.iter().map(|span| &output[span.clone()]).collect()
    };
    let opening = turns.first().filter(|turn| turn.given == 0).map(text).unwrap_or_default();
    let has_answer = |turn: &Turn| {
        turn.given > 0 && text(turn).iter().any(|line| line.contains(&b'\n') && is_answer(line))
    };
    let repeats_opening = |turn: &Turn| turn.given > 0 && text(turn).ends_with(&opening);
    let comes_again = turns.iter().any(repeats_opening);
    // A last read that only keeps the window open comes after the answer, with a prompt of its own.
    let prompt_of = |turn: &Turn| text(turn).pop().map(|line| shape(line, |_| false));
    let waits_to_leave = |turn: &Turn| {
        let mut earlier = turns.iter().take_while(|other| other.given < turn.given);
        turn.given >= input.trim_ascii_end().len()
            && has_answer(turn)
            && earlier.all(|other| prompt_of(other) != prompt_of(turn))
    };
    let count = turns.iter().take_while(|turn| !waits_to_leave(turn)).count();
    let end = turns[..count].last().and_then(|turn| turn.lines.last()).map_or(0, |span| span.end);
    let answers_last = !turns[..count].iter().any(has_answer) && !is_blank(&output[end..]);
    let only_prompts = |(place, turn): (usize, &Turn)| {
        let is_like_opening = comes_again && turn.lines.len() <= opening.len() && !has_answer(turn);
        !opening.is_empty() && ((answers_last && place < count) || is_like_opening)
    };
    turns.iter().enumerate().map(only_prompts).collect()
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
