//! Results as people and other programs read them.

mod grades;
pub mod svg;
pub mod terminal;

use std::path::Path;

use anyhow::Result;

use crate::files::write_whole;
use crate::model::{Results, SubmissionResult};

pub const RESULTS: &str = "results.json";
pub const FEEDBACK: &str = "feedback";
const GRADES: &str = "grades.csv";
const INDEX: &str = "index.html";

/// What [`write_all`] replaces.
pub const WRITTEN: [&str; 4] = [RESULTS, GRADES, INDEX, FEEDBACK];

pub fn write_all(folder: &Path, results: &Results) -> Result<()> {
    write_whole(&folder.join(RESULTS), serde_json::to_string_pretty(results)? + "\n")?;
    write_whole(&folder.join(GRADES), grades::table(results))
}

/// A hidden case keeps its verdict and nothing else.
pub fn without_hidden(result: &SubmissionResult) -> SubmissionResult {
    let mut shown = result.clone();
    for (number, case) in (1..).zip(shown.cases.iter_mut().filter(|case| case.hidden)) {
        case.name = format!("hidden case {number}");
        case.voided = case.voided.take().map(|_| String::new());
        [&mut case.message, &mut case.diff, &mut case.stderr].into_iter().for_each(String::clear);
    }
    shown
}
