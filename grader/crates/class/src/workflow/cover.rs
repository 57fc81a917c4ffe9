//! Chooses the fewest sets that hold every member between them.

use std::cmp::Reverse;
use std::collections::BTreeSet;

/// After this many steps the best cover so far is used. The first one found is a greedy one.
const MOST_STEPS: usize = 20_000;

/// The indexes of the chosen sets, in order. Between equally good sets, the earlier is chosen.
pub fn fewest<T: Ord + Copy>(sets: &[BTreeSet<T>]) -> Vec<usize> {
    let mut search = CoverSearch { sets, chosen: Vec::new(), best: None, steps: 0 };
    search.cover(&sets.iter().flatten().copied().collect());
    let mut best = search.best.unwrap_or_default();
    best.sort();
    best
}

struct CoverSearch<'a, T> {
    sets: &'a [BTreeSet<T>],
    chosen: Vec<usize>,
    best: Option<Vec<usize>>,
    steps: usize,
}

impl<T: Ord + Copy> CoverSearch<'_, T> {
    /// Some set must hold the first member that is left, so each such set is tried.
    fn cover(&mut self, left: &BTreeSet<T>) {
        let Some(member) = left.first() else {
            self.best = Some(self.chosen.clone());
            return;
        };
        let mut options: Vec<_> = (0..self.sets.len()).collect();
        options.retain(|&index| self.sets[index].contains(member));
        options.sort_by_key(|&index| Reverse(self.sets[index].intersection(left).count()));
        for index in options {
            self.steps += 1;
            if let Some(best) = &self.best
                && (self.chosen.len() + 1 >= best.len() || self.steps > MOST_STEPS)
            {
                return;
            }
            self.chosen.push(index);
            self.cover(&(left - &self.sets[index]));
            self.chosen.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_set, vec};
    use proptest::prelude::*;

    use super::*;

    fn union(sets: &[BTreeSet<u8>], indexes: impl Iterator<Item = usize>) -> BTreeSet<u8> {
        indexes.flat_map(|index| sets[index].clone()).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64,
            rng_seed: prop::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_choice_of_fewer_sets_holds_every_member(sets in vec(btree_set(0..9u8, 0..5), 0..8)) {
            let all = union(&sets, 0..sets.len());
            let chosen = fewest(&sets);
            prop_assert_eq!(&union(&sets, chosen.iter().copied()), &all);
            for mask in (0..1u32 << sets.len()).filter(|it| (it.count_ones() as usize) < chosen.len()) {
                let indexes = (0..sets.len()).filter(|index| mask >> index & 1 == 1);
                prop_assert_ne!(&union(&sets, indexes), &all);
            }
        }
    }
}
