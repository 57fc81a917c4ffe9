//! Turns shared weight into a score.

use super::Document;
use super::features::{Feature, KINDS, Kind};
use super::index::Index;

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
    let mut shared = vec![Weights::default(); index.size()];
    add_shared(document.outputs.iter().map(|&(feature, _)| feature), index, &mut shared);
    let mut best_file = vec![0.0f32; index.size()];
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
    (0..index.size()).map(move |other| {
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
