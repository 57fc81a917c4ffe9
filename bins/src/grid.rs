//! What maps of rows and columns have in common.

use std::fmt::{self, Display};

use crate::InputError;
use crate::reader::Reader;

pub(crate) const MAX_CELLS: usize = 50_000_000;

/// A place on the map, counted from 0 at the top left.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cell {
    /// Grows downwards.
    pub row: usize,
    /// Grows to the right.
    pub col: usize,
}

impl Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.row, self.col)
    }
}

impl Cell {
    /// Reads a row and a column. `whose` comes before those words in an error.
    pub(crate) fn read(
        reader: &mut Reader,
        whose: &str,
        rows: usize,
        cols: usize,
    ) -> Result<Self, InputError> {
        let row = reader.token()?.number(format_args!("{whose} row"), 0..=rows - 1)?;
        let col = reader.token()?.number(format_args!("{whose} column"), 0..=cols - 1)?;
        Ok(Cell { row, col })
    }

    pub(crate) fn check_within(
        self,
        name: &str,
        rows: usize,
        cols: usize,
    ) -> Result<(), InputError> {
        if self.row < rows && self.col < cols {
            return Ok(());
        }
        Err(InputError::new(format!(
            "the {name} {self} is outside the {rows} by {cols} map, which counts from 0"
        )))
    }
}

pub(crate) fn check_size(rows: usize, cols: usize) -> Result<(), InputError> {
    match rows.checked_mul(cols) {
        Some(1..=MAX_CELLS) => Ok(()),
        _ => Err(InputError::new(format!(
            "expected a map of 1 to {MAX_CELLS} cells, found {rows} by {cols}"
        ))),
    }
}
