//! The settings that decide a grade, which a folder remembers, with a copy of each input.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::copies::{Copies, Input, Prefer, moved_along, without_dots};
use crate::store::Store;
use engine::problem::Catalog;
use engine::suite::{self, SuiteOverrides};
use model::{LateSettings, Suite};

/// What a batch was given. The store holds it, so a new field needs a default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub assignment: String,
    /// Where the batch's folder was. If it moves, the inputs may have moved with it.
    pub folder: PathBuf,
    /// A built-in suite has its name for a path, and no copy.
    pub suite: Input,
    /// Its copy is only what a pull says about the class. The work is kept as attempts. It is empty
    /// if there is no download.
    pub class: Input,
    pub roster: Option<Input>,
    pub groups: Option<Input>,
    pub extensions: Option<Input>,
    /// The harness's supplies from `--with`, by name.
    pub with: BTreeMap<String, Input>,
    /// Those from the environment or from an absolute path in the suite, which are not remembered.
    pub other_supplies: BTreeMap<String, Input>,
    pub deadline: Option<String>,
    pub platform_deadline: Option<String>,
    pub penalty: Option<String>,
    pub grace: Option<u32>,
    pub last_commit: bool,
    /// The keys from `--late`.
    #[serde(default)]
    pub late: LateSettings,
    /// A course's `[late]`, and then its assignment's. Empty for a batch outside a course.
    #[serde(default)]
    pub course_late: Vec<LateSettings>,
    /// An assignment's table of when each student handed in.
    #[serde(default)]
    pub times: Option<Input>,
    /// The rest of its course, which students' code must not see. None of it is copied.
    #[serde(default)]
    pub course_files: Vec<Input>,
}

/// A setting that a folder remembers.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Setting {
    Roster,
    Groups,
    Deadline,
    Penalty,
    Grace,
    Extensions,
    LastCommit,
    Late,
    With,
}

/// Paths from which the inputs can be read, for as long as it lives.
pub struct Inputs {
    /// `None` if it is gone, and has no copy. The same holds for a table that was given.
    pub suite: Option<PathBuf>,
    pub overrides: SuiteOverrides,
    pub tables: TablePaths,
    /// The paths of the inputs that are gone and have no copy, apart from the class.
    pub lost: Vec<PathBuf>,
    _copies: Copies,
}

/// Where to read the tables that say who is in a class.
pub struct TablePaths {
    pub roster: Option<PathBuf>,
    pub groups: Option<PathBuf>,
    pub times: Option<PathBuf>,
    /// Whether the roster is a whole course's.
    pub is_in_course: bool,
}

impl Settings {
    /// Whether they are those of an assignment in a course.
    pub fn is_in_course(&self) -> bool {
        !self.course_late.is_empty()
    }

    /// The same settings, for the folder that is now at `folder`.
    ///
    /// An input that was moved or copied along with the folder is looked for in its new place.
    pub fn at(&self, folder: &Path) -> Result<Settings> {
        let mut moved = Settings { folder: fs::canonicalize(folder)?, ..self.clone() };
        let folder = moved.folder.clone();
        let alongside = |path: &Path| moved_along(path, &self.folder, &folder);
        let has_course_moved = [&self.class, &self.suite]
            .iter()
            .any(|it| !it.is_built_in() && alongside(&it.path).exists());
        let course = self.folder.parent().unwrap_or(&self.folder);
        for input in moved.inputs_mut().filter(|input| !input.is_built_in()) {
            let new = alongside(&input.path);
            if new.exists() || (has_course_moved && input.path.starts_with(course)) {
                input.path = new;
            }
        }
        Ok(moved)
    }

    fn inputs_mut(&mut self) -> impl Iterator<Item = &mut Input> {
        let tables = [&mut self.roster, &mut self.groups, &mut self.extensions, &mut self.times];
        let tables = tables.into_iter().flatten().chain(&mut self.course_files);
        let supplies = self.with.values_mut().chain(self.other_supplies.values_mut());
        [&mut self.suite, &mut self.class].into_iter().chain(tables).chain(supplies)
    }

    /// The paths that students' code must not see.
    pub fn secrets(&self) -> Vec<PathBuf> {
        let tables = [&self.roster, &self.groups, &self.extensions, &self.times];
        let tables = tables.into_iter().flatten().chain(&self.course_files);
        let inputs = [&self.suite, &self.class].into_iter().chain(tables);
        let there = inputs.filter(|input| !input.is_built_in() && input.is_there());
        // A suite that runs from its copy does not know the folders that its files were in.
        let Input { path: suite, copied_from, copy } = &self.suite;
        let folders = BTreeSet::from_iter(copy.keys().filter_map(|file| file.parent()));
        let folders =
            folders.into_iter().map(|it| moved_along(it, &without_dots(copied_from), suite));
        let paths =
            there.map(|input| input.path.clone()).chain(folders).chain([self.folder.clone()]);
        paths.filter_map(|path| fs::canonicalize(path).ok()).collect()
    }

