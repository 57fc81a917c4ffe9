//! Tables as spreadsheets save them.

pub mod csv;
mod quotes;
mod sheet;

pub use sheet::{Sheet, plain_heading};
