//! Reads an `assignment.toml`, and the files that it names, into a [`Suite`].

mod cases;
mod examples;
mod harness;
mod home;
mod init;
mod kit;
mod late;
mod parts;
mod settings;
mod snapshot;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::courses;
use crate::model::{BuildSpec, Checker, JudgeSpec, Language, Limits, Suite};
use crate::text::{decode, list};
pub use examples::{examples, has_examples};
use home::SuiteSource;
pub use init::{init, write_examples};
pub use kit::write_kit;
use settings::{BuildSettings, FORMAT, Settings, words};
pub use snapshot::{Recipient, snapshot};

const SETTINGS: &str = "assignment.toml";

/// What the command line adds to a suite.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SuiteOverrides {
    /// Paths, each under the name of a harness's supply.
    pub supplies: Vec<(String, PathBuf)>,
    pub deadline: Option<String>,
}

impl SuiteOverrides {
    pub fn supplies(supplies: Vec<(String, PathBuf)>) -> SuiteOverrides {
        SuiteOverrides { supplies, deadline: None }
    }
}

pub fn built_in() -> impl Iterator<Item = &'static str> {
    courses::all().iter().map(|assignment| assignment.name()).filter(|_| cfg!(feature = "suites"))
}

/// A digest of everything in a suite that can change what is run or how it is scored.
pub fn hash(suite: &Suite) -> String {
    crate::model::fingerprint(suite)
}

pub fn is_built_in(_catalog: &crate::problem::Catalog, name: &Path) -> bool {
    matches!(SuiteSource::find(name), Ok(SuiteSource::BuiltIn(_)))
}

/// A suite that is ready to grade with. `name` is a built-in suite or a folder.
pub fn load(
    _catalog: &crate::problem::Catalog,
    name: &Path,
    given: &SuiteOverrides,
) -> Result<Suite> {
    let suite = open(name, given)?;
    let unblessed: Vec<_> =
        suite.cases().filter(|(_, case)| case.expect.stdout.is_none()).collect();
    let bless = format!("run `grader bless {}`", name.display());
    ensure!(
        unblessed.is_empty(),
        "no golden file for {}: {bless}",
        list(unblessed.iter().map(|(_, case)| &case.name), 3)
    );
    let is_written = suite.generated_inputs.iter().all(|order| order.path.exists());
    ensure!(is_written, "the generated cases for this seed are not written yet: {bless}");
    Ok(suite)
}

/// A suite whose golden files and generated inputs may be missing.
pub fn load_unblessed(_catalog: &crate::problem::Catalog, name: &Path) -> Result<Suite> {
    open(name, &SuiteOverrides::default())
}

fn open(name: &Path, given: &SuiteOverrides) -> Result<Suite> {
    let home = SuiteSource::find(name)?;
    read(&home, given, None).with_context(|| home.show(SETTINGS))
}

/// `seed` replaces the suite's own.
fn read(home: &SuiteSource, given: &SuiteOverrides, seed: Option<u64>) -> Result<Suite> {
    let text = decode(&home.read(SETTINGS)?);
    let format = text.parse::<toml::Table>()?.get("format").and_then(toml::Value::as_integer);
    ensure!(
        format.is_none_or(|format| format == FORMAT),
        "this grader reads `format = {FORMAT}` only; a later one needs a newer grader"
    );
    let mut settings: Settings = toml::from_str(&text)?;
    settings.seed = seed.unwrap_or(settings.seed);
    let limits = settings.limits.over(Limits::CASE)?;
    let mut suite = Suite {
        name: settings.name.clone(),
        title: settings.title.clone().unwrap_or_else(|| settings.name.clone()),
        judge: judge(home, &settings)?,
        build: build(home, &settings.program, &settings.build, given)?,
        limits,
        parts: Vec::new(),
        deductions: settings.deductions.clone(),
        evidence: settings.evidence.clone(),
        reference: settings.reference.as_ref().map(|path| home.helper(path)).transpose()?,
        late: settings.late.read(given.deadline.as_deref())?,
        generated_inputs: Vec::new(),
        folders: Vec::new(),
    };
    for deduction in &suite.deductions {
        settings::check_amount(&format!("the max of {:?}", deduction.name), deduction.max)?;
    }
    parts::add_all(&mut suite, home, &settings, &text)?;
    suite.folders = home.folders_read();
    Ok(suite)
}

fn judge(home: &SuiteSource, settings: &Settings) -> Result<JudgeSpec> {
    let (name, tolerance) = (settings.judge.to_lowercase(), settings.tolerance);
    if let Some(tolerance) = tolerance {
        ensure!(name == "tokens", "`tolerance` needs `judge = \"tokens\"`");
        settings::check_amount("tolerance", tolerance)?;
    }
    Ok(match (name.as_str(), &settings.checker) {
        ("checker", Some(checker)) => JudgeSpec::Checker(Checker {
            convention: checker.convention,
            program: home.helper(&checker.program)?,
            args: checker.args.clone(),
        }),
        ("checker", None) => bail!("`judge = \"checker\"` needs a [checker] table"),
        (_, Some(_)) => bail!("a [checker] table needs `judge = \"checker\"`"),
        ("exact", _) => JudgeSpec::Exact,
        ("tokens", _) => JudgeSpec::Tokens { tolerance },
        _ if courses::find(&name).is_some() => JudgeSpec::Assignment(name),
        _ => bail!(
            "there is no judge {name:?}; there are exact, tokens, checker, {}",
            list(courses::all().iter().map(|assignment| assignment.name()), usize::MAX)
        ),
    })
}

fn build(
    home: &SuiteSource,
    program: &str,
    settings: &BuildSettings,
    given: &SuiteOverrides,
) -> Result<BuildSpec> {
    ensure!(
        !program.is_empty() && !program.contains('/') && !program.starts_with(['-', '.']),
        "`program` should be a plain file name, not {program:?}"
    );
    let mut compile = BTreeMap::new();
    let BuildSettings { c, cpp, java, rust, .. } = settings;
    let languages = [Language::C, Language::Cpp, Language::Java, Language::Rust];
    for (language, lines) in languages.into_iter().zip([c, cpp, java, rust]) {
        if !lines.is_empty() {
            compile.insert(language, lines.iter().map(words).collect::<Result<_>>()?);
        }
    }
    Ok(BuildSpec {
        program: program.to_owned(),
        command: settings.command.clone(),
        run: settings.run.as_ref().map(words).transpose()?,
        makefile: settings.makefile,
        compile,
        other_programs: settings.other_programs.clone(),
        provided: home.gather(&settings.provided)?,
        protected: home.gather(&settings.protected)?,
        limits: settings.limits.over(Limits::BUILD)?,
        passes_args: settings.pass_args.unwrap_or(true),
        harness: harness::read(home, settings.harness.as_ref(), given)?,
    })
}
