//! Reads and writes suites: an `assignment.toml`, and the files that it names.
//!
//! `model::suite` declares the keys. `read` checks them and reads their files, `write` makes the
//! copy for a kit or a bundle, and `hash` is a digest of that copy.

mod add_cases;
mod examples;
mod hash;
mod init;
mod kit;
mod read;
pub mod secrets;
mod source;
#[cfg(test)]
mod tests;
mod write;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use add_cases::{NewCase, add_cases, part_for_new_case};
use anyhow::{Result, ensure};
use bytes::Bytes;
pub use examples::{examples, has_examples};
pub use hash::{hash, hash_of_part_keys, hash_of_shared_keys};
pub use init::{init, init_course, is_new_or_empty, write_examples};
pub use kit::{WrittenKit, write_kit};
use read::SuiteReader;
pub use read::json_schema;
use serde::{Deserialize, Serialize};
pub use write::snapshot;

use crate::problem::Catalog;
use model::text::list;
use model::{Check, LateSettings, Suite};

/// The file that makes a folder a suite.
pub const SETTINGS_FILE: &str = "assignment.toml";

/// What the command line adds to a suite. Batch folders store it under these field names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SuiteOverrides {
    /// Paths, each under the name of a harness's supply.
    pub supplies: Vec<(String, PathBuf)>,
    /// Replaces the suite's deadline.
    pub deadline: Option<String>,
    /// The due date that came with the class. It is used if there is no other deadline.
    pub platform_deadline: Option<String>,
    /// Replaces the suite's late penalty.
    pub penalty: Option<String>,
    /// Replaces the suite's grace period, in minutes.
    pub grace: Option<u32>,
    /// A table of more extensions.
    pub extensions: Option<PathBuf>,
    /// Whether a git clone is graded as of its last commit before the deadline.
    pub last_commit: bool,
    /// The keys from `--late`.
    pub late: LateSettings,
    /// A course's `[late]`, and then its assignment's.
    pub course_late: Vec<LateSettings>,
    /// The prompts that the reference prints, for a copy of the suite that will not have it.
    #[serde(skip)]
    pub prompts: Option<Vec<String>>,
}

impl SuiteOverrides {
    /// Overrides that only say where the supplies are.
    pub fn supplies(supplies: Vec<(String, PathBuf)>) -> SuiteOverrides {
        SuiteOverrides { supplies, ..SuiteOverrides::default() }
    }
}

/// Whether `name` means a built-in suite, and not a folder.
pub fn is_built_in(catalog: &Catalog, name: &Path) -> bool {
    source::built_in_name(catalog, name).is_some()
}

/// The name that a suite gives its assignment. None of its other files is read.
pub fn name(catalog: &Catalog, name: &Path) -> Result<String> {
    Ok(SuiteReader::open(catalog, name)?.settings.name)
}

/// Loads a suite that is ready to grade with. `name` is a built-in suite or a folder.
pub fn load(catalog: &Catalog, name: &Path, overrides: &SuiteOverrides) -> Result<Suite> {
    let suite = SuiteReader::open(catalog, name)?.read(overrides)?;
    check_blessed(&suite, name)?;
    Ok(suite)
}

/// Loads a suite whose golden files and generated inputs may be missing.
pub fn load_unblessed(catalog: &Catalog, name: &Path) -> Result<Suite> {
    load_with_inputs(catalog, name, &BTreeMap::new())
}

/// Like [`load_unblessed`], with generated `inputs` that are not written yet.
pub fn load_with_inputs(
    catalog: &Catalog,
    name: &Path,
    inputs: &BTreeMap<PathBuf, Bytes>,
) -> Result<Suite> {
    let mut reader = SuiteReader::open(catalog, name)?;
    reader.source.add_unsaved(inputs);
    reader.read(&SuiteOverrides::default())
}

/// Fails if `bless` has not written all of the suite's golden files and generated inputs.
fn check_blessed(suite: &Suite, name: &Path) -> Result<()> {
    let mut unblessed = Vec::new();
    for (_, case) in suite.cases() {
        if case.expect.goldens.iter().any(|golden| golden.bytes.is_none()) {
            unblessed.push(&case.name);
        }
    }
    let fix = format!("run `grader bless {}`", name.display());
    ensure!(unblessed.is_empty(), "there is no golden file for {}: {fix}", list(unblessed, 3));
    for part in &suite.parts {
        ensure!(
            !matches!(part.check, Check::Command(_)) || !part.check_names().is_empty(),
            "the part {:?} does not know the names of its tests: list them in `tests`, or {fix}",
            part.name
        );
    }
    ensure!(
        read::are_written(&suite.generated_inputs),
        "the generated cases for this seed are not written yet: {fix}"
    );
    Ok(())
}
