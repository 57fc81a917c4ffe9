//! Random numbers that a seed fixes on every machine.

use rand::{Rng, SeedableRng};

/// The generator behind every seed. Sample `u32` or `u64` from it: `usize` varies by machine.
pub type Random = rand_chacha::ChaCha8Rng;

/// The generator that `seed` names.
pub fn seeded(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

/// A number in `0..limit`.
pub fn below(limit: usize, random: &mut Random) -> usize {
    random.random_range(0..limit as u32) as usize
}

/// Unlike `rand`'s own, it is sure to stay the same from one release to the next.
pub fn shuffle<T>(items: &mut [T], random: &mut Random) {
    (1..items.len()).rev().for_each(|last| items.swap(last, below(last + 1, random)));
}

/// A seed that differs from run to run.
pub(crate) fn fresh_seed() -> u64 {
    use std::hash::{BuildHasher, RandomState};
    RandomState::new().hash_one(())
}
