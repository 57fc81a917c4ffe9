//! Things that someone should know about a submission, each with its sentence and its audience.
//!
//! Notices are saved in a batch's folder, so a variant's name and fields never change. Its words may.

mod build;
mod class;
mod grading;
mod intake;

pub use build::{BuildNotice, DirectBuild};
pub use class::{EnrolmentNotice, ScoreNotice};
pub use grading::{EvidenceNotice, GradingNotice};
pub use intake::{IntakeError, IntakeNotice, RestoredName};
use serde::{Deserialize, Serialize};

use crate::text::one_line;

/// Something that a stage did or saw. By itself it changes no score, but it may hold one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[error("{0}")]
pub enum Notice {
    Intake(#[from] IntakeNotice),
    Enrolment(#[from] EnrolmentNotice),
    Build(#[from] BuildNotice),
    Grading(#[from] GradingNotice),
    Evidence(#[from] EvidenceNotice),
    Score(#[from] ScoreNotice),
    /// A sentence that an earlier release stored.
    #[error("{text}")]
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
    /// Its words, on one line and with no control codes.
    pub fn sentence(&self) -> String {
        one_line(&self.to_string())
    }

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

    /// Notices for the sentences that an earlier release stored for one audience.
    pub fn stored(audience: Audience, sentences: Vec<String>) -> impl Iterator<Item = Notice> {
        sentences.into_iter().map(move |text| Notice::Stored { audience, text })
    }
}

/// The sentences of the notices that are for `audience`.
pub fn sentences(notices: &[Notice], audience: Audience) -> Vec<String> {
    notices.iter().filter(|notice| notice.audience() == audience).map(Notice::sentence).collect()
}
