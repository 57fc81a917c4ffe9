//! The plain data that passes between the stages, and the words for it.
//!
//! It never reads a file, runs a program or knows an assignment.

mod case;
mod execution;
mod explanation;
mod grade;
mod hold;
mod hunt;
pub mod keys;
mod language;
mod late;
mod marks;
mod notice;
mod outcome;
mod picture;
mod record;
mod results;
mod rubric;
mod rule;
mod secrets;
pub mod shell;
mod signature;
mod similarity;
mod student;
mod submission;
mod suite;
mod summary;
pub mod text;
mod tree;
mod value;

pub use case::*;
pub use execution::*;
pub use explanation::*;
pub use grade::*;
pub use hold::*;
pub use hunt::*;
pub use keys::{Files, SuiteProgram};
pub use language::*;
pub use late::*;
pub use marks::*;
pub use notice::*;
pub use outcome::*;
pub use picture::*;
pub use record::*;
pub use results::*;
pub use rubric::*;
pub use rule::*;
pub use secrets::*;
pub use signature::*;
pub use similarity::*;
pub use student::*;
pub use submission::*;
pub use suite::*;
pub use summary::*;
pub use tree::*;
pub use value::*;
