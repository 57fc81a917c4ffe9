//! The shape of a line: its fixed text, with a placeholder for each number or word of the input.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::lines;
use model::text::{decode, pattern};

/// Stands for a number, or for words, in a shape and in a suite's list of prompts.
pub const PLACEHOLDER: &str = "{}";
/// Later lines seldom have a new shape.
const LINES_READ: usize = 500;
/// A longer line is data, and no prompt looks like it.
const LONGEST_LINE: usize = 400;

/// A number or a word.
static VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(r"-?[0-9]+(?:\.[0-9]+)?|[^\W\d]+"));
static PLACEHOLDERS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{\}(?:[ \t]+\{\})+"));

/// The shapes of some right answers' lines.
pub struct AnswerShapes {
    shapes: BTreeSet<String>,
    /// The words that count as data.
    in_input: HashSet<String>,
}

impl AnswerShapes {
    /// The shapes of `lines`, which answer `input`.
    pub fn of<'a>(lines: impl Iterator<Item = &'a [u8]>, input: &[u8]) -> AnswerShapes {
        let in_input = values_in(input);
        let shape_of = |line| comparable(&shape(line, |word| in_input.contains(word)));
        AnswerShapes { shapes: lines.take(LINES_READ * 20).map(shape_of).collect(), in_input }
    }

    /// Whether an answer has a line like this. Text with no line end may be how such a line starts.
    pub fn has(&self, line: &[u8]) -> bool {
        let wanted = comparable(&shape(line, |word| self.in_input.contains(word)));
        let Some(next) = self.shapes.range(wanted.clone()..).next() else { return false };
        *next == wanted || (!line.contains(&b'\n') && next.starts_with(&wanted))
    }
}

/// One line of each shape that `goldens` have.
pub fn line_shapes<'a>(goldens: impl Iterator<Item = &'a [u8]>) -> Vec<String> {
    let mut seen = HashSet::new();
    let all = goldens.flat_map(|golden| lines(golden).take(LINES_READ));
    let short = all.filter(|line| line.len() <= LONGEST_LINE);
    let mut found: Vec<_> =
        short.filter(|line| seen.insert(shape(line, |_| false))).map(decode).collect();
    found.sort();
    found
}

/// `line`, with a placeholder for each run of numbers and of words for which `is_data` holds.
pub fn shape(line: &[u8], is_data: impl Fn(&str) -> bool) -> String {
    let line = decode(&line[..line.len().min(LONGEST_LINE)]);
    let masked = VALUE.replace_all(&line, |value: &Captures| {
        let value = &value[0];
        if is_number(value) || is_data(value) { PLACEHOLDER } else { value }.to_owned()
    });
    PLACEHOLDERS.replace_all(&masked, PLACEHOLDER).into_owned()
}

/// The numbers and words near the start of `text`.
pub fn values_in(text: &[u8]) -> HashSet<String> {
    values(&text[..text.len().min(64 << 10)]).into_iter().collect()
}

/// The numbers and words of `text`, in order.
pub fn values(text: &[u8]) -> Vec<String> {
    VALUE.find_iter(&decode(text)).map(|value| value.as_str().to_owned()).collect()
}

/// Whether one of [`values`] is a number.
pub fn is_number(value: &str) -> bool {
    value.ends_with(|last: char| last.is_ascii_digit())
}

/// `text` in lower case, with one space between its words.
pub fn comparable(text: &str) -> String {
    text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// What white space separates.
pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// Whether `text` has a letter, of any script.
pub fn has_letter(text: &[u8]) -> bool {
    text.utf8_chunks().any(|chunk| chunk.valid().contains(char::is_alphabetic))
}

/// Whether `text` ends as a question does. A label may too, so alone this proves nothing.
pub fn asks(text: &[u8]) -> bool {
    let text = text.trim_ascii_end();
    matches!(text.last(), Some(b':' | b'?' | b'>'))
        && (has_letter(text) || !text.iter().any(u8::is_ascii_digit))
}

/// The length of a question at the start of `line`, with the one space after it.
pub fn question_length(line: &[u8]) -> Option<usize> {
    let is_mark = |byte: &u8| b":?>".contains(byte);
    let first = line.iter().position(is_mark)?;
    let end = first + line[first..].iter().take_while(|byte| is_mark(byte)).count();
    let is_question = has_letter(&line[..first]) || line[..end].trim_ascii().starts_with(b">");
    is_question.then(|| end + usize::from(line.get(end) == Some(&b' ')))
}
