//! `grader replay`.

use std::path::PathBuf;

use anyhow::Result;

use super::exit::Exit;
use super::streams::{show, style_of, tell};
use crate::courses::catalog;
use crate::grade::ProgramRun;
use crate::model::Outcome;
use crate::report::terminal::{BAD, HEADING, QUIET, Screen};
use crate::text::{decode, seconds, size};
use crate::workflow::batch;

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
        let batch::Replay { result, golden, recorded, warning } =
            batch::replay(catalog(), &self.dir, &self.id, &self.case)?;
        if let Some(warning) = warning {
            tell(format!("warning: {warning}"));
        }
        let outcome = result.outcome;
        let mut screen = Screen::default();
        if let Some(run) = &result.run {
            show_run(&mut screen, run, &golden.unwrap_or_default());
        }
        screen.heading(style_of(&outcome), outcome.to_string());
        if let Some(recorded) = recorded
            && recorded.verdict != outcome.verdict()
        {
            screen.line(BAD, format!("the batch recorded {}", recorded.outcome()));
        }
        show(screen)?;
        Ok(if matches!(outcome, Outcome::Pending(_)) { Exit::Error } else { Exit::Ok })
    }
}

fn show_run(screen: &mut Screen, run: &ProgramRun, golden: &[u8]) {
    let ProgramRun { job, execution } = run;
    screen.line(QUIET, format!("$ {}", job.argv.join(" ")));
    show_if_any(screen, "Input", &job.stdin);
    show_if_any(screen, "Golden output", golden);
    screen.heading(HEADING, "Output");
    screen.block(0, &decode(&execution.stdout));
    show_if_any(screen, "Stderr", &execution.stderr);
    let memory = size(execution.peak_memory);
    screen.heading(QUIET, format!("It used {} of CPU time and {memory}", seconds(execution.cpu)));
}

fn show_if_any(screen: &mut Screen, title: &str, bytes: &[u8]) {
    if !bytes.is_empty() {
        screen.heading(HEADING, title);
        screen.block(0, &decode(bytes));
    }
}
