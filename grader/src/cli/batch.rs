use std::path::PathBuf;

use anyhow::Result;

use super::common::{Bar, Exit, Jobs, SuiteArg, Tolerance, show};
use crate::model::Shard;
use crate::report::terminal;
use crate::suite::SuiteOverrides;
use crate::workflow::batch::{self, BatchOptions};

/// Grade a class
///
/// Run it again after an interruption, a resubmission, a change to the suite or some marking:
/// it redoes only what changed, and lists each score that moved.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader batch dijkstras submissions.zip --out grades
  grader batch dijkstras submissions.zip --out grades --roster gradebook.csv --groups pairs.csv
  grader batch dijkstras submissions.zip --out grades --only ada")]
pub struct Batch {
    #[command(flatten)]
    suite: SuiteArg,
    /// A folder or an archive of hand-ins, or a download from Canvas, Moodle, Gradescope or Blackboard
    submissions: PathBuf,
    /// The folder for grades, marks and feedback
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The gradebook export or grading worksheet, for names and for who handed in nothing
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// A CSV file with a row for each pair or group
    #[arg(long, value_name = "FILE")]
    groups: Option<PathBuf>,
    /// Replaces the suite's deadline, as in "2026-03-01 23:59 America/New_York"
    #[arg(long, value_name = "TIME")]
    deadline: Option<String>,
    /// Grade only share K of N, for `grader merge` to join
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    jobs: Jobs,
    /// Regrade this student, and leave the others as they are
    #[arg(long, value_name = "ID")]
    only: Vec<String>,
    /// Regrade everyone. Marks are kept
    #[arg(long)]
    fresh: bool,
    /// Do not look for smallest failing inputs
    #[arg(long)]
    no_explain: bool,
    /// Grade even where students' code cannot be kept from your files
    #[arg(long)]
    allow_unsandboxed: bool,
    #[command(flatten)]
    tolerance: Tolerance,
    /// List everything, however long
    #[arg(long, short)]
    verbose: bool,
}

impl Batch {
    pub fn run(self) -> Result<Exit> {
        self.jobs.apply()?;
        let batch = batch::Batch::open(BatchOptions {
            given: SuiteOverrides { deadline: self.deadline, ..self.suite.given() },
            roster: self.roster,
            groups: self.groups,
            shard: self.shard,
            suite: self.suite.suite,
            class: self.submissions,
            out: self.out.clone(),
            only: self.only,
            fresh: self.fresh,
            explains: !self.no_explain,
            allow_unsandboxed: self.allow_unsandboxed,
        })?;
        let summary = batch.grade(&Bar::new())?;
        show(terminal::class(&summary, &self.out, self.verbose))?;
        Ok(self.tolerance.status(&summary.results.submissions))
    }
}
