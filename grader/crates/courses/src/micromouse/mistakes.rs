//! The mistakes that students make in `micromouse`, each with what it would print.

use pathgrade_bins::internal::micromouse::{Format, Hand, follow};
use pathgrade_bins::micromouse::Heading::{East, North, South, West};
use pathgrade_bins::micromouse::{Heading, Maze, Square};

use super::MicromousePuzzle;
use super::judge::{PrintedAnswer, moves_fault};
use crate::common_mistakes;
use engine::problem::mistake::{Behaviour, Fit, Mistake, Model};

static DIRECTIONS_SWAPPED: Mistake = Mistake::exact(
    "directions-swapped",
    "Your route is right, but some of its letters are swapped. North is up, and y grows to the north.",
);
static MOVES_REVERSED: Mistake =
    Mistake::exact("moves-reversed", "You print the moves from the goal back to the start.");
static LENGTH_COUNTS_CELLS: Mistake = Mistake::exact(
    "length-counts-cells",
    "Your length counts the route's cells. It should count its moves.",
);
static LENGTH_IN_CHARACTERS: Mistake = Mistake::exact(
    "length-in-characters",
    "Your length counts steps on the grid of characters. One move to the next cell is two of those steps.",
);
static ROUTES_NOT_COUNTED: Mistake = Mistake::exact(
    "routes-not-counted",
    "You always report one route. You should count every shortest route.",
);
static COUNT_OVERFLOWS: Mistake = Mistake::exact(
    "count-overflows",
    "The number of routes overflows. It can be far larger than any built-in integer.",
);
static MARKS_IGNORED: Mistake = Mistake::exact(
    "marks-ignored",
    "You use the default start or goal, but the maze marks a different one.",
);
static ONE_GOAL_ONLY: Mistake = Mistake::exact(
    "one-goal-only",
    "You search for only one of the goal cells. A route ends at the first goal cell that it reaches.",
);
static FOLLOWS_A_WALL: Mistake = Mistake::exact(
    "follows-a-wall",
    "You follow a wall. That finds a route only in some mazes, and the route is usually not a shortest one.",
);
static NO_ROUTE_MISHANDLED: Mistake = Mistake::condition(
    "no-route-mishandled",
    "when there is no route",
    "The answer should then be none, 0 and none.",
);
static NUM_FORMAT_MISREAD: Mistake =
    Mistake::condition("num-format-misread", "on .num files", "Each line is X Y N E S W.");
static GRID_FORMAT_MISREAD: Mistake = Mistake::condition(
    "grid-format-misread",
    "on mazes that are drawn as a grid of #",
    "That format has two characters for each cell, and X marks a goal.",
);
static WRONG_COUNT: Mistake = Mistake::symptom(
    "wrong-count",
    "Your route is right, but the number of shortest routes is not. Count the shortest routes to all the goal cells. Each route ends at the first goal cell that it reaches.",
);
static NOT_SHORTEST: Mistake = Mistake::symptom(
    "not-shortest",
    "You find a route, but not a shortest one. Check the order in which you visit cells.",
);

/// Each variant of `directions-swapped`, with what it prints for north, east, south and west.
const SWAPS: [(&str, [Heading; 4]); 3] = [
    ("north-south", [South, East, North, West]),
    ("east-west", [North, West, South, East]),
    ("x-y", [East, North, West, South]),
];

/// How well each model of a mistake fits what a program did on `puzzle`.
pub fn models(puzzle: &MicromousePuzzle, seen: Behaviour) -> Vec<Model> {
    let printed = seen.output().and_then(|output| PrintedAnswer::read(output).ok());
    let run = MouseRun { puzzle, seen, printed };
    let has_right_route = run.has_right_route();
    let has_no_route = puzzle.shortest_length().is_none();
    let mut models = run.printing_models();
    models.extend([
        ROUTES_NOT_COUNTED.fits(seen.fit(has_right_route && run.counts_only_its_route())),
        COUNT_OVERFLOWS.fits(seen.if_failed(has_right_route && run.count_overflowed())),
    ]);
    models.extend(run.start_and_goal_models());
    models.extend([
        NO_ROUTE_MISHANDLED.fits(seen.if_failed(has_no_route)),
        NUM_FORMAT_MISREAD.fits(seen.if_failed(puzzle.format == Format::Num)),
        GRID_FORMAT_MISREAD.fits(seen.if_failed(puzzle.format == Format::Grid)),
        WRONG_COUNT.fits(seen.fit(has_right_route)),
        NOT_SHORTEST.fits(run.fit_of_longer_route()),
        FOLLOWS_A_WALL.fits(run.fit_of_wall_follower(Hand::Left)).variant("left"),
        FOLLOWS_A_WALL.fits(run.fit_of_wall_follower(Hand::Right)).variant("right"),
    ]);
    models.extend(common_mistakes::models(seen, puzzle));
    models
}

/// What a program did on one puzzle.
struct MouseRun<'a> {
    puzzle: &'a MicromousePuzzle,
    seen: Behaviour<'a>,
    /// `None` if the output cannot be read.
    printed: Option<PrintedAnswer>,
}

