//! What markers enter.

mod read;
mod template;

pub use read::{Marks, StudentMarks, VOID, Voided, sheet_names, sheets_version, version};
pub use template::update_sheets;
