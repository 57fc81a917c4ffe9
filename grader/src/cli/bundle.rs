//! `grader bundle`, and the command that a bundle runs.

use std::env;
use std::path::{Path, PathBuf};

use std::time::Duration;

use anyhow::{Context, Result};

use super::args::SuiteArg;
use super::exit::Exit;
use super::progress::Bar;
use super::streams::tell;
use class::workflow::autograder;
use class::workflow::pool::{POOL_SIZE, with_prompts};
use courses::catalog;
use engine::files::write_whole;

/// Make a ready autograder
#[derive(clap::Args)]
#[command(after_help = "Example:
  make static
  dist/grader bundle gradescope dijkstras --out autograder.zip")]
pub struct Bundle {
    #[arg(value_parser = ["gradescope"])]
    platform: String,
    #[command(flatten)]
    suite: SuiteArg,
    /// The zip to write
    #[arg(long, value_name = "ZIP")]
    out: PathBuf,
    /// A static grader to put in it [default: this one]
    #[arg(long, value_name = "PATH")]
    grader: Option<PathBuf>,
    #[command(flatten)]
    limit: TimeLimit,
}

#[derive(clap::Args)]
struct TimeLimit {
    /// The autograder's timeout in Gradescope. Results are written before it
    #[arg(long, default_value = "10", value_name = "N", value_parser = parse_minutes)]
    minutes: f64,
}

fn parse_minutes(text: &str) -> Result<f64> {
    let minutes = text.parse().ok().filter(|&it| it > 0.0 && it <= 1000.0);
    minutes.context("expected a number of minutes, above 0 and at most 1000")
}

impl Bundle {
    /// Runs the command.
    pub fn run(self) -> Result<Exit> {
        let grader = self.grader.map_or_else(env::current_exe, Ok)?;
        let overrides = self.suite.overrides();
        let pool = super::init::make_pool(&self.suite.suite, &overrides, POOL_SIZE)?;
        let overrides = with_prompts(catalog(), &self.suite.suite, overrides)?;
        let zip = Bar::spin("packing", || {
            autograder::bundle(
                catalog(),
                &self.suite.suite,
                &overrides,
                pool,
                &grader,
                self.limit.minutes,
            )
        })?;
        write_whole(&std::path::absolute(&self.out)?, zip)?;
        tell(format!(
            "Upload {} under Configure Autograder, and give it 2 GB of memory or more.",
            self.out.display()
        ));
        Ok(Exit::Ok)
    }
}

/// What a bundle's `run_autograder` starts, in Gradescope's `/autograder`.
#[derive(clap::Args)]
pub struct Autograde {
    #[command(flatten)]
    limit: TimeLimit,
}

impl Autograde {
    /// Runs the command.
    pub fn run(self) -> Result<Exit> {
        let time_limit = Duration::from_secs_f64(self.limit.minutes * 60.0);
        autograder::run(catalog(), Path::new("."), time_limit).map(|()| Exit::Ok)
    }
}
