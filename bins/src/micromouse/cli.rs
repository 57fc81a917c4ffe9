//! The command line of `micromouse`.

use std::ops::RangeInclusive;

use super::backtrack::{Backtracker, OverBudget};
use super::formats::{Format, picture};
use super::maze::random_maze;
use super::walls::{Hand, follow};
use super::{Answer, Heading, Maze, Square, flood, solve};
use crate::program::{Failure, Input, Program, Seed, pair, print, print_bytes, tell};

/// Find the shortest routes through a micromouse maze
///
/// Prints the length in cell moves, the exact number of shortest routes, and one of them.
#[derive(Debug, clap::Parser)]
#[command(name = "micromouse", version, after_help = HELP, args_conflicts_with_subcommands = true)]
pub struct Micromouse {
    #[command(flatten)]
    source: Source,
    #[arg(long, value_enum, ignore_case = true, default_value_t = Method::Flood)]
    method: Method,
    /// With backtrack, the longest route to look for, in cell moves [default: any]
    #[arg(long, value_name = "N")]
    bound: Option<u32>,
    /// Backtrack once for each bound, and print a table of what each costs
    #[arg(long, value_name = "FROM-TO", value_parser = bounds, conflicts_with_all = ["bound", "draw"])]
    sweep: Option<RangeInclusive<u32>>,
    /// Follow even the branches that cannot arrive within the bound, as the paper does
    #[arg(long)]
    no_prune: bool,
    /// The most steps that backtracking may take
    #[arg(long, value_name = "STEPS", default_value_t = 1_000_000_000)]
    budget: u64,
    /// Also print the calls made, the greatest depth and the cells visited
    #[arg(long)]
    stats: bool,
    /// Also print the paper's picture: * is the route, O another visited cell
    #[arg(long)]
    draw: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
enum Method {
    /// Flood fill
    Flood,
    /// The paper's recursive backtracking
    Backtrack,
    /// Backtracking, with the bound raised until a route appears
    Deepening,
    /// Follow the left wall; the walk is seldom a shortest route
    #[value(alias = "left-wall")]
    Left,
    /// Follow the right wall
    #[value(alias = "right-wall")]
    Right,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Print a maze in another format
    Convert {
        #[command(flatten)]
        source: Source,
        #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Text)]
        to: Format,
    },
    /// Print a random maze
    Generate {
        #[arg(default_value_t = 16)]
        width: usize,
        /// [default: the width]
        height: Option<usize>,
        #[command(flatten)]
        seed: Seed,
        /// How many of the walls that could stand are left out
        #[arg(long, value_name = "PERCENT", default_value_t = 15, value_parser = clap::value_parser!(u32).range(0..=100))]
        loops: u32,
    },
}

#[derive(Debug, clap::Args)]
struct Source {
    #[command(flatten)]
    input: Input,
    /// A goal cell, counted from 0,0 at the bottom left; may be repeated [default: as marked, or the centre]
    #[arg(long, value_name = "X,Y", value_parser = pair)]
    goal: Vec<(usize, usize)>,
}

const HELP: &str = "\
Input, of up to 128 cells a side, told by its content: a drawing in posts and walls, a binary
.maz, a .num, or the paper's grid of #.

Examples:
  micromouse japan2016hef.txt
  micromouse empty.maz --method backtrack --bound 158 --goal 7,7
  micromouse empty.maz --sweep 14-20 --goal 7,7 --no-prune
  micromouse convert empty.maz --to text

Exit status: 0 on an answer, 2 on bad input or a search that passes its budget.";

fn bounds(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let range = text
        .split_once('-')
        .and_then(|(from, to)| Some(from.trim().parse().ok()?..=to.trim().parse().ok()?));
    range
        .filter(|range| !range.is_empty() && *range.end() <= 20_000)
        .ok_or("expected two bounds of up to 20000, the lower first, as in 14-32")
}

impl Source {
    fn read(&self) -> Result<Maze, Failure> {
        let maze = Maze::read(self.input.open("a maze")?)?;
        let (start, goals) =
            (maze.start(), self.goal.iter().map(|&(x, y)| Square { x, y }).collect());
        Ok(if self.goal.is_empty() { maze } else { maze.with_ends(start, goals)? })
    }
}

/// What any method found, and what that cost.
struct Finding {
    text: String,
    moves: Vec<Heading>,
    visited: Vec<Square>,
    calls: u64,
    greatest_depth: usize,
}

impl Micromouse {
    fn over_budget(&self, OverBudget: OverBudget) -> Failure {
        let advice = if self.no_prune { "drop --no-prune" } else { "use --method deepening" };
        Failure::Refused(format!(
            "stopped at the budget of {} steps; lower the bound, {advice}, or raise --budget",
            self.budget
        ))
    }

