//! The compilers and interpreters on this machine. A tool is there if it is on `PATH`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs};

use serde::Serialize;

use super::SYSTEM_FOLDERS;
use super::view::remove_nested_paths;
use crate::model::{Pending, fingerprint};

/// A program that some suites or submissions need.
pub struct Tool {
    pub name: &'static str,
    /// What cannot be graded without it.
    pub needed_for: &'static str,
    /// Its Debian and Ubuntu package.
    package: &'static str,
}

/// The tools that the grader looks for.
pub const KNOWN: [Tool; 8] = [
    Tool { name: "make", needed_for: "Makefiles", package: "make" },
    Tool { name: "cc", needed_for: "C", package: "gcc" },
    Tool { name: "g++", needed_for: "C++", package: "g++" },
    Tool { name: "valgrind", needed_for: "memory tests", package: "valgrind" },
    Tool { name: "python3", needed_for: "Python", package: "python3" },
    Tool { name: "javac", needed_for: "building Java", package: "default-jdk-headless" },
    Tool { name: "java", needed_for: "running Java", package: "default-jdk-headless" },
    Tool { name: "rustc", needed_for: "Rust", package: "rustc" },
];

impl Tool {
    /// How to install it.
    pub fn advice(&self) -> String {
        format!("install it with `sudo apt install {}`, or your system's equivalent", self.package)
    }
}

/// Where this machine's tools are.
#[derive(Default)]
pub struct Tools {
    /// The folders of `PATH` that commands may use, in order.
    search_folders: Vec<PathBuf>,
    /// See [`Tools::folders`].
    needed_folders: Vec<PathBuf>,
    versions: OnceLock<String>,
}

impl Tools {
    /// Looks through this process's `PATH`.
    pub fn discover() -> Tools {
        Tools::discover_in(&env::var_os("PATH").unwrap_or_default())
    }

    fn discover_in(search_path: &OsStr) -> Tools {
        let mut tools = Tools::default();
        for folder in env::split_paths(search_path) {
            // A version manager's shims need the home folder, which student code never sees.
            if !folder.is_absolute() || folder.ends_with("shims") {
                continue;
            }
            let has_rustup = folder.join("rustup").exists();
            if has_rustup && let Some(toolchain) = rust_toolchain() {
                tools.add_search_folder(&toolchain);
            }
            // rustup's own folder holds only proxies, but a system folder holds other tools too.
            if !has_rustup || is_in_system_folder(&folder) {
                tools.add_search_folder(&folder);
            }
        }
        remove_nested_paths(&mut tools.needed_folders);
        tools
    }

    /// Adds `folder`, if it is a system folder or holds a known tool.
    fn add_search_folder(&mut self, folder: &Path) {
        let Ok(folder) = fs::canonicalize(folder) else { return };
        if self.search_folders.contains(&folder) {
            return;
        }
        let programs = known_programs_in(&folder);
        if programs.is_empty() && !is_in_system_folder(&folder) {
            return;
        }
        let mut needed = vec![folder.clone()];
        for program in &programs {
            needed.extend(installation_folders(program));
        }
        needed.retain(|path| !is_in_system_folder(path));
        self.needed_folders.extend(needed);
        self.search_folders.push(folder);
    }

    /// What student code must see, besides the system folders, for the tools to work.
    pub fn folders(&self) -> &[PathBuf] {
        &self.needed_folders
    }

    /// `PATH` inside the sandbox.
    pub fn search_path(&self) -> OsString {
        let mut folders = self.search_folders.clone();
        folders.extend(["/usr/bin", "/bin"].map(PathBuf::from));
        env::join_paths(folders).unwrap_or_default()
    }

    /// The path of the program called `name`. The error says how to install it.
    pub fn find(&self, name: &str) -> Result<PathBuf, Pending> {
        let search_path = env::join_paths(&self.search_folders).ok();
        which::which_in(name, search_path, "/").map_err(|_| missing_tool(name))
    }

    /// A digest that changes when a [`KNOWN`] tool is installed, removed or replaced.
    ///
    /// Like ccache, it uses each program's path, size and modification time, so it starts no
    /// process. It is computed on the first call.
    pub fn versions(&self) -> &str {
        self.versions.get_or_init(|| fingerprint(&KNOWN.map(|tool| self.stamp(tool.name))))
    }

