//! Runs one of a student's cases again, from the sources that the batch kept.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use bytes::Bytes;

use super::{BatchManifest, Store, read_results};
use crate::grade::{Attempt, CheckResult, Grader};
use crate::model::CaseResult;
use crate::text::quote;
use crate::{intake, suite};

pub struct Replay {
    pub outcome: CheckResult,
    pub golden: Option<Bytes>,
    /// What the batch found.
    pub recorded: Option<CaseResult>,
}

pub fn replay(folder: &Path, id: &str, case: &str) -> Result<Replay> {
    let (origin, results) = (BatchManifest::read(folder)?, read_results(folder)?);
    let result = results.submissions.into_iter().find(|result| result.id == id);
    let result =
        result.with_context(|| format!("{} has no student {}", folder.display(), quote(id)))?;
    let has_code = |id: &&String| Store::has_code(folder, id);
    let id =
        std::iter::once(&result.id).chain(&result.partners).find(has_code).unwrap_or(&result.id);
    let suite = suite::load(crate::courses::catalog(), &origin.suite, &origin.given)?;
    let submission = intake::submission(&Store::sources(folder, id), &suite.build)?;
    let grader = Grader::new(suite, [origin.class, folder.to_owned()])?;
    let (part, name) = grader.suite.find_check(case).map_err(|why| anyhow!(why))?;
    let (_, task) = grader
        .tasks()
        .find(|(it, task)| it.name == part.name && task.name == name)
        .expect("it was just found");
    Ok(Replay {
        outcome: Attempt::new(&grader, &submission).check(task, part.limits),
        golden: grader.standard(task).and_then(Result::ok).map(|standard| standard.golden.clone()),
        recorded: result.cases.into_iter().find(|case| case.part == part.name && case.name == name),
    })
}
