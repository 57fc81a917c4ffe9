//! Decides whether a folder that another release wrote was graded with a suite as it is now.
//!
//! Releases hash a suite differently, so this compares what the folder does hold: its rubric, the
//! times of its files and, if those prove nothing, what each student's stored code earned.

use std::fs;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

use crate::workflow::batch::manifest::{BatchManifest, FinishedRun};
use crate::workflow::batch::patches;
use crate::workflow::batch::stale::{RUN_AGAIN, SUITE_CHANGED, are_older_than_batch};
use crate::workflow::batch::store::{read_records, stored_submission};
use crate::workflow::pipeline::Pipeline;
use engine::files::write_derived;
use engine::grade::Grader;
use engine::problem::Catalog;
use engine::suite;
use model::text::quote;
use model::{CaseResult, Record, Rubric, Submission, Suite, Verdict};

/// The file that holds two hashes of one suite, so that it is compared only once.
const SAME_SUITE: &str = ".same-suite";

/// Fails unless `suite` gives the grades that are stored in `folder`.
pub fn check(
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
    let stored = super::rubric::of(run, Some(suite), &[folder], &records);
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
