//! `grader bless`.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::exit::Exit;
use super::streams::{show, tell};
use class::report::terminal::{PLAIN, Screen};
use class::workflow::bless::{Blessed, bless};
use courses::catalog;
use engine::suite;
use model::text::count;

/// Write a suite's golden files, from its reference program
#[derive(clap::Args)]
#[command(after_help = "Example:\n  grader bless my-suite")]
pub struct Bless {
    /// The suite's folder
    dir: PathBuf,
}

impl Bless {
    /// Runs the command.
    pub fn run(self) -> Result<Exit> {
        // A built-in suite cannot be written to, so here its name can only mean a folder.
        let dir = PathBuf::from(".").join(&self.dir);
        let name = self.dir.display();
        ensure!(
            dir.exists() || !suite::is_built_in(catalog(), &self.dir),
            "{name} is built in; `grader init {name} DIR` makes a copy to bless"
        );
        let Blessed { inputs, changes, warnings } = bless(catalog(), &dir)?;
        for warning in warnings {
            tell(format!("warning: {}", warning.trim_end()));
        }
        let mut screen = Screen::default();
        for change in &changes {
            screen.line(PLAIN, change);
        }
        let changed = count(changes.len(), "golden file");
        screen.line(PLAIN, format!("{} generated, {changed} changed", count(inputs, "input")));
        show(screen)?;
        Ok(Exit::Ok)
    }
}
