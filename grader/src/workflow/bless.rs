//! Writes a suite's generated inputs and golden files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;

use crate::files::write_whole;
use crate::grade::{SetupProof, named_languages};
use crate::judge::{self, LazySandbox, OutsideProgram, PreparedCase};
use crate::model::{Case, Expect, Invocation, Limits, Part, Suite, fingerprint};
use crate::problem::{Catalog, Generator, Input, Oracle, Recipe, Scope};
use crate::sandbox::Secrets;
use crate::suite;

/// What `bless` wrote.
pub struct Blessed {
    /// How many inputs were generated.
    pub inputs: usize,
    /// The golden files that changed.
    pub golden_files: Vec<PathBuf>,
}

/// Writes the missing inputs of the suite in `folder`, and then all its golden files.
pub fn bless(catalog: &Catalog, folder: &Path) -> Result<Blessed> {
    let sandbox = LazySandbox::new(Secrets::default());
    let suite = suite::load_unblessed(catalog, folder)?;
    let languages = named_languages(&suite.build);
    if !languages.is_empty() {
        SetupProof::new(&suite).prove_installed(&*sandbox.get()?, &languages)?;
    }
    let inputs = write_inputs(&suite, &sandbox)?;
    let suite = suite::load_unblessed(catalog, folder)?;
    Ok(Blessed { inputs, golden_files: write_golden_files(catalog, &suite, &sandbox)? })
}

fn write_inputs(suite: &Suite, sandbox: &LazySandbox) -> Result<usize> {
    let limits = Limits { output: Limits::DISK, ..Limits::BUILD };
    let mut generators = HashMap::new();
    let mut written = 0;
    for wanted in suite.generated_inputs.iter().filter(|wanted| !wanted.path.exists()) {
        let generator = generators
            .entry(fingerprint(&wanted.generator))
            .or_insert_with(|| OutsideProgram::new(&wanted.generator, sandbox).with_limits(limits));
        let recipe = Recipe {
            size: 0,
            style: String::new(),
            args: wanted.args.clone(),
            scope: Scope::Scored,
        };
        let input =
            generator.generate(&recipe, wanted.seed).context(wanted.generator.main.clone())?;
        write_whole(&wanted.path, &input.run().stdin)?;
        written += 1;
    }
    Ok(written)
}

/// Nothing is written unless every case has an answer.
fn write_golden_files(
    catalog: &Catalog,
    suite: &Suite,
    sandbox: &LazySandbox,
) -> Result<Vec<PathBuf>> {
    let problem = judge::problem_of(suite, catalog, sandbox)?;
    let reference = suite.reference.as_ref().map(|source| OutsideProgram::new(source, sandbox));
    if reference.is_none() && problem.oracle.is_none() {
        bail!("bless needs `reference = \"FILE\"` in assignment.toml, naming a right program");
    }
    let mut answers: HashMap<&Path, Bytes> = HashMap::new();
    let mut changed = Vec::new();
    for (part, case) in suite.cases() {
        let Some(path) = &case.golden_path else { continue };
        let stdout = match &reference {
            Some(reference) => Some(reference_answer(reference, suite, part, case)?),
            None => None,
        };
        let answered = Case { expect: Expect { stdout }, ..case.clone() };
        let prepared = PreparedCase::new(&problem, &answered)?;
        prepared.prove_golden(&problem).with_context(|| case.name.clone())?;
        let golden = prepared.golden;
        match answers.insert(path, golden.clone()) {
            Some(earlier) => ensure!(
                earlier == golden,
                "two parts need different answers in {}: give each its own `inputs` and `outputs`",
                path.display()
            ),
            None if case.expect.stdout.as_ref() != Some(&golden) => changed.push(path.clone()),
            None => {}
        }
    }
    for path in &changed {
        write_whole(path, &answers[path.as_path()])?;
    }
    Ok(changed)
}

fn reference_answer(
    reference: &OutsideProgram,
    suite: &Suite,
    part: &Part,
    case: &Case,
) -> Result<Bytes> {
    let input = Input::new(Invocation {
        args: suite.build.passed(&case.run.args).to_vec(),
        stdin: judge::case_input(&case.run.stdin),
        ..case.run.clone()
    });
    let answer = reference.with_limits(part.limits).answer(&input);
    answer.with_context(|| format!("the reference program, on {}", case.name))
}
