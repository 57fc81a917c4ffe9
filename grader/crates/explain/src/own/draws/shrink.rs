//! Shrinks the draws that made a failing input.
//!
//! Each pass changes some draws, and the generator is run on them. The result is kept if it is
//! simpler and still fails. Simpler means less text, then fewer draws, then draws nearer to zero.
//! That order has no endless descent, so shrinking ends.

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::{Draw, Generated};

/// Every distance below this is tried. Above it, there is a binary search.
const SMALL_DISTANCE: i128 = 4;
/// How many places are tried for the items that a lower count removes.
const MOST_BLOCKS: i128 = 32;
/// How many later draws each draw is changed together with.
const PAIR_REACH: usize = 3;

/// The generator and the program under test.
pub trait DrawTrial {
    /// The input that these draws make. `None` if the generator fails on them.
    fn make(&mut self, draws: &[Draw]) -> Option<Generated>;
    /// Whether the input is valid, and the program gets it wrong.
    fn fails(&mut self, input: &Generated) -> bool;
    /// Whether to stop.
    fn is_spent(&self) -> bool;
}

/// The simplest failing input that can be reached from `failing`.
pub fn shrink(trial: &mut impl DrawTrial, failing: Generated) -> Generated {
    let mut shrinker = Shrinker { trial, best: failing, tried: HashSet::new() };
    loop {
        let before = rank(&shrinker.best);
        shrinker.lower_counts();
        shrinker.simplify_blocks();
        shrinker.lower_each();
        shrinker.lower_equal_values();
        if rank(&shrinker.best) == before {
            shrinker.remove_blocks();
            shrinker.remove_before_counts();
            shrinker.lower_pairs();
        }
        if rank(&shrinker.best) == before {
            return shrinker.best;
        }
    }
}

fn rank(input: &Generated) -> (usize, usize, Vec<(i128, bool)>) {
    let distances = input.draws.iter().map(|draw| (draw.distance(), draw.value < 0));
    (input.text.len(), input.draws.len(), distances.collect())
}

struct Shrinker<'a, T> {
    trial: &'a mut T,
    best: Generated,
    /// Hashes of the draws that the generator has been given.
    tried: HashSet<u64>,
}

/// How the draws of a list's items are arranged after its count.
#[derive(Clone, Copy)]
enum Layout {
    /// Each item has the same number of draws at each site, as in the rows of a grid.
    Rows,
    /// Like `Rows`, where other draws hold the numbers of items, as in the edges of a graph.
    NumberedRows,
    /// The list is made several times over, as for the columns of a grid.
    Columns,
    /// Each item starts at the same site, and has any number of draws, as in a list of words.
    Ragged,
}

/// Some neighbouring items to take out of a list.
#[derive(Clone, Copy)]
struct Removal {
    /// Where the list's count is among the draws.
    count_index: usize,
    /// How many items go.
    size: i128,
    /// Which run of that many items goes.
    block: i128,
}

