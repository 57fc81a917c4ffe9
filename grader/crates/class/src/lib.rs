//! People and time: turns a class's records, roster, deadlines and marks into grades and reports.
//!
//! It never judges an output, names an assignment or serves a page.

pub mod course;
pub mod holds;
pub mod http;
pub mod marks;
mod panics;
pub mod platform;
pub mod report;
mod results;
pub mod roster;
pub mod score;
pub mod store;
pub mod workflow;

pub use results::{Move, RESULTS_FORMAT, Results, Summary};
