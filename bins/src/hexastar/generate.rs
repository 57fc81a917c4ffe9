//! Random maps, grown as the course grows them.

use rand::Rng;

use super::map::around;
use super::{Cell, Map};
use crate::InputError;
use crate::grid::check_size;
use crate::random::Random;

/// Open land, desert, fire and water.
pub const COURSE_COSTS: [Option<u32>; 4] = [Some(1), Some(0), Some(8000), Some(8)];

const OPEN: u8 = 0;
/// Water and then fire, each with its number of passes.
const GROWTH: [(u8, u32); 2] = [(3, 10), (2, 9)];

/// Its ends are two cells of open land, where it has any.
pub fn random_map(
    costs: Vec<Option<u32>>,
    rows: usize,
    cols: usize,
    random: &mut Random,
) -> Result<Map, InputError> {
    check_size(rows, cols)?;
    let mut terrain = vec![OPEN; rows * cols];
    let cell_at = |offset: usize| Cell { row: offset / cols, col: offset % cols };
    for (kind, passes) in GROWTH {
        for offset in (0..passes).flat_map(|_| 0..rows * cols) {
            let alike = around(cell_at(offset), rows, cols)
                .filter(|next| terrain[next.row * cols + next.col] == kind);
            if terrain[offset] == OPEN && random.random_ratio(4 + 100 * alike.count() as u32, 1000)
            {
                terrain[offset] = kind;
            }
        }
    }
    let mut end = |taken: Option<usize>| {
        let draws = (0..100).map(|_| random.random_range(0..terrain.len() as u32) as usize);
        draws.min_by_key(|&offset| (Some(offset) == taken, terrain[offset] != OPEN)).unwrap_or(0)
    };
    let start = end(None);
    let target = end(Some(start));
    Map::new(costs, cols, terrain, cell_at(start), cell_at(target))
}
