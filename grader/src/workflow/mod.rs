//! The stages in order, for one job each.

pub mod audit;
pub mod autograder;
pub mod batch;
