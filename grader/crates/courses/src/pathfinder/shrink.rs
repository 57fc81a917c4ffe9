//! Simpler maps to try in place of one that a program fails: fewer cells, less water, then ends
//! nearer their corners.

use pathgrade_bins::pathfinder::Map;

use crate::shrink::{Cut, Edits, bands, towards};

/// Valid maps that are one step simpler, the largest steps first.
pub fn simpler(map: &Map) -> impl Iterator<Item = Map> + use<> {
    let mut edits = Edits::of(Draft::of(map));
    for cut in Cut::all(map.rows(), map.cols()) {
        edits.add(move |draft| draft.cut(&cut));
    }

    let water: Vec<_> = map.water().iter().map(|&cell| row_and_col(map, cell)).collect();
    let all_water = water.clone();
    edits.add(move |draft| draft.remove_water(&all_water));
    for (_, band) in bands(water.len()) {
        let some_water = water[band].to_vec();
        edits.add(move |draft| draft.remove_water(&some_water));
    }

    for place in towards(row_and_col(map, map.start()), (0, 0)) {
        edits.add(move |draft| draft.start = place);
    }
    let bottom_right = (map.rows() - 1, map.cols() - 1);
    for place in towards(row_and_col(map, map.goal()), bottom_right) {
        edits.add(move |draft| draft.goal = place);
    }
    edits.each().filter_map(Draft::into_map)
}

fn row_and_col(map: &Map, cell: usize) -> (usize, usize) {
    (cell / map.cols(), cell % map.cols())
}

/// A map that is being edited. It may not be valid. Each place is a row and a column.
#[derive(Clone)]
struct Draft {
    is_water: Vec<Vec<bool>>,
    start: (usize, usize),
    goal: (usize, usize),
}

impl Draft {
    fn of(map: &Map) -> Draft {
        let cols = map.cols();
        let mut is_water = Vec::new();
        for row in 0..map.rows() {
            is_water.push((0..cols).map(|col| map.is_water(row * cols + col)).collect());
        }
        Draft { is_water, start: row_and_col(map, map.start()), goal: row_and_col(map, map.goal()) }
    }

    fn cut(&mut self, cut: &Cut) {
        cut.apply(&mut self.is_water);
        self.start = cut.follow(self.start, &self.is_water);
        self.goal = cut.follow(self.goal, &self.is_water);
    }

    fn remove_water(&mut self, places: &[(usize, usize)]) {
        for &(row, col) in places {
            self.is_water[row][col] = false;
        }
    }

    /// `None` if the draft is not a valid map.
    fn into_map(self) -> Option<Map> {
        let rows = self.is_water.len();
        let cols = self.is_water[0].len();
        let [start, goal] = [self.start, self.goal].map(|(row, col)| row * cols + col);
        let mut water = Vec::new();
        // Descending, so that a program that needs its water sorted still fails.
        for cell in (0..rows * cols).rev() {
            if self.is_water[cell / cols][cell % cols] && cell != start && cell != goal {
                water.push(cell);
            }
        }
        Map::new(rows, cols, start, goal, water).ok()
    }
}
