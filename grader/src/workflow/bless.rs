//! Writes a suite's generated inputs and golden files.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;

use crate::files::write_whole;
use crate::grade::{Grader, ReferenceSolution, SetupProof, answered, named_languages};
use crate::judge::{self, LazySandbox, OutsideProgram, PreparedCase};
use crate::model::{Case, Channel, Check, Ending, Limits, Part, Suite, fingerprint};
use crate::problem::{Catalog, Generator, Recipe, Scope};
use crate::sandbox::Secrets;
use crate::suite;
use crate::text::{decode, excerpt};

const NEEDS_REFERENCE: &str =
    "bless needs `reference = \"FILE\"` in assignment.toml, naming a right program or its folder";

/// What `bless` wrote.
pub struct Blessed {
    /// How many inputs were generated.
    pub inputs: usize,
    /// The golden files that changed.
    pub golden_files: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

/// Writes the missing inputs of the suite in `folder`, and then all its golden files.
pub fn bless(catalog: &'static Catalog, folder: &Path) -> Result<Blessed> {
    let suite = suite::load_unblessed(catalog, folder)?;
    let sandbox = LazySandbox::new(Secrets::default(), &suite);
    let languages = named_languages(&suite.build);
    if !languages.is_empty() {
        SetupProof::new(&suite).prove_installed(&*sandbox.get()?, &languages)?;
    }
    let inputs = write_inputs(&suite, &sandbox)?;
    let grader = Grader::new(catalog, suite::load_unblessed(catalog, folder)?, [])?;
    let reference = ReferenceSolution::of(&grader);
    let mut blessing =
        Blessing { grader: &grader, reference, files: BTreeMap::new(), warnings: Vec::new() };
    for part in &grader.suite.parts {
        blessing.add_part(part)?;
    }
    // Nothing is written unless every case has an answer.
    let mut golden_files = Vec::new();
    for (path, bytes) in blessing.files {
        if !fs::read(&path).is_ok_and(|old| old == bytes) {
            write_whole(&path, &bytes)?;
            golden_files.push(path);
        }
    }
    Ok(Blessed { inputs, golden_files, warnings: blessing.warnings })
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

/// The golden files so far.
struct Blessing<'a> {
    grader: &'a Grader,
    reference: Option<ReferenceSolution>,
    files: BTreeMap<PathBuf, Bytes>,
    warnings: Vec<String>,
}

impl Blessing<'_> {
    fn add_part(&mut self, part: &Part) -> Result<()> {
        if let Check::Command(tests) = &part.check
            && let Some(path) = &tests.list_path
        {
            let reference = self.reference.as_ref().context(NEEDS_REFERENCE)?;
            let names = reference
                .list_tests(self.grader, part, tests)
                .with_context(|| format!("part {:?}: the reference program", part.name))?;
            self.files.insert(path.clone(), (names.join("\n") + "\n").into());
        }
        for case in part.cases() {
            let place = describe(part, case);
            self.add_case(part, case, &place).context(place)?;
        }
        Ok(())
    }

    fn add_case(&mut self, part: &Part, case: &Case, place: &str) -> Result<()> {
        if let Some(why) = self.grader.objection_to_case(part, case)? {
            bail!("the validator rejects the input: {why}");
        }
        if case.expect.goldens.iter().all(|golden| golden.path.is_none())
            || part.interactor.is_some()
            || self.grader.suite.keeps_answer_of(case)
        {
            return Ok(());
        }
        let with_answers = self.with_answers(part, case, place)?;
        let prepared = PreparedCase::new(&self.grader.problem, &with_answers)?;
        prepared.prove_golden(&self.grader.problem)?;
        for golden in prepared.expect.goldens {
            let (Some(path), Some(bytes)) = (golden.path, golden.bytes) else { continue };
            let earlier = self.files.insert(path.clone(), bytes.clone());
            ensure!(
                earlier.is_none_or(|earlier| earlier == bytes),
                "two parts need different answers in {}: give each its own `inputs` and `outputs`",
                path.display()
            );
        }
        Ok(())
    }

    /// The case with new bytes for each golden file. A built-in judge's oracle fills in the rest.
    fn with_answers(&mut self, part: &Part, case: &Case, place: &str) -> Result<Case> {
        let mut case = case.clone();
        let Some(reference) = &self.reference else {
            ensure!(self.grader.problem.oracle.is_some(), NEEDS_REFERENCE);
            let answer_channel = case.run.answer_channel();
            for golden in &mut case.expect.goldens {
                golden.bytes.take_if(|_| golden.path.is_some() && golden.channel == answer_channel);
            }
            return Ok(case);
        };
        let run = judge::as_given(&case.run);
        let execution = reference
            .run(self.grader, part, &run, &case.expect)
            .context("the reference program")?;
        if let Ending::Exited(status @ 1..) = execution.ending
            && case.expect.golden(&Channel::ExitStatus).is_none()
        {
            let stderr = excerpt(&decode(&execution.stderr), 3);
            self.warnings
                .push(format!("{place}: the reference exited with status {status}\n{stderr}"));
        }
        for golden in case.expect.goldens.iter_mut().filter(|golden| golden.path.is_some()) {
            *golden = answered(golden, &execution).context("the reference program")?;
        }
        Ok(case)
    }
}

fn describe(part: &Part, case: &Case) -> String {
    let mut place = format!("part {:?}, case {:?}", part.name, case.name);
    if !case.run.args.is_empty() {
        let args = shlex::try_join(case.run.args.iter().map(String::as_str));
        place += &format!(", with the arguments {}", args.unwrap_or_default());
    }
    place
}
