//! Reads `examples.toml`: the submissions that test a suite, and what each should get.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::source::SuiteSource;
use crate::problem::Catalog;
use model::text::{decode, quote};
use model::{Diagnosis, Example, ExampleMistake, Expectation, Tree};

const EXAMPLES_FILE: &str = "examples.toml";

/// The top level of `examples.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExampleList {
    #[serde(rename = "example")]
    examples: Vec<ExampleSettings>,
}

/// One `[[example]]`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExampleSettings {
    name: String,
    #[serde(default)]
    about: String,
    expect: Expectation,
    loses: Option<Vec<String>>,
    mistake: Option<String>,
    /// What to tell a student whose program behaves like this one.
    hint: Option<String>,
    #[serde(default)]
    known_miss: bool,
    crash_line: Option<u32>,
    /// The folder in `submissions/` that it starts from. The default is `name`.
    from: Option<String>,
    #[serde(default)]
    edits: Vec<Edit>,
}

/// Replaces a text that occurs exactly once in a file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Edit {
    file: String,
    replace: String,
    with: String,
}

/// Whether the suite has an `examples.toml`.
pub fn has_examples(catalog: &Catalog, suite: &Path) -> Result<bool> {
    Ok(SuiteSource::find(catalog, suite)?.read_optional(EXAMPLES_FILE)?.is_some())
}

/// The suite's example submissions, with their edits applied.
pub fn examples(catalog: &Catalog, suite: &Path) -> Result<Vec<Example>> {
    let source = SuiteSource::find(catalog, suite)?;
    read_list(&source)?.into_iter().map(|settings| example(&source, settings)).collect()
}

/// The examples that have a hint. No other example's files are read.
pub(super) fn named_mistakes(source: &SuiteSource) -> Result<Vec<ExampleMistake>> {
    let mut mistakes = Vec::new();
    if source.read_optional(EXAMPLES_FILE)?.is_none() {
        return Ok(mistakes);
    }
    for settings in read_list(source)? {
        if let Some(hint) = settings.hint.clone() {
            let Example { name, mistake, files, .. } = example(source, settings)?;
            let diagnosis = Diagnosis { name: mistake.unwrap_or(name), hint };
            mistakes.push(ExampleMistake { diagnosis, files });
        }
    }
    Ok(mistakes)
}

fn read_list(source: &SuiteSource) -> Result<Vec<ExampleSettings>> {
    let text = decode(&source.read(EXAMPLES_FILE)?);
    let list: ExampleList = toml::from_str(&text).with_context(|| source.show(EXAMPLES_FILE))?;
    Ok(list.examples)
}

fn example(source: &SuiteSource, settings: ExampleSettings) -> Result<Example> {
    let ExampleSettings {
        name,
        about,
        expect,
        loses,
        mistake,
        hint,
        known_miss,
        crash_line,
        from,
        edits,
    } = settings;
    let place = format!("{}, example {name:?}", source.show(EXAMPLES_FILE));
    ensure!(mistake.is_some() || !known_miss, "{place}: `known_miss` needs a `mistake`");
    ensure!(
        hint.is_none() || (mistake.is_some() && expect != Expectation::Right),
        "{place}: `hint` needs a `mistake`, on an example that is wrong"
    );
    let files = edited_files(source, from.as_ref().unwrap_or(&name), &edits).context(place)?;
    Ok(Example { name, about, files, expect, loses, mistake, known_miss, crash_line })
}

fn edited_files(source: &SuiteSource, folder: &str, edits: &[Edit]) -> Result<Tree> {
    let mut files = source.read_matching(&[format!("submissions/{folder}/**")])?;
    for Edit { file, replace, with } in edits {
        let bytes = files.get(file).with_context(|| format!("{folder} has no {file}"))?;
        let text = decode(bytes).replace("\r\n", "\n");
        let found = text.matches(replace).count();
        ensure!(found == 1, "{file} should hold {} once, not {found} times", quote(replace));
        files.insert(file, text.replace(replace, with));
    }
    Ok(files)
}
