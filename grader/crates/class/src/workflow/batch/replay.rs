//! Runs one of a student's cases again, from the sources that the batch kept.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::migrate::format_1;
use super::refresh::SUITE_CHANGED;
use super::store::sources_path;
use super::{BatchManifest, FinishedRun, read_results};
use engine::grade::{Grader, Runner};
use engine::judge::PreparedCase;
use engine::problem::Catalog;
use engine::{intake, suite};
use model::text::quote;
use model::{CaseResult, CheckResult, Suite};

/// One case, run again.
pub struct Replay {
    pub result: CheckResult,
    pub case: Option<Arc<PreparedCase>>,
    /// What the batch found.
    pub recorded: Option<CaseResult>,
    /// Why the two may differ.
    pub warning: Option<&'static str>,
}

/// Runs the case called `case` on the work of the student `id`.
pub fn replay(catalog: &'static Catalog, folder: &Path, id: &str, case: &str) -> Result<Replay> {
    let manifest = BatchManifest::read(folder)?;
    let student = read_results(folder)?.submissions.into_iter().find(|result| result.id == id);
    let student =
        student.with_context(|| format!("{} has no student {}", folder.display(), quote(id)))?;
    let suite = suite::load(catalog, &manifest.suite, &manifest.overrides)?;
    // A batch that is running, or was interrupted, has no finished run. Its results still replay.
    let run = FinishedRun::read(folder).ok();
    let warning = match &run {
        Some(run) => warning(run, &suite)?,
        None => Some("the last batch did not finish, so the sources may be newer than the grades"),
    };
    let author = run.and_then(|mut run| run.authors.remove(id));
    let sources =
        sources_path(folder, &author.unwrap_or_else(|| format_1::author(folder, &student)));
    let submission = intake::submission(&sources, &suite.build)?;
    let grader = Grader::new(catalog, suite, manifest.secrets(folder))?;
    let task = grader.find_task(case)?;
    let part = grader.part_of(task);
    let mut recorded = student.cases.into_iter();
    Ok(Replay {
        warning,
        result: Runner::new(&grader, &submission).check(task, part.limits),
        case: grader.case_of(task).and_then(Result::ok),
        recorded: recorded.find(|case| case.part == part.name && case.name == task.name),
    })
}

/// Why the case may end differently than it did in the batch.
fn warning(run: &FinishedRun, suite: &Suite) -> Result<Option<&'static str>> {
    if run.is_from_another_release()? {
        Ok(Some(
            "another release of the grader graded this class, and the case is run as this \
             release has it",
        ))
    } else if suite::hash(suite) != run.suite_hash {
        Ok(Some(SUITE_CHANGED))
    } else {
        Ok(None)
    }
}
