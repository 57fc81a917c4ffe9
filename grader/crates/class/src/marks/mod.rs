//! What markers enter: the marking page's logs, `marks*.csv` for students, and `void*.csv` for cases.

mod board;
mod columns;
mod copies;
mod files;
pub mod log;
mod read;
mod store;
mod template;
#[cfg(test)]
mod tests;

pub use board::Board;
pub use columns::parse_number;
pub use copies::{CopyHashes, SheetCopies};
pub use files::{MARKS, Revision, revision};
pub use store::{MarkCache, MarkStore, retry_on_conflict};
