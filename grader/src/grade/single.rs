//! One input and one output, outside any run.

use std::fs;
use std::path::Path;

use anyhow::{Result, bail};
use bytes::Bytes;

use super::{PreparedCase, Referee};
use crate::model::{Case, Judgement, Suite};
use crate::sandbox::Sandbox;
use crate::text::{as_utf8, list};

/// The suite's own case with this input, if it has one; otherwise a case made of the file.
pub fn standard(
    suite: &Suite,
    path: &Path,
    input: Bytes,
    args: Vec<String>,
) -> Result<PreparedCase> {
    let (referee, text) = (Referee::new(suite), as_utf8(&input));
    let words =
        |bytes| <[u8]>::split(bytes, u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let cases = || suite.cases().map(|(_, case)| case);
    let same: Vec<_> = cases().filter(|case| words(&case.run.stdin).eq(words(&text))).collect();
    let mut choices: Vec<_> = cases().map(|case| case.run.args.join(" ")).collect();
    choices.sort();
    choices.dedup();
    let needs_args =
        suite.build.passes_args && args.is_empty() && choices.len() > 1 && !choices[0].is_empty();
    if needs_args {
        bail!("say what the program ran with, after `--`: {}", list(choices, 5));
    }
    let args =
        if args.is_empty() && choices.len() == 1 { suite.usual_args().to_vec() } else { args };
    let known = same
        .into_iter()
        .find(|case| case.run.args == args)
        .and_then(|case| case.expect.stdout.clone());
    // Under a built-in judge, a file beside the input may well be the student's own output.
    let beside =
        || fs::read(path.with_extension("out")).ok().filter(|_| referee.assignment.is_none());
    let golden = known.or_else(|| beside().map(Bytes::from));
    Ok(referee.standard(&Case {
        name: path.display().to_string(),
        run: crate::model::Invocation::new(&args, input),
        expect: crate::model::Expect { stdout: golden },
        golden_path: None,
    })?)
}

pub fn judge(suite: &Suite, standard: &PreparedCase, output: &[u8]) -> Result<Judgement> {
    let referee = Referee::new(suite);
    if referee.runs_a_checker() {
        return Ok(referee.judge(standard, output, &Sandbox::new(Default::default())?)?);
    }
    Ok(referee.judge_alone(standard, output))
}
