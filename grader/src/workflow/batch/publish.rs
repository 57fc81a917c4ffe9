//! From records and the markers' sheets to results and reports. It runs nobody's code.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{BatchManifest, FinishedRun, Store, moves};
use crate::marks::Marks;
use crate::model::{Audience, RESULTS_FORMAT, Record, Results, Suite, Summary};
use crate::problem::Catalog;
use crate::report::{self, notices::sentences};
use crate::score::{self};

/// Scores `records` with the marks in the folder, and writes the results and every report.
pub fn publish(
    store: &Store,
    suite: &Suite,
    mut run: FinishedRun,
    records: &[Record],
) -> Result<Summary> {
    let (folder, register) = (store.root(), &run.enrolment);
    let score = || {
        let marks = Marks::read(folder, suite, &store.ids()?)?;
        anyhow::Ok((score::class(suite, register, records, &marks)?, marks))
    };
    let (submissions, marks) = score()
        .context("everyone is graded and saved, but the marks need mending before a rerun")?;
    let results = Results {
        format: RESULTS_FORMAT,
        assignment: suite.name.clone(),
        suite: run.suite_hash.clone(),
        sandbox: run.sandbox.clone(),
        platform: register.platform,
        shard: run.shard.map(|shard| shard.to_string()),
        strays: register.strays.clone(),
        missing: register.missing.clone(),
        submissions,
    };
    let before = read_results(folder).unwrap_or_default();
    crate::marks::update_sheets(folder, suite, &marks, &before, &results)?;
    report::write_all(folder, &results)?;
    let warnings =
        [sentences(&register.warnings, Audience::Staff), marks.warnings.clone()].concat();
    run.sheets = crate::marks::sheets_version(folder)?;
    store.save_run(&run)?;
    Ok(Summary {
        moves: moves::between(&before, &results),
        results,
        warnings,
        ..Summary::default()
    })
}

/// Takes in marks that were typed since the last run. `None` if there are none.
pub fn refresh(catalog: &Catalog, folder: &Path) -> Result<Option<Summary>> {
    let Ok(origin) = BatchManifest::read(folder) else { return Ok(None) };
    let run = FinishedRun::read(folder)?;
    if run.sheets == crate::marks::sheets_version(folder)? {
        return Ok(None);
    }
    let store = Store::claim(folder, &origin)?;
    let records = run
        .enrolment
        .share(run.shard)
        .filter_map(|member| store.record(&member.id, &run.suite_hash));
    publish(&store, &run.suite(catalog, &origin)?, run.clone(), &records.collect::<Vec<_>>())
        .map(Some)
}

pub fn read_results(folder: &Path) -> Result<Results> {
    let path = folder.join(report::RESULTS);
    let results: Results = crate::files::read_json(&path)?;
    ensure!(results.format <= RESULTS_FORMAT, "{} was written by a newer grader", path.display());
    Ok(results)
}
