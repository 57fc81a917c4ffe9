//! Two priority queues for the tuned solver. Both rely on time never running backwards.

use std::collections::VecDeque;

use super::Tile;

/// Holds each cell from the time that it is reached until its tile's cost has passed.
pub(super) trait Queue {
    /// Adds a cell that was reached just now, given its tile's index.
    fn push(&mut self, cell: u32, tile: u8);

    /// Moves on to the next time when cells are due, and returns it with all of them in `due`.
    fn advance(&mut self, due: &mut Vec<u32>) -> u64;
}

/// For costs that fit a byte: a ring with a bucket for each time that can lie ahead.
pub(super) struct Buckets {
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
pub(super) struct Lanes<'a> {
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
pub(super) const LATEST: u64 = (Head::MAX >> u8::BITS) - 1;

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
