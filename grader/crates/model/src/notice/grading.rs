//! What was seen while a submission's checks ran.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Audience, Notice};

/// Something that happened while checks or a hunt ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GradingNotice {
    /// The program printed a right answer, and then exited with this status.
    NonZeroExit(i32),
    /// After repeated time-outs, cases had this time limit.
    LimitShortened(Duration),
    /// A shortened limit stopped some scored cases. Only stored records have it.
    UnconfirmedTimeouts,
    /// The suite's rules could not be checked in these files.
    RulesNotChecked(Vec<String>),
    /// These files of the student's could change how the suite's tests run, so they were left out.
    LeftOutOfTests(Vec<String>),
    /// The student's code makes the suite's tests seem to pass, in this way.
    FakesTests(String),
    /// Two runs of one case differed, and at least one of them failed.
    Unrepeatable,
    /// The way of calling the student's generator that worked.
    GeneratorCall { program: String, call: String },
    /// The grader panicked on this submission, with this message.
    GraderFailed(String),
    /// The hunt for a smallest failing input failed, for this reason.
    HuntFailed(String),
    /// One of the suite's programs failed during the hunt.
    SuiteFault(crate::SuiteFault),
    /// The grader chose this file from several, and it lost points.
    ChosenFileLostPoints(String),
    /// The file at `path` was tried as the generator, and wrote no input.
    NotAGenerator { path: String, program: String },
    /// There is no valgrind, so a kit checked memory with a sanitizer.
    SanitizerForValgrind,
}

impl GradingNotice {
    /// Who should read it.
    pub fn audience(&self) -> Audience {
        match self {
            GradingNotice::NonZeroExit(_)
            | GradingNotice::LimitShortened(_)
            | GradingNotice::LeftOutOfTests(_)
            | GradingNotice::SanitizerForValgrind
            | GradingNotice::GeneratorCall { .. } => Audience::Student,
            GradingNotice::NotAGenerator { .. } => Audience::StudentAndMarker,
            GradingNotice::GraderFailed(_)
            | GradingNotice::FakesTests(_)
            | GradingNotice::Unrepeatable
            | GradingNotice::RulesNotChecked(_)
            | GradingNotice::UnconfirmedTimeouts
            | GradingNotice::HuntFailed(_)
            | GradingNotice::SuiteFault(_)
            | GradingNotice::ChosenFileLostPoints(_) => Audience::Staff,
        }
    }
}

impl From<GradingNotice> for Notice {
    fn from(notice: GradingNotice) -> Notice {
        Notice::Grading(notice)
    }
}
