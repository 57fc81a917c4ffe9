//! A map with paths on it, as data. The reports decide how it looks.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

/// A row and a column.
pub type Spot = (i64, i64);

/// The part of a map that a report shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    pub tiling: Tiling,
    /// The top left of what is shown.
    pub origin: Spot,
    /// The cells that are shown, row by row.
    pub patches: Vec<Vec<PictureCell>>,
    /// Pairs of neighbours with no way between them.
    pub walls: Vec<(Spot, Spot)>,
    pub marks: Overlay,
    pub caption: String,
    /// Where rows are numbered from the bottom, the number of row 0.
    pub top_number: Option<i64>,
}

/// The shape of a map's cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tiling {
    #[default]
    Square,
    /// Odd rows lie half a cell to the right.
    Hexagonal,
}

/// How one cell looks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PictureCell {
    pub label: String,
    /// From 0, for open ground, to [`PictureCell::SOLID`].
    pub shade: u8,
}

impl PictureCell {
    /// The shade of a cell that cannot be entered.
    pub const SOLID: u8 = 4;

    /// A cell that cannot be entered.
    pub fn solid(label: &str) -> PictureCell {
        PictureCell { label: label.to_owned(), shade: PictureCell::SOLID }
    }

    /// A cell whose shade shows how its cost ranks among `costs`, which are sorted and distinct.
    pub fn costing(cost: u64, costs: &[u64]) -> PictureCell {
        let rank = costs.partition_point(|&other| other < cost);
        let highest_rank = costs.len().max(2) - 1;
        let darkest_open_shade = usize::from(PictureCell::SOLID - 1);
        let shade = (rank * darkest_open_shade).div_ceil(highest_rank);
        PictureCell { label: cost.to_string(), shade: shade as u8 }
    }
}

/// What is drawn over the map.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overlay {
    pub start: Spot,
    pub goals: Vec<Spot>,
    /// The path that was printed, in pieces where it leaves the picture.
    pub yours: Vec<Vec<Spot>>,
    /// An optimal path, in pieces like `yours`.
    pub best: Vec<Vec<Spot>>,
    /// The first step that breaks a rule or leaves every optimal path.
    pub fault: Option<Spot>,
}

/// A whole map, to be cropped into a [`Picture`].
pub struct Scene<'a> {
    pub tiling: Tiling,
    pub top_left: Spot,
    pub bottom_right: Spot,
    /// How the cell at a spot looks.
    pub patch: &'a dyn Fn(Spot) -> PictureCell,
    /// Whether there is a wall between two neighbours.
    pub is_walled: &'a dyn Fn(Spot, Spot) -> bool,
    pub marks: Overlay,
    pub caption: String,
}

impl Scene<'_> {
    /// At most `window` cells each way, around the fault or else the start.
    pub fn crop(self, window: u16) -> Picture {
        let centre = self.marks.fault.unwrap_or(self.marks.start);
        let viewport = Viewport {
            rows: range_around(centre.0, window, self.top_left.0, self.bottom_right.0),
            cols: range_around(centre.1, window, self.top_left.1, self.bottom_right.1),
        };
        let walls = self.walls_in(&viewport);
        let patches = self.patches_in(&viewport);

        let mut caption = self.caption;
        if viewport.top_left() != self.top_left || viewport.bottom_right() != self.bottom_right {
            caption += " Only part of the map is shown.";
        }
        let mut marks = self.marks;
        marks.yours = crop_path(&marks.yours, &viewport, window);
        marks.best = crop_path(&marks.best, &viewport, window);
        marks.fault = marks.fault.filter(|&fault| viewport.contains(fault));
        marks.goals.retain(|&goal| viewport.contains(goal));

        let origin = viewport.top_left();
        Picture { tiling: self.tiling, origin, patches, walls, marks, caption, top_number: None }
    }

    /// The walls that have a shown cell on at least one side.
    fn walls_in(&self, viewport: &Viewport) -> Vec<(Spot, Spot)> {
        let (top, left) = viewport.top_left();
        let (bottom, right) = viewport.bottom_right();
        let mut walls = Vec::new();
        for row in top - 1..=bottom {
            for col in left - 1..=right {
                let spot = (row, col);
                for neighbour in [(row, col + 1), (row + 1, col)] {
                    let is_shown = viewport.contains(spot) || viewport.contains(neighbour);
                    if is_shown && (self.is_walled)(spot, neighbour) {
                        walls.push((spot, neighbour));
                    }
                }
            }
        }
        walls
    }

    fn patches_in(&self, viewport: &Viewport) -> Vec<Vec<PictureCell>> {
        let mut patches = Vec::new();
        for row in viewport.rows.clone() {
            patches.push(viewport.cols.clone().map(|col| (self.patch)((row, col))).collect());
        }
        patches
    }
}

/// The rectangle of cells that a picture shows.
struct Viewport {
    rows: RangeInclusive<i64>,
    cols: RangeInclusive<i64>,
}

impl Viewport {
    fn top_left(&self) -> Spot {
        (*self.rows.start(), *self.cols.start())
    }

    fn bottom_right(&self) -> Spot {
        (*self.rows.end(), *self.cols.end())
    }

    fn contains(&self, (row, col): Spot) -> bool {
        self.rows.contains(&row) && self.cols.contains(&col)
    }
}

/// At most `length` numbers from `first..=last`, with `centre` as near their middle as it can be.
fn range_around(centre: i64, length: u16, first: i64, last: i64) -> RangeInclusive<i64> {
    let length = i64::from(length);
    let start = centre.saturating_sub(length / 2).min(last + 1 - length).max(first);
    start..=last.min(start + length - 1)
}

/// The pieces of a path that are inside `viewport`. Their number and length are bounded, because
/// a student's path can be of any length.
fn crop_path(path: &[Vec<Spot>], viewport: &Viewport, window: u16) -> Vec<Vec<Spot>> {
    let window = usize::from(window);
    let max_pieces = 2 * window;
    let max_length = 2 * window * window;
    path.iter()
        .flat_map(|piece| piece.split(|&spot| !viewport.contains(spot)))
        .filter(|piece| !piece.is_empty())
        .take(max_pieces)
        .map(|piece| piece[..piece.len().min(max_length)].to_vec())
        .collect()
}

impl Picture {
    /// Each cell that is shown, row by row.
    pub fn spots(&self) -> impl Iterator<Item = (Spot, &PictureCell)> {
        let rows = (self.origin.0..).zip(&self.patches);
        rows.flat_map(|(row, patches)| {
            (self.origin.1..).zip(patches).map(move |(col, patch)| ((row, col), patch))
        })
    }

    /// How many rows are shown.
    pub fn rows(&self) -> i64 {
        self.patches.len() as i64
    }

    /// How many columns are shown.
    pub fn cols(&self) -> i64 {
        self.patches.first().map_or(0, Vec::len) as i64
    }

    /// A cell's place from the top left: across in half cells, and down in rows.
    pub fn position(&self, (row, col): Spot) -> (i64, i64) {
        let shift = if self.tiling == Tiling::Hexagonal { row.rem_euclid(2) } else { 0 };
        (2 * (col - self.origin.1) + shift, row - self.origin.0)
    }

    /// The number to print beside `row`.
    pub fn row_number(&self, row: i64) -> i64 {
        self.top_number.map_or(row, |top| top - row)
    }

    /// "S" on the start, "E" on an end, both, or nothing.
    pub fn letters(&self, spot: Spot) -> String {
        let mut letters = String::new();
        if spot == self.marks.start {
            letters.push('S');
        }
        if self.marks.goals.contains(&spot) {
            letters.push('E');
        }
        letters
    }
}
