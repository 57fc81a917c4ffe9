//! A right answer has the least length, the exact number of shortest routes, and the moves of one.

use pathgrade_bins::micromouse::{Heading, Maze, Square};

use super::Contest;
use crate::courses::labelled;
use crate::model::Outcome;
use crate::text::{count, quote};

/// What an output says.
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub length: Option<usize>,
    /// As printed, since it can outgrow every integer type.
    pub routes: String,
    pub moves: Option<Vec<Heading>>,
}

impl Claim {
    pub fn read(output: &[u8]) -> Result<Claim, String> {
        let [length, routes, moves] = labelled::read(output, ["length", "routes", "moves"])?;
        let number = || {
            length.parse().map_err(|_| {
                format!("the length should be a whole number or none, not {}", quote(&length))
            })
        };
        let heading = |letter: char| {
            let found =
                Heading::ALL.into_iter().find(|heading| heading.to_string().starts_with(letter));
            found.ok_or_else(|| {
                format!("the moves should be N, E, S and W, or none, not {}", quote(&moves))
            })
        };
        let letters = || moves.chars().filter(|c| !c.is_whitespace()).map(heading).collect();
        Ok(Claim {
            length: (length != "none").then(number).transpose()?,
            moves: (moves != "none").then(letters).transpose()?,
            routes,
        })
    }

    /// What is wrong with its length and moves.
    pub fn path_fault(&self, contest: &Contest) -> Option<String> {
        let least = contest.best().moves.as_ref().map(Vec::len);
        let say =
            |length: Option<usize>| length.map_or("none".to_owned(), |length| length.to_string());
        let taken = self.moves.as_ref().map(Vec::len);
        if let Some(fault) = self.moves.as_ref().and_then(|moves| route_fault(&contest.maze, moves))
        {
            return Some(fault);
        }
        match (taken, least) {
            (None, Some(least)) => {
                Some(format!("no route is given, but one of {} exists", count(least, "move")))
            }
            (Some(taken), Some(least)) if taken > least => {
                Some(format!("the route is valid and has {taken} moves, but one of {least} exists"))
            }
            _ => (self.length != least).then(|| {
                format!(
                    "the moves are right, but the length is {}, not {}",
                    say(least),
                    say(self.length)
                )
            }),
        }
    }
}

/// The cells that the moves pass through, as far as the first wall.
pub fn walk(maze: &Maze, moves: &[Heading]) -> Vec<Square> {
    let mut moves = moves.iter();
    std::iter::successors(Some(maze.start()), |&at| maze.step(at, *moves.next()?)).collect()
}

/// Why the moves are no route at all.
pub fn route_fault(maze: &Maze, moves: &[Heading]) -> Option<String> {
    let cells = walk(maze, moves);
    let (made, last) = (cells.len() - 1, cells[cells.len() - 1]);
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

pub fn judge(contest: &Contest, output: &[u8], golden: Option<&[u8]>) -> Outcome {
    let claim = match Claim::read(output) {
        Ok(claim) => claim,
        Err(fault) => return Outcome::wrong(fault),
    };
    if let Some(fault) = claim.path_fault(contest) {
        return Outcome::wrong(fault);
    }
    let routes = contest.best().routes();
    if claim.routes != routes {
        return Outcome::wrong(format!(
            "the route is right, but the number of shortest routes is {routes}, not {}",
            quote(&claim.routes)
        ));
    }
    let expected = golden
        .and_then(|golden| Claim::read(golden).ok())
        .map_or(contest.best().moves.clone(), |golden| golden.moves);
    Outcome::passed().noting(if claim.moves == expected {
        ""
    } else {
        "another route of equal length"
    })
}
