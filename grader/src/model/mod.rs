//! Plain data that passes between the stages. Nothing here parses, does I/O or imports a stage.

mod case;
mod execution;
mod explanation;
mod finding;
mod judgement;
mod language;
mod late;
mod notice;
mod outcome;
mod picture;
mod record;
mod results;
mod student;
mod submission;
mod suite;
mod summary;
mod tree;

pub use case::*;
pub use execution::*;
pub use explanation::*;
pub use finding::*;
pub use judgement::*;
pub use language::*;
pub use late::*;
pub use notice::*;
pub use outcome::*;
pub use picture::*;
pub use record::*;
pub use results::*;
pub use student::*;
pub use submission::*;
pub use suite::*;
pub use summary::*;
pub use tree::*;
