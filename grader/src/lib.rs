//! Builds, runs and scores students' programs.
//!
//! Most people want the `grader` program. This library judges one output, and has the types of
//! the `results.json` that the program writes.

mod assignment;
mod files;
mod intake;
mod model;
mod report;
mod run;
mod score;
mod suite;

pub use model::{
    CaseResult, DeductionResult, Judgement, PartResult, PendingReason, Results, SubmissionResult,
    Verdict,
};
