//! What markers enter: `marks*.csv` for students, and `void.csv` for cases.

mod columns;
mod files;
mod read;
mod store;
mod template;
#[cfg(test)]
mod tests;

pub use files::{MARKS, Revision, revision};
pub use store::{ApplyError, MarkEdit, MarkStore, retry_on_conflict};