impl<T: DrawTrial> Shrinker<'_, T> {
    fn make(&mut self, draws: &[Draw]) -> Option<Generated> {
        if self.trial.is_spent() { None } else { self.trial.make(draws) }
    }

    /// Returns whether these draws give a new best.
    fn attempt(&mut self, draws: &[Draw]) -> bool {
        let key: Vec<_> = draws.iter().map(|draw| (draw.site, draw.value)).collect();
        if !self.tried.insert(FxBuildHasher.hash_one(key)) {
            return false;
        }
        self.make(draws).is_some_and(|input| self.keep_if_better(input))
    }

    fn keep_if_better(&mut self, input: Generated) -> bool {
        let is_better = rank(&input) < rank(&self.best) && self.trial.fails(&input);
        if is_better {
            self.best = input;
        }
        is_better
    }

    /// Tries the best draws, with `change` made to those at `indexes`.
    fn attempt_change(&mut self, indexes: &[usize], change: impl Fn(Draw) -> Draw) -> bool {
        let mut draws = self.best.draws.clone();
        for &index in indexes {
            match draws.get_mut(index) {
                Some(draw) => *draw = change(*draw),
                None => return false,
            }
        }
        draws != self.best.draws && self.attempt(&draws)
    }

    /// The draw at `index`. `None` if a pass that has reached it should end.
    fn draw(&self, index: usize) -> Option<Draw> {
        if self.trial.is_spent() { None } else { self.best.draws.get(index).copied() }
    }

    /// Lowers each draw that says how many items follow, and chooses which items go.
    fn lower_counts(&mut self) {
        let mut plain_sites = HashSet::new();
        let mut index = 0;
        while let Some(draw) = self.draw(index) {
            let mut size = draw.distance();
            while size > 0 && !plain_sites.contains(&draw.site) {
                match self.remove_items(index, size) {
                    Some(true) => size = size.min(self.draw(index).map_or(0, |it| it.distance())),
                    Some(false) => size /= 2,
                    None if size == draw.distance() => _ = plain_sites.insert(draw.site),
                    None => size = 0,
                }
            }
            index += 1;
        }
    }

    /// Whether `size` items could be removed. `None` if the draw is not a count.
    fn remove_items(&mut self, count_index: usize, size: i128) -> Option<bool> {
        let count = self.draw(count_index)?;
        let mut lowered = self.best.draws.clone();
        lowered[count_index] = count.at_distance(count.distance() - size);
        let Some(shorter) = self.make(&lowered) else { return Some(false) };
        let lost = lost_by_site(&self.best.draws, &shorter.draws);
        if self.keep_if_better(shorter) {
            return Some(true);
        }
        if lost.is_empty() {
            return None;
        }
        for layout in [Layout::Rows, Layout::Columns, Layout::Ragged, Layout::NumberedRows] {
            for block in 0..(count.value.abs() / size).min(MOST_BLOCKS) {
                let removal = Removal { count_index, size, block };
                if self.attempt(&removal.apply(&lowered, count.value.abs(), &lost, layout)) {
                    return Some(true);
                }
            }
        }
        Some(false)
    }

    /// Makes long runs of draws simplest at once.
    fn simplify_blocks(&mut self) {
        let mut size = self.best.draws.len() / 2;
        while size >= 4 {
            let mut start = 1;
            while self.draw(start).is_some() {
                let block: Vec<_> = (start..self.best.draws.len().min(start + size)).collect();
                self.attempt_change(&block, |draw| draw.at_distance(0));
                start += size;
            }
            size /= 2;
        }
    }

    fn lower_each(&mut self) {
        let mut index = 0;
        while self.draw(index).is_some() {
            self.lower_together(&[index]);
            index += 1;
        }
    }

    /// A failure may need two numbers to be equal.
    fn lower_equal_values(&mut self) {
        let mut values = HashSet::new();
        let mut index = 0;
        while let Some(draw) = self.draw(index) {
            if values.insert(draw.value) {
                let draws = &self.best.draws;
                let mut equal: Vec<_> = (index..draws.len()).collect();
                equal.retain(|&other| draws[other].value == draw.value);
                if equal.len() > 1 {
                    self.lower_together(&equal);
                }
            }
            index += 1;
        }
    }

    /// Moves the draws at `indexes`, which have one value, toward zero.
    fn lower_together(&mut self, indexes: &[usize]) {
        let Some(draw) = self.draw(indexes[0]) else { return };
        let try_value = |shrinker: &mut Self, value: i128| {
            shrinker.attempt_change(indexes, |other| Draw { value, ..other })
        };
        let mut failing = draw.distance();
        for distance in 0..failing.min(SMALL_DISTANCE) {
            if try_value(self, draw.at_distance(distance).value) {
                return;
            }
        }
        if draw.value < 0 && -draw.value <= draw.high && try_value(self, -draw.value) {
            return;
        }
        // With `if random() < p`, it is a high draw that leaves something out.
        if draw.is_fraction() && try_value(self, draw.high) {
            return;
        }
        while failing >= 10 * SMALL_DISTANCE
            && try_value(self, draw.at_distance(failing / 10).value)
        {
            failing /= 10;
        }
        let mut passing = SMALL_DISTANCE - 1;
        // The last digits of a fraction change little, and would take many runs.
        let precision = if draw.is_fraction() { 1 << 43 } else { 1 };
        while failing - passing > precision && !self.trial.is_spent() {
            let middle = (failing + passing) / 2;
            if try_value(self, draw.at_distance(middle).value) {
                failing = middle;
            } else {
                passing = middle;
            }
        }
    }

    /// A loop that has no count, such as `while random() < p`, loses an item this way.
    fn remove_blocks(&mut self) {
        for size in [8, 4, 3, 2, 1] {
            let mut start = 0;
            while self.draw(start + size - 1).is_some() {
                let mut draws = self.best.draws.clone();
                draws.drain(start..start + size);
                if !self.attempt(&draws) {
                    start += 1;
                }
            }
        }
    }

    /// A count may come after its items, as when a shuffled list is cut short.
    fn remove_before_counts(&mut self) {
        let mut index = 0;
        while let Some(count) = self.draw(index) {
            for removed in index.saturating_sub(PAIR_REACH)..index {
                let mut draws = self.best.draws.clone();
                if count.distance() == 0 || draws[removed].site == count.site {
                    continue;
                }
                draws[index] = count.at_distance(count.distance() - 1);
                draws.remove(removed);
                if self.attempt(&draws) {
                    break;
                }
            }
            index += 1;
        }
    }

    /// A failure may need two numbers to keep their order, or their difference.
    fn lower_pairs(&mut self) {
        let mut index = 0;
        while self.draw(index).is_some() {
            for other in index + 1..=index + PAIR_REACH {
                let (Some(first), Some(second)) = (self.draw(index), self.draw(other)) else {
                    break;
                };
                let step = first.distance().min(second.distance());
                let pair = [index, other];
                if !self.attempt_change(&pair, |draw| draw.at_distance(draw.distance() - step)) {
                    self.attempt_change(&pair, |draw| draw.at_distance(draw.distance() / 2));
                }
            }
            index += 1;
        }
    }
}

