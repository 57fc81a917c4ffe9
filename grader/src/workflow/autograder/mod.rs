//! Grading on Gradescope: the zip to upload, and what runs inside it.

mod bundle;

use std::fs;
use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::explain::Hunt;
use crate::files::write_whole;
use crate::grade::{Attempt, Grader};
use crate::marks::Marks;
use crate::model::{Layer, PendingReason};
use crate::platform::gradescope::upload as gradescope;
use crate::score::{self};
use crate::suite;
pub use bundle::bundle;

const SUITE: &str = "suite";

/// Grades `submission/` into `results/results.json`. On a fault of ours it leaves no such file,
/// which Gradescope reports as the autograder's failure, and not as a zero.
pub fn run(root: &Path) -> Result<()> {
    let results = root.join("results/results.json");
    if results.exists() {
        fs::remove_file(&results)?;
    }
    let suite = suite::load(
        crate::courses::catalog(),
        &root.join("source").join(SUITE),
        &suite::SuiteOverrides::default(),
    )?;
    let mut class = crate::platform::gradescope::download::autograder_class(
        &root.join("submission"),
        &root.join("submission_metadata.json"),
    )?;
    let register = crate::roster::enrol(&mut class, None, None, &suite.late)?;
    let grader = Grader::new(suite, [root.to_owned()])?;
    ensure!(
        grader.sandbox.confines_files() || grader.sandbox.layers().contains(&Layer::User),
        "there is no sandbox here, and no root to give up, so a submission could read the suite"
    );
    let submissions = class.entries.iter().map(|entry| entry.load(&grader.suite.build));
    let submissions: Vec<_> = submissions.collect();
    let grade = |submission| {
        let attempt = Attempt::new(&grader, submission);
        let mut record = grader.grade(&attempt, None);
        record.explanation = Hunt::default().after(&attempt, &record);
        record
    };
    let records: Vec<_> = submissions.iter().map(grade).collect();
    // Partners share one result.
    let result = &score::class(&grader.suite, &register, &records, &Marks::default())?[0];
    let mut cases = records.iter().flat_map(|record| &record.cases).map(|case| &case.result);
    if let Some(case) =
        cases.find(|case| case.reason.is_some_and(|reason| reason != PendingReason::Manual))
    {
        bail!("{}/{} could not be graded: {}", case.part, case.name, case.message);
    }
    let mut result = result.clone();
    result.notes.retain(|note| note != score::PARTNERS_CODE);
    write_whole(&results, serde_json::to_string_pretty(&gradescope::submission(&result))?)
}
