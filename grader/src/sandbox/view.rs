//! Which of the machine's files student code may see.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::{Deserialize, Serialize};

/// Compilers and their libraries live here. javac also needs `/etc`.
pub const SYSTEM_FOLDERS: [&str; 10] =
    ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/nix/store"];

/// What student code must not see, wherever it lies. The grader itself is always hidden.
#[derive(Clone, Default)]
pub struct Secrets {
    pub paths: Vec<PathBuf>,
    /// The names of installed programs, such as reference solutions.
    pub programs: Vec<&'static str>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct View {
    pub readable: Vec<PathBuf>,
    /// Paths inside `readable` that must stay out of sight, with no links in them.
    pub hidden: Vec<PathBuf>,
}

impl View {
    pub fn new(tool_folders: &[PathBuf], secrets: Secrets) -> View {
        let system = SYSTEM_FOLDERS.iter().map(PathBuf::from).filter(|folder| folder.exists());
        let readable: Vec<_> = system.chain(tool_folders.iter().cloned()).collect();
        let mut hidden: Vec<_> = (secrets
            .paths
            .into_iter()
            .chain(own_programs(&secrets.programs))
            .chain(env::home_dir()))
        .filter_map(|path| fs::canonicalize(path).ok())
        .filter(|path| readable.iter().any(|folder| path.starts_with(folder) && path != folder))
        // Some service accounts have a system folder such as /usr/sbin for a home.
        .filter(|path| !path.ends_with("bin") && !path.ends_with("sbin"))
        .collect();
        hidden.sort();
        hidden.dedup_by(|inner, outer| inner.starts_with(outer));
        View { readable, hidden }
    }
}

/// The grader and the reference programs, wherever they may have been installed.
fn own_programs(names: &[&str]) -> Vec<PathBuf> {
    let grader = env::current_exe().ok();
    let mut folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    folders.extend(["/usr/local/bin", "/usr/bin"].map(PathBuf::from));
    folders.extend(grader.as_deref().and_then(Path::parent).map(Path::to_owned));
    let names = || names.iter().chain(&["grader"]);
    folders.iter().flat_map(|folder| names().map(|name| folder.join(name))).chain(grader).collect()
}
