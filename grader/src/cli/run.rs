use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::common::{Exit, OneSubmission, read, show};
use crate::grade::{Attempt, single};
use crate::report::terminal::{BAD, GOOD, Screen};
use crate::text::decode;

/// Build a submission, run it on one input, and judge what it prints
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader run hexastar . < failing.in
  grader run prog5 hand-in.zip --input maze1.in -- astar")]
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
    pub fn run(self) -> Result<Exit> {
        let (grader, submission) = self.work.open()?;
        let standard =
            single::standard(&grader.suite, Path::new(&self.input), read(&self.input)?, self.args)?;
        let outcome = Attempt::new(&grader, &submission)
            .try_input(&standard, grader.suite.limits)
            .unwrap_or_else(Into::into);
        let (judgement, mut screen) = (outcome.judgement, Screen::default());
        if judgement.reason.is_some() {
            bail!("{}", judgement.message);
        }
        if let Some((_, run)) = &outcome.trial {
            screen.block(0, &decode(&run.stderr));
            screen.block(0, &standard.readable(&run.stdout).unwrap_or_default());
        }
        screen.heading(
            if judgement.verdict.is_failure() { BAD } else { GOOD },
            judgement.to_string(),
        );
        show(screen)?;
        Ok(Exit::wrong_if(judgement.verdict.is_failure()))
    }
}
