//! `grader replay`.

use std::path::PathBuf;

use anyhow::Result;

use super::exit::Exit;
use super::streams::{show, tell};
use class::report::terminal::{BAD, whole_run};
use class::workflow::batch;
use courses::catalog;
use model::Outcome;

/// Run one student's case from a batch again, with its whole input and output
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader replay grades ada wide-3x9
  grader replay grades ada 'Map shapes/random-1'")]
pub struct Replay {
    /// The batch's folder
    dir: PathBuf,
    id: String,
    /// A case's name, or PART/NAME
    case: String,
}

impl Replay {
    /// Runs the command.
    pub fn run(self) -> Result<Exit> {
        let batch::Replay { result, case, recorded, warning } =
            batch::replay(catalog(), &self.dir, &self.id, &self.case)?;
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
