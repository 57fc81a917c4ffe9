//! Writes a suite out for an instructor to edit.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::home::Home;
use crate::model::Tree;

const BLANK: &str = "custom";

pub fn init(suite: &Path, folder: &Path) -> Result<()> {
    let is_blank = suite.as_os_str().eq_ignore_ascii_case(BLANK);
    let home = if is_blank { Home::BuiltIn(BLANK.to_owned()) } else { Home::find(suite)? };
    write_new(&home.gather(&["**".to_owned()])?, folder)
}

/// Writes each example as a submission of its own, which makes a class to try things on.
pub fn write_examples(suite: &Path, folder: &Path) -> Result<()> {
    let mut class = Tree::default();
    for example in super::examples(suite)? {
        class.graft(&example.name, &example.files);
    }
    write_new(&class, folder)
}

pub fn is_free(folder: &Path) -> bool {
    fs::read_dir(folder).map_or(true, |mut entries| entries.next().is_none())
}

fn write_new(files: &Tree, folder: &Path) -> Result<()> {
    ensure!(is_free(folder), "{} is not empty; name a new folder", folder.display());
    files.write_to(folder).with_context(|| format!("cannot write to {}", folder.display()))
}
