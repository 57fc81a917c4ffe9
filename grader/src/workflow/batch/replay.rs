//! Runs one of a student's cases again, from the sources that the batch kept.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use bytes::Bytes;

use super::store::{read_record, sources_path};
use super::{BatchManifest, read_results};
use crate::grade::{CheckResult, Grader, Runner};
use crate::model::{CaseResult, Contents, SubmissionResult};
use crate::problem::Catalog;
use crate::text::quote;
use crate::{intake, suite};

/// One case, run again.
pub struct Replay {
    pub result: CheckResult,
    pub golden: Option<Bytes>,
    /// What the batch found.
    pub recorded: Option<CaseResult>,
}

/// Runs the case called `case` on the work of the student `id`.
pub fn replay(catalog: &'static Catalog, folder: &Path, id: &str, case: &str) -> Result<Replay> {
    let manifest = BatchManifest::read(folder)?;
    let student = read_results(folder)?.submissions.into_iter().find(|result| result.id == id);
    let student =
        student.with_context(|| format!("{} has no student {}", folder.display(), quote(id)))?;
    let suite = suite::load(catalog, &manifest.suite, &manifest.overrides)?;
    let sources = sources_path(folder, author(folder, &student));
    let submission = intake::submission(&sources, &suite.build)?;
    let grader = Grader::new(catalog, suite, [manifest.class, folder.to_owned()])?;
    let (part, name) = grader.suite.find_check(case).map_err(|why| anyhow!(why))?;
    let mut tasks = grader.tasks().iter();
    let task = tasks.find(|task| grader.part_of(task).name == part.name && task.name == name);
    let task = task.expect("every check has a task");
    Ok(Replay {
        result: Runner::new(&grader, &submission).check(task, part.limits),
        golden: grader.case_of(task).and_then(Result::ok).map(|case| case.golden.clone()),
        recorded: student
            .cases
            .into_iter()
            .find(|case| case.part == part.name && case.name == name),
    })
}

/// The student if they submitted code, or else the first partner who did.
fn author<'a>(folder: &Path, student: &'a SubmissionResult) -> &'a str {
    for id in std::iter::once(&student.id).chain(&student.partners) {
        if read_record(folder, id).is_ok_and(|record| record.contents == Contents::Code) {
            return id;
        }
    }
    &student.id
}
