//! The types that pass between the stages. Nothing here imports a stage.

mod explanation;
mod ids;
mod judgement;
mod late;
mod picture;
mod record;
mod results;
mod roster;
mod run;
mod sheet;
mod student;
mod submission;
mod suite;
mod summary;
pub mod text;
mod time;
mod tree;

pub use explanation::*;
pub use ids::*;
pub use judgement::*;
pub use late::*;
pub use picture::*;
pub use record::*;
pub use results::*;
pub use roster::*;
pub use run::*;
pub use sheet::*;
pub use student::*;
pub use submission::*;
pub use suite::*;
pub use summary::*;
pub use time::*;
pub use tree::*;
