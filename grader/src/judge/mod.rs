//! Decides whether an output is right.

mod ending;
pub mod plain;

pub use ending::failure;
