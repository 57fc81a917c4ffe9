//! The words for scoring's notices.

use crate::ScoreNotice;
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
            "resubmitted after it was marked: check the marks, then confirm them in `grader mark` \
             or empty the row's version cell"
                .to_owned()
        }
        ScoreNotice::IdenticalCode { first, count } => {
            let more = if *count > first.len() { " and others" } else { "" };
            format!("{count} students have the very same code: {}{more}", first.join(", "))
        }
        ScoreNotice::Extended { days } => {
            format!("the marker gave an extension of {}", count(*days as usize, "day"))
        }
        ScoreNotice::ExtendedPastGradedAttempt => {
            "has a marker's extension, but a later attempt is still not graded: give the extension \
             to `grader batch --extensions` instead"
                .to_owned()
        }
        ScoreNotice::Patched { by, reason } => {
            format!("graded with a change that {by} made to the code: {reason}")
        }
        ScoreNotice::PatchOutdated => {
            "a marker's patch is for an earlier submission, so it is not used".to_owned()
        }
        ScoreNotice::RequiredPartFailed { part, required } => {
            format!("{part} earns points only when all of {required} is passed")
        }
        ScoreNotice::LowestCheckCounts { part } => {
            format!("{part} is scored by the case that earns the least")
        }
        ScoreNotice::FlaggedLate => "the platform marks it as late".to_owned(),
        ScoreNotice::Late { days } => format!("submitted {} late", count(*days as usize, "day")),
    }
}
