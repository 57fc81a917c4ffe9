use std::path::PathBuf;

use anyhow::Result;

use super::common::{Status, tell};
use crate::suite;

/// Write an editable copy of a suite
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader init dijkstras next-term
  grader init custom my-suite
  grader init dijkstras class --examples")]
pub struct Init {
    /// A built-in suite, a suite's folder, or `custom` for a blank one
    suite: PathBuf,
    /// A new folder
    dir: PathBuf,
    /// Write only the example submissions, as a class to try `batch` on
    #[arg(long)]
    examples: bool,
}

impl Init {
    pub fn run(self) -> Result<Status> {
        let dir = self.dir.display();
        if self.examples {
            suite::write_examples(&self.suite, &self.dir)?;
            tell(format!(
                "Wrote a class. Grade it with `grader batch {} {dir} --out grades`.",
                self.suite.display()
            ));
        } else {
            suite::init(&self.suite, &self.dir)?;
            tell(format!(
                "Edit {dir}/assignment.toml and the cases, then run `grader bless {dir}` and `grader audit {dir}`."
            ));
        }
        Ok(Status::Well)
    }
}
