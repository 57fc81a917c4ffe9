//! Parses students' source code, for rules, edits, imports and similarity.
//!
//! It never reads a file, or builds or runs the code.

pub mod code;
pub mod imports;
pub mod similarity;
pub mod syntax;
