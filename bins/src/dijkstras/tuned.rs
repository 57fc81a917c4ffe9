//! The search of [`super::plain`], arranged for big maps.
//!
//! Think of cost as time. A cell reached at time `t` is left at `t` plus its own cost, whichever
//! way the route goes on. So if cells are taken in the order that they are left, the first touch
//! of a cell is final: no distances are kept, and no cell is queued twice. All the cells that are
//! left at one time are swept once for each side, in the order that settles ties.

use super::map::Grid;
use super::queues::{Buckets, LATEST, Lanes, Queue};
use super::route::Side;
use super::{Cell, Map, Route, plain};

/// A cell is one byte: its tile's index, and once it is reached, this plus the side it was
/// entered by.
const REACHED: u8 = 252;
/// The four neighbours of this many cells fit in 64 bits.
const FEW: usize = 16;

/// Takes the map, so that its grid can serve as the working memory. A table with too many tiles for
/// a byte, or whose totals may pass 56 bits, goes to the plain solver.
pub(super) fn solve(map: Map) -> Route {
    let cells = (map.rows * map.cols) as u64;
    let suits = map.tiles.len() <= REACHED.into()
        && map.tiles.iter().all(|tile| tile.cost <= LATEST / cells);
    let board = match map.grid {
        Grid::Narrow(indices) if suits => Board::new(indices, map.rows, map.cols),
        _ => return plain::solve(&map),
    };
    match Buckets::new(&map.tiles) {
        Some(buckets) => search(board, map.start, map.end, buckets),
        None => search(board, map.start, map.end, Lanes::new(&map.tiles)),
    }
}

fn search(mut board: Board, start: Cell, end: Cell, mut queue: impl Queue) -> Route {
    let (first, last) = (board.index(start), board.index(end));
    let steps = Side::ALL.map(|from| (from, board.step(from.opposite())));
    let mut leaving = Vec::new();
    let mut now = 0;

    queue.push(first as u32, enter(&mut board.cells[first], Side::Up));
    while board.cells[last] < REACHED {
        now = queue.advance(&mut leaving);
        if leaving.len() <= FEW {
            sweep_all_sides(&mut board.cells, &leaving, steps, &mut queue);
            continue;
        }
        for (from, step) in steps {
            sweep(&mut board.cells, &leaving, step, from, &mut queue);
        }
    }
    Route::trace(start, end, now.into(), |cell| {
        Side::ALL[usize::from(board.cells[board.index(cell)] - REACHED)]
    })
}

/// Takes one `step` from each cell that is `leaving`, and queues the cells that it reaches first.
///
/// Whether a neighbour is new is a coin toss that a processor cannot predict, so there is no branch
/// on it: the answers for 64 cells are gathered as bits, and only the set bits are visited.
#[inline(never)] // On its own, everything that the loops use fits in registers.
fn sweep(cells: &mut [u8], leaving: &[u32], step: i32, from: Side, queue: &mut impl Queue) {
    for batch in leaving.chunks(u64::BITS as usize) {
        let mut new = batch.iter().rev().fold(0, |bits: u64, &cell| {
            bits + bits + u64::from(cells[cell.wrapping_add_signed(step) as usize] < REACHED)
        });
        while new != 0 {
            let next = batch[new.trailing_zeros() as usize].wrapping_add_signed(step);
            queue.push(next, enter(&mut cells[next as usize], from));
            new &= new - 1;
        }
    }
}

/// The four sweeps in one, for a few cells. Where costs are large, few are left at any one time.
fn sweep_all_sides(
    cells: &mut [u8],
    leaving: &[u32],
    steps: [(Side, i32); 4],
    queue: &mut impl Queue,
) {
    let mut new = 0u64;
    for (nth, &cell) in leaving.iter().enumerate() {
        for (side, (_, step)) in steps.into_iter().enumerate() {
            let is_new = cells[cell.wrapping_add_signed(step) as usize] < REACHED;
            new |= u64::from(is_new) << (side * FEW + nth);
        }
    }
    while new != 0 {
        let bit = new.trailing_zeros() as usize;
        let (from, step) = steps[bit / FEW];
        let next = leaving[bit % FEW].wrapping_add_signed(step);
        // An earlier side may have reached it meanwhile.
        if cells[next as usize] < REACHED {
            queue.push(next, enter(&mut cells[next as usize], from));
        }
        new &= new - 1;
    }
}

/// Marks a cell as entered `from` a side, and returns its tile's index.
fn enter(cell: &mut u8, from: Side) -> u8 {
    std::mem::replace(cell, REACHED + from as u8)
}

/// The map with a border of cells that count as reached, so that no step needs an edge test.
struct Board {
    cells: Vec<u8>,
    /// The length of a row. One border cell lies between each row's end and the next one's start.
    stride: usize,
}

impl Board {
    /// Spreads the rows out in place, last first, to make room for the border.
    fn new(mut cells: Vec<u8>, rows: usize, cols: usize) -> Self {
        let stride = cols + 1;
        cells.resize((rows + 2) * stride, REACHED);
        for row in (0..rows).rev() {
            let place = (row + 1) * stride;
            cells.copy_within(row * cols..(row + 1) * cols, place);
            cells[place + cols] = REACHED;
        }
        cells[..stride].fill(REACHED);
        Self { cells, stride }
    }

    fn index(&self, Cell { row, col }: Cell) -> usize {
        (row + 1) * self.stride + col
    }

    /// What a step to one `side` adds to an index.
    fn step(&self, side: Side) -> i32 {
        match side {
            Side::Up => -(self.stride as i32),
            Side::Left => -1,
            Side::Right => 1,
            Side::Down => self.stride as i32,
        }
    }
}
