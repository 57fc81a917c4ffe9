//! The input: a map's size, its two ends and its water.

use std::fmt::{self, Display};
use std::io::Read;
use std::ops::RangeInclusive;

use super::spaced;
use crate::InputError;
use crate::random::{Random, shuffle};
use crate::reader::Reader;

pub(super) const SIDES: RangeInclusive<usize> = 2..=32;
/// The lab's own reader takes no more.
const LAB_BYTES: usize = 2048;

/// A valid input to `pathfinder`. Cells are numbered row by row from 0. It prints in the lab's format.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Map {
    rows: usize,
    cols: usize,
    start: usize,
    goal: usize,
    water: Vec<usize>,
    is_water: Vec<bool>,
}

impl Map {
    /// Reads the rows and columns, the start and goal, and then the water cells.
    ///
    /// # Errors
    ///
    /// If the input is malformed, or on anything that [`Map::new`] refuses.
    pub fn read(input: impl Read) -> Result<Self, InputError> {
        let mut reader = Reader::new(input);
        let rows = reader.token()?.number("the number of rows", SIDES)?;
        let cols = reader.token()?.number("the number of columns", SIDES)?;
        let cells = 0..=rows * cols - 1;
        let start = reader.token()?.number("the start cell", cells.clone())?;
        let goal = reader.token()?.number("the goal cell", cells.clone())?;
        let mut map = Map::new(rows, cols, start, goal, Vec::new())?;
        while let Some(token) = Some(reader.token()?).filter(|token| !token.is_end()) {
            map.flood(token.number("a water cell", cells.clone())?)
                .map_err(|error| error.at(token.place))?;
        }
        Ok(map)
    }

    /// Builds a map. The water may come in any order, and may repeat.
    ///
    /// # Errors
    ///
    /// If a side is not from 2 to 32, a cell is off the map, an end is water, or over 4096 water
    /// cells are listed.
    pub fn new(
        rows: usize,
        cols: usize,
        start: usize,
        goal: usize,
        water: Vec<usize>,
    ) -> Result<Self, InputError> {
        if !SIDES.contains(&rows) || !SIDES.contains(&cols) {
            return Err(InputError::new(format!(
                "expected sides of 2 to 32 cells, found {rows} by {cols}"
            )));
        }
        if let Some(cell) = water.iter().chain([&start, &goal]).find(|&&cell| cell >= rows * cols) {
            return Err(InputError::new(format!(
                "cell {cell} is outside the {rows} by {cols} map, which counts from 0"
            )));
        }
        let mut map =
            Map { rows, cols, start, goal, water: Vec::new(), is_water: vec![false; rows * cols] };
        water.into_iter().try_for_each(|cell| map.flood(cell))?;
        Ok(map)
    }

    fn flood(&mut self, cell: usize) -> Result<(), InputError> {
        const LONGEST_LIST: usize = 4096;
        if cell == self.start || cell == self.goal {
            return Err(InputError::new(format!(
                "cell {cell} is the start or the goal, and cannot be water"
            )));
        }
        if self.water.len() == LONGEST_LIST {
            return Err(InputError::new(format!(
                "expected at most {LONGEST_LIST} water cells, found more"
            )));
        }
        self.water.push(cell);
        self.is_water[cell] = true;
        Ok(())
    }

    /// The height.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The width.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// Where the search begins.
    pub fn start(&self) -> usize {
        self.start
    }

    /// Where it ends.
    pub fn goal(&self) -> usize {
        self.goal
    }

    /// The water cells as they were listed.
    pub fn water(&self) -> &[usize] {
        &self.water
    }

    /// Whether `cell` is on the map, and water.
    pub fn is_water(&self, cell: usize) -> bool {
        self.is_water.get(cell) == Some(&true)
    }

    /// The grass beside `cell`, in the order left, right, top, bottom.
    pub fn neighbours(&self, cell: usize) -> impl Iterator<Item = usize> {
        let (row, col) = (cell / self.cols, cell % self.cols);
        let sides = [
            (col > 0).then(|| cell - 1),
            (col + 1 < self.cols).then(|| cell + 1),
            (row > 0).then(|| cell - self.cols),
            (row + 1 < self.rows).then(|| cell + self.cols),
        ];
        sides.into_iter().flatten().filter(|&next| !self.is_water(next))
    }

    /// The rows plus the columns between two cells.
    pub fn manhattan(&self, a: usize, b: usize) -> usize {
        (a / self.cols).abs_diff(b / self.cols) + (a % self.cols).abs_diff(b % self.cols)
    }
}

/// Why the lab's own reader would refuse this map's file, if it would.
pub fn lab_objection(map: &Map) -> Option<String> {
    let bytes = map.to_string().len();
    if map.start == map.goal {
        return Some("the lab needs the start and the goal to differ".to_owned());
    }
    (bytes > LAB_BYTES).then(|| {
        format!("the map takes {bytes} bytes, and the lab reads {LAB_BYTES}: it needs less water")
    })
}

impl Display for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} {}", self.rows, self.cols)?;
        writeln!(f, "{} {}", self.start, self.goal)?;
        writeln!(f, "{}", spaced(&self.water).trim_start())
    }
}

/// A random map. The ends differ, and the water is in no order. There may be no path.
pub fn random_map(
    rows: usize,
    cols: usize,
    percent_of_water: usize,
    random: &mut Random,
) -> Result<Map, InputError> {
    Map::new(rows, cols, 0, 0, Vec::new())?;
    let mut cells: Vec<_> = (0..rows * cols).collect();
    shuffle(&mut cells, random);
    let water = cells[2..].iter().copied().take(rows * cols * percent_of_water / 100);
    Map::new(rows, cols, cells[0], cells[1], water.collect())
}
