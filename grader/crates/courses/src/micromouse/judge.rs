//! A right answer has the least length, the exact number of shortest routes, and the moves of one.

use pathgrade_bins::micromouse::{Heading, Maze, Square};

use super::MicromousePuzzle;
use crate::output::labelled;
use model::Outcome;
use model::text::{count, quote};

/// Judges an output. `golden` affects only the remark on a right answer.
pub fn judge(puzzle: &MicromousePuzzle, output: &[u8], golden: Option<&[u8]>) -> Outcome {
    let printed = match PrintedAnswer::read(output) {
        Ok(printed) => printed,
        Err(fault) => return Outcome::wrong(fault),
    };
    if let Some(fault) = printed.route_fault(puzzle) {
        return Outcome::wrong(fault);
    }
    let routes = puzzle.solution().routes();
    if printed.routes != routes {
        return Outcome::wrong(format!(
            "the route is right, but the number of shortest routes is {routes}, not {}",
            quote(&printed.routes)
        ));
    }
    let golden_moves = match golden.map(PrintedAnswer::read) {
        Some(Ok(golden)) => golden.moves,
        _ => puzzle.solution().moves.clone(),
    };
    if printed.moves == golden_moves {
        Outcome::passed()
    } else {
        Outcome::passed().noting("another route of equal length")
    }
}

/// The answer that an output gives. It may be wrong.
#[derive(Clone, Debug, PartialEq)]
pub struct PrintedAnswer {
    /// `None` if the output says `none`.
    pub length: Option<usize>,
    /// The number of shortest routes. It stays text, since it can outgrow every integer type.
    pub routes: String,
    /// `None` if the output says `none`.
    pub moves: Option<Vec<Heading>>,
}

impl PrintedAnswer {
    /// Reads an output, or says what is wrong with its form.
    pub fn read(output: &[u8]) -> Result<PrintedAnswer, String> {
        let [length, routes, moves] = labelled(output, ["length", "routes", "moves"])?;
        Ok(PrintedAnswer { length: parse_length(&length)?, routes, moves: parse_moves(&moves)? })
    }

    /// What is wrong with its length and moves.
    pub fn route_fault(&self, puzzle: &MicromousePuzzle) -> Option<String> {
        if let Some(moves) = &self.moves
            && let Some(fault) = moves_fault(&puzzle.maze, moves)
        {
            return Some(fault);
        }
        let least = puzzle.shortest_length();
        match (self.move_count(), least) {
            (None, Some(least)) => {
                Some(format!("no route is given, but one of {} exists", count(least, "move")))
            }
            (Some(taken), Some(least)) if taken > least => {
                Some(format!("the route is valid and has {taken} moves, but one of {least} exists"))
            }
            _ if self.length != least => Some(format!(
                "the moves are right, but the length is {}, not {}",
                describe_length(least),
                describe_length(self.length)
            )),
            _ => None,
        }
    }

    /// How many moves it lists. `None` if it gives no route.
    pub fn move_count(&self) -> Option<usize> {
        self.moves.as_ref().map(Vec::len)
    }
}

fn parse_length(text: &str) -> Result<Option<usize>, String> {
    if text == "none" {
        return Ok(None);
    }
    let fault = |_| format!("the length should be a whole number or none, not {}", quote(text));
    text.parse().map(Some).map_err(fault)
}

fn parse_moves(text: &str) -> Result<Option<Vec<Heading>>, String> {
    if text == "none" {
        return Ok(None);
    }
    let mut moves = Vec::new();
    for letter in text.chars().filter(|letter| !letter.is_whitespace()) {
        let Some(heading) = parse_heading(letter) else {
            return Err(format!("the moves should be N, E, S and W, or none, not {}", quote(text)));
        };
        moves.push(heading);
    }
    Ok(Some(moves))
}

fn parse_heading(letter: char) -> Option<Heading> {
    Heading::ALL.into_iter().find(|heading| heading.to_string().starts_with(letter))
}

fn describe_length(length: Option<usize>) -> String {
    length.map_or("none".to_owned(), |length| length.to_string())
}

/// The cells that the moves pass through, from the start as far as the first wall.
pub fn walk(maze: &Maze, moves: &[Heading]) -> Vec<Square> {
    let mut at = maze.start();
    let mut cells = vec![at];
    for &heading in moves {
        let Some(next) = maze.step(at, heading) else { break };
        cells.push(next);
        at = next;
    }
    cells
}

/// Why the moves are not a route from the start to a goal. A route of any length has no fault.
pub fn moves_fault(maze: &Maze, moves: &[Heading]) -> Option<String> {
    let cells = walk(maze, moves);
    let made = cells.len() - 1;
    let last = cells[made];
    match cells.iter().position(|cell| maze.goals().contains(cell)) {
        Some(arrival) if arrival == moves.len() => None,
        Some(arrival) => Some(format!(
            "move {arrival} reaches the goal {}, but the route goes on",
            cells[arrival]
        )),
        None if made < moves.len() => {
            Some(format!("move {} goes {} from {last}, into a wall", made + 1, moves[made]))
        }
        None => Some(format!("the route stops at {last}, which is not a goal")),
    }
}
