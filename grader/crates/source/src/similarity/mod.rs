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
//!
//! Before that, the course's own code is taken out (`course`), and the versions of one file are
//! found (`family`). After it, the pairs that stand out are joined into groups (`groups`).

mod course;
mod document;
mod evidence;
mod family;
mod groups;
mod score;

use std::collections::HashSet;

pub use course::Course;
pub use document::{Document, LARGEST_FILE, MOST_TOKENS};
use rayon::prelude::*;
use score::Index;

use model::{LeftOut, Pair, SimilarGroup};

/// How many pairs are kept. It is all the pairs of a class of 300.
const MOST_PAIRS: usize = 50_000;
/// How many pairs are kept for each submission.
const MOST_FOR_EACH: usize = 320;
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
    /// What is worth reading, the likeliest first. The caller fills in each one's `versions`.
    pub groups: Vec<SimilarGroup>,
    /// Whether most programs have so little of their own that a copy cannot be told from chance.
    pub is_too_small: bool,
}

impl Comparison {
    /// `others` are compared with the class, and not with each other.
    pub fn new(class: Vec<Document>, others: Vec<Document>, course: &Course) -> Comparison {
        let class_size = class.len();
        let mut documents = class;
        documents.extend(others);
        let common = course::Common::of(&documents[..class_size]);
        course.remove_given(&mut documents, &common);
        let families = family::families(&documents, &common);
        for (number, family) in (0..).zip(&families).filter(|it| it.1.is_beyond_chance()) {
            for &(holder, file) in &family.files {
                documents[holder].files[file].family = Some(number);
            }
        }
        course.remove_tools(&mut documents, &families);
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
        all.retain(|it| seen.insert((it.a, it.b)));
        all.truncate(MOST_PAIRS);
        let is_too_small = self.is_too_small();
        Scores {
            pairs: all.iter().map(|it| self.pair(it)).collect(),
            groups: self.groups(&all, &histogram, is_too_small),
            histogram,
            is_too_small,
        }
    }

    fn pair(&self, scored: &Scored) -> Pair {
        Pair {
            a: self.documents[scored.a].id.clone(),
            b: self.documents[scored.b].id.clone(),
            score: (f64::from(scored.score) * 1e5).round() / 1e5,
        }
    }

    fn is_compared(&self, one: usize, other: usize) -> bool {
        one != other
            && one.min(other) < self.class_size
            && !self.documents[one].partners.contains(&self.documents[other].id)
    }

    /// One submission's best pairs, and its share of the histogram.
    fn row(&self, own: usize, totals: &[score::Weights]) -> (Vec<Scored>, [u64; HISTOGRAM_STEPS]) {
        let document = &self.documents[own];
        let mut row = Vec::new();
        let mut counts = [0; HISTOGRAM_STEPS];
        for (other, score) in score::against_all(document, own, &self.index, totals).enumerate() {
            if self.is_compared(own, other) {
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

    fn is_too_small(&self) -> bool {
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
}

/// A pair, by the places of its documents.
#[derive(Clone, Copy)]
struct Scored {
    a: usize,
    b: usize,
    score: f32,
}
