//! The words for notices about the roster, groups and deadlines.

use crate::EnrolmentNotice;
use crate::text::{count, list, quote};

/// The notice as one sentence.
pub fn sentence(notice: &EnrolmentNotice) -> String {
    match notice {
        EnrolmentNotice::Extension { due } => format!("extension to {due}"),
        EnrolmentNotice::GradedLatestAttempt { attempts } => {
            format!("the latest of {attempts} attempts was graded")
        }
        EnrolmentNotice::GradedAttemptOnTime { late_attempts } => format!(
            "the grader used the last attempt that was on time, and ignored {}",
            count(*late_attempts, "late attempt")
        ),
        EnrolmentNotice::GradedCommit { commit, later: 0 } => format!("commit {commit} was graded"),
        EnrolmentNotice::GradedCommit { commit, later } => format!(
            "commit {commit} was graded, and not the {} after the deadline",
            count(*later, "commit")
        ),
        EnrolmentNotice::CommitTimesAreUnproven => {
            "a commit's time is the student's own word: git lets them write any time".to_owned()
        }
        EnrolmentNotice::NotClones(ids) => {
            format!("not a git clone with commits, so graded as it is: {}", list(ids, 5))
        }
        EnrolmentNotice::Excused(names) => format!("excused, and not graded: {}", list(names, 5)),
        EnrolmentNotice::AmbiguousFileNames(ids) => format!(
            "the user id in the files of {} may be part of a group's name: pass --roster",
            list(ids, 5)
        ),
        EnrolmentNotice::NotOnRoster => "this student is not on the roster".to_owned(),
        EnrolmentNotice::Draft => {
            "the roster says that this work is a draft that was not submitted; it was graded"
                .to_owned()
        }
        EnrolmentNotice::UnreadableExtension { text } => format!(
            "the roster's extension to {} was not used, because the date cannot be read: add it to \
             [late.extensions]",
            quote(text)
        ),
        EnrolmentNotice::FilesReadAsStudents { folder } => format!(
            "each source file in {} was graded as one student; if they are one student's files, \
             pack that folder as a zip",
            quote(folder)
        ),
        EnrolmentNotice::NoGroups { file } => {
            format!("{file} has no group of two or more students")
        }
        EnrolmentNotice::UnknownStudent { place, label } => format!(
            "{place}: {} has no submission; pass --roster to include students who submitted nothing",
            quote(label)
        ),
        EnrolmentNotice::NoSubmissionTimes => {
            "no submission has a time, so the deadline changes no score".to_owned()
        }
    }
}
