//! Copies a suite, or its examples, into a new folder for an instructor to use.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::examples;
use super::source::SuiteSource;
use crate::files::write_tree;
use crate::model::Tree;
use crate::problem::Catalog;

/// The embedded suite that is a template for a new assignment.
const TEMPLATE: &str = "custom";

/// Copies every file of a suite into `folder`, which must be new or empty.
pub fn init(catalog: &Catalog, suite: &Path, folder: &Path) -> Result<()> {
    let source = if suite.as_os_str().eq_ignore_ascii_case(TEMPLATE) {
        SuiteSource::built_in(catalog, TEMPLATE)
    } else {
        SuiteSource::find(catalog, suite)?
    };
    write_new_folder(&source.read_matching(&["**"])?, folder)
}

/// Writes each example as a submission of its own, which makes a class to try things on.
pub fn write_examples(catalog: &Catalog, suite: &Path, folder: &Path) -> Result<()> {
    let mut class = Tree::default();
    for example in examples(catalog, suite)? {
        class.graft(&example.name, &example.files);
    }
    write_new_folder(&class, folder)
}

/// Whether `folder` holds nothing, or does not exist.
pub fn is_new_or_empty(folder: &Path) -> bool {
    match fs::read_dir(folder) {
        Ok(mut entries) => entries.next().is_none(),
        Err(_) => true,
    }
}

fn write_new_folder(files: &Tree, folder: &Path) -> Result<()> {
    ensure!(is_new_or_empty(folder), "{} is not empty; name a new folder", folder.display());
    write_tree(files, folder).with_context(|| format!("cannot write to {}", folder.display()))
}
