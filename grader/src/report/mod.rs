//! Results as people and other programs read them.

mod grades;
pub mod html;
pub mod notices;
mod overview;
pub mod results;
pub mod rubric;
pub mod svg;
pub mod terminal;

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use crate::files::{write_derived, write_whole};
use crate::model::{Results, SubmissionResult, Tree};

pub const RESULTS: &str = "results.json";
pub const FEEDBACK: &str = "feedback";
pub const CODE: &str = "code";
const GRADES: &str = "grades.csv";
const INDEX: &str = "index.html";

/// What is replaced in a batch's folder.
pub const WRITTEN: [&str; 5] = [RESULTS, GRADES, INDEX, FEEDBACK, CODE];

pub fn write_all(folder: &Path, results: &Results) -> Result<()> {
    write_whole(&folder.join(RESULTS), serde_json::to_string_pretty(results)? + "\n")?;
    write_whole(&folder.join(GRADES), grades::table(results))?;
    results.submissions.par_iter().try_for_each(|result| {
        write_derived(
            &folder.join(FEEDBACK).join(page(&result.id)),
            html::feedback(&results.assignment, result)?,
        )
    })?;
    write_derived(&folder.join(INDEX), html::index(results)?)
}

pub fn write_code_page(folder: &Path, id: &str, files: &Tree) -> Result<()> {
    write_derived(&folder.join(CODE).join(page(id)), html::code(id, files)?)
}

fn page(id: &str) -> String {
    format!("{id}.html")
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
