//! One input and one output, outside any run.

use std::fs;
use std::path::Path;

use anyhow::{Result, bail};
use bytes::Bytes;

use super::{Referee, Standard};
use crate::model::text::{as_utf8, list};
use crate::model::{Case, Judgement, Suite};
use crate::run::sandbox::Sandbox;

/// The suite's own case with this input, if it has one; otherwise a case made of the file.
pub fn standard(suite: &Suite, path: &Path, input: Bytes, args: Vec<String>) -> Result<Standard> {
    let (referee, text) = (Referee::new(suite), as_utf8(&input));
    let words =
        |bytes| <[u8]>::split(bytes, u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let cases = || suite.cases().map(|(_, case)| case);
    let same: Vec<_> = cases().filter(|case| words(&case.input).eq(words(&text))).collect();
    let mut choices: Vec<_> = cases().map(|case| case.args.join(" ")).collect();
    choices.sort();
    choices.dedup();
    let needs_args =
        suite.build.passes_args && args.is_empty() && choices.len() > 1 && !choices[0].is_empty();
    if needs_args {
        bail!("say what the program ran with, after `--`: {}", list(choices, 5));
    }
    let args =
        if args.is_empty() && choices.len() == 1 { suite.usual_args().to_vec() } else { args };
    let known =
        same.into_iter().find(|case| case.args == args).and_then(|case| case.golden.clone());
    // Under a built-in judge, a file beside the input may well be the student's own output.
    let beside =
        || fs::read(path.with_extension("out")).ok().filter(|_| referee.assignment.is_none());
    let golden = known.or_else(|| beside().map(Bytes::from));
    Ok(referee.standard(&Case {
        name: path.display().to_string(),
        args,
        input,
        golden,
        golden_path: None,
    })?)
}

pub fn judge(suite: &Suite, standard: &Standard, output: &[u8]) -> Result<Judgement> {
    let referee = Referee::new(suite);
    if referee.runs_a_checker() {
        return Ok(referee.judge(standard, output, &Sandbox::new([])?)?);
    }
    Ok(referee.judge_alone(standard, output))
}
