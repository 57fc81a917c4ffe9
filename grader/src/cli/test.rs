//! `grader test`.

use anyhow::Result;

use super::Exit;
use super::args::{OneSubmission, PendingPolicy};
use super::streams::{Bar, emit_json, show, tell};
use class::report::terminal::{self, Screen, StaffNotes, Verbosity};
use class::report::view::{StudentView, result_for_students};
use class::workflow::pipeline::{HuntPlan, Pipeline};
use model::{CaseResult, Repair, SubmissionResult};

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
    /// Give every case its full time limit, even one that cannot change the score
    #[arg(long)]
    full_limits: bool,
    /// Do not look for failing inputs, or the lines behind them
    #[arg(long)]
    no_explain: bool,
    /// Show what is for the staff: hidden cases, flags, and the edit that repairs the program
    #[arg(long)]
    show_hidden: bool,
    #[command(flatten)]
    pending: PendingPolicy,
}

impl Test {
    pub fn run(self) -> Result<Exit> {
        let (mut grader, submission) = self.work.open()?;
        grader.has_full_limits = self.full_limits;
        let pipeline = Pipeline::new(grader);
        let plan = if self.no_explain { HuntPlan::Nowhere } else { HuntPlan::FailedParts };
        let id = submission.id.clone();
        let record = pipeline.run(&id, || submission, plan, &Bar::new());
        if record.hunt_failure().is_some() {
            tell("warning: the hunt for a smallest failing input failed; --show-hidden says why");
        }
        let result = pipeline.score(&record);
        if self.json {
            emit_json(&self.json_report(&result))?;
        } else {
            show(self.terminal_report(&result))?;
        }
        let has_failed = result.cases.iter().any(|case| self.counts_as_failure(case))
            || !result.deductions.is_empty();
        if !has_failed && !self.json && pipeline.grader.is_a_kit {
            tell(format!(
                "No case fails. `grader hunt {}` tries more inputs.",
                pipeline.grader.suite_argument
            ));
        }
        Ok(Exit::failed_if(has_failed).max(self.pending.exit([&result])))
    }

    /// The JSON has the same fields as a submission in `results.json`, those for staff included.
    fn json_report(&self, result: &SubmissionResult) -> SubmissionResult {
        if self.show_hidden { result.clone() } else { result_for_students(result) }
    }

    fn terminal_report(&self, result: &SubmissionResult) -> Screen {
        let mut staff = StaffNotes { flags: &[], evidence: &result.evidence };
        let mut flags = result.flags.clone();
        flags.extend(result.repair.as_ref().map(Repair::to_string));
        let view = if self.show_hidden {
            staff.flags = &flags;
            StudentView::showing_hidden_cases(result)
        } else {
            StudentView::new(result)
        };
        let verbosity = Verbosity::from_flag(self.verbose);
        terminal::submission(&view, &staff, verbosity, &self.work.save_command())
    }

    fn counts_as_failure(&self, case: &CaseResult) -> bool {
        let is_optional = case.advisory || case.bonus;
        case.verdict.is_failure() && (self.strict || !is_optional)
    }
}
