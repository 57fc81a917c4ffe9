//! The mistakes that students make in `micromouse`, each with what it would print.

use pathgrade_bins::internal::micromouse::{Format, Hand, follow};
use pathgrade_bins::micromouse::{Heading, Maze};

use super::Contest;
use super::judge::{Claim, route_fault};
use crate::problem::mistake::{Behaviour, Fit, Mistake, Model};

static TURNED: Mistake = Mistake::exact(
    "directions-swapped",
    "Your route is right, but two of its letters are swapped. North is up, and y grows to the north.",
);
static BACKWARDS: Mistake =
    Mistake::exact("moves-reversed", "You print the moves from the goal back to the start.");
static COUNTS_CELLS: Mistake = Mistake::exact(
    "length-counts-cells",
    "Your length counts the route's cells. It should count its moves.",
);
static DOUBLED: Mistake = Mistake::exact(
    "length-in-characters",
    "Your length counts steps on the character grid. One cell move is two of those.",
);
static ONE_ROUTE: Mistake = Mistake::exact(
    "routes-not-counted",
    "You always report one route. Every shortest route counts.",
);
static OVERFLOW: Mistake = Mistake::exact(
    "count-overflows",
    "The number of routes overflows. It can be far larger than any built-in integer.",
);
static MARKS_IGNORED: Mistake = Mistake::exact(
    "marks-ignored",
    "You use the usual start or goal, although the maze marks others.",
);
static ONE_GOAL: Mistake = Mistake::exact(
    "one-goal-only",
    "You head for just one of the goal cells. A route ends at whichever it reaches first.",
);
static FOLLOWS_WALL: Mistake = Mistake::exact(
    "follows-a-wall",
    "You follow a wall. That finds a route only in some mazes, and seldom a shortest one.",
);
static NO_ROUTE: Mistake = Mistake::condition(
    "no-route-mishandled",
    "You fail only when there is no route. The answer is then none, 0 and none.",
);
static NUM: Mistake = Mistake::condition(
    "num-format-misread",
    "You fail only on .num files. Each line is X Y N E S W.",
);
static GRID: Mistake = Mistake::condition(
    "grid-format-misread",
    "You fail only on the paper's grid of #. It has two characters for each cell, and X marks a goal.",
);
static WRONG_COUNT: Mistake = Mistake::symptom(
    "wrong-count",
    "Your route is right, but the number of shortest routes is not. Count every route that ends at the first goal that it reaches.",
);
static NOT_SHORTEST: Mistake = Mistake::symptom(
    "not-shortest",
    "You find a route, but not a shortest one. Look at the order in which you take cells.",
);

pub fn models(contest: &Contest, seen: Behaviour) -> Vec<Model> {
    let (maze, best) = (&contest.maze, contest.best());
    let claim = seen.output().and_then(|output| Claim::read(output).ok());
    let holds = |test: &dyn Fn(&Claim) -> bool| seen.fit(claim.as_ref().is_some_and(test));
    let answers = |claim: &Claim, contest: &Contest| {
        claim.path_fault(contest).is_none() && claim.routes == contest.best().routes()
    };
    let right_after = |mend: &dyn Fn(&mut Claim)| {
        holds(&|claim| {
            let mut mended = claim.clone();
            mend(&mut mended);
            answers(&mended, contest)
        })
    };
    let lettered = |letters: [usize; 4]| {
        right_after(&|claim| {
            claim
                .moves
                .iter_mut()
                .flatten()
                .for_each(|it| *it = Heading::ALL[letters[*it as usize]])
        })
    };
    let elsewhere = |start, goals: &[_]| {
        let moved = maze
            .clone()
            .with_ends(start, goals.to_vec())
            .map(|maze| Contest::new(maze, Format::Text));
        moved.is_ok_and(|moved| claim.as_ref().is_some_and(|claim| answers(claim, &moved)))
    };
    let usual =
        Maze::new(maze.width(), maze.height(), |_, _| false).unwrap_or_else(|_| maze.clone());
    let has_right_path = |claim: &Claim| claim.path_fault(contest).is_none();
    let is_a_route = |claim: &Claim| {
        claim
            .moves
            .as_ref()
            .map_or(best.moves.is_none(), |moves| route_fault(maze, moves).is_none())
    };
    let is_wrapped = |claim: &Claim| {
        let (right, printed) = (best.routes().parse::<u128>(), claim.routes.parse::<i128>());
        has_right_path(claim)
            && right.is_ok_and(|right| {
                right >> 15 > 0 && printed.is_ok_and(|printed| printed as u16 == right as u16)
            })
    };
    let mut models = vec![
        TURNED.fits(lettered([2, 1, 0, 3])),
        TURNED.fits(lettered([0, 3, 2, 1])),
        TURNED.fits(lettered([1, 0, 3, 2])),
        BACKWARDS
            .fits(right_after(&|claim| claim.moves.iter_mut().for_each(|moves| moves.reverse()))),
        COUNTS_CELLS.fits(right_after(&|claim| {
            claim.length = claim.length.map(|length| length.wrapping_sub(1))
        })),
        DOUBLED.fits(holds(&|claim| {
            claim.length == best.moves.as_ref().map(|moves| 2 * moves.len()) && is_a_route(claim)
        })),
        ONE_ROUTE.fits(holds(&|claim| {
            has_right_path(claim) && claim.routes == usize::from(claim.moves.is_some()).to_string()
        })),
        OVERFLOW.fits(seen.if_failed(claim.as_ref().is_some_and(is_wrapped))),
        MARKS_IGNORED.fits(seen.fit(elsewhere(usual.start(), maze.goals()))),
        MARKS_IGNORED.fits(seen.fit(elsewhere(maze.start(), usual.goals()))),
        MARKS_IGNORED.fits(seen.fit(elsewhere(usual.start(), usual.goals()))),
        ONE_GOAL.fits(
            match seen.if_failed(maze.goals().iter().any(|&goal| elsewhere(maze.start(), &[goal])))
            {
                // Only the count is short, as it also is when the nearest goal's routes alone are counted.
                Fit::Predicts if claim.as_ref().is_some_and(has_right_path) => Fit::Expects,
                fit => fit,
            },
        ),
        NO_ROUTE.fits(seen.only_when(best.moves.is_none(), false)),
        NUM.fits(seen.only_when(contest.format == Format::Num, false)),
        GRID.fits(seen.only_when(contest.format == Format::Grid, false)),
        WRONG_COUNT.fits(holds(&has_right_path)),
        NOT_SHORTEST.fits(match holds(&is_a_route) {
            Fit::Predicts
                if claim.as_ref().and_then(|claim| Some(claim.moves.as_ref()?.len()))
                    == best.moves.as_ref().map(Vec::len) =>
            {
                Fit::Expects
            }
            fit => fit,
        }),
    ];
    for walk in [Hand::Left, Hand::Right].map(|hand| follow(maze, hand)) {
        let is_walked = |claim: &Claim| claim.moves.as_ref() == Some(&walk.moves);
        models.push(FOLLOWS_WALL.fits(if walk.has_arrived {
            holds(&is_walked)
        } else if seen.passed() {
            Fit::Silent
        } else {
            Fit::Expects
        }));
    }
    models.extend(crate::courses::common_mistakes::models(seen, contest));
    models
}
