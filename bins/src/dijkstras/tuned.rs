//! The search of [`super::plain`], arranged for big maps.
//!
//! Think of cost as time. A cell reached at time `t` is left at `t` plus its own cost, whichever
//! way the route goes on. So if cells are taken in the order that they are left, the first touch
//! of a cell is final: no distances are kept, and no cell is queued twice. All the cells that are
//! left at one time are swept once for each side, in the order that settles ties.

use super::map::Grid;
use super::queues::{Buckets, Lanes, Queue};
use super::route::Side;
use super::{Cell, Map, Route};

/// A cell is one byte: its tile's index until it is reached, then this plus the side it was entered by.
const REACHED: u8 = 252;

/// How many neighbours are looked at before any is written down.
const BATCH: usize = 8;

/// The route, or `None` if there are too many tiles for a byte or the costs may pass 64 bits.
pub(super) fn solve(map: &Map) -> Option<Route> {
    let board = Board::new(map)?;
    Some(match Buckets::new(map.tiles()) {
        Some(buckets) => search(map, board, buckets),
        None => search(
            map,
            board,
            Lanes::new(map.tiles(), map.rows() * map.cols())?,
        ),
    })
}

fn search(map: &Map, mut board: Board, mut queue: impl Queue) -> Route {
    let (start, end) = (board.index(map.start()), board.index(map.end()));
    let (mut leaving, mut scratch) = (Vec::new(), Vec::new());
    let mut now = 0;

    queue.extend(board.enter(&[start], Side::Up));
    while board.cells[end as usize] < REACHED {
        now = queue.advance(&mut leaving);
        for from in Side::ALL {
            let arriving = board.new_neighbours(&leaving, from.opposite(), &mut scratch);
            queue.extend(board.enter(arriving, from));
        }
    }
    Route::trace(map, now.into(), |cell| {
        Side::ALL[usize::from(board.cells[board.index(cell) as usize] - REACHED)]
    })
}

/// The map with a border of cells that count as reached, so that no step needs an edge test.
struct Board {
    cells: Vec<u8>,
    /// The length of a row. One border cell lies between each row's end and the next one's start.
    stride: u32,
}

impl Board {
    fn new(map: &Map) -> Option<Self> {
        let indices = match &map.grid {
            Grid::Narrow(indices) if map.tiles().len() <= REACHED.into() => indices,
            _ => return None,
        };
        let stride = map.cols() + 1;
        let mut cells = Vec::with_capacity((map.rows() + 2) * stride);
        cells.resize(stride, REACHED);
        for row in indices.chunks_exact(map.cols()) {
            cells.extend_from_slice(row);
            cells.push(REACHED);
        }
        cells.resize(cells.len() + stride, REACHED);
        Some(Self {
            cells,
            stride: stride as u32,
        })
    }

    fn index(&self, cell: Cell) -> u32 {
        (cell.row as u32 + 1) * self.stride + cell.col as u32
    }

    /// The cells on one `side` of those `leaving` that are yet to be reached.
    ///
    /// Whether a neighbour is new is a coin toss that a processor cannot predict, so there is no
    /// branch on it: every neighbour is written down, and the count moves on only past a new one.
    /// Reading a batch before writing any keeps each read from waiting on the write before it.
    fn new_neighbours<'a>(
        &self,
        leaving: &[u32],
        side: Side,
        scratch: &'a mut Vec<u32>,
    ) -> &'a [u32] {
        let step = match side {
            Side::Up => self.stride.wrapping_neg(),
            Side::Left => 1u32.wrapping_neg(),
            Side::Right => 1,
            Side::Down => self.stride,
        };
        if scratch.len() < leaving.len() {
            scratch.resize(2 * leaving.len(), 0);
        }
        let (cells, found) = (self.cells.as_slice(), scratch.as_mut_slice());
        let look = |cell: u32| {
            let next = cell.wrapping_add(step);
            (next, cells[next as usize])
        };
        let mut count = 0;
        let mut note = |(next, state)| {
            found[count] = next;
            count += usize::from(state < REACHED);
        };
        let (batches, rest) = leaving.as_chunks::<BATCH>();
        for batch in batches {
            batch.map(look).into_iter().for_each(&mut note);
        }
        rest.iter().copied().map(look).for_each(note);
        &found[..count]
    }

    /// Marks cells as entered `from` a side, and yields each with its tile's index.
    fn enter(&mut self, arriving: &[u32], from: Side) -> impl Iterator<Item = (u32, u8)> {
        let (cells, mark) = (self.cells.as_mut_slice(), REACHED + from as u8);
        arriving
            .iter()
            .map(move |&cell| (cell, std::mem::replace(&mut cells[cell as usize], mark)))
    }
}
