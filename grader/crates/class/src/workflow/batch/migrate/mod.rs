//! Opens the folders of earlier releases. Nothing else in the grader knows how they differ.
//!
//! | A folder of | lacks | which comes from |
//! |---|---|---|
//! | format 1 | typed notices, and each group's author | [`format_1`] |
//! | format 1 | the rubric | [`rubric`] |
//! | any other release | a hash of the suite that this release can make | [`suite`] |
//! | formats 1 and 2 | a hash of work that could not be opened | [`keep_version`] |
//!
//! The markers' sheets and logs are never rewritten.

pub mod format_1;
pub mod rubric;
pub mod suite;

use std::mem::{self, discriminant};

use model::{Contents, IntakeError, IntakeNotice, Notice, Record, Submission, Work};

/// Gives unopened work the version that its `saved` record has, if it is the same work.
///
/// Formats 1 and 2 made that version from the reason for not opening it, and marks still hold it.
/// Returns the record's new `unopened_hash`.
pub fn keep_version(submission: &mut Submission, saved: Option<&Record>) -> String {
    let Work::Unopened { version, is_at_fault, .. } = &mut submission.work else {
        return String::new();
    };
    let is_same_work = |saved: &&Record| match saved.unopened_hash.as_str() {
        "" => was_unopened_alike(saved, *is_at_fault, &submission.notices),
        hash => hash == version,
    };
    match saved.filter(is_same_work) {
        Some(saved) => mem::replace(version, saved.cache_key.submission.clone()),
        None => version.clone(),
    }
}

/// All that an old record knows of such work is whose fault it was and, in format 2, which fault.
fn was_unopened_alike(saved: &Record, is_at_fault: bool, notices: &[Notice]) -> bool {
    let is_same_error = match error_in(&saved.notices) {
        // Format 2 stored the first limit that it met, where a second try may find another fault.
        None | Some(IntakeError::TooManyFiles { .. } | IntakeError::TooManyBytes { .. }) => true,
        old => old.map(discriminant) == error_in(notices).map(discriminant),
    };
    let was_unopened = saved.contents == Contents::Code && saved.sources.is_empty();
    let was_at_fault = saved.cases.iter().any(|case| case.outcome.is_failure());
    was_unopened && was_at_fault == is_at_fault && is_same_error
}

fn error_in(notices: &[Notice]) -> Option<&IntakeError> {
    notices.iter().find_map(|notice| match notice {
        Notice::Intake(IntakeNotice::NotOpened(error)) => Some(error),
        _ => None,
    })
}