    /// Where each file that the suite read is now, with the supplies that no flag named.
    pub fn suite_files(&self) -> impl Iterator<Item = PathBuf> {
        let Input { path, copied_from, copy } = &self.suite;
        let files = copy.keys().map(|file| moved_along(file, &without_dots(copied_from), path));
        files.chain(self.other_supplies.values().map(|supply| supply.path.clone()))
    }

    /// Drops a setting.
    pub fn forget(&mut self, setting: Setting) {
        match setting {
            Setting::Roster => self.roster = None,
            Setting::Groups => self.groups = None,
            Setting::Deadline => self.deadline = None,
            Setting::Penalty => self.penalty = None,
            Setting::Grace => self.grace = None,
            Setting::Extensions => self.extensions = None,
            Setting::LastCommit => self.last_commit = false,
            Setting::Late => self.late = LateSettings::default(),
            Setting::With => self.with.clear(),
        }
    }

    /// Each setting, as the flag that gives it.
    pub fn flags(&self) -> Vec<String> {
        let name = |input: &Input| {
            let name = input.path.file_name().unwrap_or_default().to_string_lossy();
            if input.is_there() {
                name.into_owned()
            } else {
                format!("{name} (its copy, since the file is gone)")
            }
        };
        let values = [
            ("roster", self.roster.as_ref().map(name)),
            ("groups", self.groups.as_ref().map(name)),
            ("deadline", self.deadline.clone()),
            ("penalty", self.penalty.clone()),
            ("grace", self.grace.map(|minutes| minutes.to_string())),
            ("extensions", self.extensions.as_ref().map(name)),
        ];
        let flags =
            values.into_iter().filter_map(|(flag, value)| Some(format!("--{flag} {}", value?)));
        let with = self.with.iter().map(|(key, input)| format!("--with {key}={}", name(input)));
        let late = toml::Table::try_from(&self.late).unwrap_or_default().into_iter();
        let flags = flags.chain(late.map(|(key, value)| format!("--late {key}={value}")));
        flags.chain(self.last_commit.then(|| "--last-commit".to_owned())).chain(with).collect()
    }

    /// Makes the inputs readable.
    pub fn open(&self, store: &Store, prefer: Prefer) -> Result<Inputs> {
        let copies = Copies::new()?;
        let mut lost = Vec::new();
        let mut path_of = |input: Option<&Input>| -> Result<Option<PathBuf>> {
            let Some(input) = input else { return Ok(None) };
            let path = copies.path_of(input, prefer, Some(store))?;
            lost.extend(path.is_none().then(|| input.path.clone()));
            Ok(path)
        };
        let mut overrides =
            SuiteOverrides { extensions: path_of(self.extensions.as_ref())?, ..self.late_flags() };
        for (name, input) in self.with.iter().chain(&self.other_supplies) {
            overrides.supplies.extend(path_of(Some(input))?.map(|path| (name.clone(), path)));
        }
        let suite = path_of(Some(&self.suite))?;
        let tables = TablePaths {
            roster: path_of(self.roster.as_ref())?,
            groups: path_of(self.groups.as_ref())?,
            times: path_of(self.times.as_ref())?,
            is_in_course: self.is_in_course(),
        };
        Ok(Inputs { suite, overrides, tables, lost, _copies: copies })
    }

    /// The suite, from its copy in the store. A migrated folder may have only its path.
    pub fn load_suite(&self, catalog: &'static Catalog, store: &Store) -> Result<Suite> {
        let inputs = self.open(store, Prefer::Copy)?;
        let path = inputs.suite.as_ref().with_context(|| {
            let path = self.suite.path.display();
            format!("the suite {path} is gone, and this folder has no copy of it")
        })?;
        suite::load(catalog, path, &inputs.overrides)
    }

    /// The hash of each file that [`Settings::load_suite`] needs from the store.
    pub fn copied_files(&self) -> impl Iterator<Item = &String> {
        let supplies = self.with.values().chain(self.other_supplies.values());
        supplies.chain([&self.suite]).flat_map(|input| input.copy.values())
    }

    /// The download or the folder of submissions. `None` if all work is handed in on a server.
    pub fn download(&self) -> Option<&Path> {
        Some(&*self.class.path).filter(|path| *path != "")
    }

    /// What the settings add to the suite, apart from any files.
    pub fn late_flags(&self) -> SuiteOverrides {
        SuiteOverrides {
            deadline: self.deadline.clone(),
            platform_deadline: self.platform_deadline.clone(),
            penalty: self.penalty.clone(),
            grace: self.grace,
            last_commit: self.last_commit,
            late: self.late.clone(),
            course_late: self.course_late.clone(),
            ..SuiteOverrides::default()
        }
    }
}
