//! `grader batch`.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::args::{Jobs, SuiteArg};
use super::exit::{Exit, PendingPolicy};
use super::progress::Bar;
use super::streams::show;
use class::platform::{self, canvas};
use class::report::terminal;
use class::roster::Shard;
use class::workflow::batch::{self, BatchOptions};
use courses::catalog;
use engine::suite::SuiteOverrides;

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
    #[arg(help = format!("A folder or an archive of submissions, or a download from {}", platform::names()))]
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
    /// What each late day costs: points, a share of the maximum such as 10%, or "not accepted"
    #[arg(long, value_name = "COST")]
    penalty: Option<String>,
    /// How long after the deadline work is still on time
    #[arg(long, value_name = "MINUTES")]
    grace: Option<u32>,
    /// A CSV file with each student who has an extension, and their `days` or `until`
    #[arg(long, value_name = "FILE")]
    extensions: Option<PathBuf>,
    /// Grade each git clone as of its last commit before the deadline
    #[arg(long)]
    last_commit: bool,
    /// Grade only share K of N, for `grader merge` to join
    #[arg(long, value_name = "K/N", value_parser = parse_shard)]
    shard: Option<Shard>,
    #[command(flatten)]
    jobs: Jobs,
    /// Regrade this student, and leave the others as they are
    #[arg(long, value_name = "ID")]
    only: Vec<String>,
    /// Regrade everyone. Marks are kept
    #[arg(long)]
    fresh: bool,
    /// Give every case its full time limit, even one that cannot change the score
    #[arg(long)]
    full_limits: bool,
    /// Do not look for smallest failing inputs
    #[arg(long)]
    no_explain: bool,
    /// Grade even where students' code cannot be kept from your files
    #[arg(long)]
    allow_unsandboxed: bool,
    #[command(flatten)]
    pending: PendingPolicy,
    /// List everything, however long
    #[arg(long, short)]
    verbose: bool,
}

impl Batch {
    /// Runs the command.
    pub fn run(self) -> Result<Exit> {
        self.jobs.apply()?;
        let batch = batch::Batch::open(
            catalog(),
            BatchOptions {
                overrides: SuiteOverrides {
                    deadline: self.deadline,
                    platform_deadline: canvas::pulled::deadline(&self.submissions),
                    penalty: self.penalty,
                    grace: self.grace,
                    extensions: self.extensions.map(std::path::absolute).transpose()?,
                    last_commit: self.last_commit,
                    ..self.suite.overrides()
                },
                roster: self.roster,
                groups: self.groups,
                shard: self.shard,
                suite: self.suite.suite,
                class: self.submissions,
                out: self.out.clone(),
                only: self.only,
                fresh: self.fresh,
                full_limits: self.full_limits,
                hunts: !self.no_explain,
                allow_unsandboxed: self.allow_unsandboxed,
            },
        )?;
        let summary = batch.run(&Bar::new())?;
        show(terminal::class(&summary, &self.out, terminal::Verbosity::from_flag(self.verbose)))?;
        Ok(self.pending.exit(&summary.results.submissions))
    }
}

fn parse_shard(text: &str) -> Result<Shard> {
    if let Some((number, of)) = text.split_once('/')
        && let (Ok(number), Ok(of)) = (number.parse(), of.parse())
        && (1..=of).contains(&number)
    {
        return Ok(Shard { number, of });
    }
    bail!("expected K/N, with K from 1 to N")
}
