//! Steps that several assignments' shrinkers share.

use std::ops::Range;

/// Changes to try on a draft, each on a copy of its own, made only when it is asked for.
pub struct Edits<D> {
    draft: D,
    edits: Vec<Edit<D>>,
}

type Edit<D> = Box<dyn Fn(&mut D)>;

impl<D: Clone> Edits<D> {
    pub fn of(draft: D) -> Self {
        Edits { draft, edits: Vec::new() }
    }

    pub fn add(&mut self, edit: impl Fn(&mut D) + 'static) {
        self.edits.push(Box::new(edit));
    }

    pub fn each(self) -> impl Iterator<Item = D> {
        self.edits.into_iter().map(move |edit| {
            let mut edited = self.draft.clone();
            edit(&mut edited);
            edited
        })
    }
}

/// Stretches of `0..length` to drop: halves first, then quarters, down to single items.
/// Each comes with its round, so that two lists can be tried side by side.
pub fn bands(length: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
    let halve = |&width: &usize| (width > 1).then_some(width / 2);
    let widths = std::iter::successors((length > 1).then_some(length / 2), halve);
    widths.enumerate().flat_map(move |(round, width)| {
        (0..length).step_by(width).rev().map(move |from| (round, from..length.min(from + width)))
    })
}

/// Rows or columns to take out of a grid.
#[derive(Clone)]
pub enum Cut {
    Rows(Range<usize>),
    Cols(Range<usize>),
}

impl Cut {
    /// The largest first.
    pub fn all(rows: usize, cols: usize) -> Vec<Cut> {
        let rows = bands(rows).map(|(round, band)| (round, Cut::Rows(band)));
        let mut cuts: Vec<_> =
            rows.chain(bands(cols).map(|(round, band)| (round, Cut::Cols(band)))).collect();
        cuts.sort_by_key(|&(round, _)| round);
        cuts.into_iter().map(|(_, cut)| cut).collect()
    }

    pub fn apply<T>(&self, grid: &mut Vec<Vec<T>>) {
        match self {
            Cut::Rows(band) => drop(grid.drain(band.clone())),
            Cut::Cols(band) => grid.iter_mut().for_each(|row| drop(row.drain(band.clone()))),
        }
    }

    /// Where a cell is in the `grid` that was cut. One that was cut out goes to the nearest left.
    pub fn follow<T>(&self, (row, col): (usize, usize), grid: &[Vec<T>]) -> (usize, usize) {
        let moved = |at: usize, band: &Range<usize>, length: usize| {
            (at - (at.clamp(band.start, band.end) - band.start)).min(length - 1)
        };
        match self {
            Cut::Rows(band) => (moved(row, band, grid.len()), col),
            Cut::Cols(band) => (row, moved(col, band, grid[0].len())),
        }
    }
}

/// Values between `least` and `value`, from the lowest up, as a binary search would try them.
pub fn lower(value: u64, least: u64) -> impl Iterator<Item = u64> {
    let steps = std::iter::successors(Some(value.saturating_sub(least)), |step| Some(step / 2));
    steps.take_while(|&step| step > 0).map(move |step| value - step)
}

/// Places nearer to `corner` for an endpoint at `from`.
pub fn towards(
    from: (usize, usize),
    corner: (usize, usize),
) -> impl Iterator<Item = (usize, usize)> {
    let step = |at: usize, to: usize| at + usize::from(at < to) - usize::from(at > to);
    let places = [corner, (step(from.0, corner.0), from.1), (from.0, step(from.1, corner.1))];
    places.into_iter().filter(move |&place| place != from)
}
