use anyhow::Result;

use super::common::{Bar, Exit, OneSubmission, Tolerance, emit_json, show};
use crate::explain::Hunt;
use crate::grade::Attempt;
use crate::model::CaseResult;
use crate::report::{self, terminal};
use crate::score;

/// Build, run and score one submission
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader test dijkstras                the work in this folder
  grader test prog5 hand-in.zip -v     an archive, with every case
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
    tolerance: Tolerance,
}

impl Test {
    pub fn run(self) -> Result<Exit> {
        let (grader, submission) = self.work.open()?;
        let attempt = Attempt::new(&grader, &submission);
        let mut record = grader.grade_aloud(&attempt, &Bar::new());
        if !self.no_explain {
            record.explanation = Bar::spin("hunting", || Hunt::default().after(&attempt, &record));
        }
        let result = score::unmarked(&grader.suite, &record);
        let shown = if self.show_hidden { result.clone() } else { report::without_hidden(&result) };
        if self.json {
            emit_json(&shown)?
        } else {
            show(terminal::submission(&shown, self.verbose, &self.work.save_command()))?
        }
        let counts = |case: &CaseResult| {
            case.verdict.is_failure() && (self.strict || !(case.advisory || case.bonus))
        };
        Ok(Exit::wrong_if(result.cases.iter().any(counts)).max(self.tolerance.status([&result])))
    }
}
