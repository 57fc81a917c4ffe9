//! Random numbers that a seed fixes on every machine.

use rand::SeedableRng;

/// The generator behind every seed. Sample `u32` or `u64` from it: `usize` varies by machine.
pub type Random = rand_chacha::ChaCha8Rng;

/// The generator that `seed` names.
pub fn seeded(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

/// A seed that differs from run to run.
pub(crate) fn fresh_seed() -> u64 {
    use std::hash::{BuildHasher, RandomState};
    RandomState::new().hash_one(())
}
