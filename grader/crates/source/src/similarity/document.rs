//! One submission, reduced to its features.

use rustc_hash::FxHashSet;

use super::features::{self, Feature, Kind, hash};
use crate::syntax::normal::{self, Reading};
use crate::syntax::tokens::{TokenKind, language_of};
use model::text::{decode, with_line_feeds};
use model::{FailureKind, LeftOut, LeftOutReason, Record, Tree, stem};

/// A larger file is skipped.
pub const LARGEST_FILE: usize = 256 << 10;
/// A submission is cut after this many tokens.
pub const MOST_TOKENS: usize = 50_000;
/// No person writes a line of this many bytes.
const LONGEST_LINE: usize = 5000;

/// One submission.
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
}

impl Document {
    /// `is_added` says whether a file is in one of the suite's own languages.
    pub fn new(id: String, tree: &Tree, is_added: &dyn Fn(&str) -> bool) -> Document {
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
                Ok(text) => tokens_left -= document.add_file(path, text, tokens_left),
                Err(reason) => document.leave_out(path, reason),
            }
        }
        document
    }

    /// Returns how many tokens it took.
    fn add_file(&mut self, path: &str, text: String, most_tokens: usize) -> usize {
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
        let features = features::of_words(&words).iter().map(|found| found.feature).collect();
        let taken = words.len();
        self.files.push(File { path: path.to_owned(), text, hash, features });
        taken
    }

    /// Adds what the program printed on each case that it got wrong.
    pub fn add_outputs(&mut self, record: &Record) {
        for case in &record.cases {
            if case.outcome.failure_kind() == Some(FailureKind::WrongAnswer) {
                let name = format!("{}/{}", case.part, case.name);
                let output = (&name, &case.diff, case.outcome.message());
                self.outputs.push((Feature::new(Kind::Output, output), name));
            }
        }
    }

    pub(super) fn leave_out(&mut self, path: &str, reason: LeftOutReason) {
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
    pub fn is_named(&self, program: &str) -> bool {
        stem(&self.path).eq_ignore_ascii_case(program)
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
