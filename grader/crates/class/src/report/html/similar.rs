//! The staff's pages about similar work: the list, and each pair side by side.

use askama::Template;

use super::listing::{self, Line, Listing};
use super::mask::Mask;
use super::{Head, Site, Tab, filters};
use crate::report::similar as words;
use model::{Pair, SimilarityReport};
use source::similarity::{Lines, PairEvidence};

#[derive(Template)]
#[template(path = "similar.html")]
struct Index<'a> {
    report: &'a SimilarityReport,
    /// Each step's lowest score, its number of pairs, and its bar's length in percent.
    bars: Vec<(f64, u64, u64)>,
}

#[derive(Template)]
#[template(path = "similar_pair.html")]
struct PairPage<'a> {
    report: &'a SimilarityReport,
    pair: &'a Pair,
    evidence: &'a PairEvidence<'a>,
    /// Each passage, as the path and the lines on each side.
    passages: Vec<[(&'a str, &'a [Line]); 2]>,
    /// Each side's files.
    files: &'a [Vec<(&'a str, Vec<Line>)>; 2],
}

/// The list of pairs and clusters.
pub fn index(site: &Site, report: &SimilarityReport) -> askama::Result<String> {
    let tallest = report.histogram.iter().copied().fold(1, u64::max);
    let mut bars = Vec::new();
    for (step, &count) in report.histogram.iter().enumerate().rev().skip_while(|it| *it.1 == 0) {
        let lowest = step as f64 / report.histogram.len() as f64;
        bars.push((lowest, count, (count * 100).div_ceil(tallest)));
    }
    site.page(head("similar work"), &Index { report, bars })
}

/// One pair, with its matching passages opposite each other.
pub fn pair(
    site: &Site,
    report: &SimilarityReport,
    pair: &Pair,
    evidence: &PairEvidence,
) -> askama::Result<String> {
    let files = [0, 1].map(|side| marked_files(evidence, side));
    let mut passages = Vec::new();
    for passage in &evidence.passages {
        passages.push([0, 1].map(|side| {
            let (path, lines) = &files[side][passage[side].file];
            (*path, lines.get(range(passage[side])).unwrap_or_default())
        }));
    }
    let title = format!("{} and {}", pair.a, pair.b);
    site.page(head(&title), &PairPage { report, pair, evidence, passages, files: &files })
}

fn head(title: &str) -> Head<'_> {
    let style = include_str!("../../../templates/similar.css");
    Head { title, tab: Some(Tab::Similar), root: "../", style, script: "" }
}

/// One side's files, with the lines of each passage marked.
fn marked_files<'a>(evidence: &PairEvidence<'a>, side: usize) -> Vec<(&'a str, Vec<Line>)> {
    let mut files = Vec::new();
    for &(path, text) in &evidence.files[side] {
        files.push((path, listing::lines(path, text, &Mask::default())));
    }
    for (number, passage) in (1..).zip(&evidence.passages) {
        let lines = files[passage[side].file].1.get_mut(range(passage[side])).unwrap_or_default();
        for line in lines {
            line.is_marked = true;
            line.passage = line.passage.or(Some(number));
        }
    }
    files
}

fn range(lines: Lines) -> std::ops::Range<usize> {
    lines.first as usize - 1..lines.last as usize
}
