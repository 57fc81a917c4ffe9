//! Reads `examples.toml`: the submissions that test a suite, and what each should get.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::source::SuiteSource;
use crate::problem::Catalog;
use model::text::{decode, quote};
use model::{Diagnosis, Example, ExampleEdit, ExampleMistake, Expectation, Tree, WrongExample};

const EXAMPLES_FILE: &str = "examples.toml";

/// The top level of `examples.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExampleList {
    #[serde(rename = "example")]
    examples: Vec<Example>,
}

/// Whether the suite has an `examples.toml`.
pub fn has_examples(catalog: &Catalog, suite: &Path) -> Result<bool> {
    Ok(SuiteSource::find(catalog, suite)?.read_optional(EXAMPLES_FILE)?.is_some())
}

/// The suite's example submissions, with their edits applied.
pub fn examples(catalog: &Catalog, suite: &Path) -> Result<Vec<Example>> {
    let source = SuiteSource::find(catalog, suite)?;
    read_list(&source)?.into_iter().map(|example| with_files(&source, example)).collect()
}

/// The examples that have a hint. No other example's files are read.
pub(super) fn named_mistakes(source: &SuiteSource) -> Result<Vec<ExampleMistake>> {
    let mut mistakes = Vec::new();
    if source.read_optional(EXAMPLES_FILE)?.is_none() {
        return Ok(mistakes);
    }
    for example in read_list(source)? {
        if let Some(hint) = example.hint.clone() {
            let Example { name, mistake, files, .. } = with_files(source, example)?;
            let diagnosis = Diagnosis { name: mistake.unwrap_or(name), hint };
            mistakes.push(ExampleMistake { diagnosis, files });
        }
    }
    Ok(mistakes)
}

/// The examples that are wrong.
pub(super) fn wrong_examples(source: &SuiteSource) -> Result<Vec<WrongExample>> {
    if source.read_optional(EXAMPLES_FILE)?.is_none() {
        return Ok(Vec::new());
    }
    let wrong = read_list(source)?.into_iter().filter(|it| it.expect == Expectation::Wrong);
    let with_advice = |Example { name, files, hint, mistake, .. }| WrongExample {
        name,
        files,
        advice: hint.or(mistake),
    };
    wrong.map(|example| with_files(source, example).map(with_advice)).collect()
}

/// Writes the files from which [`wrong_examples`] reads these.
pub(super) fn write(examples: &[WrongExample], files: &mut Tree) {
    let mut list = Vec::new();
    for (number, example) in (1..).zip(examples) {
        let (name, from) = (example.name.clone(), format!("wrong-{number}"));
        files.graft(&format!("submissions/{from}"), &example.files);
        let mut table = toml::toml! { name = name from = from expect = "wrong" };
        table.extend(example.advice.clone().map(|advice| ("mistake".to_owned(), advice.into())));
        list.push(table);
    }
    if !list.is_empty() {
        files.insert(EXAMPLES_FILE, toml::toml! { example = list }.to_string());
    }
}

fn read_list(source: &SuiteSource) -> Result<Vec<Example>> {
    let text = decode(&source.read(EXAMPLES_FILE)?);
    let list: ExampleList = toml::from_str(&text).with_context(|| source.show(EXAMPLES_FILE))?;
    Ok(list.examples)
}

/// The example, checked and with its files.
fn with_files(source: &SuiteSource, example: Example) -> Result<Example> {
    let Example { name, expect, mistake, hint, known_miss, from, edits, .. } = &example;
    let place = format!("{}, example {name:?}", source.show(EXAMPLES_FILE));
    ensure!(mistake.is_some() || !known_miss, "{place}: `known_miss` needs a `mistake`");
    ensure!(
        hint.is_none() || (mistake.is_some() && *expect != Expectation::Right),
        "{place}: `hint` needs a `mistake`, on an example that is wrong"
    );
    let files = edited_files(source, from.as_ref().unwrap_or(name), edits).context(place)?;
    Ok(Example { files, ..example })
}

fn edited_files(source: &SuiteSource, folder: &str, edits: &[ExampleEdit]) -> Result<Tree> {
    let mut files = source.read_folder(&format!("submissions/{folder}"))?;
    for ExampleEdit { file, replace, with } in edits {
        let bytes = files.get(file).with_context(|| format!("{folder} has no {file}"))?;
        let text = decode(bytes).replace("\r\n", "\n");
        let found = text.matches(replace).count();
        ensure!(found == 1, "{file} should hold {} once, not {found} times", quote(replace));
        files.insert(file, text.replace(replace, with));
    }
    Ok(files)
}
