//! Which of the machine's files student code may see.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::{Deserialize, Serialize};

/// Compilers and their libraries are in these. javac also needs `/etc`.
pub const SYSTEM_FOLDERS: [&str; 10] =
    ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/nix/store"];

/// What student code must not see, wherever it is. The grader itself is always hidden.
#[derive(Clone, Default)]
pub struct Secrets {
    /// Files and folders.
    pub paths: Vec<PathBuf>,
    /// The names of installed programs, such as reference solutions.
    pub programs: Vec<&'static str>,
}

/// The part of the machine's files that commands can read.
#[derive(Clone, Serialize, Deserialize)]
pub struct View {
    pub readable: Vec<PathBuf>,
    /// Canonical paths inside `readable` that commands must not see.
    pub hidden: Vec<PathBuf>,
}

impl View {
    /// The system folders and `tool_folders`, without `secrets` and the home folder.
    pub fn new(tool_folders: &[PathBuf], secrets: Secrets) -> View {
        let mut readable = SYSTEM_FOLDERS.map(PathBuf::from).to_vec();
        readable.retain(|folder| folder.exists());
        readable.extend_from_slice(tool_folders);

        let mut secret_paths = secrets.paths;
        secret_paths.extend(possible_program_paths(&secrets.programs));
        if let Some(home) = env::home_dir() {
            secret_paths.push(home);
        }
        let mut hidden = Vec::new();
        for path in secret_paths {
            if let Ok(path) = fs::canonicalize(path)
                && needs_hiding(&path, &readable)
            {
                hidden.push(path);
            }
        }
        remove_nested_paths(&mut hidden);
        View { readable, hidden }
    }
}

/// Sorts `paths`, and removes each one that is equal to another or inside another.
pub fn remove_nested_paths(paths: &mut Vec<PathBuf>) {
    paths.sort();
    paths.dedup_by(|inner, outer| inner.starts_with(outer));
}

/// Whether a secret is inside a readable folder. Anything outside them is hidden already.
fn needs_hiding(secret: &Path, readable: &[PathBuf]) -> bool {
    // Some service accounts have a system folder such as /usr/sbin for a home.
    if secret.ends_with("bin") || secret.ends_with("sbin") {
        return false;
    }
    readable.iter().any(|folder| secret.starts_with(folder) && secret != folder)
}

/// Every path where the grader, or a program with one of `names`, may have been installed.
fn possible_program_paths(names: &[&str]) -> Vec<PathBuf> {
    let mut folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    folders.extend(["/usr/local/bin", "/usr/bin"].map(PathBuf::from));
    let mut paths = Vec::new();
    if let Ok(grader) = env::current_exe() {
        if let Some(folder) = grader.parent() {
            folders.push(folder.to_owned());
        }
        paths.push(grader);
    }
    for folder in folders {
        paths.push(folder.join("grader"));
        for name in names {
            paths.push(folder.join(name));
        }
    }
    paths
}
