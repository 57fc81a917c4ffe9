//! Where a suite's files are: inside this program, or in a folder.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use globset::GlobBuilder;
use serde::de::DeserializeOwned;
use walkdir::{DirEntry, WalkDir};

use super::SETTINGS_FILE;
use crate::files::read_bounded;
use crate::problem::Catalog;
use model::text::{decode, list};
use model::{KIT, MIB, SuiteProgram, Tree, extension, file_name, join, parent};
use source::imports::imported_files;

const LARGEST_FILE: u64 = 256 * MIB;

/// The files of one suite. Every path is relative to its `assignment.toml`.
pub enum SuiteSource {
    BuiltIn {
        name: String,
        files: Tree,
    },
    Folder {
        root: PathBuf,
        files_read: RefCell<BTreeSet<PathBuf>>,
        /// Files that are read as if they were on disk already.
        unsaved: BTreeMap<PathBuf, Bytes>,
    },
}

impl SuiteSource {
    /// Finds a suite. A bare built-in name always means the built-in suite; `./name` is a folder.
    pub fn find(catalog: &Catalog, name: &Path) -> Result<SuiteSource> {
        if let Some(name) = built_in_name(catalog, name) {
            return Ok(SuiteSource::built_in(catalog, name));
        }
        let root =
            if name.ends_with(SETTINGS_FILE) { name.with_file_name(".") } else { name.to_owned() };
        if root.join(SETTINGS_FILE).is_file() {
            return Ok(SuiteSource::folder(root));
        }
        let name = name.display();
        if catalog.suites.is_empty() {
            bail!("{name} is not a folder with an {SETTINGS_FILE}; your course's is called {KIT}");
        }
        bail!(
            "{name} is neither a built-in suite ({}) nor a folder with an {SETTINGS_FILE}",
            list(catalog.suite_names(), usize::MAX)
        )
    }

    /// The embedded folder with this name.
    pub fn built_in(catalog: &Catalog, name: &str) -> SuiteSource {
        SuiteSource::BuiltIn { name: name.to_owned(), files: catalog.suites.subtree(name) }
    }

    /// A folder on disk.
    pub fn folder(root: PathBuf) -> SuiteSource {
        SuiteSource::Folder { root, files_read: RefCell::default(), unsaved: BTreeMap::new() }
    }

    /// Reads `files` from now on as if they were on disk.
    pub fn add_unsaved(&mut self, files: &BTreeMap<PathBuf, Bytes>) {
        if let SuiteSource::Folder { unsaved, .. } = self {
            unsaved.extend(files.clone());
        }
    }

    /// Where `path` is on disk. `None` in a built-in suite.
    pub fn on_disk(&self, path: &str) -> Option<PathBuf> {
        match self {
            SuiteSource::BuiltIn { .. } => None,
            SuiteSource::Folder { root, .. } => Some(root.join(path)),
        }
    }

    /// `path` as a message should name it.
    pub fn show(&self, path: &str) -> String {
        match self {
            SuiteSource::BuiltIn { name, .. } => join(name, path),
            SuiteSource::Folder { root, .. } => root.join(path).display().to_string(),
        }
    }

    /// Every file that has been read from disk.
    pub fn files_read(&self) -> Vec<PathBuf> {
        match self {
            SuiteSource::BuiltIn { .. } => Vec::new(),
            SuiteSource::Folder { files_read, .. } => files_read.borrow().iter().cloned().collect(),
        }
    }

    /// Every folder that a file came from, so that the sandbox can hide them all.
    pub fn folders_read(&self) -> Vec<PathBuf> {
        let files = self.files_read().into_iter().filter_map(|file| fs::canonicalize(file).ok());
        let folders = files.filter_map(|file| Some(file.parent()?.to_owned()));
        Vec::from_iter(BTreeSet::from_iter(folders))
    }

    /// Whether `path` is a folder.
    pub fn is_folder(&self, path: &str) -> bool {
        match self {
            SuiteSource::BuiltIn { files, .. } => files.folders().any(|folder| folder == path),
            SuiteSource::Folder { root, .. } => root.join(path).is_dir(),
        }
    }

    /// Reads a file that must exist.
    pub fn read(&self, path: &str) -> Result<Bytes> {
        self.read_optional(path)?.with_context(|| format!("there is no {}", self.show(path)))
    }

    /// Reads a file. `None` if it does not exist.
    pub fn read_optional(&self, path: &str) -> Result<Option<Bytes>> {
        match self {
            SuiteSource::BuiltIn { files, .. } => Ok(files.get(path).cloned()),
            SuiteSource::Folder { root, files_read, unsaved } => {
                if let Some(bytes) = unsaved.get(&root.join(path)) {
                    return Ok(Some(bytes.clone()));
                }
                let Ok(file) = fs::canonicalize(root.join(path)) else { return Ok(None) };
                files_read.borrow_mut().insert(root.join(path));
                Ok(Some(read_bounded(File::open(file), &root.join(path), LARGEST_FILE)?.into()))
            }
        }
    }

