//! The input: walls between square cells, a start and some goals.

use std::collections::HashSet;
use std::fmt::{self, Display};
use std::io::Read;

use super::formats::Format;
use crate::InputError;
use crate::random::{Random, passages};

pub(super) const LONGEST_SIDE: usize = 128;

/// A cell, counted from 0 at the bottom left.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Square {
    /// Grows to the east.
    pub x: usize,
    /// Grows to the north.
    pub y: usize,
}

impl Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

/// The way that a move goes. It prints as its first letter.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Heading {
    /// Up.
    North,
    /// Right.
    East,
    /// Down.
    South,
    /// Left.
    West,
}

impl Heading {
    /// Clockwise from the north.
    pub const ALL: [Self; 4] = [Self::North, Self::East, Self::South, Self::West];

    pub(super) fn turned(self, quarters_clockwise: usize) -> Self {
        Self::ALL[(self as usize + quarters_clockwise) % 4]
    }

    /// Its wall's bit in a `.maz` file.
    pub(super) fn bit(self) -> u8 {
        1 << self as u8
    }
}

impl Display for Heading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["N", "E", "S", "W"][*self as usize])
    }
}

/// A valid input to `micromouse`. It prints in the text format, with its start and goals marked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Maze {
    width: usize,
    height: usize,
    /// Column by column, as in a `.maz` file.
    pub(super) walls: Vec<u8>,
    start: Square,
    goals: Vec<Square>,
}

impl Maze {
    /// Reads a drawing in posts and walls, a binary `.maz`, a `.num` or the paper's grid of `#`.
    ///
    /// # Errors
    ///
    /// If the input is in none of those formats, is malformed, or has a side of over 128 cells.
    pub fn read(input: impl Read) -> Result<Self, InputError> {
        super::parse::maze(input).map(|(maze, _)| maze)
    }

    /// Builds a maze from the bottom left to the centre. A wall stands where `has_wall` says so
    /// from either side, and all around the edge.
    ///
    /// # Errors
    ///
    /// If a side is not from 1 to 128 cells.
    pub fn new(
        width: usize,
        height: usize,
        has_wall: impl Fn(Square, Heading) -> bool,
    ) -> Result<Self, InputError> {
        if ![width, height].iter().all(|side| (1..=LONGEST_SIDE).contains(side)) {
            return Err(InputError::new(format!(
                "expected sides of 1 to {LONGEST_SIDE} cells, found {width} by {height}"
            )));
        }
        let start = Square { x: 0, y: 0 };
        let mut maze = Self { width, height, walls: Vec::new(), start, goals: Vec::new() };
        let is_shut = |square, heading: Heading| {
            maze.beside(square, heading)
                .is_none_or(|next| has_wall(square, heading) || has_wall(next, heading.turned(2)))
        };
        let bits = |square| {
            Heading::ALL
                .into_iter()
                .filter(|&heading| is_shut(square, heading))
                .map(Heading::bit)
                .sum()
        };
        (maze.walls, maze.goals) = (maze.squares().map(bits).collect(), maze.centre());
        Ok(maze)
    }

    /// The same walls with other ends.
    ///
    /// # Errors
    ///
    /// If there is no goal, or an end is outside the maze.
    pub fn with_ends(self, start: Square, mut goals: Vec<Square>) -> Result<Self, InputError> {
        let Self { width, height, .. } = self;
        if let Some(end) =
            goals.iter().chain([&start]).find(|end| end.x >= width || end.y >= height)
        {
            return Err(InputError::new(format!(
                "{end} is outside the {width} by {height} maze, which counts from 0"
            )));
        }
        goals.sort_unstable();
        goals.dedup();
        if goals.is_empty() {
            return Err(InputError::new("a maze needs a goal"));
        }
        Ok(Self { start, goals, ..self })
    }

    /// The number of cells from west to east.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of cells from south to north.
    pub fn height(&self) -> usize {
        self.height
    }

    /// Where the mouse begins.
    pub fn start(&self) -> Square {
        self.start
    }

    /// At least one, in sorted order.
    pub fn goals(&self) -> &[Square] {
        &self.goals
    }

    /// Where a move leads, or `None` if it meets a wall or begins outside the maze.
    pub fn step(&self, from: Square, heading: Heading) -> Option<Square> {
        let is_open = from.x < self.width
            && from.y < self.height
            && self.walls[self.index(from)] & heading.bit() == 0;
        is_open.then(|| self.beside(from, heading)).flatten()
    }

    fn beside(&self, Square { x, y }: Square, heading: Heading) -> Option<Square> {
        let (east, north) = [(0, 1), (1, 0), (0, -1), (-1, 0)][heading as usize];
        let next = Square { x: x.wrapping_add_signed(east), y: y.wrapping_add_signed(north) };
        (next.x < self.width && next.y < self.height).then_some(next)
    }

    pub(super) fn index(&self, square: Square) -> usize {
        square.x * self.height + square.y
    }

    pub(super) fn squares(&self) -> impl Iterator<Item = Square> + use<> {
        let height = self.height;
        (0..self.width).flat_map(move |x| (0..height).map(move |y| Square { x, y }))
    }

    pub(super) fn is_goal(&self, square: Square) -> bool {
        self.goals.binary_search(&square).is_ok()
    }

    fn centre(&self) -> Vec<Square> {
        let is_middle = |at: usize, side: usize| at == side / 2 || at == (side - 1) / 2;
        self.squares()
            .filter(|square| is_middle(square.x, self.width) && is_middle(square.y, self.height))
            .collect()
    }

    /// Whether a format with no marks can say where its ends are.
    pub(super) fn has_usual_ends(&self) -> bool {
        self.start == Square { x: 0, y: 0 } && self.goals == self.centre()
    }
}

impl Display for Maze {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(&Format::Text.write(self)))
    }
}

/// A random maze in which every cell can be reached. With no loops there is one route to each, and
/// with 100% no inner wall.
pub fn random_maze(
    width: usize,
    height: usize,
    percent_of_loops: u32,
    random: &mut Random,
) -> Result<Maze, InputError> {
    let open_floor = Maze::new(width, height, |_, _| false)?;
    let open: HashSet<_> = passages(width, height, percent_of_loops, random).into_iter().collect();
    Maze::new(width, height, |from, heading| {
        let [a, b] = [from, open_floor.step(from, heading).unwrap_or(from)]
            .map(|square| square.y * width + square.x);
        !open.contains(&(a.min(b), a.max(b)))
    })
}
