use std::path::PathBuf;

use anyhow::Result;

use super::common::{Exit, show};
use crate::report::terminal::{BAD, GOOD, HEADING, QUIET, Screen};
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
    pub fn run(self) -> Result<Exit> {
        let batch::Replay { outcome, golden, recorded } =
            batch::replay(&self.dir, &self.id, &self.case)?;
        let (judgement, mut screen) = (outcome.judgement, Screen::default());
        if let Some((job, run)) = &outcome.trial {
            screen.line(QUIET, format!("$ {}", job.argv.join(" ")));
            let streams = [
                ("Input", &job.stdin),
                ("Golden output", &golden.unwrap_or_default()),
                ("Output", &run.stdout),
                ("Stderr", &run.stderr),
            ];
            for (title, bytes) in
                streams.into_iter().filter(|(title, bytes)| *title == "Output" || !bytes.is_empty())
            {
                screen.heading(HEADING, title);
                screen.block(0, &decode(bytes));
            }
            screen.heading(
                QUIET,
                format!("It used {} of CPU time and {}", seconds(run.cpu), size(run.peak_memory)),
            );
        }
        screen.heading(
            if judgement.verdict.is_failure() { BAD } else { GOOD },
            judgement.to_string(),
        );
        if let Some(recorded) = recorded.filter(|recorded| recorded.verdict != judgement.verdict) {
            screen.line(BAD, format!("the batch recorded {}", recorded.outcome()));
        }
        show(screen)?;
        Ok(if judgement.reason.is_some() { Exit::Error } else { Exit::Ok })
    }
}
