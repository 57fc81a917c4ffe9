//! The choices that make an input. A hunt shrinks these, and never edits the input itself.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::ops::RangeInclusive;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Deserialize;

/// One choice, and the range that it came from.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Draw {
    /// The place in the generator that asked for it. Each place replays its own draws in order.
    pub site: u32,
    pub low: i128,
    pub high: i128,
    pub value: i128,
    #[serde(skip)]
    pub role: DrawRole,
}

/// What a draw decides. Knowing this saves the shrinker runs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum DrawRole {
    /// A generator in Python does not say, so the shrinker tries it in every role.
    #[default]
    Unknown,
    /// How many items a list has.
    Count(Layout),
    /// A number. Any lower one is simpler.
    Number,
    /// One of several kinds of thing. Only the first kind is simpler than the others.
    Kind,
    /// No value is simpler. It goes when its item goes.
    Fixed,
}

/// How the draws of a list's items are arranged after its count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// Each item has the same number of draws at each site, as in the rows of a grid.
    Rows,
    /// The list is made several times over, as for the columns of a grid.
    Columns,
    /// Each item starts at the same site, and has any number of draws, as in a list of words.
    Ragged,
}

/// Gives a built-in assignment's generator its choices, and records them.
///
/// Each method takes the name of its site, and `own`, which is the choice that makes the input at
/// hand. `own` is called only if there are no draws to replay.
#[derive(Default)]
pub struct Draws {
    replayed: Option<FxHashMap<u32, VecDeque<i128>>>,
    pub recorded: Vec<Draw>,
}

impl Draws {
    /// Each of `draws` is moved into its range, and a missing one is the lowest in its range.
    pub fn replaying(draws: &[Draw]) -> Draws {
        let mut replayed = FxHashMap::<_, VecDeque<_>>::default();
        for draw in draws {
            replayed.entry(draw.site).or_default().push_back(draw.value);
        }
        Draws { replayed: Some(replayed), recorded: Vec::new() }
    }

    /// One choice in `range`.
    pub fn draw(
        &mut self,
        name: &str,
        role: DrawRole,
        range: RangeInclusive<usize>,
        own: impl FnOnce() -> usize,
    ) -> usize {
        let site = FxBuildHasher.hash_one(name) as u32;
        let (low, high) = (*range.start() as i128, *range.end() as i128);
        let value = match &mut self.replayed {
            Some(replayed) => replayed.get_mut(&site).and_then(VecDeque::pop_front).unwrap_or(low),
            None => own() as i128,
        };
        let value = value.clamp(low, high);
        self.recorded.push(Draw { site, low, high, value, role });
        value as usize
    }

    /// The length of a list, from `least` up to its length in the input at hand.
    pub fn count(&mut self, name: &str, least: usize, own: usize) -> usize {
        self.draw(name, DrawRole::Count(Layout::Rows), least.min(own)..=own, || own)
    }

    /// The rows and columns of a grid whose cells are then drawn row by row.
    pub fn grid(&mut self, least: usize, (rows, cols): (usize, usize)) -> (usize, usize) {
        let rows = self.count("rows", least, rows);
        (rows, self.draw("columns", DrawRole::Count(Layout::Columns), least..=cols, || cols))
    }

    /// A row and a column in a grid. They follow their cell when others are removed.
    pub fn place(
        &mut self,
        (rows, cols): (usize, usize),
        own: impl Fn() -> (usize, usize),
    ) -> (usize, usize) {
        let row = self.draw("row", DrawRole::Number, 0..=rows - 1, || own().0);
        (row, self.draw("column", DrawRole::Number, 0..=cols - 1, || own().1))
    }

    /// Yes or no. No is simpler.
    pub fn flag(&mut self, name: &str, own: impl FnOnce() -> bool) -> bool {
        self.draw(name, DrawRole::Kind, 0..=1, || own().into()) == 1
    }
}

impl Draw {
    /// The value in its range that is nearest to zero.
    fn simplest(&self) -> i128 {
        0.clamp(self.low, self.high)
    }

    /// How far it is from the simplest value.
    pub fn distance(&self) -> i128 {
        if self.role == DrawRole::Fixed { 0 } else { (self.value - self.simplest()).abs() }
    }

    /// Whether it stands for a real number, as a multiple of 2 to the power of -53.
    pub fn is_fraction(&self) -> bool {
        (self.high - self.low - (1 << 53)).abs() <= 2
    }

    /// The same draw at another distance, on the same side of zero.
    pub fn at_distance(self, distance: i128) -> Draw {
        let direction = (self.value - self.simplest()).signum();
        Draw { value: self.simplest() + direction * distance, ..self }
    }
}
