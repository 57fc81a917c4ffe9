//! `grader similar`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::Exit;
use super::args::Jobs;
use super::streams::{emit_json, show};
use class::report::similar as words;
use class::report::terminal::{HEADING, PLAIN, QUIET, Screen};
use class::workflow::similar::{self, SIMILAR, SimilarOptions};
use courses::catalog;
use model::SimilarityReport;
use model::text::count;

/// How many pairs the terminal shows.
const SHOWN: usize = 10;

/// Find the submissions in a graded class that are most alike
///
/// It writes pages for the staff, with the evidence. It changes no score, and sends nothing anywhere.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader similar grades
  grader similar grades --against last-year/grades --against found-online/ --base lecture.c")]
pub struct Similar {
    /// The folder that `batch` or `merge` wrote
    dir: PathBuf,
    /// Also compare the class with this batch's folder, or this folder or archive of submissions
    #[arg(long, value_name = "PATH", num_args = 1..)]
    against: Vec<PathBuf>,
    /// Leave out the code in this file or folder, which anyone may have
    #[arg(long, value_name = "PATH", num_args = 1..)]
    base: Vec<PathBuf>,
    /// Print every pair's score as JSON, the likeliest first
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    jobs: Jobs,
}

impl Similar {
    pub fn run(self) -> Result<Exit> {
        self.jobs.apply()?;
        let options = SimilarOptions { against: self.against, base: self.base };
        let (report, pairs) = similar::compare(catalog(), &self.dir, &options)?;
        if self.json {
            emit_json(&json!({
                "pairs": pairs,
                "listed": report.listed.len(),
                "too_small": report.is_too_small,
                "left_out": report.left_out,
            }))?;
        } else {
            show(summary(&report, &self.dir))?;
        }
        Ok(Exit::Ok)
    }
}

fn summary(report: &SimilarityReport, folder: &Path) -> Screen {
    let mut screen = Screen::default();
    let pairs = report.listed.iter().take(SHOWN);
    screen.table(
        pairs.map(|it| (PLAIN, vec![format!("{:.2}", it.score), it.a.clone(), it.b.clone()])),
    );
    screen.gap();
    for sentence in words::left_out(report, 3) {
        screen.line(QUIET, sentence);
    }
    let to_read = count(report.listed.len(), "pair");
    screen.heading(HEADING, format!("{}: {to_read} to read", count(report.compared, "submission")));
    screen.line(PLAIN, if report.is_too_small { words::TOO_SMALL } else { words::NOT_PROOF });
    screen.line(PLAIN, format!("See {}.", folder.join(SIMILAR).join("index.html").display()));
    screen
}
