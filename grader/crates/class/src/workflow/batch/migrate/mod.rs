//! Opens the folders of earlier releases. Nothing else in the grader knows how they differ.
//!
//! | A folder of | lacks | which comes from |
//! |---|---|---|
//! | format 1 | typed notices, and each group's author | [`format_1`] |
//! | format 1 | the rubric | [`rubric_of`] |
//! | any other release | a hash of the suite that this release can make | [`check_suite`] |
//! | formats 1 and 2 | a hash of work that could not be opened | [`keep_version`] |
//!
//! The markers' sheets and logs are never rewritten.

pub mod format_1;

use std::fs;
use std::mem::{self, discriminant};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use crate::score;
use crate::workflow::batch::manifest::{BatchManifest, FinishedRun};
use crate::workflow::batch::patches;
use crate::workflow::batch::publish::read_results;
use crate::workflow::batch::refresh::{RUN_AGAIN, SUITE_CHANGED, are_older_than_batch};
use crate::workflow::batch::store::{read_records, stored_submission};
use crate::workflow::pipeline::Pipeline;
use engine::files::write_derived;
use engine::grade::Grader;
use engine::problem::Catalog;
use engine::suite;
use model::text::quote;
use model::{
    CaseResult, Contents, IntakeError, IntakeNotice, Marks, Notice, PartResult, Record, Rubric,
    RubricPart, Scoring, Submission, SubmissionResult, Suite, Verdict, Work,
};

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

/// The rubric of `run`, whose results are in `folders`. `suite` is `None` if it is gone.
///
/// Format 1 did not store it, so it may be rebuilt.
pub fn rubric_of(
    run: &FinishedRun,
    suite: Option<&Suite>,
    folders: &[&Path],
    records: &[Record],
) -> Result<Rubric> {
    if let Some(rubric) = &run.rubric {
        return Ok(rubric.clone());
    }
    let suite = suite.context("the suite is gone, and the class cannot be scored without it")?;
    let mut stored = Vec::new();
    for folder in folders {
        let results = read_results(folder)?;
        ensure!(
            results.suite == run.suite_hash,
            "{} has no results for the suite that graded it: {RUN_AGAIN}",
            folder.display()
        );
        stored.extend(results.submissions);
    }
    let current = Rubric::from(suite);
    let rebuilt = rebuild(&stored, current.clone());
    let has_same_parts = current.parts.iter().map(outline).eq(rebuilt.parts.iter().map(outline));
    if has_same_parts && check_same_scores(&current, run, records, &stored).is_ok() {
        return Ok(current);
    }
    check_same_scores(&rebuilt, run, records, &stored)?;
    Ok(rebuilt)
}

/// What results show of a part.
fn outline(part: &RubricPart) -> impl PartialEq {
    (&part.name, part.points, part.manual, part.bonus, part.hidden, part.advisory, &part.checks)
}

/// Results do not show the deductions, or which parts are for each person. `current` gives those.
fn rebuild(stored: &[SubmissionResult], current: Rubric) -> Rubric {
    let Some(first) = stored.first() else { return current };
    let mut parts = Vec::new();
    for part in &first.parts {
        let is_all_or_nothing = stored.iter().any(|result| passed_some_for_nothing(result, part));
        parts.push(RubricPart {
            name: part.name.clone(),
            points: part.max_score,
            scoring: if is_all_or_nothing { Scoring::AllOrNothing } else { Scoring::Proportional },
            manual: part.manual,
            bonus: part.bonus,
            hidden: part.hidden,
            advisory: part.advisory,
            each_person: current.part(&part.name).is_some_and(|part| part.each_person),
            checks: first.cases_of(part).map(|case| case.name.clone()).collect(),
            ..RubricPart::default()
        });
    }
    Rubric { parts, ..current }
}

/// Whether the student earned some of a part's cases, and none of its points.
///
/// If nobody did, both ways of scoring give everyone the same points.
fn passed_some_for_nothing(result: &SubmissionResult, part: &PartResult) -> bool {
    let mut cases = result.cases_of(part);
    automatic_score(result, &part.name) == Some(0.0)
        && cases.any(|case| case.verdict == Verdict::Accepted || case.credit > 0.0)
}

/// A part's score before any override or voided case.
fn automatic_score(result: &SubmissionResult, name: &str) -> Option<f64> {
    let part = result.parts.iter().find(|part| part.name == name && !part.manual)?;
    Some(part.original_score.unwrap_or(part.score))
}

