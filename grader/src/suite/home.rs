//! Where a suite's files are: inside this program, or in a folder.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use globset::GlobBuilder;
use rust_embed::RustEmbed;
use walkdir::WalkDir;

use super::{SETTINGS, built_in};
use crate::model::{KIT, MIB, SuiteProgram, Tree, extension, file_name, join, parent};
use crate::text::{list, size};

const LARGEST_FILE: u64 = 256 * MIB;

#[derive(RustEmbed)]
#[folder = "testcases"]
#[cfg_attr(not(feature = "suites"), exclude = "*")]
struct Embedded;

pub enum SuiteSource {
    BuiltIn(String),
    Folder { root: PathBuf, read: RefCell<BTreeSet<PathBuf>> },
}

impl SuiteSource {
    /// A bare built-in name always means the built-in suite; `./name` means the folder.
    pub fn find(name: &Path) -> Result<SuiteSource> {
        if let Some(name) = built_in().find(|known| name.as_os_str().eq_ignore_ascii_case(known)) {
            return Ok(SuiteSource::BuiltIn(name.to_owned()));
        }
        let root =
            if name.ends_with(SETTINGS) { name.with_file_name(".") } else { name.to_owned() };
        ensure!(
            root.join(SETTINGS).is_file() || cfg!(feature = "suites"),
            "{} is not a folder with an {SETTINGS}; your course's is called {KIT}",
            name.display()
        );
        ensure!(
            root.join(SETTINGS).is_file(),
            "{} is neither a built-in suite ({}) nor a folder with an {SETTINGS}",
            name.display(),
            list(built_in(), usize::MAX)
        );
        Ok(SuiteSource::folder(root))
    }

    pub fn folder(root: PathBuf) -> SuiteSource {
        SuiteSource::Folder { root, read: RefCell::default() }
    }

    pub fn on_disk(&self, path: &str) -> Option<PathBuf> {
        match self {
            SuiteSource::BuiltIn(_) => None,
            SuiteSource::Folder { root, .. } => Some(root.join(path)),
        }
    }

    pub fn show(&self, path: &str) -> String {
        match self {
            SuiteSource::BuiltIn(name) => join(name, path),
            SuiteSource::Folder { root, .. } => root.join(path).display().to_string(),
        }
    }

    /// Every folder that a file came from, so that the sandbox can hide them all.
    pub fn folders_read(&self) -> Vec<PathBuf> {
        match self {
            SuiteSource::BuiltIn(_) => Vec::new(),
            SuiteSource::Folder { read, .. } => read.borrow().iter().cloned().collect(),
        }
    }

    pub fn read(&self, path: &str) -> Result<Bytes> {
        self.read_if_there(path)?.with_context(|| format!("there is no {}", self.show(path)))
    }

    pub fn read_if_there(&self, path: &str) -> Result<Option<Bytes>> {
        match self {
            SuiteSource::BuiltIn(name) => {
                Ok(Embedded::get(&join(name, path)).map(|file| match file.data {
                    Cow::Borrowed(bytes) => bytes.into(),
                    Cow::Owned(bytes) => bytes.into(),
                }))
            }
            SuiteSource::Folder { root, read } => {
                let Ok(file) = fs::canonicalize(root.join(path)) else { return Ok(None) };
                let cannot = || format!("cannot read {}", self.show(path));
                let is_small = fs::metadata(&file).with_context(cannot)?.len() <= LARGEST_FILE;
                ensure!(
                    is_small,
                    "{} is over the limit of {}",
                    self.show(path),
                    size(LARGEST_FILE)
                );
                read.borrow_mut().extend(file.parent().map(Path::to_owned));
                Ok(Some(fs::read(file).with_context(cannot)?.into()))
            }
        }
    }

    /// The files under `folder`, down to `depth`, as paths from there. Hidden files are left out.
    fn list(&self, folder: &str, depth: usize) -> Vec<String> {
        match self {
            SuiteSource::BuiltIn(name) => {
                let prefix = format!("{}/", join(name, folder).trim_end_matches('/'));
                let inside = |path: Cow<str>| path.strip_prefix(&prefix).map(str::to_owned);
                Embedded::iter().filter_map(inside).collect()
            }
            SuiteSource::Folder { root, .. } => {
                let top = root.join(folder);
                let walk = WalkDir::new(&top).min_depth(1).max_depth(depth).follow_links(true);
                let is_shown = |name: &std::ffi::OsStr| !name.as_encoded_bytes().starts_with(b".");
                let entries = walk.into_iter().filter_entry(|entry| is_shown(entry.file_name()));
                let files = entries.flatten().filter(|entry| entry.file_type().is_file());
                files
                    .filter_map(|file| {
                        Some(file.path().strip_prefix(&top).ok()?.to_str()?.to_owned())
                    })
                    .collect()
            }
        }
    }

    /// The files that match, with numbers in their natural order. No match is an error.
    pub fn matching(&self, pattern: &str) -> Result<Vec<String>> {
        let folder = fixed_folder(pattern);
        let rest = pattern[folder.len()..].trim_start_matches('/');
        let glob = GlobBuilder::new(rest).literal_separator(true).case_insensitive(true).build()?;
        let glob = glob.compile_matcher();
        let depth = if rest.contains("**") { usize::MAX } else { rest.split('/').count() };
        let mut found = self.list(folder, depth);
        found.retain(|path| glob.is_match(path));
        if found.is_empty() {
            bail!("no file matches {}", self.show(pattern));
        }
        found.sort_by_cached_key(|path| natural_order(path));
        Ok(found.iter().map(|path| join(folder, path)).collect())
    }

    /// The matching files, each under its path from the pattern's own folder.
    pub fn gather(&self, patterns: &[String]) -> Result<Tree> {
        let mut tree = Tree::default();
        for pattern in patterns {
            for path in self.matching(pattern)? {
                let inside = path[fixed_folder(pattern).len()..].trim_start_matches('/');
                tree.insert(inside, self.read(&path)?);
            }
        }
        Ok(tree)
    }

    /// One of the suite's own programs, with the headers that lie beside it.
    pub fn helper(&self, path: &str) -> Result<SuiteProgram> {
        let main = file_name(path).to_owned();
        let mut files = Tree::from_iter([(&main, self.read(path)?)]);
        for name in self.list(parent(path), 1).into_iter().filter(|name| !name.contains('/')) {
            let is_module = extension(&name) == "py" && extension(&main) == "py";
            if is_module || ["h", "hpp"].contains(&extension(&name).as_str()) {
                files.insert(&name, self.read(&join(parent(path), &name))?);
            }
        }
        Ok(SuiteProgram { main, files })
    }
}

/// The part of a pattern before its first wildcard, up to a folder.
pub fn fixed_folder(pattern: &str) -> &str {
    parent(pattern.split(['*', '?', '[', '{']).next().unwrap_or_default())
}

/// Sorts `input2` before `input10`.
fn natural_order(path: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = path.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run.to_vec())).collect()
}