impl MouseRun<'_> {
    /// Mistakes in printing a route that was found correctly.
    fn printing_models(&self) -> Vec<Model> {
        let mut models = Vec::new();
        for (variant, swapped) in SWAPS {
            let fit = self.fit_of_fix(|answer| replace_headings(answer, swapped));
            models.push(DIRECTIONS_SWAPPED.fits(fit).variant(variant));
        }
        models.push(MOVES_REVERSED.fits(self.fit_of_fix(reverse_moves)));
        models.push(LENGTH_COUNTS_CELLS.fits(self.fit_of_fix(subtract_one_from_length)));
        models.push(LENGTH_IN_CHARACTERS.fits(self.seen.fit(self.has_double_length())));
        models
    }

    /// For a model whose answer becomes right when `fix` is applied to it.
    fn fit_of_fix(&self, fix: impl Fn(&mut PrintedAnswer)) -> Fit {
        let Some(mut answer) = self.printed.clone() else { return Fit::Contradicts };
        fix(&mut answer);
        self.seen.fit(is_right(&answer, self.puzzle))
    }

    fn has_double_length(&self) -> bool {
        let Some(printed) = &self.printed else { return false };
        let double = self.puzzle.shortest_length().map(|length| 2 * length);
        printed.length == double && self.has_valid_route()
    }

    /// Whether the moves are a route of any length, or the output correctly gives no route.
    fn has_valid_route(&self) -> bool {
        let Some(printed) = &self.printed else { return false };
        match &printed.moves {
            Some(moves) => moves_fault(&self.puzzle.maze, moves).is_none(),
            None => self.puzzle.shortest_length().is_none(),
        }
    }

    /// Whether the length and the moves are right.
    fn has_right_route(&self) -> bool {
        self.printed.as_ref().is_some_and(|printed| printed.route_fault(self.puzzle).is_none())
    }

    fn counts_only_its_route(&self) -> bool {
        let Some(printed) = &self.printed else { return false };
        let own_routes = if printed.moves.is_some() { "1" } else { "0" };
        printed.routes == own_routes
    }

    /// An integer of 16 bits or more keeps its lowest 16 bits right when it overflows.
    fn count_overflowed(&self) -> bool {
        let Some(printed) = &self.printed else { return false };
        let Ok(printed_count) = printed.routes.parse::<i128>() else { return false };
        let Ok(true_count) = self.puzzle.solution().routes().parse::<u128>() else { return false };
        true_count > i16::MAX as u128 && printed_count as u16 == true_count as u16
    }

    /// Mistakes in where the route starts or ends.
    fn start_and_goal_models(&self) -> Vec<Model> {
        let maze = &self.puzzle.maze;
        let unmarked =
            Maze::new(maze.width(), maze.height(), |_, _| false).unwrap_or_else(|_| maze.clone());
        let mut models = Vec::new();
        for (variant, start, goals) in [
            ("start", unmarked.start(), maze.goals()),
            ("goals", maze.start(), unmarked.goals()),
            ("start-and-goals", unmarked.start(), unmarked.goals()),
        ] {
            let fit = self.seen.fit(self.is_right_for_ends(start, goals));
            models.push(MARKS_IGNORED.fits(fit).variant(variant));
        }
        models.push(ONE_GOAL_ONLY.fits(self.fit_of_one_goal()));
        models
    }

    fn fit_of_one_goal(&self) -> Fit {
        let maze = &self.puzzle.maze;
        let is_right_for_one =
            maze.goals().iter().any(|&goal| self.is_right_for_ends(maze.start(), &[goal]));
        match self.seen.if_failed(is_right_for_one) {
            // Only the count is too low. Counting only the nearest goal's routes also causes that.
            Fit::Predicts if self.has_right_route() => Fit::Expects,
            fit => fit,
        }
    }

    /// Whether the output would be right if the maze had this start and these goals.
    fn is_right_for_ends(&self, start: Square, goals: &[Square]) -> bool {
        let Some(printed) = &self.printed else { return false };
        let maze = self.puzzle.maze.clone().with_ends(start, goals.to_vec());
        maze.is_ok_and(|maze| is_right(printed, &MicromousePuzzle::new(maze, Format::Text)))
    }

    fn fit_of_longer_route(&self) -> Fit {
        let move_count = self.printed.as_ref().and_then(PrintedAnswer::move_count);
        match self.seen.fit(self.has_valid_route()) {
            // Such a search may find a shortest route by luck, and then fail only on its count.
            Fit::Predicts if move_count == self.puzzle.shortest_length() => Fit::Expects,
            fit => fit,
        }
    }

    fn fit_of_wall_follower(&self, hand: Hand) -> Fit {
        let walk = follow(&self.puzzle.maze, hand);
        if !walk.has_arrived {
            // The model cannot say what a program prints when the wall leads to no goal.
            return if self.seen.passed() { Fit::Silent } else { Fit::Expects };
        }
        let moves = self.printed.as_ref().and_then(|printed| printed.moves.as_ref());
        self.seen.fit(moves == Some(&walk.moves))
    }
}

fn is_right(answer: &PrintedAnswer, puzzle: &MicromousePuzzle) -> bool {
    answer.route_fault(puzzle).is_none() && answer.routes == puzzle.solution().routes()
}

/// `replacements` has the new heading for north, east, south and west.
fn replace_headings(answer: &mut PrintedAnswer, replacements: [Heading; 4]) {
    for heading in answer.moves.iter_mut().flatten() {
        *heading = replacements[*heading as usize];
    }
}

fn reverse_moves(answer: &mut PrintedAnswer) {
    if let Some(moves) = &mut answer.moves {
        moves.reverse();
    }
}

fn subtract_one_from_length(answer: &mut PrintedAnswer) {
    if let Some(length) = &mut answer.length {
        *length = length.wrapping_sub(1);
    }
}
