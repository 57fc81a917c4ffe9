//! From records and the markers' sheets to results and reports. It runs nobody's code.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{BatchManifest, Store, moves};
use crate::marks::Marks;
use crate::model::{
    Enrolment, RESULTS_FORMAT, Record, Results, Shard, Suite, Summary, fingerprint,
};
use crate::score::{self};
use crate::{report, suite};

/// What a run that graded everyone leaves behind, so that scoring can be done again without it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    /// Fingerprint of the suite.
    pub edition: String,
    pub sandbox: Vec<String>,
    pub register: Enrolment,
    pub shard: Option<Shard>,
    /// Fingerprint of the sheets that the results took in.
    pub sheets: String,
}

impl Run {
    /// The suite, which must be as it was.
    pub fn suite(&self, origin: &BatchManifest) -> Result<Suite> {
        let suite = suite::load(crate::courses::catalog(), &origin.suite, &origin.given)?;
        ensure!(
            suite::hash(&suite) == self.edition,
            "the suite has changed since the class was graded: run `grader batch` again"
        );
        Ok(suite)
    }
}

pub fn publish(store: &Store, suite: &Suite, mut run: Run, records: &[Record]) -> Result<Summary> {
    let (folder, register) = (store.root(), &run.register);
    let score = || {
        let marks = Marks::read(folder, suite, &store.ids()?)?;
        anyhow::Ok((score::class(suite, register, records, &marks)?, marks))
    };
    let (submissions, marks) = score()
        .context("everyone is graded and saved, but the marks need mending before a rerun")?;
    let results = Results {
        format: RESULTS_FORMAT,
        assignment: suite.name.clone(),
        suite: run.edition.clone(),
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
    let warnings = [&register.warnings[..], &marks.warnings].concat();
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
pub fn refresh(folder: &Path) -> Result<Option<Summary>> {
    let Ok(origin) = BatchManifest::read(folder) else { return Ok(None) };
    let run = Store::run(folder)?;
    if run.sheets == crate::marks::sheets_version(folder)? {
        return Ok(None);
    }
    let store = Store::claim(folder, &origin)?;
    let records =
        run.register.share(run.shard).filter_map(|member| store.record(&member.id, &run.edition));
    publish(&store, &run.suite(&origin)?, run.clone(), &records.collect::<Vec<_>>()).map(Some)
}

pub fn read_results(folder: &Path) -> Result<Results> {
    let path = folder.join(report::RESULTS);
    let results: Results = crate::files::read_json(&path)?;
    ensure!(results.format <= RESULTS_FORMAT, "{} was written by a newer grader", path.display());
    Ok(results)
}
