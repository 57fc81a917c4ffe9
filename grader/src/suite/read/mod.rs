//! Checks a suite's settings, and reads the files that they name, to make a [`Suite`].

mod build;
mod cases;
mod harness;
mod late;
mod limits;
mod own_files;
mod parts;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::schema::{CheckerSettings, DeductionSettings, Settings};
use super::source::SuiteSource;
use super::{SETTINGS_FILE, SuiteOverrides};
use crate::model::{Checker, Deduction, Evidence, GeneratedInput, JudgeSpec, Limits, Suite};
use crate::problem::Catalog;
use crate::text::{decode, list};

/// A suite whose `assignment.toml` is parsed, and whose other files are not read yet.
pub struct SuiteReader<'a> {
    /// What `assignment.toml` says.
    pub settings: Settings,
    /// The text of `assignment.toml`, for line numbers in errors.
    text: String,
    source: SuiteSource,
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
        self.suite(overrides).with_context(|| self.source.show(SETTINGS_FILE))
    }

    fn suite(&self, overrides: &SuiteOverrides) -> Result<Suite> {
        let SuiteReader { settings, source, .. } = self;
        let mut suite = Suite {
            name: settings.name.clone(),
            title: settings.title.as_ref().unwrap_or(&settings.name).clone(),
            limits: limits::read(&settings.limits, Limits::CASE)?,
            judge: self.judge()?,
            build: build::read(source, &settings.program, &settings.build, overrides)?,
            reference: settings
                .reference
                .as_ref()
                .map(|path| source.read_program(path))
                .transpose()?,
            late: late::read(&settings.late, overrides.deadline.as_deref())?,
            deductions: settings.deductions.iter().map(deduction).collect::<Result<_>>()?,
            evidence: Evidence {
                required: settings.evidence.required.clone(),
                table_rows: settings.evidence.table_rows.clone(),
            },
            parts: Vec::new(),
            generated_inputs: Vec::new(),
            folders: Vec::new(),
        };
        parts::add_all(self, &mut suite)?;
        suite.folders = source.folders_read();
        Ok(suite)
    }

    fn judge(&self) -> Result<JudgeSpec> {
        let name = self.settings.judge.to_lowercase();
        let tolerance = self.settings.tolerance;
        if let Some(tolerance) = tolerance {
            ensure!(name == "tokens", "`tolerance` needs `judge = \"tokens\"`");
            check_amount("tolerance", tolerance)?;
        }
        if let Some(checker) = &self.settings.checker {
            ensure!(name == "checker", "a [checker] table needs `judge = \"checker\"`");
            return Ok(JudgeSpec::Checker(self.checker(checker)?));
        }
        match name.as_str() {
            "exact" => Ok(JudgeSpec::Exact),
            "tokens" => Ok(JudgeSpec::Tokens { tolerance }),
            "checker" => bail!("`judge = \"checker\"` needs a [checker] table"),
            _ if self.catalog.find(&name).is_some() => Ok(JudgeSpec::Assignment(name)),
            _ => bail!(
                "there is no judge {name:?}; the judges are exact, tokens, checker, {}",
                list(self.catalog.assignments.iter().map(|assignment| assignment.name), usize::MAX)
            ),
        }
    }

    fn checker(&self, settings: &CheckerSettings) -> Result<Checker> {
        Ok(Checker {
            convention: settings.convention,
            program: self.source.read_program(&settings.program)?,
            args: settings.args.clone(),
        })
    }

    /// The line of `assignment.toml` that holds the byte at `offset`, counted from 1.
    fn line_at(&self, offset: usize) -> usize {
        self.text[..offset].matches('\n').count() + 1
    }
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
