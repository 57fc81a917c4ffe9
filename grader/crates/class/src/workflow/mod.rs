//! The stages in order, for one job each.

pub mod audit;
pub mod autograder;
pub mod batch;
pub mod bench;
pub mod bless;
#[cfg(feature = "canvas")]
pub mod canvas;
pub mod class_audit;
pub mod course;
mod cover;
pub mod doctor;
pub mod kit;
pub mod marking;
pub mod mutant_audit;
pub mod pipeline;
pub mod serve;
pub mod similar;
pub mod single;
pub mod submit;
