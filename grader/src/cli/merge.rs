//! `grader merge`.

use std::path::PathBuf;

use anyhow::Result;

use super::exit::{Exit, PendingPolicy};
use super::progress::Bar;
use super::streams::show;
use class::report::terminal;
use class::workflow::batch;
use courses::catalog;

/// Join the results of `batch --shard K/N`
#[derive(clap::Args)]
#[command(after_help = "Example:
  grader merge shard-1 shard-2 shard-3 shard-4 --out grades")]
pub struct Merge {
    /// Every shard's folder
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    /// The folder for the whole class
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    pending: PendingPolicy,
}

impl Merge {
    /// Runs the command.
    pub fn run(self) -> Result<Exit> {
        let summary = batch::merge(catalog(), &self.shards, &self.out, &Bar::new())?;
        show(terminal::class(&summary, &self.out, terminal::Verbosity::Normal))?;
        Ok(self.pending.exit(&summary.results.submissions))
    }
}
