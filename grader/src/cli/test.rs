//! `grader test`.

use anyhow::Result;

use super::args::OneSubmission;
use super::exit::{Exit, PendingPolicy};
use super::progress::Bar;
use super::streams::{emit_json, show};
use crate::model::CaseResult;
use crate::report::{self, terminal};
use crate::workflow::pipeline::{HuntPlan, Pipeline};

/// Build, run and score one submission
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader test dijkstras                the work in this folder
  grader test prog5 submission.zip -v     an archive, with every case
  grader test dijkstras ./dijkstras    a program that is already built")]
pub struct Test {
    #[command(flatten)]
    work: OneSubmission,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Show every case, and the build log
    #[arg(long, short)]
    verbose: bool,
    /// Exit 1 when a bonus or advisory case fails, too
    #[arg(long)]
    strict: bool,
    /// Do not look for a smallest failing input
    #[arg(long)]
    no_explain: bool,
    /// Show the names and messages of hidden cases
    #[arg(long)]
    show_hidden: bool,
    #[command(flatten)]
    pending: PendingPolicy,
}

impl Test {
    /// Runs the command.
    pub fn run(self) -> Result<Exit> {
        let (grader, submission) = self.work.open()?;
        let pipeline = Pipeline::new(grader);
        let plan = if self.no_explain { HuntPlan::Nowhere } else { HuntPlan::FailedParts };
        let id = submission.id.clone();
        let result = pipeline.score(&pipeline.run(&id, || submission, plan, &Bar::new()));
        let shown = if self.show_hidden { result.clone() } else { report::without_hidden(&result) };
        if self.json {
            emit_json(&shown)?;
        } else {
            show(terminal::submission(&shown, self.verbose, &self.work.save_command()))?;
        }
        let has_failed = result.cases.iter().any(|case| self.counts_as_failure(case));
        Ok(Exit::failed_if(has_failed).max(self.pending.exit([&result])))
    }

    fn counts_as_failure(&self, case: &CaseResult) -> bool {
        let is_optional = case.advisory || case.bonus;
        case.verdict.is_failure() && (self.strict || !is_optional)
    }
}
