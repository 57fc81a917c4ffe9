use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::common::{Bar, Exit, Jobs, SuiteArg, Tolerance, show};
use crate::grade::Grader;
use crate::report::terminal;
use crate::suite;
use crate::workflow::audit;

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
    tolerance: Tolerance,
    /// Name every case that catches each example, and count each case's catches
    #[arg(long, short)]
    verbose: bool,
}

impl Audit {
    pub fn run(self) -> Result<Exit> {
        self.jobs.apply()?;
        let suite = self.suite.load()?;
        let judges = suite.assignment().filter(|_| {
            !suite::has_examples(crate::courses::catalog(), &self.suite.suite).unwrap_or(true)
        });
        let borrowed = self.examples.or(judges.map(PathBuf::from));
        let mut examples = suite::examples(
            crate::courses::catalog(),
            borrowed.as_ref().unwrap_or(&self.suite.suite),
        )?;
        examples.retain(|example| {
            self.only.is_empty() || self.only.iter().any(|text| example.name.contains(text))
        });
        ensure!(!examples.is_empty(), "there is no such example");
        // Which parts an example loses holds only for the rubric that it came with.
        examples.iter_mut().filter(|_| borrowed.is_some()).for_each(|example| example.loses = None);
        let audit = audit::audit(&Grader::new(suite, [])?, &examples, self.hunt, &Bar::new());
        show(terminal::audit(&audit, self.verbose))?;
        let held = self.tolerance.status(audit.examples.iter().map(|example| &example.result));
        Ok(if audit.passes() { held } else { Exit::Failed })
    }
}
