//! Makes names and paths from students safe to use, and recognises junk files and tools' folders.

use std::collections::{BTreeMap, BTreeSet};

use unicode_normalization::UnicodeNormalization;

use model::{IntakeError, KIT, Language, file_name};

/// The most names that a path in a submission may have.
pub const MAX_FOLDER_DEPTH: usize = 32;
const MAX_PATH_BYTES: usize = 1024;
const MAX_NAME_BYTES: usize = 255;
const MAX_ID_BYTES: usize = 200;

/// In lower case.
const JUNK_NAMES: [&str; 13] = [
    KIT,
    "__macosx",
    ".ds_store",
    "thumbs.db",
    "desktop.ini",
    ".git",
    ".svn",
    ".vs",
    ".vscode",
    ".idea",
    "__pycache__",
    ".venv",
    "pax_global_header",
];

/// Whether a file or folder with this name was made by a tool, and is not the student's work.
pub fn is_junk(name: &str) -> bool {
    let name = name.to_lowercase();
    JUNK_NAMES.contains(&name.as_str()) || name.starts_with("._") || name.ends_with(".dsym")
}

/// A relative path with `/` between its names, and accents in one form. Empty for the top.
pub fn safe_path(raw: &str) -> Result<String, IntakeError> {
    if is_absolute(raw) {
        return Err(IntakeError::PathLeavesFolder { path: raw.to_owned() });
    }
    let mut names: Vec<String> = Vec::new();
    for name in raw.split(['/', '\\']) {
        match name {
            "" | "." => {}
            ".." => {
                if names.pop().is_none() {
                    return Err(IntakeError::PathLeavesFolder { path: raw.to_owned() });
                }
            }
            _ => names.push(name.nfc().collect()),
        }
    }
    let path = names.join("/");
    let has_long_name = names.iter().any(|name| name.len() > MAX_NAME_BYTES);
    if names.len() > MAX_FOLDER_DEPTH || path.len() > MAX_PATH_BYTES || has_long_name {
        return Err(IntakeError::PathTooLong {
            path: raw.to_owned(),
            depth_limit: MAX_FOLDER_DEPTH,
        });
    }
    if path.contains('\0') {
        return Err(IntakeError::PathHasNullByte { path: raw.to_owned() });
    }
    Ok(path)
}

/// The path with `/` between its names, and accents in one form. Each `..` stays, as does a root.
pub fn unresolved_path(raw: &str) -> String {
    let names: Vec<_> = raw.split(['/', '\\']).filter(|name| !matches!(*name, "" | ".")).collect();
    let path: String = names.join("/").nfc().collect();
    if is_absolute(raw) { format!("/{path}") } else { path }
}

/// Whether the path starts at the root, or at a Windows drive such as `C:\`.
fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || matches!(path.as_bytes(), [_, b':', b'/' | b'\\', ..])
}

/// A submission's id, which can be used as the name of a file.
pub fn safe_id(name: &str) -> String {
    let mut id = String::new();
    for character in name.nfc() {
        if id.len() + character.len_utf8() > MAX_ID_BYTES {
            break;
        }
        id.push(if matches!(character, '/' | '\0') { '_' } else { character });
    }
    let is_only_dots = id.chars().all(|character| character == '.');
    if is_only_dots { format!("_{id}") } else { id }
}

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

/// The folders in one archive that a tool filled, such as a virtual environment or CMake's output.
///
/// They are left out only of a submission that is over the limits with them. Any other submission
/// keeps them, because its program may need a library in `node_modules` or `site-packages`.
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