fn check_same_scores(
    rubric: &Rubric,
    run: &FinishedRun,
    records: &[Record],
    stored: &[SubmissionResult],
) -> Result<()> {
    let unmarked = Marks::default();
    for grade in score::class(rubric, &run.enrolment, records, &unmarked, run.author_rule)? {
        let Some(result) = stored.iter().find(|result| result.id == grade.result.id) else {
            continue;
        };
        for part in &grade.result.parts {
            ensure!(
                part.manual || automatic_score(result, &part.name) == Some(part.score),
                "the stored score of {} for {} does not follow from their record: {RUN_AGAIN}",
                quote(&grade.result.id),
                part.name
            );
        }
    }
    Ok(())
}

/// The file that holds two hashes of one suite, so that it is compared only once.
const SAME_SUITE: &str = ".same-suite";

/// Fails unless `suite` gives the grades that another release stored in `folder`.
///
/// Releases hash a suite differently, so this compares what the folder does hold: its rubric, the
/// times of its files and, if those prove nothing, what each student's stored code earned.
pub fn check_suite(
    catalog: &'static Catalog,
    folder: &Path,
    manifest: &BatchManifest,
    run: &FinishedRun,
    suite: &Suite,
) -> Result<()> {
    let hashes = format!("{} {}\n", run.suite_hash, suite::hash(suite));
    if fs::read_to_string(folder.join(SAME_SUITE)).is_ok_and(|known| known == hashes) {
        return Ok(());
    }
    let mut records = read_records(folder, run)?;
    let stored = rubric_of(run, Some(suite), &[folder], &records);
    ensure!(
        stored.is_ok_and(|stored| without_secrets(stored) == without_secrets(Rubric::from(suite))),
        "{SUITE_CHANGED}: {RUN_AGAIN}"
    );
    let supplied = manifest.overrides.supplies.iter().map(|(_, path)| path);
    let files = suite.folders.iter().chain(supplied).chain([&manifest.suite]);
    if !suite::is_built_in(catalog, &manifest.suite) && !are_older_than_batch(files, folder) {
        records.retain(|record| !record.sources.is_empty() && !run.outdated.contains(&record.id));
        let grader = Grader::new(catalog, suite.clone(), manifest.secrets(folder))?;
        ensure!(
            grader.sandbox.confines_files(),
            "the suite may have changed since the class was graded, and with no sandbox that \
             cannot be tested: {RUN_AGAIN}"
        );
        let pipeline = Pipeline::new(grader.with_lanes_for(records.len()));
        records.par_iter().try_for_each(|record| {
            check_same_points(&pipeline, stored_submission(folder, record)?, record)
        })?;
        for (original, patch) in patches::live(folder, &records)? {
            let Ok(record) = patches::read_record(folder, &run.suite_hash, &patch) else {
                continue;
            };
            let patched = patches::submission(folder, original, Some(&patch))?;
            check_same_points(&pipeline, patched, &record)?;
        }
    }
    // A folder that cannot be written is only compared again.
    let _ = write_derived(&folder.join(SAME_SUITE), hashes);
    Ok(())
}

/// Formats 1 and 2 did not list the secret checks.
fn without_secrets(mut rubric: Rubric) -> Rubric {
    for part in &mut rubric.parts {
        part.secret_checks.clear();
    }
    rubric
}

/// Grades a student's stored code again, and saves nothing.
fn check_same_points(pipeline: &Pipeline, submission: Submission, record: &Record) -> Result<()> {
    let old = pipeline.score(record);
    let new = pipeline.score(&pipeline.grade(&record.id, || submission, None, &|| ()).record);
    let mut cases = old.cases.iter().zip(&new.cases);
    let place = match cases.find(|(old, new)| earns_other_points(old, new)) {
        Some((case, _)) => format!("{}/{}", case.part, case.name),
        None if old.deductions != new.deductions => "the suite's rules".to_owned(),
        None => return Ok(()),
    };
    bail!(
        "{SUITE_CHANGED}, or this release grades it differently ({} gets another result for \
         {place}): {RUN_AGAIN}",
        quote(&record.id)
    )
}

fn earns_other_points(old: &CaseResult, new: &CaseResult) -> bool {
    let was_scored = !old.advisory && !matches!(old.verdict, Verdict::NotRun | Verdict::Skipped);
    was_scored && (old.credit != new.credit || new.verdict == Verdict::NotRun)
}
