//! One submission, reduced to its features: everything that two programs can have in common.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashSet, FxHasher};

use super::Course;
use crate::syntax::normal::{self, Reading, Word};
use crate::syntax::tokens::{TokenKind, language_of};
use model::text::{decode, with_line_feeds};
use model::{BuildNotice, FailureKind, LeftOut, LeftOutReason, Notice, Record, Tree, stem};

/// A larger file is skipped.
pub const LARGEST_FILE: usize = 256 << 10;
/// A submission is cut after this many tokens.
pub const MOST_TOKENS: usize = 50_000;
/// No person writes a line of this many bytes.
const LONGEST_LINE: usize = 5000;

pub struct Document {
    pub id: String,
    /// The ids of those who may have the same code.
    pub partners: Vec<String>,
    pub(super) files: Vec<File>,
    /// Each wrong output, with the name of its case.
    pub(super) outputs: Vec<(Feature, String)>,
    pub(super) left_out: Vec<LeftOut>,
}

/// One source file.
pub(super) struct File {
    pub path: String,
    pub text: String,
    /// A hash of its tokens, without the comments.
    pub hash: u64,
    pub features: Vec<Feature>,
    /// Whether it can be started as a program.
    pub has_main: bool,
    /// Whether the grader chose it as the program, whatever its name.
    pub is_graded: bool,
    /// The number of its family, if other submissions have it too, beyond chance.
    pub family: Option<u32>,
}

impl Document {
    /// `is_added` says whether a file is in one of the suite's own languages.
    pub fn new(
        id: String,
        tree: &Tree,
        is_added: &dyn Fn(&str) -> bool,
        course: &Course,
    ) -> Document {
        let (partners, files, outputs, left_out) = Default::default();
        let mut document = Document { id, partners, files, outputs, left_out };
        let mut sources: Vec<_> = tree.files().collect();
        sources.retain(|(path, _)| language_of(path).is_some() || is_added(path));
        // A library that was handed in must not use up the tokens of the student's own files.
        sources.sort_by_key(|(_, bytes)| bytes.len());
        let mut tokens_left = MOST_TOKENS;
        for (path, bytes) in sources {
            match readable_text(bytes) {
                Ok(_) if tokens_left == 0 => document.leave_out(path, LeftOutReason::Cut),
                Ok(text) => tokens_left -= document.add_file(path, text, tokens_left, course),
                Err(reason) => document.leave_out(path, reason),
            }
        }
        document
    }

    /// Returns how many tokens it took.
    fn add_file(&mut self, path: &str, text: String, most_tokens: usize, course: &Course) -> usize {
        let (mut words, reading) = normal::words(path, &text);
        if reading == Reading::Unparsable {
            self.leave_out(path, LeftOutReason::Unparsable);
        }
        if words.len() > most_tokens {
            self.leave_out(path, LeftOutReason::Cut);
            words.truncate(most_tokens);
        }
        let code = words.iter().filter(|word| word.kind != TokenKind::Comment);
        let hash = hash(Vec::from_iter(code.map(|word| word.text)));
        let mut found = features_of(&words);
        found.retain(|it| !(it.feature.is(Kind::Constant) && course.has_constant(it.text)));
        let features = found.iter().map(|it| it.feature).collect();
        let has_main = text.starts_with("#!")
            || words.iter().any(|word| word.text == "main" || word.text.contains("__main__"));
        let taken = words.len();
        self.files.push(File {
            path: path.to_owned(),
            text,
            hash,
            features,
            has_main,
            is_graded: false,
            family: None,
        });
        taken
    }

    /// Adds which file ran, and what it printed on each case that it got wrong.
    pub fn add_record(&mut self, record: &Record) {
        for notice in &record.notices {
            if let Notice::Build(BuildNotice::ChoseEntryPoint { chosen, .. }) = notice {
                self.files
                    .iter_mut()
                    .for_each(|file| file.is_graded |= file.is_named(stem(chosen)));
            }
        }
        for case in &record.cases {
            if case.outcome.failure_kind() == Some(FailureKind::WrongAnswer) {
                let name = format!("{}/{}", case.part, case.name);
                let output = (&name, &case.diff, case.outcome.message());
                self.outputs.push((Feature::new(Kind::Output, output), name));
            }
        }
    }

    /// Returns the files that it took out.
    pub(super) fn remove_files(
        &mut self,
        reason: LeftOutReason,
        is_gone: impl Fn(&File) -> bool,
    ) -> Vec<File> {
        let gone = Vec::from_iter(self.files.extract_if(.., |file| is_gone(file)));
        gone.iter().for_each(|file| self.leave_out(&file.path, reason));
        gone
    }

    fn leave_out(&mut self, path: &str, reason: LeftOutReason) {
        self.left_out.push(LeftOut { id: self.id.clone(), file: path.to_owned(), reason });
    }

    /// Whether there is nothing to compare or to report.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.left_out.is_empty()
    }

    /// A hash of all its code.
    pub fn hash(&self) -> u64 {
        self.files.iter().fold(0, |sum, file| sum.wrapping_add(file.hash))
    }

    /// Removes the features that were `given`, and keeps each other one only once.
    pub(super) fn keep_new_features(&mut self, given: &FxHashSet<Feature>) {
        let mut seen = FxHashSet::default();
        for file in &mut self.files {
            file.features.retain(|&feature| !given.contains(&feature) && seen.insert(feature));
            file.features.shrink_to_fit();
        }
    }

    pub(super) fn features(&self) -> impl Iterator<Item = Feature> {
        let in_files = self.files.iter().flat_map(|file| &file.features).copied();
        in_files.chain(self.outputs.iter().map(|&(feature, _)| feature))
    }
}

impl File {
    /// Each of its long runs once, sorted.
    pub fn long_runs(&self) -> Vec<Feature> {
        let mut runs =
            Vec::from_iter(self.features.iter().copied().filter(|it| it.is(Kind::LongRun)));
        runs.sort_unstable();
        runs.dedup();
        runs
    }

    pub fn is_named(&self, program: &str) -> bool {
        stem(&self.path).eq_ignore_ascii_case(stem(program))
    }
}

fn readable_text(bytes: &[u8]) -> Result<String, LeftOutReason> {
    if bytes.len() > LARGEST_FILE {
        return Err(LeftOutReason::TooLarge);
    }
    let text = with_line_feeds(&decode(bytes));
    let head = text.lines().take(5).collect::<String>().to_lowercase();
    if text.contains('\0') {
        Err(LeftOutReason::Binary)
    } else if text.lines().any(|line| line.len() > LONGEST_LINE)
        || (head.contains("generated") && head.contains("do not edit"))
    {
        Err(LeftOutReason::Generated)
    } else {
        Ok(text)
    }
}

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
    pub fn new(kind: Kind, value: impl Hash) -> Feature {
        Feature(hash(value) << 3 | kind as u64)
    }

    /// The place of its kind among the kinds.
    pub fn kind_index(self) -> usize {
        (self.0 & 7) as usize
    }

    pub fn is(self, kind: Kind) -> bool {
        self.kind_index() == kind as usize
    }
}

/// A quick hash. Students gain nothing from a collision.
fn hash(value: impl Hash) -> u64 {
    let mut hasher = FxHasher::default();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Every feature in a file's words.
pub fn features_of<'a>(words: &[Word<'a>]) -> Vec<Occurrence<'a>> {
    let mut found = Vec::new();
    let mut code = Vec::new();
    for &word in words {
        let Word { kind, text, line } = word;
        for feature in features_of_word(word) {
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

fn features_of_word(word: Word) -> Vec<Feature> {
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
