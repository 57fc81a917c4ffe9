//! What was found when a class was matched to its roster, its groups and its deadlines.

use serde::{Deserialize, Serialize};

use super::{Audience, Notice};

/// A fact about one member of a class, or about the whole class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EnrolmentNotice {
    /// The member has a later deadline. `due` is its date, time and time zone.
    Extension { due: String },
    /// The member submitted several times, and the latest attempt was graded.
    GradedLatestAttempt { attempts: usize },
    /// Late work is not accepted, so an earlier attempt was graded.
    GradedAttemptOnTime { late_attempts: usize },
    /// The member submitted, but the roster does not list them.
    NotOnRoster,
    /// The groups file has no group of two or more.
    NoGroups { file: String },
    /// `label`, which is written at `place`, matches no submission, and there is no roster.
    UnknownStudent { place: String, label: String },
    /// There is a deadline, but no submission has a time.
    NoSubmissionTimes,
    /// The platform says that the member's files are a draft, which was never submitted.
    Draft,
    /// The roster gives the member an extension, but `text` is not a date that can be read.
    UnreadableExtension { text: String },
    /// The class's only folder holds only source files, and each was taken to be one student's.
    FilesReadAsStudents { folder: String },
    /// A git clone was graded as of this commit, and `later` commits were ignored.
    GradedCommit { commit: String, later: usize },
    /// Lateness was decided by the times in students' commits.
    CommitTimesAreUnproven,
    /// These submissions have no commits, so their files were graded as they are.
    NotClones(Vec<String>),
    /// The platform excuses these students, so they were not graded.
    Excused(Vec<String>),
    /// The names of these students' files could also be read with another user id.
    AmbiguousFileNames(Vec<String>),
}

impl EnrolmentNotice {
    /// Who should read it.
    pub fn audience(&self) -> Audience {
        match self {
            EnrolmentNotice::Extension { .. }
            | EnrolmentNotice::GradedCommit { .. }
            | EnrolmentNotice::GradedLatestAttempt { .. }
            | EnrolmentNotice::GradedAttemptOnTime { .. } => Audience::Student,
            EnrolmentNotice::NotOnRoster
            | EnrolmentNotice::Draft
            | EnrolmentNotice::CommitTimesAreUnproven
            | EnrolmentNotice::NotClones(_)
            | EnrolmentNotice::Excused(_)
            | EnrolmentNotice::AmbiguousFileNames(_)
            | EnrolmentNotice::UnreadableExtension { .. }
            | EnrolmentNotice::FilesReadAsStudents { .. }
            | EnrolmentNotice::NoGroups { .. }
            | EnrolmentNotice::UnknownStudent { .. }
            | EnrolmentNotice::NoSubmissionTimes => Audience::Staff,
        }
    }
}

impl From<EnrolmentNotice> for Notice {
    fn from(notice: EnrolmentNotice) -> Notice {
        Notice::Enrolment(notice)
    }
}
