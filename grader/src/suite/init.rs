//! Writes a suite out for an instructor to edit.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::home::SuiteSource;
use crate::model::Tree;

const BLANK: &str = "custom";

pub fn init(_catalog: &crate::problem::Catalog, suite: &Path, folder: &Path) -> Result<()> {
    let is_blank = suite.as_os_str().eq_ignore_ascii_case(BLANK);
    let home =
        if is_blank { SuiteSource::BuiltIn(BLANK.to_owned()) } else { SuiteSource::find(suite)? };
    write_new(&home.gather(&["**".to_owned()])?, folder)
}

/// Writes each example as a submission of its own, which makes a class to try things on.
pub fn write_examples(
    _catalog: &crate::problem::Catalog,
    suite: &Path,
    folder: &Path,
) -> Result<()> {
    let mut class = Tree::default();
    for example in super::examples(crate::courses::catalog(), suite)? {
        class.graft(&example.name, &example.files);
    }
    write_new(&class, folder)
}

pub fn is_free(folder: &Path) -> bool {
    fs::read_dir(folder).map_or(true, |mut entries| entries.next().is_none())
}

fn write_new(files: &Tree, folder: &Path) -> Result<()> {
    ensure!(is_free(folder), "{} is not empty; name a new folder", folder.display());
    crate::files::write_tree(&files, folder)
        .with_context(|| format!("cannot write to {}", folder.display()))
}
