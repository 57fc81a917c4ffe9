//! Gives a folder's results as a fresh batch would, or says why it cannot.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::manifest::{BatchManifest, FinishedRun};
use super::merge::check_shards_marks;
use super::migrate::{self, format_1};
use super::publish::{publish, read_results, score_class};
use super::stale::{InputCheck, RUN_AGAIN};
use super::store::{Store, graded_ids, read_records};
use crate::marks::{self, MarkStore};
use crate::{Move, Results};
use engine::problem::Catalog;
use model::text::list;
use model::{Record, Rubric};

/// Results that are up to date.
pub struct Refreshed {
    pub results: Results,
    /// The scores that new marks moved. `None` if there were no new marks.
    pub moves: Option<Vec<Move>>,
    pub warnings: Vec<String>,
}

/// Checks that nothing in `folder` is outdated or damaged, and takes in any new marks.
///
/// If `only` has ids, the other students' submissions may be outdated.
pub fn refresh(catalog: &'static Catalog, folder: &Path, only: &[String]) -> Result<Refreshed> {
    let manifest = BatchManifest::read(folder)?;
    let run = FinishedRun::read(folder)?;
    let records = read_records(folder, &run)?;
    let wanted = wanted_records(&run, &records, only);
    check_none_left_out(&run, &wanted)?;
    format_1::check_one_suite(&run, &wanted)?;

    let mut warnings = Vec::new();
    if run.is_from_another_release()? {
        warnings.push(format!(
            "another release of the grader graded {}, and its automatic scores are kept. To \
             grade with this release, {RUN_AGAIN}",
            folder.display()
        ));
    }
    let suite = run.suite_for_export(catalog, folder, &manifest)?;
    match &suite {
        Some(suite) => {
            let comparison =
                InputCheck { folder, manifest: &manifest, run: &run, suite, records: &wanted };
            warnings.extend(comparison.check()?);
        }
        None => warnings.push(format!(
            "the suite {} or a file that it was given is gone, so the grades were not compared \
             with the suite or the class",
            manifest.suite.display()
        )),
    }
    let is_same_revision = run.sheets == marks::revision(folder)?.to_string();
    let rubric = match migrate::rubric::of(&run, suite.as_ref(), &[folder], &records) {
        Ok(rubric) => rubric,
        // With no new marks, nothing has to be scored.
        Err(_) if is_same_revision => {
            return Ok(Refreshed { results: read_results(folder)?, moves: None, warnings });
        }
        Err(error) => return Err(error),
    };
    check_shards_marks(folder, &rubric)?;
    let mut refreshed = take_in_marks(folder, &manifest, &run, &rubric, &records)?;
    refreshed.warnings.splice(0..0, warnings);
    Ok(refreshed)
}

/// The records that the grades of the students in `only` rest on. Empty means everyone.
fn wanted_records<'a>(run: &FinishedRun, all: &'a [Record], only: &[String]) -> Vec<&'a Record> {
    let mut ids = only.to_vec();
    for member in &run.enrolment.members {
        if only.contains(&member.id) {
            ids.extend_from_slice(&member.group);
        }
    }
    all.iter().filter(|record| only.is_empty() || ids.contains(&record.id)).collect()
}

fn check_none_left_out(run: &FinishedRun, wanted: &[&Record]) -> Result<()> {
    let ids = wanted.iter().map(|record| &record.id);
    let outdated: Vec<_> = ids.filter(|id| run.outdated.contains(id)).collect();
    ensure!(
        outdated.is_empty(),
        "--only left out {}, who may have been graded with another suite: {RUN_AGAIN} without \
         --only",
        list(outdated, 3)
    );
    Ok(())
}

/// Scores the class, and writes the reports again unless the stored ones have the same scores.
fn take_in_marks(
    folder: &Path,
    manifest: &BatchManifest,
    run: &FinishedRun,
    rubric: &Rubric,
    records: &[Record],
) -> Result<Refreshed> {
    let mark_store = MarkStore::new(folder, rubric, graded_ids(folder)?);
    let (marks, revision) =
        mark_store.snapshot(&run.enrolment).context("the marks must be fixed first")?;
    if run.sheets == revision.to_string() {
        let stored = read_results(folder)?;
        let scored = score_class(folder, &manifest.assignment, rubric, run, records, &marks)?;
        if scores(&stored) == scores(&scored.results) {
            return Ok(Refreshed { results: stored, moves: None, warnings: marks.warnings });
        }
    }
    let store = Store::claim(folder, manifest)?;
    ensure!(
        FinishedRun::read(folder)? == *run,
        "{} changed while it was being read: run the command again",
        folder.display()
    );
    let summary = publish(&store, &manifest.assignment, rubric, run.clone(), records)?;
    Ok(Refreshed {
        results: summary.results,
        moves: Some(summary.moves),
        warnings: summary.warnings,
    })
}

/// Each student's score and pending points.
fn scores(results: &Results) -> Vec<(&str, f64, f64)> {
    let each = results.submissions.iter();
    each.map(|result| (result.id.as_str(), result.score, result.pending)).collect()
}
