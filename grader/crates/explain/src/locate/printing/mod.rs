//! Finds the statements that print a right answer in the wrong form, or print more than the answer.
//!
//! The suite's own judge decides what matters, so nothing that it overlooks is reported.

mod align;

use model::text::contrast::both;
use model::text::{count, decode, has_word, pattern};
use model::{Finding, FindingKind};

use super::output::{Output, show};
use crate::Found;
use crate::traced::sources::SiteId;
use crate::traced::{Trace, Traced};
use align::Vocabulary;

const MOST_FINDINGS: usize = 4;
/// It takes so many answers to show that all have one length.
const FEWEST_ANSWERS: usize = 8;
/// How many statements are tried alone as the one that prints too much.
const MOST_SUSPECTS: usize = 20;

/// What is wrong with a program's printing.
#[derive(Default)]
pub struct Printing {
    pub findings: Vec<Finding>,
    /// Whether the values were right on every input.
    pub explains_all: bool,
    /// Whether the statements themselves are at fault, and not how often they run.
    pub is_certain: bool,
}

/// One statement, and what it does wrong, as in "prints extra text".
struct Fault {
    site: SiteId,
    what: String,
    /// The text that it should not print, if that is the fault.
    extra: Option<String>,
    /// Whether it prints too few decimals to tell that the value is right.
    is_rounded: bool,
}

/// `traces` are those around `found`, which is the first of them.
pub fn find(traced: &Traced, found: &Found, traces: &[Trace]) -> Printing {
    let outputs: Vec<_> = traces.iter().filter_map(|trace| Output::of(traced, trace)).collect();
    let is_first_wrong = outputs.first().is_some_and(|first| {
        first.trace.case.run() == found.case.run() && !first.is_accepted(&first.text)
    });
    if !is_first_wrong {
        return Printing::default();
    }
    let vocabulary = Vocabulary::of(outputs.iter().map(|output| output.golden.clone()));
    let whole_statements = extra_statements(&outputs, &vocabulary);
    let is_whole = whole_statements.is_some();
    let (mut faults, are_values_right) = match whole_statements {
        Some(faults) => (faults, true),
        None => other_forms(&outputs, &vocabulary),
    };
    // The traced build starts every variable at 0, so it may have values that the graded one lacks.
    let is_same_output = outputs[0].trace.output() == decode(&found.output);
    faults.retain(|fault| is_same_output || fault.extra.is_some());
    let explains_all =
        are_values_right && !faults.is_empty() && outputs.len() == traces.len() && is_same_output;
    // One space or line too many may come from a loop that runs once too often.
    let is_spacing = |fault: &Fault| fault.extra.as_ref().is_some_and(|it| it.trim().is_empty());
    let is_certain = explains_all && (is_whole || !faults.iter().any(is_spacing));
    if faults.is_empty() {
        faults = text_in_no_answer(&outputs, &vocabulary);
    }

    let mut findings: Vec<Finding> = Vec::new();
    for Fault { site, what, .. } in faults {
        let Some(at) = traced.sources.place(site) else { continue };
        if findings.len() < MOST_FINDINGS && findings.iter().all(|it| it.at.as_ref() != Some(&at)) {
            let start = match explains_all && findings.is_empty() {
                true => format!(
                    "Your values are right on the {} tried, but this",
                    count(outputs.len(), "input")
                ),
                false => "This".to_owned(),
            };
            findings.push(Finding::at(FindingKind::Printing, format!("{start} line {what}."), at));
        }
    }
    Printing { findings, explains_all, is_certain }
}

