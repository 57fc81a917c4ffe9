//! A map with paths on it, as data. The reports decide how it looks.

use serde::{Deserialize, Serialize};

/// A row and a column.
pub type Spot = (i64, i64);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    pub tiling: Tiling,
    /// The top left of what is shown.
    pub origin: Spot,
    pub patches: Vec<Vec<Patch>>,
    /// Pairs of neighbours with no way between them.
    pub walls: Vec<(Spot, Spot)>,
    pub marks: Overlay,
    pub caption: String,
    /// Where rows are numbered from the bottom, the number of row 0.
    pub top_number: Option<i64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tiling {
    #[default]
    Square,
    /// Odd rows lie half a cell to the right.
    Hexagonal,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    pub label: String,
    /// From 0, for open ground, to [`Patch::SOLID`].
    pub shade: u8,
}

impl Patch {
    pub const SOLID: u8 = 4;

    pub fn solid(label: &str) -> Patch {
        Patch { label: label.to_owned(), shade: Patch::SOLID }
    }

    /// Shaded by how its cost ranks among `costs`, which are sorted and distinct.
    pub fn costing(cost: u64, costs: &[u64]) -> Patch {
        let rank = costs.partition_point(|&other| other < cost);
        Patch { label: cost.to_string(), shade: (rank * 3).div_ceil(costs.len().max(2) - 1) as u8 }
    }
}

/// What is drawn over the map.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overlay {
    pub start: Spot,
    pub goals: Vec<Spot>,
    /// The path that was printed, in pieces where it leaves the picture.
    pub yours: Vec<Vec<Spot>>,
    pub best: Vec<Vec<Spot>>,
    /// The first step that breaks a rule or loses the optimum.
    pub fault: Option<Spot>,
}

/// A whole map, to be cropped into a [`Picture`].
pub struct Scene<'a> {
    pub tiling: Tiling,
    pub top_left: Spot,
    pub bottom_right: Spot,
    pub patch: &'a dyn Fn(Spot) -> Patch,
    pub is_walled: &'a dyn Fn(Spot, Spot) -> bool,
    pub marks: Overlay,
    pub caption: String,
}

impl Scene<'_> {
    /// At most `window` cells each way, around the fault or else the start.
    pub fn crop(self, window: u16) -> Picture {
        let Scene { tiling, top_left, bottom_right, patch, is_walled, mut marks, mut caption } =
            self;
        let (window, centre) = (i64::from(window), marks.fault.unwrap_or(marks.start));
        let span = |first: i64, last: i64, centre: i64| {
            let from = centre.saturating_sub(window / 2).min(last + 1 - window).max(first);
            from..=last.min(from + window - 1)
        };
        let rows = span(top_left.0, bottom_right.0, centre.0);
        let cols = span(top_left.1, bottom_right.1, centre.1);
        let origin = (*rows.start(), *cols.start());
        if (origin, (*rows.end(), *cols.end())) != (top_left, bottom_right) {
            caption += " Only part of the map is shown.";
        }
        let is_shown = |spot: &Spot| rows.contains(&spot.0) && cols.contains(&spot.1);
        for path in [&mut marks.yours, &mut marks.best] {
            let pieces = path.iter().flat_map(|piece| piece.split(|spot| !is_shown(spot)));
            let most = 2 * (window * window) as usize;
            let pieces = pieces.filter(|piece| !piece.is_empty()).take(window as usize * 2);
            *path = pieces.map(|piece| piece[..piece.len().min(most)].to_vec()).collect();
        }
        marks.fault = marks.fault.filter(is_shown);
        marks.goals.retain(is_shown);
        let mut walls = Vec::new();
        for row in origin.0 - 1..=*rows.end() {
            for col in origin.1 - 1..=*cols.end() {
                let pairs = [((row, col), (row, col + 1)), ((row, col), (row + 1, col))];
                walls.extend(
                    pairs
                        .into_iter()
                        .filter(|&(a, b)| (is_shown(&a) || is_shown(&b)) && is_walled(a, b)),
                );
            }
        }
        let patches =
            rows.clone().map(|row| cols.clone().map(|col| patch((row, col))).collect()).collect();
        Picture { tiling, origin, patches, walls, marks, caption, top_number: None }
    }
}

impl Picture {
    pub fn spots(&self) -> impl Iterator<Item = (Spot, &Patch)> {
        let rows = (self.origin.0..).zip(&self.patches);
        rows.flat_map(|(row, patches)| {
            (self.origin.1..).zip(patches).map(move |(col, patch)| ((row, col), patch))
        })
    }

    pub fn rows(&self) -> i64 {
        self.patches.len() as i64
    }

    pub fn cols(&self) -> i64 {
        self.patches.first().map_or(0, Vec::len) as i64
    }

    /// A cell's place from the top left: across in half cells, and down in rows.
    pub fn position(&self, (row, col): Spot) -> (i64, i64) {
        let shift = if self.tiling == Tiling::Hexagonal { row.rem_euclid(2) } else { 0 };
        (2 * (col - self.origin.1) + shift, row - self.origin.0)
    }

    pub fn row_number(&self, row: i64) -> i64 {
        self.top_number.map_or(row, |top| top - row)
    }

    /// "S" on the start, "E" on an end, both, or nothing.
    pub fn letters(&self, spot: Spot) -> String {
        let letters = [(spot == self.marks.start, 'S'), (self.marks.goals.contains(&spot), 'E')];
        letters.into_iter().filter_map(|(is_here, letter)| is_here.then_some(letter)).collect()
    }
}
