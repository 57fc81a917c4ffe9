//! Finds the files that are versions of one another, before any feature has a weight.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::course::Common;
use super::document::{Document, Feature};

/// A file with fewer long runs is too short to be recognised.
pub const SMALLEST_FILE: usize = 40;
/// Students do not write a file with this many long runs alike by chance.
const LARGE_FILE: usize = 100;
/// Two versions share at least this much of the longer one's long runs.
const LEAST_SHARE: f32 = 0.6;
/// A file is looked up by this many of its runs: those with the lowest hashes.
const SAMPLE: usize = 32;
/// A run that more families have is of no use in finding one.
const MOST_FAMILIES_FOR_A_RUN: usize = 64;
/// A file is compared in full with this many families.
const CANDIDATES: usize = 3;

/// The versions of one file, in two or more submissions.
pub struct Family {
    /// The place of each one's document, and its place among that document's files.
    pub files: Vec<(usize, usize)>,
    /// The long runs of the first, sorted.
    runs: Vec<Feature>,
}

impl Family {
    /// Whether its files must have one source.
    pub fn is_beyond_chance(&self) -> bool {
        self.runs.len() >= LARGE_FILE
    }

    fn accepts(&self, runs: &[Feature]) -> bool {
        let shared = runs.iter().filter(|run| self.runs.binary_search(run).is_ok()).count();
        shared as f32 >= LEAST_SHARE * runs.len().max(self.runs.len()) as f32
    }
}

/// What most of the class has is ignored, or a shared skeleton would make the class one family.
pub fn families(documents: &[Document], common: &Common) -> Vec<Family> {
    let mut families: Vec<Family> = Vec::new();
    let mut by_run: FxHashMap<Feature, Vec<usize>> = FxHashMap::default();
    for (holder, document) in documents.iter().enumerate() {
        for (place, file) in document.files.iter().enumerate() {
            let mut runs = file.long_runs();
            runs.retain(|run| !common.features.contains(run));
            if runs.len() < SMALLEST_FILE {
                continue;
            }
            let sample = &runs[..SAMPLE];
            match candidates(sample, &by_run).find(|&it| families[it].accepts(&runs)) {
                Some(family) => families[family].files.push((holder, place)),
                None => {
                    sample
                        .iter()
                        .for_each(|&run| by_run.entry(run).or_default().push(families.len()));
                    families.push(Family { files: vec![(holder, place)], runs });
                }
            }
        }
    }
    families.retain(|family| family.files.iter().any(|file| file.0 != family.files[0].0));
    families
}

/// The families that have the most of `sample`.
fn candidates(
    sample: &[Feature],
    by_run: &FxHashMap<Feature, Vec<usize>>,
) -> impl Iterator<Item = usize> + use<> {
    let lists = sample.iter().filter_map(|run| by_run.get(run));
    let mut found: Vec<_> =
        lists.filter(|list| list.len() <= MOST_FAMILIES_FOR_A_RUN).flatten().copied().collect();
    found.sort_unstable();
    let mut votes: Vec<_> =
        found.chunk_by(|a, b| a == b).map(|same| (Reverse(same.len()), same[0])).collect();
    votes.sort_unstable();
    votes.into_iter().take(CANDIDATES).map(|(_, family)| family)
}
