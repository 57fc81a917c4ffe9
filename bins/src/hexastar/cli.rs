//! The command line of `hexastar`.

use super::map::{COURSE_COSTS, random_map};
use super::search::answer;
use super::{Map, parse, solve};
use crate::program::{Failure, Input, Program, Seed, print};

/// Find the cheapest path across a map of hexagons, by A*
///
/// Prints the cost, then a row and a column on each line from the start to the target; or "no path".
#[derive(Debug, clap::Parser)]
#[command(name = "hexastar", version, after_help = HELP, args_conflicts_with_subcommands = true)]
pub struct Hexastar {
    #[command(flatten)]
    source: Source,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Print a random map, grown as the course grows them
    Generate {
        #[arg(default_value_t = 24)]
        rows: usize,
        #[arg(default_value_t = 36)]
        cols: usize,
        #[command(flatten)]
        seed: Seed,
        #[command(flatten)]
        costs: Costs,
    },
    /// Print one of the course's saved maps in the text format
    Convert(Source),
}

#[derive(Debug, clap::Args)]
struct Source {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    costs: Costs,
}

#[derive(Debug, clap::Args)]
struct Costs {
    /// The costs of open land, desert, fire, water and any further terrains; -1 is impassable [default: the map's, or 1,0,8000,8]
    #[arg(long, value_name = "N,N,N,N", value_delimiter = ',', allow_hyphen_values = true,
          value_parser = clap::value_parser!(i64).range(-1..=i64::from(u32::MAX)))]
    costs: Option<Vec<i64>>,
}

const HELP: &str = "\
Input, or a map that the course's program saved:
  2 3          rows and columns, up to 50 million cells
  1 0 -1 8     on one line, the cost of entering each terrain; -1 is impassable
  0 2 0        each cell's terrain; odd rows lie half a cell to the right
  3 0 0
  0 0          the start's row and column
  0 2          the target's

Examples:
  hexastar myastar.run
  hexastar generate 50 80 --seed 7 --costs 2,0,-1,8 | hexastar

Exit status: 0 on an answer, 2 on bad input.";

impl Costs {
    fn given(self) -> Option<Vec<Option<u32>>> {
        Some(self.costs?.into_iter().map(|cost| cost.try_into().ok()).collect())
    }
}

impl Source {
    fn read(self) -> Result<Map, Failure> {
        Ok(parse::map(self.input.open("a map")?, self.costs.given())?)
    }
}

impl Program for Hexastar {
    fn run(self) -> Result<(), Failure> {
        match self.command {
            None => print(answer(solve(&self.source.read()?).as_ref())),
            Some(Command::Convert(source)) => print(source.read()?),
            Some(Command::Generate { rows, cols, seed, costs }) => {
                let costs = costs.given().unwrap_or(COURSE_COSTS.into());
                print(random_map(costs, rows, cols, &mut seed.random())?)
            }
        }
    }
}
