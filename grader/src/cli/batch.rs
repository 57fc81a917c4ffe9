//! The commands that run a class: `grader batch`, `merge` and `replay`.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Exit;
use super::args::{ClassGrading, Jobs, PendingPolicy, SuiteArg};
use super::course::AssignmentArg;
use super::streams::{Bar, show, tell};
use class::platform;
use class::report::terminal::{self, BAD, whole_run};
use class::roster::Shard;
use class::workflow::batch::{self, BatchOptions, Setting};
use courses::catalog;
use engine::suite::SuiteOverrides;
use model::{LateSettings, Outcome};

/// Grade a class
///
/// Run it again after an interruption, a resubmission, a change to the suite or some marking:
/// it redoes only what changed, and lists each score that moved. The folder remembers the roster,
/// the groups, the late rules and --with, until you give others or --forget them.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader batch dijkstras submissions.zip --out grades
  grader batch dijkstras submissions.zip --out grades --roster gradebook.csv --groups pairs.csv
  grader batch dijkstras submissions.zip --out grades --forget groups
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
    /// What each late day costs: points, or a share such as 10%; or "1% per hour", or "not accepted"
    #[arg(long, value_name = "COST")]
    penalty: Option<String>,
    /// How long after the deadline work is still on time
    #[arg(long, value_name = "MINUTES")]
    grace: Option<u32>,
    /// A CSV file with each student who has an extension, and their `days`, `hours` or `until`
    #[arg(long, value_name = "FILE")]
    extensions: Option<PathBuf>,
    /// Any other key of a suite's [late], such as slip_days=2 or max_penalty=50%
    #[arg(long, value_name = "KEY=VALUE", value_parser = engine::late::read_flag)]
    late: Vec<LateSettings>,
    /// Grade each git clone as of its last commit before the deadline
    #[arg(long)]
    last_commit: bool,
    /// Drop a setting that the folder remembers
    #[arg(long, value_name = "SETTING", value_delimiter = ',', ignore_case = true)]
    forget: Vec<Setting>,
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
    #[command(flatten)]
    grading: ClassGrading,
    #[command(flatten)]
    pending: PendingPolicy,
    /// List everything, however long
    #[arg(long, short)]
    verbose: bool,
}

impl Batch {
    pub fn run(self) -> Result<Exit> {
        self.jobs.apply()?;
        let batch = batch::Batch::open(
            catalog(),
            BatchOptions {
                overrides: SuiteOverrides {
                    deadline: self.deadline,
                    penalty: self.penalty,
                    grace: self.grace,
                    extensions: self.extensions.map(std::path::absolute).transpose()?,
                    last_commit: self.last_commit,
                    late: self.late.iter().fold(LateSettings::default(), |all, key| all.under(key)),
                    ..self.suite.overrides()
                },
                roster: self.roster,
                groups: self.groups,
                forget: self.forget,
                shard: self.shard,
                suite: self.suite.suite,
                class: Some(self.submissions),
                out: self.out.clone(),
                only: self.only,
                fresh: self.fresh,
                full_limits: self.full_limits,
                hunts: !self.grading.no_explain,
                allow_unsandboxed: self.grading.allow_unsandboxed,
                course: None,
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

/// Join the shards of a class, or markers' copies of its folder
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader merge shard-1 shard-2 shard-3 shard-4 --out grades
  grader merge copy-1 copy-2 --out grades")]
pub struct Merge {
    /// Every shard's folder, or any number of copies
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    /// The folder for the whole class
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    assignment: AssignmentArg,
    #[command(flatten)]
    pending: PendingPolicy,
}

impl Merge {
    pub fn run(self) -> Result<Exit> {
        let folders = self.shards.iter().map(|dir| self.assignment.folder(dir));
        let (folders, out) =
            (folders.collect::<Result<Vec<_>>>()?, self.assignment.folder(&self.out)?);
        let summary = batch::merge(catalog(), &folders, &out, &Bar::new())?;
        show(terminal::class(&summary, &out, terminal::Verbosity::Normal))?;
        Ok(self.pending.exit(&summary.results.submissions))
    }
}

/// Run one student's case from a batch again, with its whole input and output
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader replay grades ada wide-3x9
  grader replay grades ada 'Map shapes/random-1'")]
pub struct Replay {
    /// The folder that `batch` wrote, or a course's
    dir: PathBuf,
    #[command(flatten)]
    assignment: AssignmentArg,
    id: String,
    /// A case's name, or PART/NAME
    case: String,
}

impl Replay {
    pub fn run(self) -> Result<Exit> {
        let batch::Replay { result, case, recorded, warning } =
            batch::replay(catalog(), &self.assignment.folder(&self.dir)?, &self.id, &self.case)?;
        if let Some(warning) = warning {
            tell(format!("warning: {warning}"));
        }
        let mut screen = whole_run(&result, case.as_deref());
        let outcome = result.outcome;
        if let Some(recorded) = recorded
            && recorded.verdict != outcome.verdict()
        {
            screen.line(BAD, format!("the batch recorded {}", recorded.outcome()));
        }
        show(screen)?;
        Ok(if matches!(outcome, Outcome::Pending(_)) { Exit::Error } else { Exit::Ok })
    }
}
