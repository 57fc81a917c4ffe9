//! Which submissions have each feature, and so what it weighs.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Document;
use super::features::Feature;

/// A feature that more submissions have weighs nothing. This keeps the work in proportion to the class.
const MOST_HOLDERS: usize = 200;

/// Every feature that two or more submissions have.
pub struct Index {
    /// Where a feature's holders start and end in `holders`.
    ranges: FxHashMap<Feature, (u32, u32)>,
    holders: Vec<u32>,
    /// By the number of holders.
    weights: Vec<f32>,
}

impl Index {
    /// The index of documents that have each of their features once.
    pub fn new(documents: &[Document]) -> Index {
        let mut all = Vec::with_capacity(documents.iter().map(|it| it.features().count()).sum());
        for (place, document) in (0..).zip(documents) {
            all.extend(document.features().map(|feature| (feature, place)));
        }
        all.par_sort_unstable();
        let size = documents.len();
        let weights = (0..=size).map(|holders| weight(holders, size)).collect();
        let mut index = Index { ranges: FxHashMap::default(), holders: Vec::new(), weights };
        for same in all.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1) {
            let start = index.holders.len() as u32;
            index.holders.extend(same.iter().map(|&(_, place)| place));
            index.ranges.insert(same[0].0, (start, index.holders.len() as u32));
        }
        index
    }

    /// A feature's weight, and the places of the documents that have it if there are several.
    pub fn look_up(&self, feature: Feature) -> (f32, &[u32]) {
        let &(start, end) = self.ranges.get(&feature).unwrap_or(&(0, 0));
        let holders = &self.holders[start as usize..end as usize];
        (self.weights[holders.len()], holders)
    }

    /// How many documents there are.
    pub fn size(&self) -> usize {
        self.weights.len() - 1
    }
}

/// 1 for a feature that only one pair has, and near 0 for one that everyone has.
fn weight(holders: usize, size: usize) -> f32 {
    if holders > MOST_HOLDERS {
        return 0.0;
    }
    let others = holders.saturating_sub(1).max(1) as f32;
    1.0 - others.ln() / (size as f32 + 1.0).ln()
}
