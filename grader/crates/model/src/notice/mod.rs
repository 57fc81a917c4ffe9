//! Things that someone should know about a submission. Only `report` puts them into words.
//!
//! Notices are saved in a batch's folder, so a variant's name and fields never change.

mod build;
mod enrolment;
mod evidence;
mod grading;
mod intake;
mod score;

pub use build::{BuildNotice, DirectBuild};
pub use enrolment::EnrolmentNotice;
pub use evidence::EvidenceNotice;
pub use grading::GradingNotice;
pub use intake::{IntakeError, IntakeNotice, RestoredName};
pub use score::ScoreNotice;
use serde::{Deserialize, Serialize};

/// Something that a stage did or saw. By itself it changes no score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    Intake(IntakeNotice),
    Enrolment(EnrolmentNotice),
    Build(BuildNotice),
    Grading(GradingNotice),
    Evidence(EvidenceNotice),
    Score(ScoreNotice),
    /// A sentence that an earlier release stored.
    Stored {
        audience: Audience,
        text: String,
    },
}

/// Who a notice is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    /// The student, and the staff too. It goes under `notes`.
    Student,
    /// The staff, who should look at the submission. It goes under `flags`.
    Staff,
    /// The person who marks the manual parts. It goes under `evidence`.
    Marker,
    /// It goes under both `notes` and `evidence`.
    StudentAndMarker,
}

impl Notice {
    /// Who should read it.
    pub fn audience(&self) -> Audience {
        match self {
            Notice::Intake(notice) => notice.audience(),
            Notice::Enrolment(notice) => notice.audience(),
            Notice::Build(notice) => notice.audience(),
            Notice::Grading(notice) => notice.audience(),
            Notice::Evidence(_) => Audience::Marker,
            Notice::Score(notice) => notice.audience(),
            Notice::Stored { audience, .. } => *audience,
        }
    }

    /// Whether the files that were built are not where the student has them.
    pub fn changes_paths(&self) -> bool {
        matches!(
            self,
            Notice::Intake(
                IntakeNotice::FoundInFolder(_)
                    | IntakeNotice::UnpackedArchive(_)
                    | IntakeNotice::RestoredNames(_)
            )
        )
    }

    /// Notices for the sentences that an earlier release stored for one audience.
    pub fn stored(audience: Audience, sentences: Vec<String>) -> impl Iterator<Item = Notice> {
        sentences.into_iter().map(move |text| Notice::Stored { audience, text })
    }
}
