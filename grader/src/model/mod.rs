//! The types that pass between the stages. Nothing here imports a stage.

mod explanation;
mod judgement;
mod picture;
mod record;
mod results;
mod run;
mod submission;
mod suite;
mod summary;
pub mod text;
mod tree;

pub use explanation::*;
pub use judgement::*;
pub use picture::*;
pub use record::*;
pub use results::*;
pub use run::*;
pub use submission::*;
pub use suite::*;
pub use summary::*;
pub use tree::*;
