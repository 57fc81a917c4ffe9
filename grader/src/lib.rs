//! Builds, runs and scores students' programs.
//!
//! Most people want the `grader` program. This library judges one output, and has the types of
//! the `results.json` that the program writes.

mod cli;

pub use class::Results;
pub use class::platform::Platform;
pub use model::{
    CaseResult, DeductionResult, Diagnosis, Explanation, Judgement, LatePenalty, PartResult,
    PendingReason, Student, SubmissionResult, Verdict,
};

/// Judges one output on its merits, by the rules of a built-in assignment.
///
/// `args` are the arguments that the program ran with, such as `astar`.
///
/// ```
/// use pathgrade::{Verdict, check};
///
/// let map = b"1  g 1  2 2  g g g g  0 0  1 1";
/// assert_eq!(check("dijkstras", map, b"2\n0 0\n1 0\n1 1\n", &[])?.verdict, Verdict::Accepted);
/// assert_eq!(check("dijkstras", map, b"1\n0 0\n1 1\n", &[])?.verdict, Verdict::WrongAnswer);
/// # Ok::<(), pathgrade::CheckError>(())
/// ```
///
/// # Errors
///
/// If there is no such assignment, or the input or the arguments are not valid for it.
pub fn check(
    assignment: &str,
    input: &[u8],
    output: &[u8],
    args: &[&str],
) -> Result<Judgement, CheckError> {
    let unknown = || CheckError(format!("there is no built-in assignment called {assignment:?}"));
    let args: Vec<_> = args.iter().map(|&arg| arg.to_owned()).collect();
    let problem = courses::catalog().find(assignment).ok_or_else(unknown)?.read(input, &args);
    Ok(Judgement::from(&problem.map_err(|refusal| CheckError(refusal.0))?.judge(output, None)))
}

/// Why [`check`] could not judge an output.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct CheckError(String);

/// What pathgrade's own program needs. It may change in any release.
#[doc(hidden)]
pub mod internal {
    #[cfg(fuzzing)]
    pub use crate::cli::fuzz;
    pub use crate::cli::main;
}
