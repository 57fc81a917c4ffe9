//! Finds the statements that print a right answer in the wrong form, or print more than the answer.
//!
//! The suite's own judge decides what matters, so nothing that it overlooks is reported.

mod align;

use std::ops::Range;

use engine::problem::Problem;
use model::text::contrast::{both, show_line};
use model::text::decode;
use model::{Channel, FailureKind, Finding, FindingKind};

use super::Locator;
use super::sources::{OwnSources, SiteId};
use super::traced::{Piece, Trace};
use crate::Found;
use align::Vocabulary;

const MOST_FINDINGS: usize = 4;
/// How many statements are tried alone as the one that prints too much.
const MOST_SUSPECTS: usize = 20;
/// A longer output is not looked at.
const LONGEST_OUTPUT: usize = 16 << 10;

/// What is wrong with a program's printing.
#[derive(Default)]
pub struct Printing {
    pub findings: Vec<Finding>,
    /// Whether the values were right on every input.
    pub explains_all: bool,
}

/// One statement, and what it does wrong, as in "prints extra text".
struct Fault {
    site: SiteId,
    what: String,
}

/// What a program printed on one input. Prompts that the suite ignores are left out.
struct Output<'a> {
    trace: &'a Trace,
    pieces: Vec<Piece>,
    text: String,
    golden: String,
    problem: &'a Problem,
    sources: &'a OwnSources,
}

/// `traces` are those around `found`, which is the first of them.
pub fn find(locator: &Locator, found: &Found, traces: &[Trace]) -> Printing {
    let outputs: Vec<_> = traces.iter().filter_map(|trace| Output::of(locator, trace)).collect();
    let is_first_wrong = outputs.first().is_some_and(|first| {
        first.trace.case.run() == found.case.run() && !first.is_accepted(&first.text)
    });
    if !is_first_wrong {
        return Printing::default();
    }
    let goldens = found.nearby.iter().chain([&found.case]).map(|case| decode(&case.golden));
    let vocabulary = Vocabulary::of(goldens);
    let (mut faults, are_values_right) = match extra_statements(&outputs, &vocabulary) {
        Some(faults) => (faults, true),
        None => other_forms(&outputs, &vocabulary),
    };
    if faults.is_empty() {
        faults = text_in_no_answer(&outputs, &vocabulary);
    }
    // The traced build starts every variable at 0, so it may have values that the graded one lacks.
    let explains_all = are_values_right
        && !faults.is_empty()
        && joined(&outputs[0].trace.pieces) == decode(&found.output);

    let mut findings: Vec<Finding> = Vec::new();
    for Fault { site, what } in faults {
        let Some(at) = locator.sources.place(site) else { continue };
        if findings.len() < MOST_FINDINGS && findings.iter().all(|it| it.at.as_ref() != Some(&at)) {
            let is_first = findings.is_empty();
            let start =
                if explains_all && is_first { "Your values are right, but this" } else { "This" };
            findings.push(Finding::at(FindingKind::Printing, format!("{start} line {what}."), at));
        }
    }
    Printing { findings, explains_all }
}

/// The statements without which every output is right.
fn extra_statements(outputs: &[Output], vocabulary: &Vocabulary) -> Option<Vec<Fault>> {
    let sites = printing_sites(outputs);
    let is_cure = |sites: &[SiteId]| outputs.iter().all(|it| it.is_accepted(&it.without(sites)));
    let mut wordy = sites.clone();
    wordy.retain(|&site| outputs.iter().any(|it| it.stray_text(site, vocabulary).is_some()));
    let alone = sites.iter().take(MOST_SUSPECTS).map(|&site| vec![site]);
    let mut extra = [wordy].into_iter().chain(alone).find(|sites| is_cure(sites))?;
    for site in extra.clone() {
        let others: Vec<_> = extra.iter().copied().filter(|&other| other != site).collect();
        if is_cure(&others) {
            extra = others;
        }
    }
    let pieces = || outputs.iter().flat_map(|output| &output.pieces);
    let firsts = extra.iter().filter_map(|&site| pieces().find(|piece| piece.site == Some(site)));
    Some(firsts.filter_map(|piece| Some(Fault::extra(piece.site?, &piece.text))).collect())
}

/// The differences in the outputs whose values are right, and whether that is all of them.
fn other_forms(outputs: &[Output], vocabulary: &Vocabulary) -> (Vec<Fault>, bool) {
    let aligned: Vec<_> = outputs.iter().map(|output| align::values(output, vocabulary)).collect();
    let count = aligned.iter().flatten().count();
    // A few of many may have the right values by chance.
    if aligned[0].is_none() && count * 3 < outputs.len() {
        return (Vec::new(), false);
    }
    let mut faults = Vec::new();
    for (output, pairs) in outputs.iter().zip(&aligned) {
        if let Some(pairs) = pairs {
            faults.extend(align::differences(output, pairs));
        }
    }
    (faults, count == outputs.len())
}

