//! Finds the submissions that have more in common than chance explains.
//!
//! # Design
//!
//! A submission is a set of features: runs of tokens in a normal form, names, constants,
//! comments and wrong outputs. A feature weighs less the more submissions have it, so a textbook
//! loop counts for little and a private oddity for much.
//!
//! Each kind of feature gives the share of the two submissions' weight that they have in common.
//! That share is shrunk where there is little weight, because a little agreement is often chance.
//! So the structure decides between long programs, and exact strings between very short ones.
//! The kinds are then combined like independent signs: any one of them can raise the score.

mod document;
mod evidence;
mod score;

use std::collections::{HashMap, HashSet};

use document::Feature;
pub use document::{Document, LARGEST_FILE, MOST_TOKENS};
pub use evidence::{Lines, PairEvidence};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use score::Index;

use model::{LeftOut, LeftOutReason, Pair, Tree};

/// How many pairs are kept. It is all the pairs of a class of 300.
const MOST_PAIRS: usize = 50_000;
/// How many pairs are kept for each submission.
const MOST_FOR_EACH: usize = 320;
/// A file that this many different submissions have is taken to be the course's.
const HANDED_OUT: usize = 3;
const HISTOGRAM_STEPS: usize = 20;
/// A task is too small if the median submission has less than this weight of long runs.
const FEWEST_RARE_RUNS: f32 = 50.0;

/// A class and what it is compared with, ready to be scored.
pub struct Comparison {
    /// The class's come first.
    documents: Vec<Document>,
    class_size: usize,
    index: Index,
}

/// Every pair's score.
pub struct Scores {
    /// The likeliest is first.
    pub pairs: Vec<Pair>,
    /// How many pairs, kept or not, have a score in each twentieth of the range.
    pub histogram: Vec<u64>,
}

impl Comparison {
    /// `starters` hold code that anyone may have. `programs` name what students have to write.
    pub fn new(
        class: Vec<Document>,
        others: Vec<Document>,
        starters: &[&Tree],
        programs: &[String],
    ) -> Comparison {
        let class_size = class.len();
        let mut documents = class;
        documents.extend(others);
        let mut given = leave_out_handed_out_files(&mut documents, programs);
        for tree in starters {
            let starter = Document::new(String::new(), tree, &|_| false);
            given.extend(starter.files.into_iter().flat_map(|file| file.features));
        }
        documents.par_iter_mut().for_each(|document| document.keep_new_features(&given));
        Comparison { index: Index::new(&documents), documents, class_size }
    }

    /// Scores each pair that has a student of the class, unless the two are partners.
    pub fn scores(&self) -> Scores {
        let totals: Vec<_> =
            self.documents.par_iter().map(|it| score::totals(it, &self.index)).collect();
        let rows: Vec<_> =
            (0..self.documents.len()).into_par_iter().map(|own| self.row(own, &totals)).collect();
        let mut histogram = vec![0; HISTOGRAM_STEPS];
        let mut all = Vec::new();
        for (best, counts) in rows {
            all.extend(best);
            histogram.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
        }
        // Each pair is in two rows, whose scores differ if one of its files stands out.
        all.par_sort_by(|x, y| y.score.total_cmp(&x.score).then((x.a, x.b).cmp(&(y.a, y.b))));
        let mut seen = HashSet::new();
        let distinct = all.into_iter().filter(|it| seen.insert((it.a, it.b))).take(MOST_PAIRS);
        let pairs = distinct.map(|it| Pair {
            a: self.documents[it.a].id.clone(),
            b: self.documents[it.b].id.clone(),
            score: (f64::from(it.score) * 1e5).round() / 1e5,
        });
        Scores { pairs: pairs.collect(), histogram }
    }

    /// One submission's best pairs, and its share of the histogram.
    fn row(&self, own: usize, totals: &[score::Weights]) -> (Vec<Scored>, [u64; HISTOGRAM_STEPS]) {
        let document = &self.documents[own];
        let mut row = Vec::new();
        let mut counts = [0; HISTOGRAM_STEPS];
        for (other, score) in score::against_all(document, own, &self.index, totals).enumerate() {
            let is_partner = document.partners.contains(&self.documents[other].id);
            if other != own && own.min(other) < self.class_size && !is_partner {
                row.push(Scored { a: own.min(other), b: own.max(other), score });
                let step = (score * HISTOGRAM_STEPS as f32) as usize;
                counts[step.min(HISTOGRAM_STEPS - 1)] += u64::from(own < other);
            }
        }
        if row.len() > MOST_FOR_EACH {
            row.select_nth_unstable_by(MOST_FOR_EACH, |x, y| y.score.total_cmp(&x.score));
            row = row[..MOST_FOR_EACH].to_vec();
        }
        (row, counts)
    }

    /// Whether most programs have so little of their own that a copy cannot be told from chance.
    pub fn is_too_small(&self) -> bool {
        let class = self.documents[..self.class_size].par_iter();
        let mut weights: Vec<_> =
            class.map(|it| score::weight_of_long_runs(it, &self.index)).collect();
        weights.sort_by(f32::total_cmp);
        weights.get(weights.len() / 2).is_some_and(|&median| median < FEWEST_RARE_RUNS)
    }

    /// The files that were not compared in the usual way.
    pub fn left_out(&self) -> Vec<LeftOut> {
        self.documents.iter().flat_map(|document| document.left_out.clone()).collect()
    }

    /// What the two submissions of a pair share.
    pub fn evidence(&self, pair: &Pair) -> Option<PairEvidence<'_>> {
        let [a, b] = [&pair.a, &pair.b].map(|id| self.documents.iter().find(|it| it.id == *id));
        Some(PairEvidence::new([a?, b?], &self.index))
    }
}

/// A pair, by the places of its documents.
#[derive(Clone)]
struct Scored {
    a: usize,
    b: usize,
    score: f32,
}

/// A course often hands out files that its suite does not list, such as a timing tool.
/// Returns their features, which count for nothing in a copy that a student has edited either.
fn leave_out_handed_out_files(
    documents: &mut [Document],
    programs: &[String],
) -> FxHashSet<Feature> {
    let mut given = FxHashSet::default();
    let mut holders: HashMap<u64, HashSet<u64>> = HashMap::new();
    for document in documents.iter().filter(|document| document.files.len() > 1) {
        for file in &document.files {
            holders.entry(file.hash).or_default().insert(document.hash());
        }
    }
    for document in documents {
        let is_handed_out = |file: &mut document::File| {
            holders.get(&file.hash).is_some_and(|holders| holders.len() >= HANDED_OUT)
                && !programs.iter().any(|name| file.is_named(name))
        };
        let gone: Vec<_> = document.files.extract_if(.., is_handed_out).collect();
        for file in gone {
            document.leave_out(&file.path, LeftOutReason::HandedOut);
            given.extend(file.features);
        }
    }
    given
}
