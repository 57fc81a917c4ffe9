//! Writes a suite's generated inputs, golden files and lists of tests: all of them, or none.

mod doubts;

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use doubts::ReferenceRun;

use engine::files::UNFINISHED;
use engine::grade::{Grader, ReferenceSolution, SetupProof, answered, named_languages};
use engine::judge::{self, LazySandbox, OutsideProgram, PreparedCase};
use engine::problem::Catalog;
use engine::suite::{self, secrets};
use model::text::{count, decode, list, quote};
use model::{Case, Check, CommandTests, Limits, Part, Suite, fingerprint};
use sandbox::Secrets;

const NEEDS_REFERENCE: &str =
    "bless needs `reference = \"FILE\"` in assignment.toml, naming a right program or its folder";

type Files = BTreeMap<PathBuf, Bytes>;

/// What `bless` wrote.
pub struct Blessed {
    /// How many inputs were generated.
    pub inputs: usize,
    /// A line for each golden file or list of tests that is new or different.
    pub changes: Vec<String>,
    pub warnings: Vec<String>,
}

/// Writes the missing inputs of the suite in `folder`, and all its golden files.
pub fn bless(catalog: &'static Catalog, folder: &Path) -> Result<Blessed> {
    let (inputs, mut files, warnings) =
        plan(catalog, folder).context("bless has changed nothing")?;
    let mut changes = Vec::new();
    files.retain(|path, new| match fs::read(path) {
        Ok(old) if old == *new => false,
        old => {
            changes.push(describe_change(path, old.ok().as_deref(), new));
            true
        }
    });
    files.extend(inputs.clone());
    write_all(&files)?;
    Ok(Blessed { inputs: inputs.len(), changes, warnings })
}

/// The new inputs, every golden file and list of tests, and the warnings. Nothing is written.
fn plan(catalog: &'static Catalog, folder: &Path) -> Result<(Files, Files, Vec<String>)> {
    let suite = suite::load_unblessed(catalog, folder)?;
    let sandbox = LazySandbox::new(Secrets::default(), &suite);
    let languages = named_languages(&suite.build);
    if !languages.is_empty() {
        SetupProof::new(&suite).prove_installed(&*sandbox.get()?, &languages)?;
    }
    let inputs = generate_inputs(&suite, &sandbox)?;
    let suite = suite::load_with_inputs(catalog, folder, &inputs)?;
    let grader = Grader::with_every_file(catalog, suite, [])?;
    let reference = ReferenceSolution::of(&grader);
    let mut blessing =
        Blessing { grader: &grader, reference, files: Files::new(), runs: Vec::new() };
    for part in &grader.suite.parts {
        blessing.add_part(part)?;
    }
    let mut warnings = doubts::check(&blessing.runs)?;
    warnings.extend(doubts::about_calls(&grader.suite, &blessing.files)?);
    check_links(&blessing.files)?;
    Ok((inputs, blessing.files, warnings))
}

fn generate_inputs(suite: &Suite, sandbox: &LazySandbox) -> Result<Files> {
    let limits = Limits { output: Limits::DISK, ..Limits::BUILD };
    let mut generators = HashMap::new();
    let mut inputs = Files::new();
    for wanted in suite.generated_inputs.iter().filter(|wanted| !wanted.path.exists()) {
        let generator = generators
            .entry(fingerprint(&wanted.generator))
            .or_insert_with(|| OutsideProgram::new(&wanted.generator, sandbox).with_limits(limits));
        let input =
            generator.generate(&wanted.args, wanted.seed).context(wanted.generator.main.clone())?;
        inputs.insert(wanted.path.clone(), input);
    }
    Ok(inputs)
}

/// The file that `path` leads to, if it is a symbolic link. That file need not exist yet.
fn link_target(path: &Path) -> Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut target = path.to_owned();
    for _ in 0..MOST_LINKS {
        match fs::read_link(&target) {
            Ok(next) => target = target.with_file_name("").join(next),
            Err(_) => return Ok(fs::canonicalize(&target).unwrap_or(target)),
        }
    }
    bail!("the link {} leads back to itself", path.display())
}

/// Fails if two links lead to one file, and need different answers in it.
fn check_links(files: &Files) -> Result<()> {
    let mut by_target = HashMap::new();
    for (path, bytes) in files {
        if let Some((other, earlier)) = by_target.insert(link_target(path)?, (path, bytes)) {
            ensure!(
                earlier == bytes,
                "{} and {} are one file, but need different answers: replace the link with a copy",
                other.display(),
                path.display()
            );
        }
    }
    Ok(())
}

