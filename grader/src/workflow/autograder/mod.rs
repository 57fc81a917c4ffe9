//! Grading on Gradescope: the zip to upload, and what runs inside it.

mod bundle;

use std::fs;
use std::path::Path;

use anyhow::{Result, bail, ensure};
pub use bundle::bundle;

use super::pipeline::{HuntPlan, Pipeline};
use crate::files::write_whole;
use crate::grade::Grader;
use crate::model::{
    Layer, Marks, NoProgress, Notice, Outcome, PendingReason, Record, Rubric, ScoreNotice,
};
use crate::platform::gradescope::download::autograder_class;
use crate::platform::gradescope::upload;
use crate::problem::Catalog;
use crate::score::AuthorRule;
use crate::suite::SuiteOverrides;
use crate::{report, roster, score, suite};

/// The suite's folder inside the bundle.
const SUITE: &str = "suite";

/// Grades `submission/` into `results/results.json`.
///
/// On a fault of ours it leaves no such file. Gradescope then reports that the autograder failed,
/// and gives no score.
pub fn run(catalog: &'static Catalog, root: &Path) -> Result<()> {
    let results_file = root.join("results/results.json");
    if results_file.exists() {
        fs::remove_file(&results_file)?;
    }
    let suite = suite::load(catalog, &root.join("source").join(SUITE), &SuiteOverrides::default())?;
    let mut class =
        autograder_class(&root.join("submission"), &root.join("submission_metadata.json"))?;
    let enrolment = roster::enrol(&mut class, None, None, &suite.late)?;
    let pipeline = Pipeline::new(Grader::new(catalog, suite, [root.to_owned()])?);
    let Grader { sandbox, suite, .. } = &pipeline.grader;
    ensure!(
        sandbox.confines_files() || sandbox.layers().contains(&Layer::User),
        "there is no sandbox here, and no root to give up, so a submission could read the suite"
    );
    let mut records = Vec::new();
    for entry in &class.entries {
        let plan = HuntPlan::FailedParts;
        let record = pipeline.run(&entry.id, || entry.load(&suite.build), plan, &NoProgress);
        check_graded(&record)?;
        records.push(record);
    }
    let mut grades = score::class(
        &Rubric::from(suite),
        &enrolment,
        &records,
        &Marks::default(),
        AuthorRule::AfterPenalty,
    )?;
    // Partners share one result, so it does not say that the code is a partner's.
    let mut grade = grades.remove(0);
    grade.notices.retain(|notice| *notice != Notice::Score(ScoreNotice::PartnersCode));
    let result = report::results::submission(grade);
    write_whole(&results_file, serde_json::to_string_pretty(&upload::submission(&result))?)
}

/// Fails if a check is pending for any reason but that a person must mark it.
fn check_graded(record: &Record) -> Result<()> {
    for case in &record.cases {
        if let Outcome::Pending(pending) = &case.outcome
            && pending.reason != PendingReason::Manual
        {
            bail!("{}/{} could not be graded: {pending}", case.part, case.name);
        }
    }
    Ok(())
}
