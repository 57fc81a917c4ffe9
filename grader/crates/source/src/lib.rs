//! Parses students' source code, for rules, edits, imports and similarity, and a suite's calls.
//!
//! It never reads a file, or builds or runs the code.

pub mod call;
pub mod code;
pub mod definitions;
pub mod edits;
pub mod imports;
pub mod signatures;
pub mod similarity;
pub mod syntax;