/// A statement that prints in a loop, where every right answer has the same few words.
pub fn too_often(traced: &Traced, traces: &[Trace]) -> Option<Finding> {
    let outputs: Vec<_> = traces.iter().filter_map(|trace| Output::of(traced, trace)).collect();
    let words = |text: &str| text.split_whitespace().count();
    let first = outputs.first().filter(|it| it.trace.case.run() == traces[0].case.run())?;
    let wanted = words(&first.golden);
    let is_fixed =
        outputs.len() >= FEWEST_ANSWERS && outputs.iter().all(|it| words(&it.golden) == wanted);
    if !is_fixed || words(&first.text) <= wanted || !first.problem.judge.only_compares() {
        return None;
    }
    let times = |site, output: &Output| {
        output.pieces.iter().filter(|it| it.site == Some(site) && words(&it.text) > 0).count()
    };
    let mut sites = printing_sites(&outputs[..1]).into_iter();
    let (site, most) = sites.find_map(|site| {
        let most = outputs.iter().map(|output| times(site, output)).max()?;
        (most > wanted.max(2)).then_some((site, most))
    })?;
    let message = format!(
        "This line prints up to {most} times in one run, but every right answer that was tried has only {}.",
        count(wanted, "word")
    );
    Some(Finding::at(FindingKind::Printing, message, traced.sources.place(site)?))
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
    let mut aligned: Vec<_> =
        outputs.iter().map(|output| align::values(output, vocabulary)).collect();
    let count = aligned.iter().flatten().count();
    // Wrong values are right by chance on some inputs, and most of all on the smallest.
    if count * 3 < outputs.len() {
        aligned.truncate(1);
    }
    let (mut faults, mut is_all_form) = (Vec::new(), count == outputs.len());
    for (place, (output, pairs)) in outputs.iter().zip(&aligned).enumerate() {
        for mut fault in pairs.iter().flat_map(|pairs| align::differences(output, pairs)) {
            let is_own = fault
                .extra
                .as_ref()
                .is_none_or(|it| is_written(output.sources.text(fault.site), it));
            is_all_form &= is_own && !fault.is_rounded;
            if place > 0 {
                fault.what += ", on another input";
            }
            faults.extend(is_own.then_some(fault));
        }
    }
    // If some runs are right, so is the form of each statement that printed in them.
    let right = outputs.iter().filter(|output| output.is_accepted(&output.text));
    let proven = Vec::from_iter(right.flat_map(|it| &it.pieces).filter_map(|piece| piece.site));
    let is_by_chance = proven.len() < outputs.len() / 4;
    if !is_all_form && !is_by_chance {
        faults.retain(|fault| !proven.contains(&fault.site));
    }
    (faults, is_all_form)
}

/// Whether `text` comes from the statement `source` itself, and is no value that it was given.
fn is_written(source: &str, text: &str) -> bool {
    let spaces_itself = ["print", "println", "endl", "puts", "setw", "input"];
    let has_spaces = spaces_itself.iter().any(|word| has_word(source, word))
        || pattern(r"%-?\d|%n").is_match(source);
    let literals = pattern(r#""(?:\\.|[^"])*"|'(?:\\.|[^'])*'"#);
    let written: String = literals.find_iter(source).map(|it| it.as_str()).collect();
    let written = written.replace("\\n", "\n").replace("\\t", "\t").replace("\\r", "\r");
    text.chars().all(|it| written.contains(it) || (has_spaces && it.is_whitespace()))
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
            faults.push(Fault::other(site, what));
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

/// Quotes two texts so that their difference shows.
fn show_both(found: &str, wanted: &str) -> [String; 2] {
    // A page would show two spaces as one.
    let space = if found.contains("  ") || wanted.contains("  ") { '·' } else { ' ' };
    both(found.as_bytes(), wanted.as_bytes(), 60, space).map(|text| format!("\"{text}\""))
}

impl Fault {
    fn extra(site: SiteId, text: &str) -> Fault {
        let what = match text {
            "\n" => "prints an extra newline".to_owned(),
            " " => "prints an extra space".to_owned(),
            _ => format!("prints extra text: {}", show(text)),
        };
        Fault { extra: Some(text.to_owned()), ..Fault::other(site, what) }
    }

    fn other(site: SiteId, what: String) -> Fault {
        Fault { site, what, extra: None, is_rounded: false }
    }
}

impl Output<'_> {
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
}
