//! `grader run`.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::args::OneSubmission;
use super::exit::Exit;
use super::streams::{read, show, style_of};
use crate::grade::{CheckResult, Grader, ProgramRun, Runner};
use crate::model::Outcome;
use crate::report::terminal::Screen;
use crate::text::decode;
use crate::workflow::single;

/// Build a submission, run it on one input, and judge what it prints
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader run hexastar . < failing.in
  grader run prog5 submission.zip --input maze1.in -- astar")]
pub struct Run {
    #[command(flatten)]
    work: OneSubmission,
    /// The input; - for stdin
    #[arg(long, value_name = "FILE", default_value = "-")]
    input: PathBuf,
    /// The case's arguments
    #[arg(last = true)]
    args: Vec<String>,
}

impl Run {
    /// Runs the command.
    pub fn run(self) -> Result<Exit> {
        let (grader, submission) = self.work.open()?;
        let Grader { suite, problem, .. } = &grader;
        let case = single::case(suite, problem, &self.input, read(&self.input)?, self.args)?;
        let result = Runner::new(&grader, &submission).run_case(&case, suite.limits);
        let CheckResult { outcome, run, .. } = result.unwrap_or_else(CheckResult::without_run);
        if let Outcome::Pending(pending) = outcome {
            bail!("{pending}");
        }
        let mut screen = Screen::default();
        if let Some(ProgramRun { execution, .. }) = &run {
            screen.block(0, &decode(&execution.stderr));
            screen.block(0, &problem.readable(&case.input, &execution.stdout).unwrap_or_default());
        }
        screen.heading(style_of(&outcome), outcome.to_string());
        show(screen)?;
        Ok(Exit::failed_if(outcome.is_failure()))
    }
}
