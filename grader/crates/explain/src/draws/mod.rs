//! Shrinks the draws that made a failing input.
//!
//! Each pass changes some draws, and the generator is run on them. The result is kept if it is
//! simpler and still fails. Simpler means less text, then fewer draws, then draws nearer to zero.
//! That order has no endless descent, so shrinking ends.

#[cfg(test)]
mod tests;

use std::hash::BuildHasher;

use bytes::Bytes;
use engine::problem::{Draw, DrawRole, Draws, Layout, Puzzle};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// Every distance below this is tried. Above it, there is a binary search.
const SMALL_DISTANCE: i128 = 4;
/// How many places are tried for the items that a lower count removes, if their layout is unknown.
const MOST_BLOCKS: i128 = 32;
/// The layouts to try for such a list, and whether to renumber the items after those that go.
const GUESSES: [(Layout, bool); 4] = [
    (Layout::Rows, false),
    (Layout::Columns, false),
    (Layout::Ragged, false),
    (Layout::Rows, true),
];
/// How many later draws each draw is changed together with.
const PAIR_REACH: usize = 3;

/// An input, and the draws that made it. A generator that is not recorded has none.
#[derive(Clone, Debug)]
pub struct Generated {
    pub text: Bytes,
    pub draws: Vec<Draw>,
}

impl Generated {
    /// The input like `puzzle` that a built-in assignment makes from `draws`, if they make one.
    pub fn like(puzzle: &dyn Puzzle, draws: &[Draw]) -> Option<Generated> {
        let mut draws = Draws::replaying(draws);
        let text = puzzle.redraw(&mut draws).ok()?.text().into();
        Some(Generated { text, draws: draws.recorded })
    }
}

/// The generator and the program under test.
pub trait DrawTrial {
    /// The input that these draws make. `None` if the generator fails on them.
    fn make(&mut self, draws: &[Draw]) -> Option<Generated>;
    /// Whether the input is valid, and the program gets it wrong. It may drop unused draws.
    fn fails(&mut self, input: &mut Generated) -> bool;
    /// Whether to stop.
    fn is_spent(&self) -> bool;
}