/// The statements that print words of their own on every input, where no right answer has them.
fn text_in_no_answer(outputs: &[Output], vocabulary: &Vocabulary) -> Vec<Fault> {
    let first = &outputs[0];
    let mut faults = Vec::new();
    for site in printing_sites(outputs) {
        if let Some(text) = first.stray_text(site, vocabulary)
            && outputs.iter().all(|output| output.stray_text(site, vocabulary).is_some())
            && !first.is_accepted(&format!("{text}{}", first.golden))
        {
            let what = format!("prints {}, which no right answer has", show(text));
            faults.push(Fault { site, what });
        }
    }
    faults
}

/// Each statement that printed, in the order of the outputs.
fn printing_sites(outputs: &[Output]) -> Vec<SiteId> {
    let mut sites = Vec::new();
    for site in outputs.iter().flat_map(|it| &it.pieces).filter_map(|piece| piece.site) {
        if !sites.contains(&site) {
            sites.push(site);
        }
    }
    sites
}

/// Quotes text with its white space.
fn show(text: &str) -> String {
    format!("\"{}\"", show_line(text.as_bytes(), 60))
}

/// Quotes two texts so that their difference shows.
fn show_both(found: &str, wanted: &str) -> [String; 2] {
    // A page would show two spaces as one.
    let space = if found.contains("  ") || wanted.contains("  ") { '·' } else { ' ' };
    both(found.as_bytes(), wanted.as_bytes(), 60, space).map(|text| format!("\"{text}\""))
}

fn joined(pieces: &[Piece]) -> String {
    pieces.iter().map(|piece| piece.text.as_str()).collect()
}

/// `pieces` without the bytes of their joined text that are `removed`.
fn without_spans(pieces: &[Piece], removed: &[Range<usize>]) -> Vec<Piece> {
    let mut kept = Vec::new();
    let mut start = 0;
    for Piece { site, text } in pieces {
        let is_kept = |at: usize| {
            let next = removed.partition_point(|span| span.end <= start + at);
            removed.get(next).is_none_or(|span| start + at < span.start)
        };
        let rest: String =
            text.char_indices().filter(|&(at, _)| is_kept(at)).map(|it| it.1).collect();
        start += text.len();
        kept.extend((!rest.is_empty()).then_some(Piece { site: *site, text: rest }));
    }
    kept
}

impl Fault {
    fn extra(site: SiteId, text: &str) -> Fault {
        let what = match text {
            "\n" => "prints an extra newline".to_owned(),
            " " => "prints an extra space".to_owned(),
            _ => format!("prints extra text: {}", show(text)),
        };
        Fault { site, what }
    }
}

impl<'a> Output<'a> {
    /// `None` unless the run ended by itself, with a short answer on stdout.
    fn of(locator: &'a Locator, trace: &'a Trace) -> Option<Output<'a>> {
        let has_ended =
            matches!(trace.outcome.as_ref()?.failure_kind(), None | Some(FailureKind::WrongAnswer));
        let text = joined(&trace.pieces);
        let case = &trace.case;
        let is_on_stdout = case.run().answer_channel() == Channel::Stdout
            && case.expect.golden(&Channel::Stdout).is_some();
        if !has_ended || !is_on_stdout || text.len().max(case.golden.len()) > LONGEST_OUTPUT {
            return None;
        }
        let problem = &locator.runner.grader.problem;
        let texts = case.without_prompts(problem, text.as_bytes(), trace.waits.as_deref());
        let pieces = without_spans(&trace.pieces, texts.as_ref().map_or(&[], |it| &it.removed));
        Some(Output {
            trace,
            text: joined(&pieces),
            pieces,
            golden: decode(texts.as_ref().map_or(&case.golden, |it| &it.golden)),
            problem,
            sources: &locator.sources,
        })
    }

    fn is_accepted(&self, text: &str) -> bool {
        // The prompts are out already, so no more of the text may be taken for one.
        let case = &self.trace.case;
        let outcome = match case.without_prompts(self.problem, text.as_bytes(), Some(&[])) {
            Some(texts) => self.problem.judge.judge(&case.input, &texts.output, &texts.golden),
            None => case.judge(self.problem, text.as_bytes()),
        };
        outcome.is_ok_and(|it| it.is_passed())
    }

    fn without(&self, sites: &[SiteId]) -> String {
        let pieces = self.pieces.iter();
        let kept = pieces.filter(|piece| piece.site.is_none_or(|site| !sites.contains(&site)));
        kept.map(|piece| piece.text.as_str()).collect()
    }

    /// What `site` printed, if that has a word from its own source that no right answer has.
    fn stray_text(&self, site: SiteId, vocabulary: &Vocabulary) -> Option<&str> {
        let mut pieces = self.pieces.iter().filter(|piece| piece.site == Some(site));
        let source = self.sources.text(site);
        Some(&pieces.find(|piece| vocabulary.has_stray_word(&piece.text, source))?.text)
    }

    /// The statement that printed the byte at `offset`.
    fn site_at(&self, offset: usize) -> Option<SiteId> {
        self.parts(offset..offset + 1).first()?.0
    }

    /// The bytes in `span`, by the statement that printed them.
    fn parts(&self, span: Range<usize>) -> Vec<(Option<SiteId>, &str)> {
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
