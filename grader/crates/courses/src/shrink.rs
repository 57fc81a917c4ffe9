//! Steps that several assignments' shrinkers share.

use std::cmp::Ordering;
use std::ops::Range;

/// A list of changes to try on a draft, which is an input in a form that can be edited.
pub struct Edits<D> {
    draft: D,
    edits: Vec<Edit<D>>,
}

type Edit<D> = Box<dyn Fn(&mut D)>;

impl<D: Clone> Edits<D> {
    /// An empty list of changes to `draft`.
    pub fn of(draft: D) -> Self {
        Edits { draft, edits: Vec::new() }
    }

    /// Adds a change to the end of the list.
    pub fn add(&mut self, edit: impl Fn(&mut D) + 'static) {
        self.edits.push(Box::new(edit));
    }

    /// One copy of the draft for each change. A copy is made only when it is asked for.
    pub fn each(self) -> impl Iterator<Item = D> {
        self.edits.into_iter().map(move |edit| {
            let mut edited = self.draft.clone();
            edit(&mut edited);
            edited
        })
    }
}

/// Ranges of `0..length` to remove: halves in round 0, quarters in round 1, down to single items.
///
/// Each range comes with its round, so that two such lists can be merged.
pub fn bands(length: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
    let mut widths = Vec::new();
    let mut width = length / 2;
    while width > 0 {
        widths.push(width);
        width /= 2;
    }
    widths.into_iter().enumerate().flat_map(move |(round, width)| {
        let starts = (0..length).step_by(width).rev();
        starts.map(move |start| (round, start..length.min(start + width)))
    })
}

/// Rows or columns to remove from a grid.
#[derive(Clone)]
pub enum Cut {
    Rows(Range<usize>),
    Cols(Range<usize>),
}

impl Cut {
    /// Every cut to try on a grid of this size, the largest first.
    pub fn all(rows: usize, cols: usize) -> Vec<Cut> {
        let mut cuts = Vec::new();
        for (round, band) in bands(rows) {
            cuts.push((round, Cut::Rows(band)));
        }
        for (round, band) in bands(cols) {
            cuts.push((round, Cut::Cols(band)));
        }
        cuts.sort_by_key(|&(round, _)| round);
        cuts.into_iter().map(|(_, cut)| cut).collect()
    }

    /// Removes the rows or columns from `grid`.
    pub fn apply<T>(&self, grid: &mut Vec<Vec<T>>) {
        match self {
            Cut::Rows(band) => {
                grid.drain(band.clone());
            }
            Cut::Cols(band) => {
                for row in grid {
                    row.drain(band.clone());
                }
            }
        }
    }

    /// A cell's new position in `grid`, to which this cut has been applied.
    ///
    /// A cell that was removed moves to the nearest cell that remains.
    pub fn follow<T>(&self, (row, col): (usize, usize), grid: &[Vec<T>]) -> (usize, usize) {
        match self {
            Cut::Rows(band) => (index_after_cut(row, band, grid.len()), col),
            Cut::Cols(band) => (row, index_after_cut(col, band, grid[0].len())),
        }
    }
}

fn index_after_cut(index: usize, removed: &Range<usize>, new_length: usize) -> usize {
    let removed_before = index.clamp(removed.start, removed.end) - removed.start;
    (index - removed_before).min(new_length - 1)
}

/// Values from `least` up to just below `value`, in the order that a binary search would try them.
pub fn lower(value: u64, least: u64) -> impl Iterator<Item = u64> {
    let mut values = Vec::new();
    let mut step = value.saturating_sub(least);
    while step > 0 {
        values.push(value - step);
        step /= 2;
    }
    values.into_iter()
}

/// New positions for an endpoint at `from`: `corner`, one row nearer to it, and one column nearer.
pub fn towards(
    from: (usize, usize),
    corner: (usize, usize),
) -> impl Iterator<Item = (usize, usize)> {
    let (row, col) = from;
    let one_row_nearer = (step_towards(row, corner.0), col);
    let one_column_nearer = (row, step_towards(col, corner.1));
    [corner, one_row_nearer, one_column_nearer].into_iter().filter(move |&place| place != from)
}

fn step_towards(from: usize, to: usize) -> usize {
    match from.cmp(&to) {
        Ordering::Less => from + 1,
        Ordering::Equal => from,
        Ordering::Greater => from - 1,
    }
}
