//! One input that the user names, as a case to judge with.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Result, bail};
use bytes::Bytes;

use crate::judge::{self, LazySandbox, PreparedCase};
use crate::model::{Case, Invocation, Suite};
use crate::problem::{Catalog, Problem};
use crate::sandbox::Secrets;
use crate::text::{list, with_unix_line_ends};

/// A suite's problem, for a command that runs no student code.
pub fn problem(catalog: &Catalog, suite: &Suite) -> Result<Problem> {
    Ok(judge::problem_of(suite, catalog, &LazySandbox::new(Secrets::default(), suite))?)
}

/// A case for the input that was read from `path`.
///
/// Its golden output is that of the suite's case with this input, if there is one.
pub fn case(
    suite: &Suite,
    problem: &Problem,
    path: &Path,
    input: Bytes,
    args: Vec<String>,
) -> Result<PreparedCase> {
    let args = if args.is_empty() { default_args(suite)? } else { args };
    // With an oracle there is no need to trust a file that may be the student's own output.
    let beside =
        if problem.oracle.is_some() { None } else { fs::read(path.with_extension("out")).ok() };
    let stdout = known_answer(suite, &input, &args).or(beside.map(Bytes::from));
    let case = Case::new(path.display().to_string(), Invocation::new(&args, input), stdout);
    Ok(PreparedCase::new(problem, &case)?)
}

/// The arguments to assume when the user gives none.
fn default_args(suite: &Suite) -> Result<Vec<String>> {
    let choices: BTreeSet<_> = suite.cases().map(|(_, case)| case.run.args.join(" ")).collect();
    if choices.len() == 1 {
        return Ok(suite.usual_args().to_vec());
    }
    if suite.build.passes_args && !choices.is_empty() && !choices.contains("") {
        bail!("say what the program ran with, after `--`: {}", list(choices, 5));
    }
    Ok(Vec::new())
}

/// The golden output of the suite's case with this very input. White space can change an answer.
fn known_answer(suite: &Suite, input: &[u8], args: &[String]) -> Option<Bytes> {
    let text = with_unix_line_ends(input);
    let mut cases = suite.cases().map(|(_, case)| case);
    let same =
        cases.find(|case| case.run.args == args && with_unix_line_ends(&case.run.stdin) == text);
    same?.answer()?.bytes.clone()
}
