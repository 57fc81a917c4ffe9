//! One input that the user names, as a case to judge with.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Result, bail};
use bytes::Bytes;

use crate::judge::{self, LazySandbox, PreparedCase};
use crate::model::{Case, Expect, Invocation, Suite};
use crate::problem::{Catalog, Problem};
use crate::sandbox::Secrets;
use crate::text::{as_utf8, list};

/// A suite's problem, for a command that runs no student code.
pub fn problem(catalog: &Catalog, suite: &Suite) -> Result<Problem> {
    Ok(judge::problem_of(suite, catalog, &LazySandbox::new(Secrets::default()))?)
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
    let text = as_utf8(&input);
    let mut cases = suite.cases().map(|(_, case)| case);
    let same = cases.find(|case| case.run.args == args && words(&case.run.stdin).eq(words(&text)));
    let mut stdout = same.and_then(|case| case.expect.stdout.clone());
    // With an oracle there is no need to trust a file that may be the student's own output.
    if stdout.is_none() && problem.oracle.is_none() {
        stdout = fs::read(path.with_extension("out")).ok().map(Bytes::from);
    }
    let case = Case {
        name: path.display().to_string(),
        run: Invocation::new(&args, input),
        expect: Expect { stdout },
        golden_path: None,
    };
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

fn words(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}
