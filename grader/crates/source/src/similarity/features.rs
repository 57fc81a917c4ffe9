//! The features of a file: everything that two programs can have in common.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use crate::syntax::normal::Word;
use crate::syntax::tokens::TokenKind;

/// How many tokens are in a short run and in a long one. A short run survives more editing.
const SHORT_RUN: usize = 5;
const LONG_RUN: usize = 12;
/// How many words of a comment are taken together.
const PHRASE: usize = 4;

/// A kind of feature. Each kind is scored apart from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    ShortRun,
    LongRun,
    Name,
    /// A string or a number.
    Constant,
    Comment,
    /// A wrong output on one case.
    Output,
}

/// How many kinds there are.
pub const KINDS: usize = Kind::Output as usize + 1;

/// A hash of a feature, which also holds its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Feature(u64);

/// A feature at its place in a file.
pub struct Occurrence<'a> {
    pub feature: Feature,
    /// The name, the constant or the comment. It is empty for a run.
    pub text: &'a str,
    pub first_line: u32,
    pub last_line: u32,
}

impl Feature {
    /// The feature of this kind that `value` is.
    pub fn new(kind: Kind, value: impl Hash) -> Feature {
        Feature(hash(value) << 3 | kind as u64)
    }

    /// The place of its kind among the kinds.
    pub fn kind_index(self) -> usize {
        (self.0 & 7) as usize
    }

    /// Whether it is of this kind.
    pub fn is(self, kind: Kind) -> bool {
        self.kind_index() == kind as usize
    }
}

/// A quick hash. Students gain nothing from a collision.
pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = FxHasher::default();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Every feature in a file's words.
pub fn of_words<'a>(words: &[Word<'a>]) -> Vec<Occurrence<'a>> {
    let mut found = Vec::new();
    let mut code = Vec::new();
    for &word in words {
        let Word { kind, text, line } = word;
        for feature in of_one_word(word) {
            found.push(Occurrence { feature, text, first_line: line, last_line: line });
        }
        if kind != TokenKind::Comment {
            code.push(word);
        }
    }
    let shapes = shapes(&code);
    for (kind, length) in [(Kind::ShortRun, SHORT_RUN), (Kind::LongRun, LONG_RUN)] {
        for (run, words) in shapes.windows(length).zip(code.windows(length)) {
            let lines = words.iter().map(|word| word.line);
            found.push(Occurrence {
                feature: Feature::new(kind, run_hash(run)),
                text: "",
                first_line: lines.clone().min().unwrap_or(1),
                last_line: lines.max().unwrap_or(1),
            });
        }
    }
    found
}

fn of_one_word(word: Word) -> Vec<Feature> {
    match word.kind {
        // `max_value` and `maxValue` are one name.
        TokenKind::Name => {
            vec![Feature::new(Kind::Name, word.text.replace('_', "").to_lowercase())]
        }
        TokenKind::Number | TokenKind::Text => vec![Feature::new(Kind::Constant, word.text)],
        TokenKind::Comment => {
            let text = word.text.to_lowercase();
            let mut words: Vec<_> = text.split(|it: char| !it.is_alphanumeric()).collect();
            words.retain(|word| !word.is_empty());
            let phrases = words.windows(words.len().clamp(2, PHRASE));
            phrases.map(|phrase| Feature::new(Kind::Comment, phrase)).collect()
        }
        TokenKind::Keyword | TokenKind::Type | TokenKind::Symbol => Vec::new(),
    }
}

/// What is left of a token after renaming.
#[derive(Clone, Copy, Hash)]
enum Shape {
    /// How many tokens ago the same name was, or 0.
    Name(usize),
    Other(u64),
}

fn shapes(code: &[Word]) -> Vec<Shape> {
    let mut shapes = Vec::new();
    for (place, word) in code.iter().enumerate() {
        shapes.push(match word.kind {
            TokenKind::Name => {
                let mut earlier = code[..place].iter().rev().take(LONG_RUN);
                Shape::Name(earlier.position(|it| it.text == word.text).map_or(0, |back| back + 1))
            }
            TokenKind::Number | TokenKind::Text => Shape::Other(word.kind as u64),
            _ => Shape::Other(hash(word.text)),
        });
    }
    shapes
}

/// Two runs hash alike if their names repeat in the same pattern, whatever came before them.
fn run_hash(run: &[Shape]) -> u64 {
    let mut hasher = FxHasher::default();
    for (place, &shape) in run.iter().enumerate() {
        let is_before_run = matches!(shape, Shape::Name(back) if back > place);
        if is_before_run { Shape::Name(0) } else { shape }.hash(&mut hasher);
    }
    hasher.finish()
}
