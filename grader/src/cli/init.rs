//! `grader init`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::args::parse_supply;
use super::exit::Exit;
use super::progress::Bar;
use super::streams::tell;
use class::workflow::kit;
use class::workflow::pool::{POOL_SIZE, pool, with_prompts};
use courses::catalog;
use engine::suite::{self, SuiteOverrides};
use model::text::count;
use model::{KIT, PoolCase};

/// Write a suite to edit: a copy, a recipe, or one made from the files that you have
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader init dijkstras next-term
  grader init custom my-suite
  grader init pytest my-suite
  grader init old-tests/ my-suite
  grader init next-term starter --public
  grader init dijkstras class --examples")]
pub struct Init {
    /// A built-in suite, a suite's folder, `custom`, a recipe, a Kattis package, or a folder of input and output files
    suite: PathBuf,
    /// A new folder or, with --public, the starter folder
    dir: PathBuf,
    /// Write only the example submissions, as a class to try `batch` on
    #[arg(long)]
    examples: bool,
    /// Write a kit for students into the course's starter folder: the visible cases, and `make test`
    #[arg(long, conflicts_with = "examples")]
    public: bool,
    /// Course files to put in the kit, such as rars=rars.jar
    #[arg(long = "with", value_name = "NAME=PATH", value_parser = parse_supply, requires = "public")]
    supplies: Vec<(String, PathBuf)>,
    /// How many small inputs, with their answers, a kit of your own suite has for hunts
    #[arg(long, value_name = "N", default_value_t = POOL_SIZE, value_parser = clap::value_parser!(u32).range(0..=10_000), requires = "public")]
    pool: u32,
}

impl Init {
    /// Runs the command.
    pub fn run(self) -> Result<Exit> {
        let dir = self.dir.display();
        if self.public {
            let overrides = SuiteOverrides::supplies(self.supplies);
            let pool = make_pool(&self.suite, &overrides, self.pool)?;
            let overrides = with_prompts(catalog(), &self.suite, overrides)?;
            let kit = kit::write(catalog(), &self.suite, &overrides, pool, &self.dir)?;
            tell(format!(
                "Wrote {dir}/{KIT}. Hand it out with the grader that `make wheel` or `make student` builds: this one holds the solutions."
            ));
            tell("Students get these files:");
            for line in &kit.contents {
                tell(format!("  {line}"));
            }
            for sentence in &kit.secrets {
                tell(sentence);
            }
            if let Some(advice) = kit.advice {
                tell(advice);
            }
        } else if self.examples {
            suite::write_examples(catalog(), &self.suite, &self.dir)?;
            tell(format!(
                "Wrote a class. Grade it with `grader batch {} {dir} --out grades`.",
                self.suite.display()
            ));
        } else {
            for remark in suite::init(catalog(), &self.suite, &self.dir)? {
                tell(remark);
            }
            tell(format!(
                "Edit {dir}/assignment.toml and the cases, then run `grader bless {dir}` and `grader audit {dir}`."
            ));
        }
        Ok(Exit::Ok)
    }
}

/// The pool for a kit or a bundle. It tells the user what the pool has, and what it lacks.
pub fn make_pool(suite: &Path, overrides: &SuiteOverrides, size: u32) -> Result<Vec<PoolCase>> {
    let (pool, faults) = Bar::spin("making inputs", || pool(catalog(), suite, overrides, size))?;
    for fault in &faults {
        tell(format!("Warning: {fault}"));
    }
    if !pool.is_empty() {
        tell(format!("Hunts get a pool of {}, with answers.", count(pool.len(), "small input")));
    }
    Ok(pool)
}
