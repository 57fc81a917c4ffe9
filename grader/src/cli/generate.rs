//! `grader generate`.

use std::hash::{BuildHasher, RandomState};

use anyhow::{Context, Result, ensure};
use bytes::Bytes;

use super::args::SuiteArg;
use super::exit::Exit;
use super::streams::emit;
use courses::catalog;
use engine::grade::Grader;
use engine::judge;
use engine::problem::{Recipe, Scope};
use explain::OwnGenerator;
use model::{HuntSources, Suite};

/// Print a random valid input
#[derive(clap::Args)]
#[command(after_help = "Example:\n  grader generate dijkstras --seed 7 --size 5 | ./dijkstras")]
pub struct Generate {
    #[command(flatten)]
    suite: SuiteArg,
    /// The same seed gives the same input on every machine [default: a fresh one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The map's longer side, for a built-in assignment [default: 10]
    #[arg(long, value_name = "N")]
    size: Option<u32>,
    /// The kind of input; `grader list` names them [default: mixed, or your own suite's first]
    #[arg(long)]
    style: Option<String>,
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
        let seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(()));
        if suite.assignment().is_none() {
            emit(self.own_input(suite, seed)?)?;
            return Ok(Exit::Ok);
        }
        let args = if self.args.is_empty() { suite.usual_args().to_vec() } else { self.args };
        let scope = if self.advisory { Scope::Advisory } else { Scope::Scored };
        let style = self.style.unwrap_or_else(|| "mixed".to_owned());
        let recipe = Recipe { size: self.size.unwrap_or(10), style, args, scope };
        let puzzle = judge::built_in(&suite, catalog())?.follow(&recipe, seed);
        emit(puzzle.map_err(model::Pending::from)?.text())?;
        Ok(Exit::Ok)
    }

    /// An input from one of the suite's own generators, or from a kit's pool.
    fn own_input(&self, suite: Suite, seed: u64) -> Result<Bytes> {
        ensure!(self.size.is_none(), "--size needs a built-in judge; a generator has its `args`");
        let HuntSources { generators, pool, .. } = &suite.hunt;
        if generators.is_empty() && !pool.is_empty() {
            return Ok(pool[seed as usize % pool.len()].input.clone().into());
        }
        ensure!(!generators.is_empty(), "this suite has no generator: give a part `generate`");
        let number = self.style.as_deref().unwrap_or("1").parse::<usize>().ok();
        let spec = number.and_then(|number| generators.get(number.checked_sub(1)?)).cloned();
        let most = generators.len();
        let spec =
            spec.with_context(|| format!("--style is a generator's number, from 1 to {most}"))?;
        // A generator in any language can be seeded with 31 bits.
        let seed = self.seed.unwrap_or(seed >> 33);
        let generator = OwnGenerator::new(&Grader::new(catalog(), suite, [])?, &spec);
        generator.plain_input(seed).context(spec.program.main)
    }
}