    /// `None` if the tool is missing.
    fn stamp(&self, name: &str) -> Option<FileStamp> {
        let path = fs::canonicalize(self.find(name).ok()?).ok()?;
        let metadata = fs::metadata(&path).ok()?;
        Some(FileStamp {
            path: path.into_os_string().into_vec(),
            size: metadata.len(),
            modified_seconds: metadata.mtime(),
            modified_nanoseconds: metadata.mtime_nsec(),
        })
    }
}

/// What tells one version of a program from another, without reading or running it.
#[derive(Serialize)]
struct FileStamp {
    /// In bytes, because a `PathBuf` that is not UTF-8 cannot be serialised.
    path: Vec<u8>,
    size: u64,
    modified_seconds: i64,
    modified_nanoseconds: i64,
}

fn missing_tool(name: &str) -> Pending {
    let advice = match KNOWN.iter().find(|tool| tool.name == name) {
        Some(tool) => tool.advice(),
        None => "install it in a system folder".to_owned(),
    };
    Pending::missing_tool(format!("{name} is not on this machine's PATH: {advice}"))
}

fn is_in_system_folder(path: &Path) -> bool {
    SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder))
}

/// The canonical paths of the known tools in `folder`.
fn known_programs_in(folder: &Path) -> Vec<PathBuf> {
    KNOWN.iter().filter_map(|tool| fs::canonicalize(folder.join(tool.name)).ok()).collect()
}

/// The folders that a program in `PREFIX/bin` needs. A program elsewhere needs only its own file.
fn installation_folders(program: &Path) -> Vec<PathBuf> {
    let Some(bin) = program.parent() else { return Vec::new() };
    let prefix = match bin.parent() {
        Some(prefix) if bin.ends_with("bin") => prefix,
        _ => return vec![program.to_owned()],
    };
    if !holds_private_files(prefix) {
        return vec![prefix.to_owned()];
    }
    let folders = ["bin", "lib", "libexec", "include"].map(|name| prefix.join(name));
    folders.into_iter().filter(|folder| folder.exists()).collect()
}

/// Whether an installation prefix also holds the user's own files.
fn holds_private_files(prefix: &Path) -> bool {
    let home = env::home_dir().and_then(|home| fs::canonicalize(home).ok()).unwrap_or_default();
    home.starts_with(prefix) || prefix.ends_with(".local")
}

/// The folder of the real Rust programs. rustup's proxies need the home folder, as shims do.
fn rust_toolchain() -> Option<PathBuf> {
    let rustup_home = match env::var_os("RUSTUP_HOME") {
        Some(folder) => PathBuf::from(folder),
        None => env::home_dir()?.join(".rustup"),
    };
    let settings = fs::read_to_string(rustup_home.join("settings.toml")).ok()?;
    let settings: toml::Table = settings.parse().ok()?;
    let toolchain = settings.get("default_toolchain")?.as_str()?;
    Some(rustup_home.join("toolchains").join(toolchain).join("bin"))
}

#[cfg(test)]
mod tests {
    use std::fs::{File, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::time::{Duration, SystemTime};

    use super::*;

    fn install(path: &Path, contents: &str, modified_seconds: u64) {
        fs::write(path, contents).unwrap();
        fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
        let modified = SystemTime::UNIX_EPOCH + Duration::from_secs(modified_seconds);
        File::open(path).unwrap().set_modified(modified).unwrap();
    }

    fn versions_in(folder: &Path) -> String {
        Tools::discover_in(folder.as_os_str()).versions().to_owned()
    }

    #[test]
    fn versions_change_with_a_tools_presence_size_time_and_link_target() {
        let folder = tempfile::tempdir().unwrap();
        let bin = folder.path();
        let mut seen = vec![versions_in(bin)];
        for (contents, modified_seconds) in [("one", 1), ("three", 1), ("three", 2)] {
            install(&bin.join("cc"), contents, modified_seconds);
            seen.push(versions_in(bin));
        }
        fs::rename(bin.join("cc"), bin.join("clang")).unwrap();
        symlink("clang", bin.join("cc")).unwrap();
        seen.push(versions_in(bin));

        seen.sort();
        seen.dedup();
        assert_eq!(seen.len(), 5);
    }

    #[test]
    fn versions_ignore_other_programs_and_are_computed_once() {
        let folder = tempfile::tempdir().unwrap();
        let bin = folder.path();
        install(&bin.join("cc"), "one", 1);
        let tools = Tools::discover_in(bin.as_os_str());
        let first = tools.versions().to_owned();

        install(&bin.join("editor"), "one", 1);
        assert_eq!(versions_in(bin), first);
        install(&bin.join("cc"), "three", 2);
        assert_eq!(tools.versions(), first);
    }
}
