//! The command line of `prog5`.

use super::drawing::read_drawing;
use super::{Algorithm, Maze, solve};
use crate::program::{Failure, Input, Program, print};

/// Find shortest paths through a maze
///
/// Prints a line for each path to find: the number of nodes explored, the path's length, and its
/// left, right, up and down steps. The length is -1 when there is no path.
#[derive(Debug, clap::Parser)]
#[command(name = "prog5", version, after_help = HELP)]
pub struct Prog5 {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Search breadth first
    #[command(after_help = HELP)]
    Bfs(Input),
    /// Search by A*, with the Manhattan distance
    #[command(after_help = HELP)]
    Astar(Input),
    /// Turn a drawing of a maze into the input format
    #[command(after_help = CONVERT_HELP)]
    Convert(Input),
}

const HELP: &str = "\
Input:
  ======= Nodes =======
  0 0      each node's x and y, for up to 25 million nodes; y grows downwards
  1 0
  ======= Edges =======
  0 1      two nodes one step apart, counted from 0
  ======= Find paths =======
  1 0      a start node and an end node, for up to a million paths

Examples:
  prog5 bfs < maze1.in
  prog5 astar maze1.in
  prog5 convert drawing.txt | prog5 astar

Exit status: 0 on an answer, 2 on bad input.";

const CONVERT_HELP: &str = "\
Input, of up to 64 MiB:
  #######    # or a space is wall, and . is floor
  #s.#.e#    in reading order, the first s goes with the first e,
  #.....#    the second with the second, and so on
  #######

Example:
  prog5 convert drawing.txt > maze.in";

impl Program for Prog5 {
    fn run(self) -> Result<(), Failure> {
        let (algorithm, input) = match self.command {
            Command::Bfs(input) => (Algorithm::Bfs, input),
            Command::Astar(input) => (Algorithm::Astar, input),
            Command::Convert(input) => return print(read_drawing(input.open("a drawing")?)?),
        };
        let answers = solve(&Maze::read(input.open("a maze")?)?, algorithm);
        print(answers.iter().map(|answer| format!("{answer}\n")).collect::<String>())
    }
}
