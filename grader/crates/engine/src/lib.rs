//! Takes one suite and one submission, and gives a record of how each check ended.
//!
//! It never knows who the student is, what time it is, or which assignments are built in. It runs
//! students' code only through `sandbox`.

pub mod build;
pub mod calls;
pub mod date;
pub mod files;
pub mod grade;
pub mod harness;
pub mod headings;
pub mod intake;
pub mod judge;
pub mod late;
mod patterns;
pub mod problem;
pub mod suite;
pub mod table;
