//! Gives each part with `student_cases` what it needs from the rest of the suite.

use anyhow::{Result, ensure};
use model::keys::{about, bad};
use model::{Check, Part, StudentCases, Suite, fingerprint};

use super::{SuiteReader, inside_working_folder};
use crate::suite::examples;
use crate::suite::source::imported;

/// `suite` must have all its other parts.
pub fn finish(reader: &SuiteReader, suite: &mut Suite) -> Result<()> {
    for index in 0..suite.parts.len() {
        let Part { name, check: Check::StudentCases(cases), .. } = &suite.parts[index] else {
            continue;
        };
        let Some(written) = reader.settings.parts.iter().position(|part| part.name == *name) else {
            continue;
        };
        let cases =
            reader.placed("part", written, name, completed(reader, suite, &cases.pattern))?;
        let name = model::file_name(&cases.pattern);
        suite.build.case_names.extend([name.to_owned(), format!("{name}.txt")]);
        suite.parts[index].check = Check::StudentCases(cases);
    }
    Ok(())
}

fn completed(reader: &SuiteReader, suite: &Suite, pattern: &str) -> Result<StudentCases> {
    let key = "student_cases";
    let pattern = inside_working_folder(pattern).map_err(about(key))?;
    globset::Glob::new(&pattern).map_err(|error| about(key)(error.into()))?;
    ensure!(suite.reference.is_some(), bad(key, "`student_cases` needs the suite's `reference`"));
    let has_whole_program = suite.cases().any(|(part, _)| part.program.is_none());
    let are_calls = !has_whole_program && suite.parts.iter().any(Part::calls_functions);
    ensure!(
        !are_calls || suite.parts.iter().any(Part::lists_calls),
        bad(key, "`student_cases` needs a part with `calls`, which names the functions to test")
    );
    ensure!(
        are_calls || (suite.program.is_some() && suite.judge.is_some()),
        bad(key, "`student_cases` needs the suite's `program` and `judge`, or a part with `calls`")
    );
    let mut cases = Vec::from_iter(suite.cases().map(|(part, case)| {
        let goldens = Vec::from_iter(case.expect.goldens.iter().map(|golden| &golden.bytes));
        fingerprint(&(
            &case.run,
            goldens,
            part.hides(&case.name),
            part.advisory,
            &part.validator_args,
        ))
    }));
    cases.sort();
    let mut inputs = suite.cases().map(|(_, case)| &case.run.stdin);
    Ok(StudentCases {
        pattern,
        are_calls,
        ends_lines: inputs.all(|input| input.last().is_none_or(|last| *last == b'\n')),
        wrong_examples: examples::wrong_examples(&reader.source)?,
        depends_on: fingerprint(&(
            cases,
            suite.validator.as_ref().map(|it| imported(it, Vec::new())),
        )),
    })
}
