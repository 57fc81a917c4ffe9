//! What a traced run printed, beside the right answer.

use std::ops::Range;

use engine::problem::Problem;
use model::text::contrast::show_line;
use model::text::{decode, pattern};
use model::{Channel, FailureKind};

use crate::traced::sources::{OwnSources, SiteId};
use crate::traced::{Piece, Trace, Traced};

/// A longer output is not looked at.
const LONGEST_OUTPUT: usize = 16 << 10;
/// How many words are compared for the first difference.
const MOST_WORDS: usize = 500;

/// What a program printed on one input. Prompts that the suite ignores are left out.
pub struct Output<'a> {
    pub trace: &'a Trace,
    pub pieces: Vec<Piece>,
    pub text: String,
    pub golden: String,
    pub problem: &'a Problem,
    pub sources: &'a OwnSources,
}

impl<'a> Output<'a> {
    /// `None` unless the run ended by itself, with a short answer on stdout.
    pub fn of(traced: &'a Traced, trace: &'a Trace) -> Option<Output<'a>> {
        let has_ended =
            matches!(trace.outcome.as_ref()?.failure_kind(), None | Some(FailureKind::WrongAnswer));
        let text = trace.output();
        let case = &trace.case;
        let is_on_stdout = !case.is_call()
            && case.run().answer_channel() == Channel::Stdout
            && case.expect.golden(&Channel::Stdout).is_some();
        if !has_ended || !is_on_stdout || text.len().max(case.golden.len()) > LONGEST_OUTPUT {
            return None;
        }
        let problem = &traced.runner.grader.problem;
        let texts = case.without_prompts(problem, text.as_bytes(), trace.waits.as_deref());
        let pieces = without_spans(&trace.pieces, texts.as_ref().map_or(&[], |it| &it.removed));
        Some(Output {
            trace,
            text: pieces.iter().map(|piece| piece.text.as_str()).collect(),
            pieces,
            golden: decode(texts.as_ref().map_or(&case.golden, |it| &it.golden)),
            problem,
            sources: &traced.sources,
        })
    }

    pub fn is_accepted(&self, text: &str) -> bool {
        // The prompts are out already, so no more of the text may be taken for one.
        let case = &self.trace.case;
        let outcome = match case.without_prompts(self.problem, text.as_bytes(), Some(&[])) {
            Some(texts) => self.problem.judge.judge(&case.input, &texts.output, &texts.golden),
            None => case.judge(self.problem, text.as_bytes()),
        };
        outcome.is_ok_and(|it| it.is_passed())
    }

    /// Where its first wrong word is, and the right answer from there on. Either may be past the end.
    /// `None` if the words are the same, or if the judge does more than compare.
    pub fn first_difference(&self) -> Option<(usize, &str)> {
        if !self.problem.judge.only_compares() {
            return None;
        }
        let word = pattern(r"\S+");
        let (mut found, mut wanted) = (word.find_iter(&self.text), word.find_iter(&self.golden));
        for _ in 0..MOST_WORDS {
            let (own, right) = (found.next(), wanted.next());
            let is_right = own.zip(right).is_some_and(|(own, right)| {
                let with_own =
                    [&self.golden[..right.start()], own.as_str(), &self.golden[right.end()..]];
                own.as_str() == right.as_str() || self.is_accepted(&with_own.concat())
            });
            if !is_right {
                let offset = own.map_or(self.text.len(), |it| it.start());
                return own
                    .or(right)
                    .map(|_| (offset, right.map_or("", |it| &self.golden[it.start()..])));
            }
        }
        None
    }

    /// The step that printed the end of the first wrong word, or else the first wrong space.
    pub fn first_wrong_step(&self) -> Option<usize> {
        let last = match self.first_difference() {
            Some((at, _)) => {
                at + self.text[at..].split(char::is_whitespace).next()?.len().checked_sub(1)?
            }
            None if self.problem.judge.only_compares() => {
                self.text.bytes().zip(self.golden.bytes()).position(|(own, right)| own != right)?
            }
            None => return None,
        };
        let mut end = 0;
        let piece = self.pieces.iter().find(|piece| {
            end += piece.text.len();
            last < end
        });
        piece?.step
    }

    /// The statement that printed the byte at `offset`.
    pub fn site_at(&self, offset: usize) -> Option<SiteId> {
        self.parts(offset..offset + 1).first()?.0
    }

    /// The bytes in `span`, by the statement that printed them.
    pub fn parts(&self, span: Range<usize>) -> Vec<(Option<SiteId>, &str)> {
        let mut parts = Vec::new();
        let mut start = 0;
        for piece in &self.pieces {
            let end = start + piece.text.len();
            if start < span.end && span.start < end {
                let shared = start.max(span.start)..end.min(span.end);
                parts.push((piece.site, self.text.get(shared).unwrap_or_default()));
            }
            start = end;
        }
        parts
    }
}

/// Quotes text with its white space.
pub fn show(text: &str) -> String {
    format!("\"{}\"", show_line(text.as_bytes(), 60))
}

/// `pieces` without the bytes of their joined text that are `removed`.
fn without_spans(pieces: &[Piece], removed: &[Range<usize>]) -> Vec<Piece> {
    let mut kept = Vec::new();
    let mut start = 0;
    for Piece { site, step, text } in pieces {
        let is_kept = |at: usize| {
            let next = removed.partition_point(|span| span.end <= start + at);
            removed.get(next).is_none_or(|span| start + at < span.start)
        };
        let rest: String =
            text.char_indices().filter(|&(at, _)| is_kept(at)).map(|it| it.1).collect();
        start += text.len();
        kept.extend((!rest.is_empty()).then_some(Piece { site: *site, step: *step, text: rest }));
    }
    kept
}
