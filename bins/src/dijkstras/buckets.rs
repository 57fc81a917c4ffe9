//! Dijkstra's algorithm with a bucket queue: the tuned solver, for small positive costs.
//!
//! Think of cost as time. A cell reached at time `t` is left at `t` plus its own cost, whichever
//! way the route goes on, so it waits in the bucket for that time. Buckets are emptied in order,
//! and the first touch of a cell is final: no distances are kept, and no cell is queued twice.
//! Each bucket is swept once for each side, in the order that settles ties, so the route is the
//! very one that [`super::heap`] finds.

use super::map::Grid;
use super::route::Side;
use super::{Cell, Map, Route};

/// A cell is one byte: its cost until it is reached, and then this plus the side it was entered by.
const REACHED: u8 = 252;

/// One bucket for each value of a byte, so that times wrap around with no division.
const RING: usize = 256;

/// The route, or `None` if the tile table does not suit buckets.
pub(super) fn solve(map: &Map) -> Option<Route> {
    let mut board = Board::new(map)?;
    let (start, end) = (board.index(map.start()), board.index(map.end()));
    let mut buckets: [Vec<u32>; RING] = std::array::from_fn(|_| Vec::new());
    let mut spare: Vec<Vec<u32>> = Vec::new();
    let mut scratch = Vec::new();

    let mut now = 0u64;
    board.enter(&[start], Side::Up, now, &mut buckets);
    while board.cells[end as usize] < REACHED {
        now += 1;
        if buckets[slot(now)].is_empty() {
            continue;
        }
        let mut leaving = std::mem::take(&mut buckets[slot(now)]);
        if scratch.len() < leaving.len() {
            scratch.resize(2 * leaving.len(), 0);
        }
        for from in Side::ALL {
            let arriving = board.unreached_neighbours(&leaving, from.opposite(), &mut scratch);
            board.enter(arriving, from, now, &mut buckets);
        }
        leaving.clear();
        spare.push(leaving);
        // Hand the storage, still in the cache, to the next bucket that will need some.
        let furthest = &mut buckets[slot(now + 1 + board.dearest)];
        if furthest.capacity() == 0 {
            *furthest = spare.pop().unwrap_or_default();
        }
        spare.clear();
    }

    Some(Route::trace(map, now.into(), |cell| {
        Side::ALL[usize::from(board.cells[board.index(cell) as usize] - REACHED)]
    }))
}

fn slot(time: u64) -> usize {
    time as usize % RING
}

/// The map with a border of cells that count as reached, so that no step needs an edge test.
struct Board {
    cells: Vec<u8>,
    /// The length of a row. One border cell lies between each row's end and the next one's start.
    stride: u32,
    dearest: u64,
}

impl Board {
    fn new(map: &Map) -> Option<Self> {
        let Grid::Narrow(indices) = &map.grid else {
            return None;
        };
        let mut costs = [0; 256];
        for (cost, tile) in costs.iter_mut().zip(map.tiles()) {
            *cost = u8::try_from(tile.cost)
                .ok()
                .filter(|cost| (1..REACHED).contains(cost))?;
        }

        let stride = map.cols() + 1;
        let mut cells = Vec::with_capacity((map.rows() + 2) * stride);
        cells.resize(stride, REACHED);
        for row in indices.chunks_exact(map.cols()) {
            cells.extend(row.iter().map(|&index| costs[usize::from(index)]));
            cells.push(REACHED);
        }
        cells.resize(cells.len() + stride, REACHED);
        Some(Self {
            cells,
            stride: stride as u32,
            dearest: costs.into_iter().max()?.into(),
        })
    }

    fn index(&self, cell: Cell) -> u32 {
        (cell.row as u32 + 1) * self.stride + cell.col as u32
    }

    /// The cells on one `side` of those `leaving` that are yet to be reached.
    ///
    /// Whether a neighbour is new is a coin toss that a processor cannot predict, so there is no
    /// branch on it: every neighbour is written down, and the count moves on only past a new one.
    fn unreached_neighbours<'a>(
        &self,
        leaving: &[u32],
        side: Side,
        scratch: &'a mut [u32],
    ) -> &'a [u32] {
        let step = match side {
            Side::Up => self.stride.wrapping_neg(),
            Side::Left => 1u32.wrapping_neg(),
            Side::Right => 1,
            Side::Down => self.stride,
        };
        let mut count = 0;
        for &cell in leaving {
            let next = cell.wrapping_add(step);
            scratch[count] = next;
            count += usize::from(self.cells[next as usize] < REACHED);
        }
        &scratch[..count]
    }

    /// Marks cells as entered `from` a side, and queues each for the time when it can be left.
    fn enter(&mut self, arriving: &[u32], from: Side, now: u64, buckets: &mut [Vec<u32>; RING]) {
        let cells = self.cells.as_mut_slice();
        for &cell in arriving {
            let cost = std::mem::replace(&mut cells[cell as usize], REACHED + from as u8);
            buckets[slot(now + u64::from(cost))].push(cell);
        }
    }
}
