//! The words for scoring's notices.

use crate::model::ScoreNotice;
use crate::text::{count, points, quote};

/// The notice as one sentence.
pub fn sentence(notice: &ScoreNotice) -> String {
    match notice {
        ScoreNotice::PartnersCode => "graded on the code that a partner submitted".to_owned(),
        ScoreNotice::LaterThanGroup { days } => {
            format!("{} late, but the group's code was not as late", count(*days as usize, "day"))
        }
        ScoreNotice::DifferentCode { author } => {
            format!("the group submitted different code, and that of {} counts", quote(author))
        }
        ScoreNotice::NoCode => {
            "a write-up and no code: name the partner in --groups, or override the parts".to_owned()
        }
        ScoreNotice::Overridden { part, from, to, reason } => {
            format!("{part} was changed from {} to {}: {reason}", points(*from), points(*to))
        }
        ScoreNotice::NeedsMarking { part, reason } => {
            format!("{part} needs marking by hand: {reason}")
        }
        ScoreNotice::Resubmitted => {
            "resubmitted after it was marked: check the marks, then empty the row's version cell"
                .to_owned()
        }
        ScoreNotice::FlaggedLate => "the platform marks it as late".to_owned(),
        ScoreNotice::Late { days } => format!("submitted {} late", count(*days as usize, "day")),
    }
}
