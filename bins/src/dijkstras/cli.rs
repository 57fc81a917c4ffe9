//! The command lines of `dijkstras` and `generate_map`.

use super::map::{handout_tiles, random_map};
use super::{Cell, Map, Tile, tuned};
use crate::program::{Failure, Input, Program, Seed, pair, print};

/// Find the cheapest route across a map of tiles
///
/// Prints the least cost, and then the route as one "ROW COL" a line. A route moves up, down, left
/// and right, and each step costs the tile being left.
#[derive(Debug, clap::Parser)]
#[command(name = "dijkstras", version, after_help = DIJKSTRAS_HELP)]
pub struct Dijkstras {
    #[command(flatten)]
    input: Input,
}

const DIJKSTRAS_HELP: &str = "\
Input:
  2        the number of tiles, up to a million
  g 1      each tile's name and cost, from 0 to 2^64 - 1
  m 7
  2 3      rows and columns, up to 50 million cells
  g m g    the map
  g g g
  0 0      the start's row and column, counted from 0
  0 2      the end's row and column

Examples:
  dijkstras map.txt
  generate_map 100 | dijkstras

Exit status: 0 on an answer, 2 on bad input.";

impl Program for Dijkstras {
    fn run(self) -> Result<(), Failure> {
        let map = Map::read(self.input.open("a map")?)?;
        print(tuned::solve(map))
    }
}

/// Print a random map for dijkstras
#[derive(Debug, clap::Parser)]
#[command(name = "generate_map", version, after_help = GENERATE_MAP_HELP)]
pub struct GenerateMap {
    /// The number of rows, and of columns unless --cols is given; up to 50 million cells in all
    #[arg(value_name = "N")]
    rows: usize,

    /// The number of columns
    #[arg(long)]
    cols: Option<usize>,

    #[command(flatten)]
    seed: Seed,

    /// The tile table [default: f=3,g=1,G=2,h=4,m=7,r=5]
    #[arg(long, value_name = "NAME=COST,...", value_delimiter = ',', value_parser = tile)]
    tiles: Option<Vec<Tile>>,

    /// Where the route begins [default: the top left, 0,0]
    #[arg(long, value_name = "ROW,COL", value_parser = cell)]
    start: Option<Cell>,

    /// Where the route ends [default: the bottom right]
    #[arg(long, value_name = "ROW,COL", value_parser = cell)]
    end: Option<Cell>,
}

const GENERATE_MAP_HELP: &str = "\
Examples:
  generate_map 100 | dijkstras
  generate_map 1000 --seed 7 > map.txt
  generate_map 3 --cols 9 --start 2,0 --end 0,8
  generate_map 20 --tiles road=1,swamp=40";

impl Program for GenerateMap {
    fn run(self) -> Result<(), Failure> {
        let (rows, cols) = (self.rows, self.cols.unwrap_or(self.rows));
        let corner = Cell { row: rows.saturating_sub(1), col: cols.saturating_sub(1) };
        let start = self.start.unwrap_or(Cell { row: 0, col: 0 });
        let end = self.end.unwrap_or(corner);
        let tiles = self.tiles.unwrap_or_else(handout_tiles);
        let random = &mut self.seed.random();
        print(random_map(tiles, rows, cols, start, end, random)?)
    }
}

fn tile(text: &str) -> Result<Tile, &'static str> {
    let tile = text.rsplit_once('=').and_then(|(name, cost)| {
        Some(Tile { name: name.trim().into(), cost: cost.trim().parse().ok()? })
    });
    tile.ok_or("expected a name and a whole cost from 0 to 2^64 - 1, as in swamp=40")
}

fn cell(text: &str) -> Result<Cell, &'static str> {
    pair(text).map(|(row, col)| Cell { row, col })
}
