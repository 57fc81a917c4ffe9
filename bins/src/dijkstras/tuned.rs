//! The search of [`super::plain`], arranged for big maps.
//!
//! Think of cost as time. A cell reached at time `t` is left at `t` plus its own cost, whichever
//! way the route goes on. So if cells are taken in the order that they are left, the first touch
//! of a cell is final: no distances are kept, and no cell is queued twice. All the cells that are
//! left at one time are swept once for each side, in the order that settles ties.

use std::collections::VecDeque;

use super::map::Grid;
use super::{Cell, Map, Route, Side, Tile, plain};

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

/// Holds each cell from the time that it is reached until its tile's cost has passed.
/// Both queues rely on time never running backwards.
trait Queue {
    /// Adds a cell that was reached just now, given its tile's index.
    fn push(&mut self, cell: u32, tile: u8);

    /// Moves on to the next time when cells are due, and returns it with all of them in `due`.
    fn advance(&mut self, due: &mut Vec<u32>) -> u64;
}

/// For costs that fit a byte: a ring with a bucket for each time that can lie ahead.
struct Buckets {
    now: u64,
    costs: [u8; 256],
    /// The length of the ring less one. A short ring reuses its buckets while they are in cache.
    mask: u8,
    ring: [Vec<u32>; 256],
}

impl Buckets {
    pub fn new(tiles: &[Tile]) -> Option<Self> {
        let (mut costs, mut mask) = ([0; 256], 0);
        for (cost, tile) in costs.iter_mut().zip(tiles) {
            *cost = u8::try_from(tile.cost).ok()?;
            while mask < *cost {
                mask = 2 * mask + 1;
            }
        }
        Some(Self { now: 0, costs, mask, ring: [const { Vec::new() }; 256] })
    }

    fn bucket(&mut self) -> &mut Vec<u32> {
        &mut self.ring[usize::from(self.now as u8 & self.mask)]
    }
}

impl Queue for Buckets {
    fn push(&mut self, cell: u32, tile: u8) {
        let due = (self.now as u8).wrapping_add(self.costs[usize::from(tile)]);
        self.ring[usize::from(due & self.mask)].push(cell);
    }

    fn advance(&mut self, due: &mut Vec<u32>) -> u64 {
        while self.bucket().is_empty() {
            self.now += 1;
        }
        due.clear();
        std::mem::swap(self.bucket(), due);
        self.now
    }
}

/// For any costs: cells of one tile fall due in the order that they were reached, so each tile has
/// a first-in, first-out lane, and only the lanes' heads need to be compared.
struct Lanes<'a> {
    now: u64,
    tiles: &'a [Tile],
    lanes: Vec<VecDeque<(u64, u32)>>,
    /// A tournament, which unlike a heap needs no branch. Its second half has each lane's next time
    /// with the lane's index, and each place `n` before that has the least of `2n` and `2n + 1`.
    heads: Vec<Head>,
}

/// A time, and in the lowest byte a tile's index.
type Head = u64;

/// The latest time that fits in a [`Head`].
const LATEST: u64 = (Head::MAX >> u8::BITS) - 1;

impl<'a> Lanes<'a> {
    pub fn new(tiles: &'a [Tile]) -> Self {
        let lanes = vec![VecDeque::new(); tiles.len()];
        Self { now: 0, tiles, lanes, heads: vec![Head::MAX; 2 * tiles.len().next_power_of_two()] }
    }

    fn update_head(&mut self, tile: u8) {
        let first = self.lanes[usize::from(tile)].front();
        let mut least = first.map_or(Head::MAX, |&(time, _)| time << u8::BITS | Head::from(tile));
        let mut place = self.heads.len() / 2 + usize::from(tile);
        while place > 1 {
            self.heads[place] = least;
            least = least.min(self.heads[place ^ 1]);
            place /= 2;
        }
        self.heads[1] = least;
    }
}

impl Queue for Lanes<'_> {
    #[inline]
    fn push(&mut self, cell: u32, tile: u8) {
        let lane = &mut self.lanes[usize::from(tile)];
        lane.push_back((self.now + self.tiles[usize::from(tile)].cost, cell));
        if lane.len() == 1 {
            self.update_head(tile);
        }
    }

    fn advance(&mut self, due: &mut Vec<u32>) -> u64 {
        due.clear();
        self.now = self.heads[1] >> u8::BITS;
        while self.heads[1] >> u8::BITS == self.now {
            let tile = self.heads[1] as u8;
            let (_, cell) =
                self.lanes[usize::from(tile)].pop_front().expect("a head is in its lane");
            due.push(cell);
            self.update_head(tile);
        }
        self.now
    }
}
