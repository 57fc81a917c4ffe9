//! Reads `examples.toml`: the submissions that test a suite, and what each should get.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::source::SuiteSource;
use crate::model::{Example, Expectation, Tree};
use crate::problem::Catalog;
use crate::text::{decode, quote};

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
    #[serde(default)]
    known_miss: bool,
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
    let shown = source.show(EXAMPLES_FILE);
    let text = decode(&source.read(EXAMPLES_FILE)?);
    let list: ExampleList = toml::from_str(&text).context(shown.clone())?;
    let mut examples = Vec::new();
    for settings in list.examples {
        let ExampleSettings { name, about, expect, loses, mistake, known_miss, from, edits } =
            settings;
        ensure!(
            mistake.is_some() || !known_miss,
            "{shown}, example {name:?}: `known_miss` needs a `mistake`"
        );
        let folder = from.as_ref().unwrap_or(&name);
        let files = edited_files(&source, folder, &edits)
            .with_context(|| format!("{shown}, example {name:?}"))?;
        examples.push(Example { name, about, files, expect, loses, mistake, known_miss });
    }
    Ok(examples)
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
