//! `grader audit`.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::args::{Jobs, SuiteArg};
use super::exit::{Exit, PendingPolicy};
use super::progress::Bar;
use super::streams::show;
use crate::courses::catalog;
use crate::grade::Grader;
use crate::model::{Example, Suite};
use crate::report::terminal;
use crate::suite;
use crate::workflow::audit::{Depth, audit};
use crate::workflow::pipeline::Pipeline;

/// Run a suite on its example submissions: does it tell right from wrong?
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader audit my-suite
  grader audit dijkstras --only wrong-charges --verbose")]
pub struct Audit {
    #[command(flatten)]
    suite: SuiteArg,
    /// Use another suite's examples [default: its own, or else its judge's]
    #[arg(long, value_name = "SUITE")]
    examples: Option<PathBuf>,
    /// Run only the examples whose names hold this text
    #[arg(long, value_name = "TEXT")]
    only: Vec<String>,
    /// Also hunt in each example, and check the name that its mistake is given
    #[arg(long)]
    hunt: bool,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    pending: PendingPolicy,
    /// Name every case that catches each example, and count each case's catches
    #[arg(long, short)]
    verbose: bool,
}

impl Audit {
    /// Runs the command.
    pub fn run(self) -> Result<Exit> {
        self.jobs.apply()?;
        let suite = self.suite.load()?;
        let examples = self.chosen_examples(&suite)?;
        let pipeline = Pipeline::new(Grader::new(catalog(), suite, [])?);
        let depth = if self.hunt { Depth::ScoresAndHunts } else { Depth::Scores };
        let audit = audit(&pipeline, &examples, depth, &Bar::new());
        show(terminal::audit(&audit, terminal::Verbosity::from_flag(self.verbose)))?;
        if audit.has_failed() {
            return Ok(Exit::Failed);
        }
        Ok(self.pending.exit(audit.examples.iter().map(|example| &example.result)))
    }

    fn chosen_examples(&self, suite: &Suite) -> Result<Vec<Example>> {
        let own = &self.suite.suite;
        let mut lender = self.examples.clone();
        if lender.is_none() && !suite::has_examples(catalog(), own)? {
            lender = suite.assignment().map(PathBuf::from);
        }
        let mut examples = suite::examples(catalog(), lender.as_ref().unwrap_or(own))?;
        if !self.only.is_empty() {
            examples.retain(|example| self.only.iter().any(|text| example.name.contains(text)));
        }
        ensure!(!examples.is_empty(), "there is no such example");
        if lender.is_some() {
            // The parts that an example loses are those of the suite that it came with.
            for example in &mut examples {
                example.loses = None;
            }
        }
        Ok(examples)
    }
}
