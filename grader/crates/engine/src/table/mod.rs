//! Tables as spreadsheets save them.

pub mod csv;
mod sheet;

pub use sheet::{Sheet, plain_heading};
