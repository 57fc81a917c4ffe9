//! Checks a suite's settings, and reads the files that they name, to make a [`Suite`].

mod build;
mod cases;
mod command;
mod harness;
mod judge;
mod languages;
mod late;
mod limits;
mod own_files;
mod parts;
mod place;
mod rules;
mod whole_cases;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use place::{about, bad};
use regex::Regex;
use toml::Spanned;

use super::schema::{DeductionSettings, Settings};
use super::source::{SuiteSource, keep_imported};
use super::{SETTINGS_FILE, SuiteOverrides, examples, secrets};
use crate::problem::Catalog;
use model::text::decode;
use model::{
    Channel, Deduction, Evidence, GeneratedInput, HuntSources, Leniency, Limits, PoolCase,
    Reference, SecretFiles, Suite,
};

/// A suite whose `assignment.toml` is parsed, and whose other files are not read yet.
pub struct SuiteReader<'a> {
    /// What `assignment.toml` says.
    pub settings: Settings,
    /// The text of `assignment.toml`, for line numbers in errors.
    text: String,
    pub source: SuiteSource,
    catalog: &'a Catalog,
}

impl<'a> SuiteReader<'a> {
    /// Finds a built-in suite or a folder, and parses its `assignment.toml`.
    pub fn open(catalog: &'a Catalog, name: &Path) -> Result<SuiteReader<'a>> {
        let source = SuiteSource::find(catalog, name)?;
        let text = decode(&source.read(SETTINGS_FILE)?);
        let settings = Settings::parse(&text).with_context(|| source.show(SETTINGS_FILE))?;
        Ok(SuiteReader { settings, text, source, catalog })
    }

    /// Reads the whole suite. Its golden files and generated inputs may be missing.
    pub fn read(&self, overrides: &SuiteOverrides) -> Result<Suite> {
        let suite = self.suite(overrides).map_err(|error| place::at_top(&self.text, error));
        suite.with_context(|| self.source.show(SETTINGS_FILE))
    }

    /// Where a file of the suite is. `None` for a built-in suite.
    pub fn on_disk(&self, path: &str) -> Option<PathBuf> {
        self.source.on_disk(path)
    }

    fn suite(&self, overrides: &SuiteOverrides) -> Result<Suite> {
        let SuiteReader { settings, source, .. } = self;
        let mut added_languages = Vec::new();
        for language in &settings.languages {
            added_languages.push(self.placed(
                "language",
                &language.name,
                languages::added(language),
            )?);
        }
        let mut rules = Vec::new();
        for rule in &settings.rules {
            rules.push(self.placed("rule", &rule.name, rules::read(rule))?);
        }
        let program = settings.program.as_deref().unwrap_or("program");
        let validator = settings.validator.as_ref().map(|path| source.read_program(path));
        let mut suite = Suite {
            name: settings.name.clone(),
            title: settings.title.as_ref().unwrap_or(&settings.name).clone(),
            limits: limits::read(&settings.limits, Limits::CASE)?,
            judge: judge::read(self)?,
            leniency: Leniency::default(),
            build: build::read(source, program, &settings.build, added_languages, overrides)?,
            reference: self.reference().map_err(about("reference"))?,
            validator: validator.transpose().map_err(about("validator"))?,
            late: late::read(&settings.late, overrides)?,
            deductions: settings.deductions.iter().map(deduction).collect::<Result<_>>()?,
            rules,
            evidence: Evidence {
                required: settings.evidence.required.clone(),
                table_rows: settings.evidence.table_rows.clone(),
            },
            hints: settings.hints,
            small_cases: settings.small_cases.as_ref().map(limits::small_cases).transpose()?,
            packages: packages(&settings.packages)?,
            parts: Vec::new(),
            generated_inputs: Vec::new(),
            hunt: self.hunt_sources()?,
            folders: Vec::new(),
            secrets: SecretFiles::default(),
        };
        parts::add_all(self, &mut suite)?;
        check_required_keys(settings, &suite)?;
        suite.leniency = judge::leniency(settings, &suite, overrides.prompts.as_ref())?;
        suite.folders = source.folders_read();
        secrets::find(self, &mut suite)?;
        Ok(suite)
    }

    /// The parts add the generators later.
    fn hunt_sources(&self) -> Result<HuntSources> {
        let pool = self.pool().map_err(about("pool"))?;
        let (mistakes, examples_error) = match examples::named_mistakes(&self.source) {
            Ok(mistakes) => (mistakes, None),
            Err(error) => (Vec::new(), Some(format!("{error:#}"))),
        };
        Ok(HuntSources { generators: Vec::new(), pool, mistakes, examples_error })
    }

    fn pool(&self) -> Result<Vec<PoolCase>> {
        let Some(path) = &self.settings.pool else { return Ok(Vec::new()) };
        let text = decode(&self.source.read(path)?);
        serde_json::from_str(&text).with_context(|| self.source.show(path))
    }

    fn reference(&self) -> Result<Option<Reference>> {
        let Some(path) = &self.settings.reference else { return Ok(None) };
        let path = path.trim_end_matches('/');
        if self.source.is_folder(path) {
            let files = self.source.read_matching(&[format!("{path}/**")])?;
            return Ok(Some(Reference::Folder(files)));
        }
        // A generator or a test beside it is no part of the solution.
        let mut program = self.source.read_program(path)?;
        keep_imported(&mut program, Vec::new());
        Ok(Some(Reference::File(program)))
    }

    /// Adds the line to an error from reading the table of this `kind` and `name`.
    fn placed<T>(&self, kind: &str, name: &Spanned<String>, result: Result<T>) -> Result<T> {
        let table = format!("{kind} {:?}", name.get_ref());
        result.map_err(|error| place::in_table(&self.text, name.span().start, table, error))
    }
}

fn check_required_keys(settings: &Settings, suite: &Suite) -> Result<()> {
    for (part, case) in suite.cases() {
        ensure!(
            settings.program.is_some() || part.program.is_some(),
            "missing field `program`, which names what the cases run"
        );
        let compares =
            case.expect.goldens.iter().any(|golden| golden.channel != Channel::ExitStatus);
        ensure!(
            settings.judge.is_some() || !compares || part.interactor.is_some(),
            "missing field `judge`, which says how to compare an output: try \"tokens\""
        );
    }
    Ok(())
}

fn packages(names: &[String]) -> Result<Vec<String>> {
    for name in names {
        let is_plain = name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
        ensure!(is_plain, bad("packages", format!("{name:?} is not the name of a Debian package")));
    }
    Ok(names.to_vec())
}

fn check_regex(pattern: &str) -> Result<Regex> {
    Regex::new(pattern).context("it is not a valid regex")
}

/// `path` without any `.` in it. It is an error if it leads out of the working folder.
fn inside_working_folder(path: &str) -> Result<String> {
    let names: Vec<_> = path.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
    ensure!(
        !path.starts_with('/') && !names.is_empty() && !names.contains(&".."),
        "{path:?} is not a path inside the working folder"
    );
    Ok(names.join("/"))
}

fn check_program_name(program: &str) -> Result<()> {
    ensure!(
        !program.is_empty() && !program.contains('/') && !program.starts_with(['-', '.']),
        bad("program", format!("`program` should be a plain file name, not {program:?}"))
    );
    Ok(())
}

/// Whether `bless` has written every one of these inputs.
pub fn are_written(inputs: &[GeneratedInput]) -> bool {
    inputs.iter().all(|input| input.path.exists())
}

fn deduction(settings: &DeductionSettings) -> Result<Deduction> {
    check_amount(&format!("the max of {:?}", settings.name), settings.max)?;
    Ok(Deduction { name: settings.name.clone(), max: settings.max })
}

/// Fails if `value` is negative, huge or not a number. `what` names it in the message.
fn check_amount(what: &str, value: f64) -> Result<()> {
    ensure!((0.0..=1e6).contains(&value), "{what} should be from 0 to a million, not {value}");
    Ok(())
}

/// Splits a command into words, as a shell would.
fn split_command(line: &str) -> Result<Vec<String>> {
    match shlex::split(line) {
        Some(words) if !words.is_empty() => Ok(words),
        _ => bail!("the command {line:?} is empty or has an open quote"),
    }
}

fn split_commands(lines: &[String]) -> Result<Vec<Vec<String>>> {
    lines.iter().map(|line| split_command(line)).collect()
}
