//! Checks a suite's keys, and reads the files that they name.

mod build;
mod calls;
mod cases;
mod own_files;
mod parts;
mod student_cases;
mod text;
mod whole_cases;

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use model::keys::{about, bad};
use model::text::{as_utf8, decode, list};
use model::{
    Channel, GeneratedInput, Leniency, Limits, PoolCase, PromptList, PromptSetting, Prompts,
    Reference, Suite, SuiteProgram,
};
pub use text::json_schema;

use super::source::{SuiteSource, imported};
use super::{SETTINGS_FILE, SuiteOverrides, examples, secrets};
use crate::judge::prompts;
use crate::late;
use crate::problem::Catalog;

/// A suite whose `assignment.toml` is parsed, and whose other files are not read yet.
pub struct SuiteReader<'a> {
    /// Only what `assignment.toml` says, unchecked.
    pub settings: Suite,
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
        let settings = text::parse(&text).with_context(|| source.show(SETTINGS_FILE))?;
        Ok(SuiteReader { settings, text, source, catalog })
    }

    /// Reads the whole suite. Its golden files and generated inputs may be missing.
    pub fn read(&self, overrides: &SuiteOverrides) -> Result<Suite> {
        self.suite(overrides).map_err(|error| match error.downcast() {
            Ok(late::BadFlag(error)) => error,
            Err(error) => text::at_top(&self.text, error).context(self.source.show(SETTINGS_FILE)),
        })
    }

    /// Where the value of `key` is in the text, if the part at `index` has that key.
    pub fn span_of_part_key(&self, index: usize, key: &str) -> Option<Range<usize>> {
        text::value_span(&self.text, &[("part", index)], key)
    }

    fn suite(&self, overrides: &SuiteOverrides) -> Result<Suite> {
        let mut suite = self.settings.clone();
        for (index, language) in suite.languages.iter_mut().enumerate() {
            let checked = build::tidy_endings(language);
            self.placed("language", index, &language.name, checked)?;
        }
        for (index, rule) in suite.rules.iter().enumerate() {
            self.placed("rule", index, &rule.name, rule.check_keys())?;
        }
        self.check_judge()?;
        suite.check_keys()?;
        suite.limits = suite.own_limits.applied_to(Limits::CASE)?;
        self.read_programs(suite.programs_mut())?;
        build::read(&self.source, &mut suite, overrides)?;
        suite.reference = self.reference().map_err(about("reference"))?;
        suite.late = late::read(&suite.late.keys, overrides)?;
        suite.hunt.pool = self.pool().map_err(about("pool"))?;
        match examples::named_mistakes(&self.source) {
            Ok(mistakes) => suite.hunt.mistakes = mistakes,
            Err(error) => suite.hunt.examples_error = Some(format!("{error:#}")),
        }
        let signatures = calls::all_signatures(self, &suite)?;
        parts::read_all(self, &mut suite, signatures.as_ref())?;
        signatures.iter().for_each(|all| calls::finish(&mut suite, all));
        student_cases::finish(self, &mut suite)?;
        check_required_keys(&suite)?;
        if let (PromptSetting::Usual(true), Some(seen)) =
            (&suite.ignore_prompts, &overrides.prompts)
        {
            suite.ignore_prompts = PromptSetting::Listed(seen.clone());
        }
        suite.leniency = leniency(&suite);
        suite.folders = self.source.folders_read();
        secrets::find(self, &mut suite)?;
        suite.files_read = self.source.files_read();
        Ok(suite)
    }

    fn check_judge(&self) -> Result<()> {
        let Some(name) = self.settings.assignment() else { return Ok(()) };
        let built_in = list(self.catalog.assignments.iter().map(|known| known.name()), usize::MAX);
        let judges = format!("the judges are exact, tokens, checker, {built_in}");
        ensure!(
            self.catalog.find(name).is_some(),
            bad("judge", format!("there is no judge {name:?}; {judges}"))
        );
        Ok(())
    }

    fn read_programs(&self, programs: Vec<(&'static str, &mut SuiteProgram)>) -> Result<()> {
        for (key, program) in programs {
            *program = self.source.read_program(&program.main).map_err(about(key))?;
        }
        Ok(())
    }

    fn pool(&self) -> Result<Vec<PoolCase>> {
        self.settings.pool_path.as_ref().map_or(Ok(Vec::new()), |path| self.source.read_json(path))
    }

    fn reference(&self) -> Result<Option<Reference>> {
        let Some(path) = &self.settings.reference_path else { return Ok(None) };
        let path = path.trim_end_matches('/');
        if self.source.is_folder(path) {
            return Ok(Some(Reference::Folder(self.source.read_folder(path)?)));
        }
        // A generator or a test beside it is no part of the solution.
        let mut program = self.source.read_program(path)?;
        program.files = imported(&program, Vec::new());
        Ok(Some(Reference::File(program)))
    }

    /// Adds the line to an error in the table at `index` of the list `kind`.
    fn placed<T>(&self, kind: &str, index: usize, name: &str, result: Result<T>) -> Result<T> {
        let table = format!("{kind} {name:?}");
        result.map_err(|error| text::in_table(&self.text, &[(kind, index)], table, error))
    }
}

fn check_required_keys(suite: &Suite) -> Result<()> {
    for (part, case) in suite.cases().filter(|(part, _)| !part.calls_functions()) {
        ensure!(
            part.values.is_none() || matches!(suite.judge_name(), "exact" | "tokens"),
            "`values` needs the judge exact or tokens"
        );
        ensure!(
            suite.program.is_some() || part.program.is_some(),
            "missing field `program`, which names what the cases run"
        );
        let compares =
            case.expect.goldens.iter().any(|golden| golden.channel != Channel::ExitStatus);
        ensure!(
            suite.judge.is_some() || !compares || part.interactor.is_some(),
            "missing field `judge`, which says how to compare an output: try \"tokens\""
        );
    }
    Ok(())
}

/// What the judge overlooks. `suite` must have its cases.
fn leniency(suite: &Suite) -> Leniency {
    let prompts = match &suite.ignore_prompts {
        PromptSetting::Usual(false) => None,
        PromptSetting::Usual(true) => Some(prompt_list(suite, None)),
        PromptSetting::Listed(texts) => Some(prompt_list(suite, Some(texts))),
        PromptSetting::Regex(pattern) => Some(Prompts::Matching(pattern.clone())),
    };
    Leniency { ignores_case: suite.ignore_case, any_order: suite.any_order, prompts }
}

/// Only the visible golden files are used, so that a kit judges as the whole suite does.
fn prompt_list(suite: &Suite, listed: Option<&Vec<String>>) -> Prompts {
    let has_visible = suite.cases().any(|(part, _)| !part.hidden);
    let cases =
        suite.cases().filter(|(part, _)| !(has_visible && part.hidden || part.calls_functions()));
    let goldens =
        cases.filter_map(|(_, case)| case.expect.golden(&Channel::Stdout)?.bytes.as_ref());
    let goldens: Vec<_> = goldens.map(|golden| as_utf8(golden)).collect();
    let goldens = || goldens.iter().map(|golden| &golden[..]);
    Prompts::BeforeReads(PromptList {
        texts: listed.cloned().unwrap_or_else(|| prompts::shared_by(goldens())),
        is_guessed: listed.is_none(),
        visible_lines: prompts::line_shapes(goldens()),
    })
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

/// Whether `bless` has written every one of these inputs.
pub fn are_written(inputs: &[GeneratedInput]) -> bool {
    inputs.iter().all(|input| input.path.exists())
}
