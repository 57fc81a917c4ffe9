//! The settings that decide a grade, which a folder remembers, with a copy of each input.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::store::{Facts, Store};
use engine::files::{read_table, write_derived};
use engine::suite::SuiteOverrides;

/// What a batch was given. The store holds it, so its fields never change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub assignment: String,
    /// Where the batch's folder was. If it moves, the inputs may have moved with it.
    pub folder: PathBuf,
    /// A built-in suite has its name for a path, and no copy.
    pub suite: Input,
    /// Its copy is only what a pull says about the class. The work is kept as attempts.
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
    With,
}

/// A file or a folder that a batch read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub path: PathBuf,
    /// What `path` was when the copy was made.
    pub copied_from: PathBuf,
    /// The hash of each file that was read, by its absolute path at that time.
    pub copy: BTreeMap<PathBuf, String>,
}

/// Where to read an input that is both on the disk and in the store.
#[derive(Clone, Copy, PartialEq)]
pub enum Prefer {
    /// As it is now.
    Disk,
    /// As it was graded.
    Copy,
}

/// Paths from which the inputs can be read, for as long as it lives.
pub struct Inputs {
    /// `None` if it is gone, and has no copy. The same holds for a table that was given.
    pub suite: Option<PathBuf>,
    pub overrides: SuiteOverrides,
    pub roster: Option<PathBuf>,
    pub groups: Option<PathBuf>,
    /// The paths of the inputs that are gone and have no copy, apart from the class.
    pub lost: Vec<PathBuf>,
    _copies: Copies,
}

/// Copies of inputs, written out in a temporary folder.
pub struct Copies {
    scratch: TempDir,
    /// The bytes that have been read and are not in the store yet, by hash.
    pub unsaved: BTreeMap<String, Vec<u8>>,
}

impl Input {
    /// The input at `path`, with no copy yet.
    pub fn at(path: &Path) -> Result<Input> {
        // Only its folder is resolved, since a link may later lead to a newer file.
        let path = std::path::absolute(path)?;
        let resolved = match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) => fs::canonicalize(folder).map(|folder| folder.join(name)),
            _ => fs::canonicalize(&path),
        };
        let path = resolved.with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Input { copied_from: path.clone(), path, copy: BTreeMap::new() })
    }

    /// Whether it is a built-in suite.
    pub fn is_built_in(&self) -> bool {
        self.path.is_relative()
    }

    /// Whether it can be read again. A pipe, such as `<(...)` or `/dev/stdin`, cannot.
    pub fn is_there(&self) -> bool {
        let is_special =
            ["/dev/stdin", "/dev/fd", "/proc"].iter().any(|it| self.path.starts_with(it));
        self.is_built_in() || (!is_special && (self.path.is_file() || self.path.is_dir()))
    }
}

impl Copies {
    /// An empty one.
    pub fn new() -> Result<Copies> {
        Ok(Copies { scratch: TempDir::new()?, unsaved: BTreeMap::new() })
    }

    /// The table at `path`, with its copy. It is read only this once.
    pub fn table(&mut self, path: &Path) -> Result<Input> {
        let bytes = read_table(path)?.1;
        let mut input = Input::at(path)?;
        input.copy.insert(input.path.clone(), self.hold(bytes));
        Ok(input)
    }

    /// Makes a new copy of `input`, from the `files` that were read of it.
    pub fn add_files(&mut self, input: &mut Input, files: &[PathBuf]) -> Result<()> {
        input.copied_from.clone_from(&input.path);
        input.copy.clear();
        for file in files {
            let bytes =
                fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
            input.copy.insert(without_dots(&std::path::absolute(file)?), self.hold(bytes));
        }
        Ok(())
    }

    fn hold(&mut self, bytes: Vec<u8>) -> String {
        let hash = Facts::file_hash(&bytes);
        self.unsaved.insert(hash.clone(), bytes);
        hash
    }

    /// Adds the unsaved bytes to the store.
    pub fn save(&self, facts: &Facts) -> Result<()> {
        self.unsaved.values().try_for_each(|bytes| facts.add_file(bytes).map(drop))
    }

    /// A path from which `input` can be read. `None` if it is gone, and has no copy.
    pub fn path_of(
        &self,
        input: &Input,
        prefer: Prefer,
        store: Option<&Store>,
    ) -> Result<Option<PathBuf>> {
        if input.copy.is_empty() || (prefer == Prefer::Disk && input.is_there()) {
            return Ok(input.is_there().then(|| input.path.clone()));
        }
        // The copy has the whole of each path, so that a suite's `../` still leads to its files.
        let root = tempfile::tempdir_in(self.scratch.path())?.keep();
        let inside = |path: &Path| root.join(without_dots(path).strip_prefix("/").unwrap_or(path));
        for (path, hash) in &input.copy {
            let bytes = match self.unsaved.get(hash) {
                Some(bytes) => bytes.clone(),
                None => store.context("there is no store")?.read(|facts| facts.file(hash))?,
            };
            write_derived(&inside(path), bytes)?;
        }
        Ok(Some(inside(&input.copied_from)))
    }
}

impl Settings {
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
        let tables =
            [&mut self.roster, &mut self.groups, &mut self.extensions].into_iter().flatten();
        let supplies = self.with.values_mut().chain(self.other_supplies.values_mut());
        [&mut self.suite, &mut self.class].into_iter().chain(tables).chain(supplies)
    }

    /// The paths that students' code must not see.
    pub fn secrets(&self) -> Vec<PathBuf> {
        let tables = [&self.roster, &self.groups, &self.extensions].into_iter().flatten();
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
        let (suite, roster, groups) = (
            path_of(Some(&self.suite))?,
            path_of(self.roster.as_ref())?,
            path_of(self.groups.as_ref())?,
        );
        Ok(Inputs { suite, overrides, roster, groups, lost, _copies: copies })
    }

    /// What the settings add to the suite, apart from any files.
    pub fn late_flags(&self) -> SuiteOverrides {
        SuiteOverrides {
            deadline: self.deadline.clone(),
            platform_deadline: self.platform_deadline.clone(),
            penalty: self.penalty.clone(),
            grace: self.grace,
            last_commit: self.last_commit,
            ..SuiteOverrides::default()
        }
    }
}

/// Where `path` is, if it went along when `from` was moved to `to`. All three are absolute.
pub fn moved_along(path: &Path, from: &Path, to: &Path) -> PathBuf {
    let shared = from.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    without_dots(&to.join(up.chain(path.components().skip(shared)).collect::<PathBuf>()))
}

/// An absolute path, with each `..` carried out. It cannot lead above the root.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(component);
        }
    }
    plain
}
