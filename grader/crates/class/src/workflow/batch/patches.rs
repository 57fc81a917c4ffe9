//! Grades the copies that markers have patched. A log holds each patch, and its record is derived.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use similar::TextDiff;

use super::refresh::RUN_AGAIN;
use super::store::{StoredFile, stored_submission};
use crate::marks::log::{Log, Mark};
use crate::workflow::pipeline::{HuntPlan, Pipeline};
use engine::files::{read_json, write_whole};
use model::text::quote;
use model::{
    Marks, NoProgress, Outcome, Patch, PatchResult, Record, ScoreNotice, Submission, Work,
    fingerprint,
};

/// The folder of the patched copies' records.
const PATCHED: &str = "patched";

/// The student's submission, with a patch if there is one. The stored sources do not change.
pub fn submission(root: &Path, original: &Record, patch: Option<&Patch>) -> Result<Submission> {
    let mut submission = stored_submission(root, original)?;
    if let (Work::Sources(files), Some(patch)) = (&mut submission.work, patch) {
        for (path, text) in &patch.files {
            if files.get(path).is_some() {
                files.insert(path, text.clone());
            }
        }
    }
    Ok(submission)
}

/// Grades a patched copy, and saves its record. `suite_hash` is the one that the folder has.
pub fn grade(
    pipeline: &Pipeline,
    root: &Path,
    suite_hash: &str,
    original: &Record,
    patch: &Patch,
) -> Result<()> {
    let patched = submission(root, original, Some(patch))?;
    let mut record = pipeline.run(&original.id, || patched.clone(), HuntPlan::Nowhere, &NoProgress);
    record.hunt = None;
    if pipeline.needs_hunt(&record) {
        pipeline.hunt(|| patched, &mut record, HuntPlan::FailedParts);
    }
    write_whole(&record_path(root, suite_hash, patch), serde_json::to_vec(&record)?)
}

/// Grades each live patch that has no record from this suite and this grader.
pub fn grade_missing(pipeline: &Pipeline, root: &Path, records: &[Record]) -> Result<()> {
    for (original, patch) in live(root, records)? {
        let saved = read_record(root, &pipeline.suite_hash, &patch);
        if !saved.is_ok_and(|saved| is_current(&saved, original)) {
            grade(pipeline, root, &pipeline.suite_hash, original, &patch)?;
        }
    }
    Ok(())
}

/// Each patch in the logs that nothing replaces, with the one of `records` that it is for.
pub fn live<'a>(root: &Path, records: &'a [Record]) -> Result<Vec<(&'a Record, Patch)>> {
    let mut patches = Vec::new();
    for value in Log::read(root)?.live() {
        if let Mark::Patch { student, value: Some(patch) } = &value.mark {
            let original = records.iter().find(|it| it.id == *student && is_for(patch, it));
            patches.extend(original.map(|original| (original, patch.clone())));
        }
    }
    Ok(patches)
}

/// The record of a patched copy.
pub fn read_record(root: &Path, suite_hash: &str, patch: &Patch) -> Result<Record> {
    read_json(&record_path(root, suite_hash, patch))
}

fn is_current(saved: &Record, original: &Record) -> bool {
    saved.cache_key.grader == original.cache_key.grader
        && saved.cache_key.tools == original.cache_key.tools
        && !saved.cases.iter().any(|case| matches!(case.outcome, Outcome::Pending(_)))
}

/// `records`, with the outcomes of each patched copy in place of its original's.
pub fn apply<'a>(
    root: &Path,
    suite_hash: &str,
    records: &'a [Record],
    marks: &Marks,
) -> Result<Cow<'a, [Record]>> {
    let mut scored = Cow::Borrowed(records);
    for (place, original) in records.iter().enumerate() {
        let Some(patch) = patch_of(marks, &original.id) else { continue };
        let record = &mut scored.to_mut()[place];
        if !is_for(patch, original) {
            record.notices.push(ScoreNotice::PatchOutdated.into());
            continue;
        }
        *record = read_record(root, suite_hash, patch).ok().with_context(|| {
            format!("the patch for {} is not graded yet: {RUN_AGAIN}", quote(&original.id))
        })?;
        record.id.clone_from(&original.id);
        // A patch is not a resubmission.
        record.cache_key.submission.clone_from(&original.cache_key.submission);
        let Patch { by, reason, .. } = patch.clone();
        record.notices.push(ScoreNotice::Patched { by, reason }.into());
    }
    Ok(scored)
}

/// The patch that the code of `author` was graded with.
pub fn describe(
    root: &Path,
    records: &[Record],
    marks: &Marks,
    author: &str,
) -> Option<PatchResult> {
    let patch = patch_of(marks, author)?;
    records.iter().find(|record| record.id == author && is_for(patch, record))?;
    let mut diff = String::new();
    for (path, text) in &patch.files {
        let original = StoredFile::read(root, author, path).text;
        let lines = TextDiff::from_lines(&original, text);
        diff += &lines.unified_diff().context_radius(1).header(path, path).to_string();
    }
    Some(PatchResult { by: patch.by.clone(), reason: patch.reason.clone(), diff })
}

/// Copies the patched copies' records from one batch's folder to another.
pub fn copy_records(from: &Path, to: &Path) -> Result<()> {
    for entry in fs::read_dir(from.join(PATCHED)).into_iter().flatten() {
        let entry = entry?;
        write_whole(&to.join(PATCHED).join(entry.file_name()), fs::read(entry.path())?)?;
    }
    Ok(())
}

fn patch_of<'a>(marks: &'a Marks, id: &str) -> Option<&'a Patch> {
    marks.students.get(id)?.patch.as_ref()
}

/// Whether the patch was made to the submission that `record` is for.
pub fn is_for(patch: &Patch, record: &Record) -> bool {
    patch.submission == record.cache_key.submission
}

fn record_path(root: &Path, suite_hash: &str, patch: &Patch) -> PathBuf {
    let name = fingerprint(&(suite_hash, &patch.submission, &patch.files));
    root.join(PATCHED).join(format!("{name}.json"))
}
