//! Names a source file's encoding as a possible cause, once a check has failed.

use crate::build::files_not_in_utf8;
use model::{BuildNotice, BuildSpec, Notice, Record, Submission, Work};

/// Tells the student and the staff, if a check failed and some source text could not be read.
pub fn name_if_costly(submission: &Submission, spec: &BuildSpec, record: &mut Record) {
    record.notices.retain(|notice| {
        use BuildNotice::{FailedAfterLossyDecode, NotUtf8};
        !matches!(notice, Notice::Build(NotUtf8(_) | FailedAfterLossyDecode(_)))
    });
    let Work::Sources(files) = &submission.work else { return };
    if !record.cases.iter().any(|case| case.outcome.is_failure()) {
        return;
    }
    let paths = files_not_in_utf8(files, spec);
    if !paths.is_empty() {
        record.notices.push(BuildNotice::NotUtf8(paths.clone()).into());
        record.notices.push(BuildNotice::FailedAfterLossyDecode(paths).into());
    }
}
