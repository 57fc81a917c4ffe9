//! What markers enter: `marks*.csv` for students, and `void*.csv` for cases.

mod columns;
mod copies;
mod files;
mod headings;
mod read;
mod store;
mod template;
#[cfg(test)]
mod tests;

pub use copies::{CopyHashes, SheetCopies};
pub use files::{MARKS, Revision, revision};
pub use store::{ApplyError, MarkEdit, MarkStore, retry_on_conflict};
