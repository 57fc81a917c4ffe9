//! Finds where a program goes on without a case that the answer needs.

use model::text::{decode, has_word, quote};
use model::{Finding, FindingKind};

use super::output::Output;
use crate::traced::{Trace, Traced};

/// How far past the first difference a missing word may be.
const MOST_WORDS: usize = 8;

/// `traces` start with that of the failing input.
pub fn find(traced: &Traced, traces: &[Trace]) -> Option<Finding> {
    let output = Output::of(traced, traces.first()?)?;
    let (offset, wanted) = output.first_difference()?;
    // The rest of the program works, and has this word neither in its output nor in its source.
    let is_missing = |word: &&str| {
        let has = |text: &str| has_word(&text.to_lowercase(), &word.to_lowercase());
        let mut sites = traced.sources.files.iter().flat_map(|file| file.sites());
        word.len() > 1
            && !has(&decode(&output.trace.case.run().stdin))
            && !traces.iter().any(|trace| has(&trace.output()))
            && !sites.any(|(id, _)| has(traced.sources.text(id)))
    };
    let words = wanted.lines().next()?.split(|it: char| !it.is_alphabetic());
    let word =
        words.take(MOST_WORDS).find(is_missing).filter(|_| traces.iter().any(Trace::has_passed))?;
    // A line that prints right answers too is no more at fault than the tests that led to it.
    let printer = output.site_at(offset).filter(|site| {
        traces.iter().all(|trace| !trace.has_passed() || !trace.reached.contains(site))
    });
    let (site, rest) = match printer {
        Some(site) => (site, "This line prints something else in its place."),
        None => (output.trace.tests.last()?.0, "This is the last test that the run makes."),
    };
    let message = format!(
        "The answer to this input has {}, which your program printed on no input that was tried. {rest}",
        quote(word)
    );
    Some(Finding::at(FindingKind::MissingCase, message, traced.sources.place(site)?))
}