    fn find(&self, maze: &Maze) -> Result<Finding, Failure> {
        let mut search = Backtracker::new(maze, !self.no_prune, self.budget);
        let searched = match self.method {
            Method::Flood => return Ok(flooded(maze)),
            Method::Left => return Ok(walked(maze, Hand::Left)),
            Method::Right => return Ok(walked(maze, Hand::Right)),
            Method::Backtrack => search.within(self.bound.unwrap_or(u32::MAX)),
            Method::Deepening => search.deepen(),
        };
        searched.map_err(|over| self.over_budget(over))?;
        if let (None, Some(moves)) = (&search.best.moves, solve(maze).moves) {
            tell(format_args!(
                "micromouse: no route is within the bound; the shortest has {} moves",
                moves.len()
            ));
        }
        Ok(Finding {
            text: format!("{}arrivals: {}\n", search.best, search.arrivals),
            moves: search.best.moves.clone().unwrap_or_default(),
            visited: search.visited().collect(),
            calls: search.calls,
            greatest_depth: search.greatest_depth,
        })
    }

    /// Prints each row as it is found, so that one past the budget loses none before it.
    fn sweep(&self, maze: &Maze, bounds: RangeInclusive<u32>) -> Result<(), Failure> {
        print("bound  routes  arrivals         calls  depth  visited\n")?;
        for bound in bounds {
            let mut search = Backtracker::new(maze, !self.no_prune, self.budget);
            search.within(bound).map_err(|over| self.over_budget(over))?;
            let (Backtracker { arrivals, calls, greatest_depth, .. }, routes) =
                (&search, search.best.routes());
            print(format_args!(
                "{bound:5}  {routes:>6}  {arrivals:8}  {calls:12}  {greatest_depth:5}  {:7}\n",
                search.visited().count()
            ))?;
        }
        Ok(())
    }
}

fn flooded(maze: &Maze) -> Finding {
    let (answer, flood) = (solve(maze), flood(maze, u32::MAX, |_| false));
    let greatest_depth =
        flood.distances.iter().flatten().max().map_or(0, |&deepest| deepest as usize);
    Finding {
        text: answer.to_string(),
        moves: answer.moves.unwrap_or_default(),
        calls: flood.reached.len() as u64,
        visited: flood.reached,
        greatest_depth,
    }
}

fn walked(maze: &Maze, hand: Hand) -> Finding {
    let walk = follow(maze, hand);
    let length = walk.moves.len();
    let answer = Answer { moves: walk.has_arrived.then(|| walk.moves.clone()), routes: 1u8.into() };
    let circles =
        if walk.has_arrived { String::new() } else { format!("circles: after {length} moves\n") };
    Finding {
        text: format!("{answer}{circles}"),
        moves: walk.moves,
        visited: walk.visited.into_iter().collect(),
        calls: length as u64,
        greatest_depth: length,
    }
}

impl Program for Micromouse {
    fn run(self) -> Result<(), Failure> {
        match &self.command {
            Some(Command::Generate { width, height, seed, loops }) => {
                let height = height.unwrap_or(*width);
                return print(random_maze(*width, height, *loops, &mut seed.random())?);
            }
            Some(Command::Convert { source, to }) => {
                let maze = source.read()?;
                return match to.objection(&maze) {
                    Some(why) => Err(Failure::Refused(why.to_owned())),
                    None => print_bytes(&to.write(&maze)),
                };
            }
            None if self.bound.is_some() && self.method != Method::Backtrack => {
                return Err(Failure::Refused("--bound needs --method backtrack".to_owned()));
            }
            None => {}
        }
        let maze = self.source.read()?;
        if let Some(bounds) = self.sweep.clone() {
            return self.sweep(&maze, bounds);
        }
        let Finding { mut text, moves, visited, calls, greatest_depth } = self.find(&maze)?;
        if self.stats {
            text += &format!(
                "calls: {calls}\ngreatest depth: {greatest_depth}\ncells visited: {}\n",
                visited.len()
            );
        }
        if self.draw {
            text += &String::from_utf8_lossy(&picture(&maze, &moves, visited.into_iter()));
        }
        print(text)
    }
}
