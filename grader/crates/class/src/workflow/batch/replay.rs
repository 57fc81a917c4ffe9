//! Runs one of a student's cases again, from the work and the suite that the store has.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::GradedClass;
use engine::grade::Grader;
use engine::judge::PreparedCase;
use engine::problem::Catalog;
use model::text::quote;
use model::{CaseResult, CheckResult};

/// One case, run again.
pub struct Replay {
    pub result: CheckResult,
    pub case: Option<Arc<PreparedCase>>,
    /// What the batch found.
    pub recorded: Option<CaseResult>,
    /// Why the two may differ.
    pub warning: Option<&'static str>,
}

/// Runs the case called `case` on the code that counts for the student `id`.
pub fn replay(catalog: &'static Catalog, folder: &Path, id: &str, case: &str) -> Result<Replay> {
    let class = GradedClass::open(catalog, folder)?;
    let mut scores = class.score_group(class.member(id)?, &class.ledger()?.board)?;
    let work = scores.graded.take().with_context(|| format!("{} has no code to run", quote(id)))?;
    let grader = Grader::new(catalog, class.suite()?.clone(), class.settings.secrets())?;
    let task = grader.find_task(case)?;
    let part = &grader.part_of(task).name;
    let recorded = scores
        .results
        .remove(0)
        .cases
        .into_iter()
        .find(|it| it.part == *part && it.name == task.name);
    let warning = class.run.is_from_another_release()?.then_some(
        "another release of the grader graded this class, and the case is run as this release has it",
    );
    let (result, case) = class.run_check(&grader, &work, case)?;
    Ok(Replay { result, case, recorded, warning })
}