    /// The files under `folder`, down to `depth`, as paths from there.
    fn list(&self, folder: &str, depth: usize) -> Vec<String> {
        match self {
            SuiteSource::BuiltIn { files, .. } => list_in_tree(files, folder, depth),
            SuiteSource::Folder { root, .. } => list_on_disk(&root.join(folder), depth),
        }
    }

    /// The files that match, with numbers in their natural order. No match is an error.
    pub fn matching(&self, pattern: &str) -> Result<Vec<String>> {
        let folder = fixed_folder(pattern);
        let rest = below_fixed_folder(pattern, pattern);
        let glob = GlobBuilder::new(rest).literal_separator(true).case_insensitive(true).build()?;
        let glob = glob.compile_matcher();
        let depth = if rest.contains("**") { usize::MAX } else { rest.split('/').count() };
        let mut found = self.list(folder, depth);
        found.retain(|path| glob.is_match(path));
        ensure!(!found.is_empty(), "no file matches {}", self.show(pattern));
        found.sort_by_cached_key(|path| natural_order(path));
        Ok(found.iter().map(|path| join(folder, path)).collect())
    }

    /// Reads the files that match, each under its path from the pattern's fixed folder.
    pub fn read_matching(&self, patterns: &[impl AsRef<str>]) -> Result<Tree> {
        let mut files = Tree::default();
        for pattern in patterns {
            let pattern = pattern.as_ref();
            for path in self.matching(pattern)? {
                files.insert(below_fixed_folder(&path, pattern), self.read(&path)?);
            }
        }
        Ok(files)
    }

    /// Reads every file under `folder`, each under its path from there.
    pub fn read_folder(&self, folder: &str) -> Result<Tree> {
        self.read_matching(&[all_in(folder)])
    }

    /// Reads a JSON file that the grader wrote.
    pub fn read_json<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        serde_json::from_str(&decode(&self.read(path)?)).with_context(|| self.show(path))
    }

    /// Reads one of the suite's own programs, with the headers or Python modules beside it.
    pub fn read_program(&self, path: &str) -> Result<SuiteProgram> {
        let main = file_name(path).to_owned();
        let folder = parent(path);
        let mut files = Tree::default();
        files.insert(&main, self.read(path)?);
        for name in self.list(folder, 1) {
            let ending = extension(&name);
            let is_header = ending == "h" || ending == "hpp";
            let is_module = ending == "py" && extension(&main) == "py";
            if is_header || is_module {
                files.insert(&name, self.read(&join(folder, &name))?);
            }
        }
        Ok(SuiteProgram { main, files })
    }
}

/// The main file of `program`, the `wanted` ones, and all that they import, directly or not.
pub fn imported(program: &SuiteProgram, mut wanted: Vec<String>) -> Tree {
    let mut kept = Tree::default();
    wanted.push(program.main.clone());
    while let Some(name) = wanted.pop() {
        if kept.get(&name).is_none()
            && let Some(bytes) = program.files.get(&name)
        {
            wanted.extend(imported_files(&name, bytes));
            kept.insert(name, bytes.clone());
        }
    }
    kept
}

/// The built-in suite that `name` means, in any letter case, if this grader holds it.
pub fn built_in_name(catalog: &Catalog, name: &Path) -> Option<&'static str> {
    catalog.suite_names().into_iter().find(|known| name.as_os_str().eq_ignore_ascii_case(known))
}

/// The pattern for every file under `folder`.
pub fn all_in(folder: &str) -> String {
    join(folder.trim_end_matches('/'), "**")
}

/// The folder that a pattern names before its first wildcard.
fn fixed_folder(pattern: &str) -> &str {
    parent(pattern.split(['*', '?', '[', '{']).next().unwrap_or_default())
}

/// `path`, which matches `pattern`, without the folder that the pattern names before any wildcard.
pub fn below_fixed_folder<'a>(path: &'a str, pattern: &str) -> &'a str {
    path[fixed_folder(pattern).len()..].trim_start_matches('/')
}

fn list_in_tree(files: &Tree, folder: &str, depth: usize) -> Vec<String> {
    let prefix = join(folder, "");
    let mut found = Vec::new();
    for path in files.paths() {
        if let Some(inside) = path.strip_prefix(&prefix)
            && inside.split('/').count() <= depth
        {
            found.push(inside.to_owned());
        }
    }
    found
}

/// Leaves out hidden files, and files whose paths are not text.
fn list_on_disk(folder: &Path, depth: usize) -> Vec<String> {
    let walk = WalkDir::new(folder).min_depth(1).max_depth(depth).follow_links(true);
    let mut found = Vec::new();
    for entry in walk.into_iter().filter_entry(|entry| !is_hidden(entry)).flatten() {
        if entry.file_type().is_file()
            && let Ok(inside) = entry.path().strip_prefix(folder)
            && let Some(inside) = inside.to_str()
        {
            found.push(inside.to_owned());
        }
    }
    found
}

fn is_hidden(entry: &DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(b".")
}

/// A key that sorts `input2` before `input10`: a longer run of digits comes later.
fn natural_order(path: &str) -> Vec<(usize, Vec<u8>)> {
    let mut key = Vec::new();
    for run in path.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let digits = if run[0].is_ascii_digit() { run.len() } else { 0 };
        key.push((digits, run.to_vec()));
    }
    key
}
