//! The command line of `pathfinder`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use super::map::{lab_objection, random_map};
use super::{AStar, Map, builder, paint, visualiser};
use crate::program::{Failure, Input, Program, Seed, print};

/// Watch A* find a shortest path around water
///
/// On a terminal it plays the lab's animation first. It prints the distance, the path, and the
/// cells in the order that they were expanded.
#[derive(Debug, clap::Parser)]
#[command(name = "pathfinder", version, after_help = HELP, args_conflicts_with_subcommands = true)]
pub struct Pathfinder {
    #[command(flatten)]
    input: Input,
    /// Also print the open list, and each cell's parent, g and h
    #[arg(long)]
    lists: bool,
    /// Print a terminal stream like the lab's, in place of the text
    #[arg(long, conflicts_with = "lists")]
    glir: bool,
    /// Do not animate, even on a terminal
    #[arg(long)]
    text: bool,
    /// Cells to paint each second
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = clap::value_parser!(u32).range(1..=1000))]
    speed: u32,
    /// Begin paused, and wait for q at the end
    #[arg(long)]
    step: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Draw a map, by keys and mouse
    Build {
        /// The map to edit, or to create
        file: Option<PathBuf>,
    },
    /// Print a random map that the lab can read
    Generate {
        #[arg(default_value_t = 16)]
        rows: usize,
        /// [default: the rows]
        cols: Option<usize>,
        #[command(flatten)]
        seed: Seed,
        /// How much of the map is water
        #[arg(long, value_name = "PERCENT", default_value_t = 25, value_parser = clap::value_parser!(u8).range(0..=100))]
        water: u8,
    },
}

const HELP: &str = "\
Input:
  5 5          rows and columns, from 2 to 32
  0 4          the start and the goal; cells are numbered row by row from 0
  2 7 12 17    the water

Examples:
  pathfinder map.txt --step
  pathfinder generate 20 30 --seed 7 | pathfinder
  pathfinder build map.txt

Exit status: 0 on an answer, 2 on bad input, 130 on Ctrl-C.";

impl Program for Pathfinder {
    fn run(self) -> Result<(), Failure> {
        let map = match self.command {
            Some(Command::Build { file }) => return builder::build(file),
            Some(Command::Generate { rows, cols, seed, water }) => {
                let map = random_map(rows, cols.unwrap_or(rows), water.into(), &mut seed.random())?;
                return lab_objection(&map)
                    .map_or_else(|| print(&map), |why| Err(Failure::Refused(why)));
            }
            None => Map::read(self.input.open("a map")?)?,
        };
        let search = AStar::finished(&map);
        if self.glir {
            return print(paint::stream(&map, &search.answer()));
        }
        if io::stdout().is_terminal() && !self.text {
            visualiser::play(&map, self.speed, self.step)?;
        }
        let lists = if self.lists { search.lists() } else { String::new() };
        print(format_args!("{}{lists}", search.answer()))
    }
}
