//! One input that the user names, as a case to judge with.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Error, Result, bail};
use bytes::Bytes;

use engine::calls;
use engine::grade::{Grader, ReferenceSolution, needs_reference_prompts};
use engine::judge::{self, LazySandbox, PreparedCase};
use engine::problem::{Catalog, Problem};
use model::text::{decode, list, with_unix_line_ends};
use model::{Case, Invocation, Part, Suite};
use sandbox::Secrets;

/// A suite's problem, for a command that runs no student code.
pub fn problem(catalog: &'static Catalog, suite: &Suite) -> Result<Problem> {
    if needs_reference_prompts(suite) {
        return Ok(Grader::new(catalog, suite.clone(), [])?.problem);
    }
    Ok(judge::problem_of(suite, catalog, &LazySandbox::new(Secrets::default(), suite))?)
}

/// A case for the input that was read from `path`.
///
/// Its golden output is that of the suite's case with this input, or else the reference's.
pub fn case(
    catalog: &'static Catalog,
    suite: &Suite,
    problem: &Problem,
    path: &Path,
    input: Bytes,
    args: Vec<String>,
) -> Result<PreparedCase> {
    if let Some(part) = part_for_call(suite, &input) {
        return call(catalog, suite, problem, part, calls::tidy(&decode(&input)));
    }
    let args = if args.is_empty() { default_args(suite)? } else { args };
    // With an oracle there is no need to trust a file that may be the student's own output.
    let beside =
        if problem.course.is_some() { None } else { fs::read(path.with_extension("out")).ok() };
    let mut stdout = known_answer(suite, &input, &args).or(beside.map(Bytes::from));
    let run = Invocation::new(&args, input);
    if stdout.is_none() && problem.course.is_none() && suite.reference.is_some() {
        stdout = Some(reference_answer(catalog, suite, &run)?);
    }
    let case = Case::new(path.display().to_string(), run, stdout);
    Ok(PreparedCase::new(problem, &case)?)
}

/// The part in which to make `input`, if it is a call. In a suite of only calls, anything is one.
pub fn part_for_call<'a>(suite: &'a Suite, input: &[u8]) -> Option<&'a Part> {
    let is_call =
        calls::routines_used(suite.signatures.as_ref()?, &calls::tidy(&decode(input))).is_ok();
    let parts = suite.parts.iter().filter(|part| part.lists_calls());
    parts.min_by_key(|part| part.hidden).filter(|_| is_call || suite.program.is_none())
}

fn call(
    catalog: &'static Catalog,
    suite: &Suite,
    problem: &Problem,
    part: &Part,
    text: String,
) -> Result<PreparedCase> {
    let signatures = suite.signatures.as_ref().context("the suite has no calls")?;
    calls::routines_used(signatures, &text).map_err(Error::msg).context("the call is not valid")?;
    let mut case = Case::new("the call".to_owned(), Invocation::new(&[], text), None);
    case.expect.checking.clone_from(&part.cases()[0].expect.checking);
    let answer = match known_answer(suite, &case.run.stdin, &[]) {
        Some(answer) => answer,
        None => {
            let grader = Grader::new(catalog, suite.clone(), [])?;
            let reference = ReferenceSolution::of(&grader)
                .context("this copy of the suite has no answer to that call")?;
            reference.run(part, &case.run, &case.expect).context("the reference")?.stdout
        }
    };
    case.expect.goldens[0].bytes = Some(answer);
    Ok(PreparedCase::new(problem, &case)?)
}

/// What the suite's reference answers, if its validator allows the input.
fn reference_answer(catalog: &'static Catalog, suite: &Suite, run: &Invocation) -> Result<Bytes> {
    let grader = Grader::new(catalog, suite.clone(), [])?;
    let mut parts = suite.cases().map(|(part, _)| part).filter(|part| part.program.is_none());
    let part = parts.next().context("the suite's program has no cases")?;
    let run = judge::as_given(run);
    if let Some(why) = grader.objection(part, &run)? {
        bail!("the input is not valid: {why}");
    }
    let reference = ReferenceSolution::of(&grader).context("there is no golden file")?;
    Ok(reference.answer(part, &run).context("the reference program")?.unwrap_or_default())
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

/// The answer to this very input, from a case or the pool. White space can change an answer.
fn known_answer(suite: &Suite, input: &[u8], args: &[String]) -> Option<Bytes> {
    let text = with_unix_line_ends(input);
    let mut cases = suite.cases().map(|(_, case)| case);
    let same =
        cases.find(|case| case.run.args == args && with_unix_line_ends(&case.run.stdin) == text);
    if let Some(case) = same {
        return case.answer()?.bytes.clone();
    }
    let mut pool = suite.hunt.pool.iter();
    let same = pool.find(|case| case.args == args && case.input.as_bytes() == text);
    Some(same?.answer.clone().into())
}
