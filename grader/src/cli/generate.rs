//! `grader generate`.

use std::hash::{BuildHasher, RandomState};

use anyhow::{Context, Result};

use super::args::SuiteArg;
use super::exit::Exit;
use super::streams::emit;
use crate::courses::catalog;
use crate::judge;
use crate::problem::{Recipe, Scope};

/// Print a random valid input
#[derive(clap::Args)]
#[command(after_help = "Example:\n  grader generate dijkstras --seed 7 --size 5 | ./dijkstras")]
pub struct Generate {
    #[command(flatten)]
    suite: SuiteArg,
    /// The same seed gives the same input on every machine [default: a fresh one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The map's longer side
    #[arg(long, value_name = "N", default_value_t = 10)]
    size: u32,
    /// The kind of input; `grader list` names them
    #[arg(long, default_value = "mixed")]
    style: String,
    /// Allow what the handout neither promises nor rules out
    #[arg(long)]
    advisory: bool,
    /// The arguments that the program will run with
    #[arg(last = true)]
    args: Vec<String>,
}

impl Generate {
    /// Runs the command.
    pub fn run(self) -> Result<Exit> {
        let suite = self.suite.load()?;
        let args = if self.args.is_empty() { suite.usual_args().to_vec() } else { self.args };
        let scope = if self.advisory { Scope::Advisory } else { Scope::Scored };
        let recipe = Recipe { size: self.size, style: self.style, args, scope };
        let seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(()));
        let generator = judge::built_in(&suite, catalog())?.problem.generator.as_ref();
        let input = generator.context("this suite has no generator")?.generate(&recipe, seed)?;
        emit(&input.run().stdin)?;
        Ok(Exit::Ok)
    }
}
