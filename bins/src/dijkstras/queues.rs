//! Two priority queues for the tuned solver. Both rely on time never running backwards.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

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
/// a first-in, first-out lane, and a heap need only order the lanes' heads.
pub(super) struct Lanes<'a> {
    now: u64,
    tiles: &'a [Tile],
    lanes: Vec<VecDeque<(u64, u32)>>,
    heads: BinaryHeap<Reverse<(u64, u8)>>,
}

impl<'a> Lanes<'a> {
    pub fn new(tiles: &'a [Tile]) -> Self {
        Self { now: 0, tiles, lanes: vec![VecDeque::new(); tiles.len()], heads: BinaryHeap::new() }
    }
}

impl Queue for Lanes<'_> {
    fn push(&mut self, cell: u32, tile: u8) {
        let due = self.now + self.tiles[usize::from(tile)].cost;
        let lane = &mut self.lanes[usize::from(tile)];
        if lane.is_empty() {
            self.heads.push(Reverse((due, tile)));
        }
        lane.push_back((due, cell));
    }

    fn advance(&mut self, due: &mut Vec<u32>) -> u64 {
        due.clear();
        while let Some(&Reverse((time, tile))) = self.heads.peek()
            && (due.is_empty() || time == self.now)
        {
            self.now = time;
            self.heads.pop();
            let lane = &mut self.lanes[usize::from(tile)];
            while let Some(&(time, cell)) = lane.front() {
                if time > self.now {
                    self.heads.push(Reverse((time, tile)));
                    break;
                }
                due.push(cell);
                lane.pop_front();
            }
        }
        self.now
    }
}
