//! Weighs each feature by how many submissions have it, and turns shared weight into a score.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Document;
use super::document::{Feature, KINDS, Kind};

/// A feature that more submissions have weighs nothing. This keeps the work in proportion to the class.
pub const MOST_HOLDERS: usize = 200;

/// Every feature that two or more submissions have, with who has it.
pub struct Index {
    /// Where a feature's holders start and end in `holders`, and its weight.
    shared: FxHashMap<Feature, (u32, u32, f32)>,
    holders: Vec<u32>,
    size: usize,
}

impl Index {
    /// The index of documents that have each of their features once.
    ///
    /// The files of a family count as one author's. Otherwise a ring would make its code common.
    pub fn new(documents: &[Document]) -> Index {
        let size = documents.len();
        let mut all = Vec::with_capacity(documents.iter().map(|it| it.features().count()).sum());
        for (place, document) in (0..).zip(documents) {
            for file in &document.files {
                let author = file.family.map_or(place, |family| size as u32 + family);
                all.extend(file.features.iter().map(|&feature| (feature, author, place)));
            }
            all.extend(document.outputs.iter().map(|&(feature, _)| (feature, place, place)));
        }
        all.par_sort_unstable();
        let mut index = Index { shared: FxHashMap::default(), holders: Vec::new(), size };
        for same in all.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1) {
            let authors = same.chunk_by(|a, b| a.1 == b.1).count();
            let weight = if same.len() > MOST_HOLDERS { 0.0 } else { index.weight(authors) };
            let start = index.holders.len() as u32;
            index.holders.extend(same.iter().map(|&(_, _, place)| place));
            index.shared.insert(same[0].0, (start, index.holders.len() as u32, weight));
        }
        index
    }

    /// A feature's weight, and the places of the documents that have it if there are several.
    pub fn look_up(&self, feature: Feature) -> (f32, &[u32]) {
        let &(start, end, weight) = self.shared.get(&feature).unwrap_or(&(0, 0, 1.0));
        (weight, &self.holders[start as usize..end as usize])
    }

    /// 1 for a feature that only one pair has, and near 0 for one that everyone has.
    pub fn weight(&self, authors: usize) -> f32 {
        let others = authors.saturating_sub(1).max(1) as f32;
        1.0 - others.ln() / (self.size as f32 + 1.0).ln()
    }
}

/// An amount of weight for each kind of feature.
pub type Weights = [f32; KINDS];

/// How far one kind of feature can be trusted.
struct Trust {
    /// The score that it gives alone, if everything is shared.
    strength: f32,
    /// The weight that is added to each submission's, so that a small amount proves little.
    doubt: f32,
    /// This times the weight of a submission's short runs is added to `doubt`, because long
    /// programs share a few strings by chance.
    doubt_with_length: f32,
}

/// In the order of [`Kind`].
const TRUST: [Trust; KINDS] = [
    Trust { strength: 0.8, doubt: 200.0, doubt_with_length: 0.0 },
    Trust { strength: 0.95, doubt: 200.0, doubt_with_length: 0.0 },
    Trust { strength: 0.2, doubt: 20.0, doubt_with_length: 0.01 },
    Trust { strength: 0.5, doubt: 0.5, doubt_with_length: 0.01 },
    Trust { strength: 0.4, doubt: 15.0, doubt_with_length: 0.01 },
    // One bug gives many wrong outputs, and students often make the same one.
    Trust { strength: 0.2, doubt: 5.0, doubt_with_length: 0.0 },
];

/// For the long runs of one file among several.
const ONE_FILE: Trust = Trust { strength: 0.9, doubt: 60.0, doubt_with_length: 0.0 };

fn sums(features: impl Iterator<Item = Feature>, index: &Index) -> Weights {
    let mut sums = Weights::default();
    for feature in features {
        sums[feature.kind_index()] += index.look_up(feature).0;
    }
    sums
}

/// How much of a document is its own.
pub fn weight_of_long_runs(document: &Document, index: &Index) -> f32 {
    sums(document.features(), index)[Kind::LongRun as usize]
}

/// A document's weight, with the doubt added.
pub fn totals(document: &Document, index: &Index) -> Weights {
    let mut totals = sums(document.features(), index);
    let length = totals[Kind::ShortRun as usize];
    for (total, trust) in totals.iter_mut().zip(TRUST) {
        *total += trust.doubt + trust.doubt_with_length * length;
    }
    totals
}

/// The score of the document at the place `own` with each document, in order.
pub fn against_all(
    document: &Document,
    own: usize,
    index: &Index,
    totals: &[Weights],
) -> impl Iterator<Item = f32> {
    const LONG: usize = Kind::LongRun as usize;
    let mut shared = vec![Weights::default(); index.size];
    add_shared(document.outputs.iter().map(|&(feature, _)| feature), index, &mut shared);
    let mut best_file = vec![0.0f32; index.size];
    for file in &document.files {
        let before: Vec<_> = shared.iter().map(|weights| weights[LONG]).collect();
        let total = add_shared(file.features.iter().copied(), index, &mut shared)[LONG];
        if document.files.len() > 1 {
            for (other, best) in best_file.iter_mut().enumerate() {
                let share = (shared[other][LONG] - before[other]) / (total + ONE_FILE.doubt);
                *best = best.max(ONE_FILE.strength * share);
            }
        }
    }
    (0..index.size).map(move |other| {
        combined(&shared[other], &totals[own], &totals[other]).max(best_file[other])
    })
}

/// Adds each feature's weight to those who have it too. Returns the features' total weight.
fn add_shared(
    features: impl Iterator<Item = Feature>,
    index: &Index,
    shared: &mut [Weights],
) -> Weights {
    let mut total = Weights::default();
    for feature in features {
        let kind = feature.kind_index();
        let (weight, holders) = index.look_up(feature);
        total[kind] += weight;
        if weight > 0.0 {
            holders.iter().for_each(|&holder| shared[holder as usize][kind] += weight);
        }
    }
    total
}

fn combined(shared: &Weights, one: &Weights, other: &Weights) -> f32 {
    let mut unexplained = 1.0;
    for kind in 0..KINDS {
        // It leans to the smaller, so that padding a copy with dead code hides little.
        let size = ((one[kind] * other[kind]).sqrt() + one[kind].min(other[kind])) / 2.0;
        unexplained *= 1.0 - TRUST[kind].strength * shared[kind] / size;
    }
    1.0 - unexplained
}