/// For each site that has fewer draws in `after`, how many fewer.
fn lost_by_site(before: &[Draw], after: &[Draw]) -> HashMap<u32, i128> {
    let mut lost = HashMap::new();
    for (draws, change) in [(before, 1), (after, -1)] {
        for draw in draws {
            *lost.entry(draw.site).or_default() += change;
        }
    }
    lost.retain(|_, fewer| *fewer > 0);
    lost
}

impl Removal {
    /// `draws` without the items. The list had `count` items, and a lower count drops `lost`.
    fn apply(
        self,
        draws: &[Draw],
        count: i128,
        lost: &HashMap<u32, i128>,
        layout: Layout,
    ) -> Vec<Draw> {
        let Removal { count_index, size, block } = self;
        let (before, after) = draws.split_at(count_index + 1);
        let mut kept = before.to_vec();
        let mut seen: HashMap<u32, i128> = HashMap::new();
        for &draw in after {
            let place = *seen.entry(draw.site).and_modify(|place| *place += 1).or_default();
            let is_removed = lost.get(&draw.site).is_some_and(|&fewer| match layout {
                Layout::Rows | Layout::NumberedRows => place / fewer == block,
                Layout::Columns => fewer > size && place % count / size == block,
                Layout::Ragged => seen[&after[0].site] / size == block,
            });
            let names_a_later_item = matches!(layout, Layout::NumberedRows)
                && draw.high <= count
                && draw.value - draw.low >= (block + 1) * size;
            if !is_removed {
                let value = if names_a_later_item { draw.value - size } else { draw.value };
                kept.push(Draw { value, ..draw });
            }
        }
        kept
    }
}
