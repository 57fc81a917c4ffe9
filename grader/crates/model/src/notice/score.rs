//! What was done or seen when a submission was given its points.

use serde::{Deserialize, Serialize};

use super::{Audience, Notice};

/// Something that scoring did, or that it needs a person for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ScoreNotice {
    /// The grade is for the code of another member of the group.
    PartnersCode,
    /// The member is this many days late, but the code that counts is less late.
    LaterThanGroup { days: u32 },
    /// The members of the group submitted different code, and that of `author` counts.
    DifferentCode { author: String },
    /// Nobody in the group submitted code, and automatic points are pending.
    NoCode,
    /// A marker replaced a part's score.
    Overridden { part: String, from: f64, to: f64, reason: String },
    /// A person has to decide the points of an automatic part.
    NeedsMarking { part: String, reason: String },
    /// The marks were entered for another version of the submission.
    Resubmitted,
    /// `count` students have the very same code, and are not all partners.
    IdenticalCode { first: Vec<String>, count: usize },
    /// A marker gave this many more days.
    Extended { days: u32 },
    /// A marker's extension may cover a later attempt than the one that was graded.
    ExtendedPastGradedAttempt,
    /// The cases were run on a copy that a marker changed.
    Patched { by: String, reason: String },
    /// A marker patched an earlier version of the submission.
    PatchOutdated,
    /// The platform says that it is late.
    FlaggedLate,
    /// The code that counts is this many days late.
    Late { days: u32 },
    /// A part lost its points, because the `required` part was not passed.
    RequiredPartFailed { part: String, required: String },
    /// A part earned the share of its lowest check.
    LowestCheckCounts { part: String },
}

impl ScoreNotice {
    /// Who should read it.
    pub fn audience(&self) -> Audience {
        match self {
            ScoreNotice::PartnersCode
            | ScoreNotice::Overridden { .. }
            | ScoreNotice::Extended { .. }
            | ScoreNotice::Patched { .. }
            | ScoreNotice::RequiredPartFailed { .. }
            | ScoreNotice::LowestCheckCounts { .. }
            | ScoreNotice::FlaggedLate
            | ScoreNotice::Late { .. } => Audience::Student,
            ScoreNotice::LaterThanGroup { .. }
            | ScoreNotice::DifferentCode { .. }
            | ScoreNotice::IdenticalCode { .. }
            | ScoreNotice::NoCode
            | ScoreNotice::ExtendedPastGradedAttempt
            | ScoreNotice::PatchOutdated
            | ScoreNotice::NeedsMarking { .. }
            | ScoreNotice::Resubmitted => Audience::Staff,
        }
    }
}

impl From<ScoreNotice> for Notice {
    fn from(notice: ScoreNotice) -> Notice {
        Notice::Score(notice)
    }
}
