//! What markers enter: the marking page's logs, `marks*.csv` for students, and `void*.csv` for cases.

mod board;
mod columns;
mod files;
pub mod log;
mod read;
mod store;
#[cfg(test)]
mod tests;

pub use board::Board;
pub use columns::parse_number;
pub use files::{CopyHashes, MARKS, Revision, SheetCopies, revision};
pub use store::{MarkCache, MarkStore, retry_on_conflict};
