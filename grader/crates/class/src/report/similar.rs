//! The words that the terminal and the pages use for similar work.

use std::collections::BTreeMap;

use crate::roster::Enrolment;
use model::text::size;
use model::{LeftOut, LeftOutReason, SimilarityReport, file_name};
use source::similarity::{LARGEST_FILE, MOST_TOKENS};

/// It goes with every list.
pub const NOT_PROOF: &str = "Similarity is not proof of copying. Students may share a lecture, a \
    textbook, a tutor or an AI tool. Read the programs, and talk to the students.";
/// It goes with the list for a small task.
pub const TOO_SMALL: &str = "The task is so small, or the solutions are so alike, that a copy \
    cannot be told from chance. An entry marked weak is only one of the few likeliest: a class in \
    which nobody copied has such entries too.";

/// A student's name. For work from outside the class, it is the id.
pub fn name<'a>(enrolment: &'a Enrolment, id: &'a str) -> &'a str {
    enrolment.member(id).map_or(id, |member| member.name())
}

/// "1 entry" or "2 entries".
pub fn entries(number: usize) -> String {
    format!("{number} {}", if number == 1 { "entry" } else { "entries" })
}

/// Where a score stands among all the pairs of the class.
pub fn standing(report: &SimilarityReport, score: f64) -> String {
    let total: u64 = report.histogram.iter().sum();
    let own_step = (score * report.histogram.len() as f64) as usize;
    let lower: u64 = report.histogram.iter().take(own_step).sum();
    format!("above {} of the {total} pairs", lower.min(total.saturating_sub(1)))
}

/// The ids of those who have a file, by the file's name.
pub type Holders<'a> = BTreeMap<&'a str, Vec<&'a str>>;

/// Each reason to leave files out, in words, with those files.
pub fn left_out(files: &[LeftOut]) -> Vec<(String, Holders<'_>)> {
    let mut by_reason: BTreeMap<_, Holders> = BTreeMap::new();
    for LeftOut { id, file, reason } in files {
        let ids = by_reason.entry(*reason).or_default().entry(file_name(file)).or_default();
        if ids.last() != Some(&id.as_str()) {
            ids.push(id);
        }
    }
    by_reason.into_iter().map(|(reason, holders)| (why(reason), holders)).collect()
}

fn why(reason: LeftOutReason) -> String {
    match reason {
        LeftOutReason::TooLarge => format!("Skipped, as over {}", size(LARGEST_FILE as u64)),
        LeftOutReason::Binary => "Skipped, as not text".into(),
        LeftOutReason::Generated => "Skipped, as written by a tool".into(),
        LeftOutReason::Unparsable => "Compared as plain tokens, as it does not parse".into(),
        LeftOutReason::Cut => format!("Cut, as the submission has over {MOST_TOKENS} tokens"),
        LeftOutReason::HandedOut => {
            "Taken for the course's, as the suite, --base or most of the class has it".into()
        }
        LeftOutReason::NotAskedFor => {
            "Taken for the course's, as a shared tool that the suite does not ask for".into()
        }
    }
}
