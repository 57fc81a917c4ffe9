//! The words that the terminal and the pages use for similar work.

use std::collections::{BTreeMap, BTreeSet};

use model::text::{list, size};
use model::{LeftOutReason, Pair, SimilarityReport};
use source::similarity::{LARGEST_FILE, MOST_TOKENS};

/// It goes with every list of pairs.
pub const NOT_PROOF: &str = "Similarity is not proof of copying. Students may share a lecture, a \
    textbook, a tutor or an AI tool. Read both programs, and talk to the students.";
/// Why nobody is listed.
pub const TOO_SMALL: &str = "The task is so small, or the solutions are so alike, that a copy \
    cannot be told from chance. Nobody is listed.";

/// Where a pair stands among all the pairs of the class.
pub fn standing(report: &SimilarityReport, pair: &Pair) -> String {
    let total: u64 = report.histogram.iter().sum();
    let own_step = (pair.score * report.histogram.len() as f64) as usize;
    let lower: u64 = report.histogram.iter().take(own_step).sum();
    format!("above {} of the {total} pairs", lower.min(total.saturating_sub(1)))
}

/// The sets of three or more submissions that listed pairs join.
pub fn clusters(report: &SimilarityReport) -> Vec<BTreeSet<&str>> {
    let mut clusters: Vec<BTreeSet<&str>> = Vec::new();
    for pair in &report.listed {
        let mut joined = BTreeSet::from([pair.a.as_str(), pair.b.as_str()]);
        let touching: Vec<_> = clusters.extract_if(.., |it| !it.is_disjoint(&joined)).collect();
        joined.extend(touching.into_iter().flatten());
        clusters.push(joined);
    }
    clusters.retain(|cluster| cluster.len() > 2);
    clusters
}

/// A sentence for each reason to leave files out, with up to `most` of them named.
pub fn left_out(report: &SimilarityReport, most: usize) -> Vec<String> {
    let mut by_reason: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for file in &report.left_out {
        by_reason.entry(file.reason).or_default().push(format!("{}/{}", file.id, file.file));
    }
    let mut sentences = Vec::new();
    for (reason, files) in by_reason {
        let why = match reason {
            LeftOutReason::TooLarge => format!("skipped, as over {}", size(LARGEST_FILE as u64)),
            LeftOutReason::Binary => "skipped, as not text".to_owned(),
            LeftOutReason::Generated => "skipped, as written by a tool".to_owned(),
            LeftOutReason::Unparsable => {
                "compared as plain tokens, as it does not parse".to_owned()
            }
            LeftOutReason::Cut => format!("cut, as the submission has over {MOST_TOKENS} tokens"),
            LeftOutReason::HandedOut => {
                "taken for the course's, as three or more have the very same file".to_owned()
            }
        };
        sentences.push(format!("{why}: {}", list(files, most)));
    }
    sentences
}