/// The simplest failing input that can be reached from `failing`.
pub fn shrink(trial: &mut impl DrawTrial, failing: Generated) -> Generated {
    let mut shrinker = Shrinker { trial, best: failing, tried: FxHashSet::default() };
    shrinker.lower_counts(Cuts::Wide);
    loop {
        let before = rank(&shrinker.best);
        shrinker.lower_counts(Cuts::All);
        shrinker.simplify_blocks();
        shrinker.lower_each();
        shrinker.lower_equal_values();
        let has_unknown = shrinker.best.draws.iter().any(|draw| draw.role == DrawRole::Unknown);
        if rank(&shrinker.best) == before && has_unknown {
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
    tried: FxHashSet<u64>,
}

/// Which runs of items to try taking out of each list.
#[derive(Clone, Copy, PartialEq)]
enum Cuts {
    /// Only about half or more. This makes every list short before any is searched item by item.
    Wide,
    All,
}

/// What came of lowering a count.
enum Lowered {
    /// The items in this block of the list could go.
    Removed {
        block: i128,
    },
    StillNeeded,
    NotACount,
}

/// Some neighbouring items to take out of a list.
struct Removal {
    /// Where the list's count is among the draws.
    count_index: usize,
    count: i128,
    /// How many items go.
    size: i128,
    /// For each site that then has fewer draws, how many fewer.
    lost: FxHashMap<u32, i128>,
    /// The sites whose range then narrows. They hold the numbers of items, as a graph's edges do.
    numbering: FxHashSet<u32>,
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

    fn keep_if_better(&mut self, mut input: Generated) -> bool {
        let is_better = rank(&input) < rank(&self.best) && self.trial.fails(&mut input);
        if is_better {
            self.best = input;
        }
        is_better
    }

    /// Tries the best draws, with `change` made to those at `indexes`.
    fn attempt_change(&mut self, indexes: &[usize], change: impl Fn(Draw) -> Draw) -> bool {
        // Copying the draws of a large input is slow, so that waits until one is known to change.
        let is_changed =
            |&index: &usize| self.best.draws.get(index).is_some_and(|&it| change(it) != it);
        if !indexes.iter().any(is_changed) {
            return false;
        }
        let mut draws = self.best.draws.clone();
        for &index in indexes {
            match draws.get_mut(index) {
                Some(draw) => *draw = change(*draw),
                None => return false,
            }
        }
        self.attempt(&draws)
    }

    /// The draw at `index`. `None` if a pass that has reached it should end.
    fn draw(&self, index: usize) -> Option<Draw> {
        if self.trial.is_spent() { None } else { self.best.draws.get(index).copied() }
    }

    /// Lowers each draw that says how many items follow, and chooses which items go.
    fn lower_counts(&mut self, cuts: Cuts) {
        let mut plain_sites = FxHashSet::default();
        let mut index = 0;
        while let Some(draw) = self.draw(index) {
            let may_count = matches!(draw.role, DrawRole::Unknown | DrawRole::Count(_));
            let mut distance = if may_count { draw.distance() } else { 0 };
            let (mut size, mut first_block) = (distance, 0);
            while size > 0 && !plain_sites.contains(&draw.site) {
                if cuts == Cuts::Wide && 3 * size < distance {
                    break;
                }
                match self.remove_items(index, size, first_block) {
                    Lowered::Removed { block } => {
                        distance = self.draw(index).map_or(0, |draw| draw.distance());
                        (size, first_block) = (size.min(distance), block);
                    }
                    // Two is never skipped: rows of hexagons keep their neighbours only in pairs.
                    Lowered::StillNeeded => {
                        (size, first_block) = (if size == 3 { 2 } else { size / 2 }, 0)
                    }
                    Lowered::NotACount if size == draw.distance() => {
                        _ = plain_sites.insert(draw.site)
                    }
                    Lowered::NotACount => break,
                }
            }
            index += 1;
        }
    }

    /// Removes the last `size` items of a list, or else that many from `first_block` on.
    fn remove_items(&mut self, count_index: usize, size: i128, first_block: i128) -> Lowered {
        let Some(count) = self.draw(count_index) else { return Lowered::NotACount };
        let mut lowered = self.best.draws.clone();
        lowered[count_index] = count.at_distance(count.distance() - size);
        let Some(shorter) = self.make(&lowered) else { return Lowered::StillNeeded };
        let removal = Removal::of(count_index, size, &self.best.draws, &shorter.draws);
        if first_block == 0 && self.keep_if_better(shorter) {
            return Lowered::Removed { block: 0 };
        }
        let (layouts, most_blocks) = match count.role {
            DrawRole::Count(layout) => (&[(layout, true)][..], i128::from(u32::MAX)),
            _ if removal.lost.is_empty() => return Lowered::NotACount,
            _ => (&GUESSES[..], MOST_BLOCKS),
        };
        for &(layout, renumbers) in layouts {
            for block in first_block..(removal.count / size).min(first_block + most_blocks) {
                if self.trial.is_spent() {
                    return Lowered::StillNeeded;
                }
                if self.attempt(&removal.apply(&lowered, block, layout, renumbers)) {
                    return Lowered::Removed { block };
                }
            }
        }
        Lowered::StillNeeded
    }

    /// Makes long runs of draws simplest at once.
    fn simplify_blocks(&mut self) {
        let mut size = self.best.draws.len() / 2;
        while size >= 4 {
            let mut start = 1;
            while self.draw(start).is_some() {
                let block: Vec<_> = (start..self.best.draws.len().min(start + size)).collect();
                self.attempt_change(&block, |draw| match draw.role {
                    DrawRole::Unknown | DrawRole::Kind => draw.at_distance(0),
                    _ => draw,
                });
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
        // Where roles are known, so is it that draws from different sites mean different things.
        let equality =
            |draw: Draw| (draw.value, (draw.role != DrawRole::Unknown).then_some(draw.site));
        let mut values = FxHashSet::default();
        let mut index = 0;
        while let Some(draw) = self.draw(index) {
            if values.insert(equality(draw)) {
                let draws = &self.best.draws;
                let mut equal: Vec<_> = (index..draws.len()).collect();
                equal.retain(|&other| equality(draws[other]) == equality(draw));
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
        let mut failing = match draw.role {
            DrawRole::Count(_) => 0,
            DrawRole::Kind => draw.distance().min(1),
            _ => draw.distance(),
        };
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

impl Removal {
    /// `after` is what the generator drew when the count in `before` was lowered by `size`.
    fn of(count_index: usize, size: i128, before: &[Draw], after: &[Draw]) -> Removal {
        let count = before[count_index].value.abs();
        let (lost, numbering) = Default::default();
        let mut removal = Removal { count_index, count, size, lost, numbering };
        let after = tally_sites(after);
        for (site, (draws, highest)) in tally_sites(before) {
            let (draws_after, highest_after) = after.get(&site).copied().unwrap_or((0, highest));
            if draws_after < draws {
                removal.lost.insert(site, draws - draws_after);
            }
            if highest_after < highest && highest <= count {
                removal.numbering.insert(site);
            }
        }
        removal
    }

    /// `draws` without the items in one block of the list.
    fn apply(&self, draws: &[Draw], block: i128, layout: Layout, renumbers: bool) -> Vec<Draw> {
        let &Removal { count, size, .. } = self;
        let (before, after) = draws.split_at(self.count_index + 1);
        let mut kept = before.to_vec();
        let mut seen: FxHashMap<u32, i128> = FxHashMap::default();
        for mut draw in after.iter().copied() {
            let place = *seen.entry(draw.site).and_modify(|place| *place += 1).or_default();
            let is_removed = self.lost.get(&draw.site).is_some_and(|&fewer| match layout {
                Layout::Rows => place / fewer == block,
                Layout::Columns => fewer >= size && place % count / size == block,
                Layout::Ragged => seen[&after[0].site] / size == block,
            });
            if renumbers && self.numbering.contains(&draw.site) {
                // The number of an item that goes becomes that of the next one.
                draw.value -= (draw.value - draw.low - block * size).clamp(0, size);
            }
            if !is_removed {
                kept.push(draw);
            }
        }
        kept
    }
}

/// For each site, how many draws it has and the top of their ranges.
fn tally_sites(draws: &[Draw]) -> FxHashMap<u32, (i128, i128)> {
    let mut sites = FxHashMap::default();
    for draw in draws {
        let (count, highest) = sites.entry(draw.site).or_insert((0, draw.high));
        *count += 1;
        *highest = draw.high.max(*highest);
    }
    sites
}
