use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::common::{Exit, show};
use crate::grade::bless;
use crate::report::terminal::{PLAIN, Screen};
use crate::suite;
use crate::text::count;

/// Write a suite's golden files, from its reference program
#[derive(clap::Args)]
#[command(after_help = "Example:\n  grader bless my-suite")]
pub struct Bless {
    /// The suite's folder
    dir: PathBuf,
}

impl Bless {
    pub fn run(self) -> Result<Exit> {
        // A built-in suite cannot be written to, so here its name can only mean a folder.
        let dir = PathBuf::from(".").join(&self.dir);
        let name = self.dir.display();
        ensure!(
            dir.exists() || !suite::is_built_in(crate::courses::catalog(), &self.dir),
            "{name} is built in; `grader init {name} DIR` makes a copy to bless"
        );
        let inputs = bless::write_inputs(&suite::load_unblessed(crate::courses::catalog(), &dir)?)?;
        let suite = suite::load_unblessed(crate::courses::catalog(), &dir)?;
        let changed = bless::write_golden_files(&suite)?;
        let mut screen = Screen::default();
        changed.iter().for_each(|path| screen.line(PLAIN, format!("wrote {}", path.display())));
        screen.line(
            PLAIN,
            format!(
                "{} generated, {} changed",
                count(inputs, "input"),
                count(changed.len(), "golden file")
            ),
        );
        show(screen)?;
        Ok(Exit::Ok)
    }
}
