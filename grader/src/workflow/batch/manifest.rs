//! What a batch's folder remembers of the command that wrote it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::BatchOptions;
use crate::files::read_json;
use crate::grade::hash_of_this_program;
use crate::model::{Enrolment, Shard, Suite};
use crate::problem::Catalog;
use crate::suite::{self, SuiteOverrides};

/// The file that holds the [`BatchManifest`].
pub const MANIFEST: &str = "batch.json";
/// The file that holds the [`FinishedRun`]. It is absent while a batch runs.
pub const FINISHED_RUN: &str = "run.json";

/// What a folder was graded from, so that later commands need only the folder.
#[derive(Serialize, Deserialize)]
pub struct BatchManifest {
    pub assignment: String,
    pub suite: PathBuf,
    #[serde(rename = "given")]
    pub overrides: SuiteOverrides,
    pub class: PathBuf,
    pub roster: Option<PathBuf>,
    pub groups: Option<PathBuf>,
}

impl BatchManifest {
    /// The manifest for these options, with absolute paths.
    pub fn new(catalog: &Catalog, options: &BatchOptions, assignment: &str) -> Result<Self> {
        let suite = if suite::is_built_in(catalog, &options.suite) {
            options.suite.clone()
        } else {
            fs::canonicalize(&options.suite)?
        };
        Ok(BatchManifest {
            assignment: assignment.to_owned(),
            suite,
            overrides: options.overrides.clone(),
            class: fs::canonicalize(&options.class)?,
            roster: options.roster.as_ref().map(std::path::absolute).transpose()?,
            groups: options.groups.as_ref().map(std::path::absolute).transpose()?,
        })
    }

    /// The manifest in a batch's folder.
    pub fn read(folder: &Path) -> Result<BatchManifest> {
        read_json(&folder.join(MANIFEST))
            .with_context(|| format!("{} is not a batch's folder", folder.display()))
    }

    /// The optional flags that this manifest has, and `other` does not.
    pub fn flags_missing_from(&self, other: &BatchManifest) -> Vec<&'static str> {
        let other_flags = other.flags();
        self.flags().into_iter().filter(|flag| !other_flags.contains(flag)).collect()
    }

    fn flags(&self) -> Vec<&'static str> {
        let flags = [
            ("--roster", self.roster.is_some()),
            ("--groups", self.groups.is_some()),
            ("--deadline", self.overrides.deadline.is_some()),
        ];
        flags.into_iter().filter(|&(_, is_given)| is_given).map(|(flag, _)| flag).collect()
    }
}

/// What a run that graded everyone leaves behind, so that the class can be scored again.
#[derive(Clone, Serialize, Deserialize)]
pub struct FinishedRun {
    #[serde(rename = "edition")]
    pub suite_hash: String,
    /// A hash of the grader that ran. Format 1 has none.
    #[serde(default)]
    pub grader_hash: String,
    pub sandbox: Vec<String>,
    #[serde(rename = "register")]
    pub enrolment: Enrolment,
    pub shard: Option<Shard>,
    /// The revision of the marks that the results include.
    pub sheets: String,
}

impl FinishedRun {
    /// The finished run in a batch's folder.
    pub fn read(folder: &Path) -> Result<FinishedRun> {
        read_json(&folder.join(FINISHED_RUN)).ok().with_context(|| {
            format!(
                "{} holds no finished batch: run `grader batch` into it again",
                folder.display()
            )
        })
    }

    /// The suite that graded the class. It is an error if the user has changed it since.
    pub fn suite(&self, catalog: &Catalog, manifest: &BatchManifest) -> Result<Suite> {
        let suite = suite::load(catalog, &manifest.suite, &manifest.overrides)?;
        if suite::hash(&suite) == self.suite_hash {
            return Ok(suite);
        }
        // A built-in suite changes with the grader, and an upgrade must not lock a folder.
        let is_upgrade = suite::is_built_in(catalog, &manifest.suite)
            && self.grader_hash != hash_of_this_program()?;
        ensure!(
            is_upgrade,
            "the suite has changed since the class was graded: run `grader batch` again"
        );
        Ok(suite)
    }
}
