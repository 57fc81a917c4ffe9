//! Recognises folders that a tool filled, such as a Python virtual environment or CMake's output.
//!
//! They are left out only of a submission that is over the limits with them. Any other submission
//! keeps them, because its program may need a library in `node_modules` or `site-packages`.

use std::collections::{BTreeMap, BTreeSet};

use super::paths::MAX_FOLDER_DEPTH;
use model::{Language, file_name};

const TOOL_FOLDER_NAMES: [&str; 3] = ["node_modules", "site-packages", "CMakeFiles"];

/// Whether a tool filled the folder `name`, which directly holds the files and folders `children`.
pub fn is_tool_folder(name: &str, children: &BTreeSet<&str>) -> bool {
    if TOOL_FOLDER_NAMES.contains(&name) || children.contains("CACHEDIR.TAG") {
        return true;
    }
    // `cmake .` and `python -m venv .` put their files beside the student's own.
    if children.contains("CMakeCache.txt") {
        return !children.contains("CMakeLists.txt");
    }
    let is_environment = children.contains("pyvenv.cfg") || children.contains("conda-meta");
    is_environment && !children.iter().any(|&name| name == "src" || Language::of(name).is_some())
}

/// The tools' folders in one archive.
#[derive(Default)]
pub struct ToolFolders {
    paths: BTreeSet<String>,
}

impl ToolFolders {
    /// Finds them from the paths of all that the archive holds.
    pub fn among<'a>(paths: impl Iterator<Item = &'a str>) -> ToolFolders {
        let mut children: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for path in paths {
            for folder in folders_above(path) {
                let child = path[folder.len() + 1..].split('/').next().unwrap_or_default();
                children.entry(folder).or_default().insert(child);
            }
        }
        children.retain(|folder, children| is_tool_folder(file_name(folder), children));
        ToolFolders { paths: children.into_keys().map(str::to_owned).collect() }
    }

    /// The outermost one that is `path` or holds it.
    pub fn holding<'a>(&self, path: &'a str) -> Option<&'a str> {
        folders_above(path).chain([path]).find(|&folder| self.paths.contains(folder))
    }
}

fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').take(MAX_FOLDER_DEPTH).map(|(slash, _)| &path[..slash])
}
