//! Gathers facts about a submission's files, for the student and the marker.

use std::collections::BTreeSet;

use super::Grader;
use crate::build::{Prepared, files_not_in_utf8};
use crate::patterns::matches_glob;
use model::text::{clip, one_line};
use model::{
    BuildNotice, BuildSpec, EvidenceNotice, Notice, Record, Submission, Suite, Tree, Work,
    fingerprint, is_header,
};

/// What the suite asks to look for in the `submitted` files, and the warnings in the build's `log`.
pub fn gather(
    grader: &Grader,
    submitted: &Tree,
    prepared: &Prepared,
    log: &str,
) -> Vec<EvidenceNotice> {
    let wanted = &grader.suite.evidence;
    let mut facts = Vec::new();
    let missing = missing_files(&grader.suite, submitted);
    if !missing.is_empty() {
        facts.push(EvidenceNotice::MissingFiles(missing));
    }
    if !prepared.replaced.is_empty() {
        facts.push(EvidenceNotice::ChangedProtectedFiles(prepared.replaced.clone()));
    }
    let warnings: BTreeSet<_> = log.lines().filter(|line| line.contains(": warning: ")).collect();
    if let Some(first) = warnings.first() {
        let first = one_line(&clip(first, 160));
        facts.push(EvidenceNotice::CompilerWarnings { count: warnings.len(), first });
    }
    if !wanted.table_rows.is_empty() {
        facts.extend((grader.catalog.find_readme_table)(submitted, &wanted.table_rows));
    }
    facts
}

/// The suite's `required` patterns that no file matches.
pub fn missing_files(suite: &Suite, submitted: &Tree) -> Vec<String> {
    let required = suite.evidence.required.iter();
    required.filter(|pattern| !matches_glob(pattern, submitted.paths())).cloned().collect()
}

/// A hash of the contents of the source files that are not starter files. Empty if there are none.
pub fn code_hash(submitted: &Tree, build: &BuildSpec) -> String {
    let starters = build.starter_files();
    let mut contents = BTreeSet::new();
    for (path, bytes) in submitted.files() {
        let is_given = starters.iter().flat_map(|it| it.files()).any(|(_, given)| given == bytes);
        if (build.is_source(path) || is_header(path)) && !is_given && !bytes.is_empty() {
            contents.insert(bytes);
        }
    }
    if contents.is_empty() { String::new() } else { fingerprint(&contents) }
}

/// Tells the student and the staff, if a check failed and some source text could not be read.
pub fn name_bad_encoding(submission: &Submission, spec: &BuildSpec, record: &mut Record) {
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