/// Writes each file beside its place first, so that a full disk or a locked folder changes none.
fn write_all(files: &Files) -> Result<()> {
    let mut ready = Vec::new();
    for (path, bytes) in files {
        let path = link_target(path)?;
        let write_beside = || -> Result<_> {
            ensure!(!path.is_dir(), "it is a folder");
            let folder = path.parent().context("it names no file")?;
            fs::create_dir_all(folder)?;
            let mut builder = tempfile::Builder::new();
            builder.prefix(UNFINISHED).permissions(Permissions::from_mode(0o666));
            let mut file = builder.tempfile_in(folder)?;
            file.write_all(bytes)?;
            file.as_file().sync_data()?;
            Ok(file.into_temp_path())
        };
        let cannot = || format!("bless has changed nothing: cannot write {}", path.display());
        ready.push((write_beside().with_context(cannot)?, path));
    }
    for (file, path) in ready {
        file.persist(&path).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

fn describe_change(path: &Path, old: Option<&[u8]>, new: &[u8]) -> String {
    let Some(old) = old else { return format!("wrote {}", path.display()) };
    let [old, new] = [old, new].map(decode);
    let same = old.lines().zip(new.lines()).take_while(|(old, new)| old == new).count();
    let [was, is] = [&old, &new].map(|text| text.lines().nth(same).map(quote));
    let how = match (was, is) {
        (Some(was), Some(is)) => format!("line {} was {was}, and is {is}", same + 1),
        (Some(was), None) => format!("it now ends before line {}, which was {was}", same + 1),
        (None, Some(is)) => format!("it now goes on with line {}, {is}", same + 1),
        (None, None) => "only its line ends or its encoding".to_owned(),
    };
    format!("changed {}: {how}", path.display())
}

/// The golden files so far.
struct Blessing<'a> {
    grader: &'a Grader,
    reference: Option<ReferenceSolution<'a>>,
    files: Files,
    runs: Vec<ReferenceRun<'a>>,
}

impl<'a> Blessing<'a> {
    fn add_part(&mut self, part: &'a Part) -> Result<()> {
        if let Check::Command(tests) = &part.check
            && let Some(path) = &tests.list_path
        {
            let names = self.list_tests(part, tests, path);
            let names = names.with_context(|| format!("part {:?}", part.name))?;
            self.files.insert(path.clone(), (names.join("\n") + "\n").into());
        }
        for case in part.cases() {
            let place = describe(part, case);
            self.add_case(part, case, &place).context(place)?;
        }
        // A doctest has its answers already, so they can only be checked.
        let mut doctests = self.grader.tasks().iter().filter(|task| {
            self.grader.part_of(task).name == part.name && !part.doctest_examples.is_empty()
        });
        if let Some(fault) = doctests.find_map(|task| self.grader.reference_fault(task)) {
            bail!("{fault}");
        }
        Ok(())
    }

    fn list_tests(&self, part: &Part, tests: &CommandTests, path: &Path) -> Result<Vec<String>> {
        let reference = self.reference.as_ref().context(NEEDS_REFERENCE)?;
        if let Some(names) = self.list_without_secrets(part) {
            return Ok(names);
        }
        let names = reference.list_tests(part, tests);
        let names = names.context("the reference program")?;
        let lost: Vec<_> = tests.tests.iter().filter(|name| !names.contains(name)).collect();
        ensure!(
            names.len() >= tests.tests.len(),
            "the reference no longer runs {}: {}. If that is right, delete {}, and bless again",
            count(lost.len(), "test"),
            list(lost, 5),
            path.display()
        );
        Ok(names)
    }

    /// A command that finds its tests by itself must not list those of a hidden part.
    fn list_without_secrets(&self, part: &Part) -> Option<Vec<String>> {
        let suite = &self.grader.suite;
        let all = secrets::in_doubt(suite, part);
        if part.hidden || all.is_empty() {
            return None;
        }
        let unnamed = &all - &secrets::named_by(suite, part);
        let hiddens_own = &unnamed & &suite.secrets.named_by_hidden;
        [unnamed, hiddens_own].iter().filter(|files| !files.is_empty()).find_map(|files| {
            let grader = self.grader.without(files);
            let part = grader.suite.parts.iter().find(|other| other.name == part.name)?;
            let Check::Command(tests) = &part.check else { return None };
            if !tests.files.paths().any(|path| suite.build.is_source(path)) {
                return None;
            }
            ReferenceSolution::of(&grader)?.list_tests(part, tests).ok()
        })
    }

    fn add_case(&mut self, part: &'a Part, case: &'a Case, place: &str) -> Result<()> {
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
        if let Some(reference) = self.reference.filter(|_| part.calls_functions()) {
            doubts::about_chance(self.grader, reference, part, &prepared)?;
        }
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
    fn with_answers(&mut self, part: &'a Part, before: &'a Case, place: &str) -> Result<Case> {
        let mut case = before.clone();
        let Some(reference) = &self.reference else {
            ensure!(self.grader.problem.course.is_some(), NEEDS_REFERENCE);
            let answer_channel = case.run.answer_channel();
            for golden in &mut case.expect.goldens {
                golden.bytes.take_if(|_| golden.path.is_some() && golden.channel == answer_channel);
            }
            return Ok(case);
        };
        let run = judge::as_given(&case.run);
        let execution = reference.run(part, &run, &case.expect).context("the reference program")?;
        for golden in case.expect.goldens.iter_mut().filter(|golden| golden.path.is_some()) {
            *golden = answered(golden, &execution).context("the reference program")?;
        }
        let lacks_harness = self.grader.suite.build.harness.is_some()
            && part.program.is_none()
            && !reference.program(part)?.is_harnessed();
        let place = place.to_owned();
        self.runs.push(ReferenceRun { place, part, case: before, execution, lacks_harness });
        Ok(case)
    }
}

fn describe(part: &Part, case: &Case) -> String {
    if let Some(line) = part.call_lines.get(&case.name) {
        return format!("assignment.toml, line {line}, the call {}", quote(&case.name));
    }
    let mut place = format!("part {:?}, case {:?}", part.name, case.name);
    if !case.run.args.is_empty() {
        let args = shlex::try_join(case.run.args.iter().map(String::as_str));
        place += &format!(", with the arguments {}", args.unwrap_or_default());
    }
    place
}
