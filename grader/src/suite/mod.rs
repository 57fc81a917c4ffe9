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

use crate::assignment;
use crate::model::text::{decode, list};
use crate::model::{Build, Checker, Judge, Language, Limits, Suite};
pub use examples::{examples, has_examples};
use home::Home;
pub use init::{init, write_examples};
pub use kit::write_kit;
use settings::{BuildSettings, FORMAT, Settings, words};
pub use snapshot::{Audience, snapshot};

const SETTINGS: &str = "assignment.toml";

/// What the command line adds to a suite.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Given {
    /// Paths, each under the name of a harness's supply.
    pub supplies: Vec<(String, PathBuf)>,
    pub deadline: Option<String>,
}

impl Given {
    pub fn supplies(supplies: Vec<(String, PathBuf)>) -> Given {
        Given { supplies, deadline: None }
    }
}

pub fn built_in() -> impl Iterator<Item = &'static str> {
    assignment::all()
        .iter()
        .map(|assignment| assignment.name())
        .filter(|_| cfg!(feature = "suites"))
}

pub fn is_built_in(name: &Path) -> bool {
    matches!(Home::find(name), Ok(Home::BuiltIn(_)))
}

/// A suite that is ready to grade with. `name` is a built-in suite or a folder.
pub fn load(name: &Path, given: &Given) -> Result<Suite> {
    let suite = open(name, given)?;
    let unblessed: Vec<_> = suite.cases().filter(|(_, case)| case.golden.is_none()).collect();
    let bless = format!("run `grader bless {}`", name.display());
    ensure!(
        unblessed.is_empty(),
        "no golden file for {}: {bless}",
        list(unblessed.iter().map(|(_, case)| &case.name), 3)
    );
    let is_written = suite.orders.iter().all(|order| order.path.exists());
    ensure!(is_written, "the generated cases for this seed are not written yet: {bless}");
    Ok(suite)
}

/// A suite whose golden files and generated inputs may be missing.
pub fn load_unblessed(name: &Path) -> Result<Suite> {
    open(name, &Given::default())
}

fn open(name: &Path, given: &Given) -> Result<Suite> {
    let home = Home::find(name)?;
    read(&home, given, None).with_context(|| home.show(SETTINGS))
}

/// `seed` replaces the suite's own.
fn read(home: &Home, given: &Given, seed: Option<u64>) -> Result<Suite> {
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
        orders: Vec::new(),
        folders: Vec::new(),
    };
    for deduction in &suite.deductions {
        settings::check_amount(&format!("the max of {:?}", deduction.name), deduction.max)?;
    }
    parts::add_all(&mut suite, home, &settings, &text)?;
    suite.folders = home.folders_read();
    Ok(suite)
}

fn judge(home: &Home, settings: &Settings) -> Result<Judge> {
    let (name, tolerance) = (settings.judge.to_lowercase(), settings.tolerance);
    if let Some(tolerance) = tolerance {
        ensure!(name == "tokens", "`tolerance` needs `judge = \"tokens\"`");
        settings::check_amount("tolerance", tolerance)?;
    }
    Ok(match (name.as_str(), &settings.checker) {
        ("checker", Some(checker)) => Judge::Checker(Checker {
            convention: checker.convention,
            program: home.helper(&checker.program)?,
            args: checker.args.clone(),
        }),
        ("checker", None) => bail!("`judge = \"checker\"` needs a [checker] table"),
        (_, Some(_)) => bail!("a [checker] table needs `judge = \"checker\"`"),
        ("exact", _) => Judge::Exact,
        ("tokens", _) => Judge::Tokens { tolerance },
        _ if assignment::find(&name).is_some() => Judge::Assignment(name),
        _ => bail!(
            "there is no judge {name:?}; there are exact, tokens, checker, {}",
            list(assignment::all().iter().map(|assignment| assignment.name()), usize::MAX)
        ),
    })
}

fn build(home: &Home, program: &str, settings: &BuildSettings, given: &Given) -> Result<Build> {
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
    Ok(Build {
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
