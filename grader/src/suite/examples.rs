//! `examples.toml`: the programs that test a suite, and what each should get.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::home::SuiteSource;
use crate::model::{Example, Expectation, Tree};
use crate::text::{decode, quote};

const EXAMPLES: &str = "examples.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Listing {
    example: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    #[serde(default)]
    about: String,
    expect: Expectation,
    loses: Option<Vec<String>>,
    mistake: Option<String>,
    from: Option<String>,
    #[serde(default)]
    edits: Vec<Edit>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Edit {
    file: String,
    replace: String,
    with: String,
}

pub fn has_examples(_catalog: &crate::problem::Catalog, suite: &Path) -> Result<bool> {
    Ok(SuiteSource::find(suite)?.read_if_there(EXAMPLES)?.is_some())
}

pub fn examples(_catalog: &crate::problem::Catalog, suite: &Path) -> Result<Vec<Example>> {
    let home = SuiteSource::find(suite)?;
    let listing: Listing =
        toml::from_str(&decode(&home.read(EXAMPLES)?)).with_context(|| home.show(EXAMPLES))?;
    let example = |entry: Entry| {
        let place = || format!("{}, example {:?}", home.show(EXAMPLES), entry.name);
        let files = files(&home, &entry).with_context(place)?;
        let Entry { name, about, expect, loses, mistake, .. } = entry;
        Ok(Example { name, about, files, expect, loses, mistake })
    };
    listing.example.into_iter().map(example).collect()
}

fn files(home: &SuiteSource, entry: &Entry) -> Result<Tree> {
    let folder = entry.from.as_ref().unwrap_or(&entry.name);
    let mut files = home.gather(&[format!("submissions/{folder}/**")])?;
    for Edit { file, replace, with } in &entry.edits {
        let text = decode(files.get(file).with_context(|| format!("{folder} has no {file}"))?);
        let text = text.replace("\r\n", "\n");
        let found = text.matches(replace).count();
        ensure!(found == 1, "{file} should hold {} once, not {found} times", quote(replace));
        files.insert(file, text.replace(replace, with));
    }
    Ok(files)
}
