//! What a batch's folder remembers of the command that wrote it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::migrate::format_1;
use super::refresh::{EnrolmentInputs, RUN_AGAIN, SUITE_CHANGED};
use super::{BatchOptions, migrate};
use crate::report::RESULTS;
use crate::roster::{Enrolment, Shard};
use crate::score::AuthorRule;
use engine::files::read_json;
use engine::grade::hash_of_this_program;
use engine::problem::Catalog;
use engine::suite::{self, SuiteOverrides};
use model::{Rubric, Suite};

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
        let path = folder.join(MANIFEST);
        ensure!(
            path.exists() || !folder.join(RESULTS).exists(),
            "{0} has no {MANIFEST}, and {RESULTS} alone cannot show that its grades are current. \
             Use the whole folder that `grader batch` wrote, or run `grader batch` again with \
             --out {0}, which keeps the marks there",
            folder.display()
        );
        ensure!(
            path.exists(),
            "{} is not a batch's folder: it has no {MANIFEST}",
            folder.display()
        );
        read_json(&path).with_context(|| format!("{} is damaged: {RUN_AGAIN}", path.display()))
    }

    /// The paths that students' code must not see, for the batch in `folder`.
    pub fn secrets(&self, folder: &Path) -> Vec<PathBuf> {
        let inputs = [&self.class].into_iter().chain(&self.roster).chain(&self.groups);
        inputs.cloned().chain([folder.to_owned()]).collect()
    }

    /// Whether the suite, and every file that it was given, is still there.
    fn has_suite(&self, catalog: &Catalog) -> bool {
        (suite::is_built_in(catalog, &self.suite) || self.suite.exists())
            && self.overrides.supplies.iter().all(|(_, path)| path.exists())
            && self.overrides.extensions.iter().all(|path| path.exists())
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
            ("--penalty", self.overrides.penalty.is_some()),
            ("--grace", self.overrides.grace.is_some()),
            ("--extensions", self.overrides.extensions.is_some()),
            ("--last-commit", self.overrides.last_commit),
        ];
        flags.into_iter().filter(|&(_, is_given)| is_given).map(|(flag, _)| flag).collect()
    }
}

/// What a run that graded everyone leaves behind, so that the class can be scored again.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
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
    /// What the class is scored with, whatever becomes of the suite. Format 1 has none.
    pub rubric: Option<Rubric>,
    /// Format 1 has none.
    pub enrolment_inputs: Option<EnrolmentInputs>,
    #[serde(default)]
    pub author_rule: AuthorRule,
    /// Whose code counts, by the id of each student in a group. Format 1 has none.
    #[serde(default)]
    pub authors: BTreeMap<String, String>,
    /// The students whom `--only` left out, and whose records may be from another suite.
    #[serde(default)]
    pub outdated: Vec<String>,
}

impl FinishedRun {
    /// The finished run in a batch's folder.
    pub fn read(folder: &Path) -> Result<FinishedRun> {
        let path = folder.join(FINISHED_RUN);
        read_json(&path).ok().or_else(|| format_1::read_run(&path)).with_context(|| {
            format!(
                "{} holds no finished batch: run `grader batch` into it again",
                folder.display()
            )
        })
    }

    /// Whether the class was graded by a program other than this one.
    pub fn is_from_another_release(&self) -> Result<bool> {
        Ok(self.grader_hash != hash_of_this_program()?)
    }

    /// The suite that graded the class in `folder`. It is an error if it has changed since.
    pub fn suite(
        &self,
        catalog: &'static Catalog,
        folder: &Path,
        manifest: &BatchManifest,
    ) -> Result<Suite> {
        let suite = suite::load(catalog, &manifest.suite, &manifest.overrides)?;
        if suite::hash(&suite) != self.suite_hash {
            ensure!(self.is_from_another_release()?, "{SUITE_CHANGED}: {RUN_AGAIN}");
            migrate::check_suite(catalog, folder, manifest, self, &suite)?;
        }
        Ok(suite)
    }

    /// Like [`FinishedRun::suite`], where no code has to run. `None` if the suite is gone.
    pub fn suite_for_export(
        &self,
        catalog: &'static Catalog,
        folder: &Path,
        manifest: &BatchManifest,
    ) -> Result<Option<Suite>> {
        if !manifest.has_suite(catalog) {
            return Ok(None);
        }
        // A built-in suite changes with the grader, and an upgrade must not lock a folder.
        if suite::is_built_in(catalog, &manifest.suite) && self.is_from_another_release()? {
            return Ok(Some(suite::load(catalog, &manifest.suite, &manifest.overrides)?));
        }
        self.suite(catalog, folder, manifest).map(Some)
    }
}
