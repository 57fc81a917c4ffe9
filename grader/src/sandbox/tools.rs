//! The compilers and interpreters on this machine. A tool is there if it is on `PATH`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::SYSTEM_FOLDERS;
use crate::model::Pending;

pub struct Tool {
    pub name: &'static str,
    pub needed_for: &'static str,
    /// Its Debian and Ubuntu package.
    package: &'static str,
}

const fn tool(name: &'static str, needed_for: &'static str, package: &'static str) -> Tool {
    Tool { name, needed_for, package }
}

pub const KNOWN: [Tool; 8] = [
    tool("make", "Makefiles", "make"),
    tool("cc", "C", "gcc"),
    tool("g++", "C++", "g++"),
    tool("valgrind", "memory tests", "valgrind"),
    tool("python3", "Python", "python3"),
    tool("javac", "building Java", "default-jdk-headless"),
    tool("java", "running Java", "default-jdk-headless"),
    tool("rustc", "Rust", "rustc"),
];

impl Tool {
    pub fn advice(&self) -> String {
        format!("install it with `sudo apt install {}`, or your system's equivalent", self.package)
    }
}

pub struct Tools {
    search: Vec<PathBuf>,
    /// What student code must see, beyond the system folders, for the tools to work.
    folders: Vec<PathBuf>,
}

impl Tools {
    pub fn discover() -> Tools {
        let mut tools = Tools { search: Vec::new(), folders: Vec::new() };
        for folder in env::split_paths(&env::var_os("PATH").unwrap_or_default()) {
            // A version manager's shims need the home folder, which student code never sees.
            if folder.is_absolute() && !folder.ends_with("shims") {
                let is_rustup = folder.join("rustup").exists() && !is_system(&folder);
                let toolchain = folder.join("rustup").exists().then(rust_toolchain).flatten();
                toolchain.into_iter().for_each(|toolchain| tools.admit(toolchain));
                if !is_rustup {
                    tools.admit(folder);
                }
            }
        }
        tools.folders.sort();
        tools.folders.dedup_by(|inner, outer| inner.starts_with(outer));
        tools
    }

    fn admit(&mut self, folder: PathBuf) {
        let Ok(folder) = fs::canonicalize(folder) else { return };
        let held = KNOWN.iter().filter_map(|tool| fs::canonicalize(folder.join(tool.name)).ok());
        let held: Vec<_> = held.collect();
        if self.search.contains(&folder) || (held.is_empty() && !is_system(&folder)) {
            return;
        }
        let needed = held.iter().flat_map(|program| installation(program)).chain([folder.clone()]);
        self.folders.extend(needed.filter(|path| !is_system(path)));
        self.search.push(folder);
    }

    pub fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    /// `PATH` inside the sandbox.
    pub fn search_path(&self) -> OsString {
        let folders = self.search.iter().map(PathBuf::as_path);
        env::join_paths(folders.chain(["/usr/bin", "/bin"].map(Path::new))).unwrap_or_default()
    }

    pub fn find(&self, name: &str) -> Result<PathBuf, Pending> {
        let search = env::join_paths(&self.search).ok();
        which::which_in(name, search, "/").map_err(|_| {
            let advice = KNOWN.iter().find(|tool| tool.name == name).map(Tool::advice);
            let advice = advice.unwrap_or_else(|| "install it in a system folder".to_owned());
            Pending::missing_tool(format!("{name} is not on this machine's PATH: {advice}"))
        })
    }
}

fn is_system(path: &Path) -> bool {
    SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder))
}

/// The folders that a program in `PREFIX/bin` needs.
fn installation(program: &Path) -> Vec<PathBuf> {
    let Some(bin) = program.parent() else { return Vec::new() };
    let Some(prefix) = bin.parent().filter(|_| bin.ends_with("bin")) else {
        return vec![program.to_owned()];
    };
    let home = env::home_dir().and_then(|home| fs::canonicalize(home).ok()).unwrap_or_default();
    let holds_private_files = home.starts_with(prefix) || prefix.ends_with(".local");
    if !holds_private_files {
        return vec![prefix.to_owned()];
    }
    let parts = ["bin", "lib", "libexec", "include"].map(|part| prefix.join(part));
    parts.into_iter().filter(|part| part.exists()).collect()
}

/// The real programs behind rustup's proxies, which need the home folder too.
fn rust_toolchain() -> Option<PathBuf> {
    let home = env::var_os("RUSTUP_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(env::home_dir()?.join(".rustup")))?;
    let settings: toml::Table =
        fs::read_to_string(home.join("settings.toml")).ok()?.parse().ok()?;
    Some(home.join("toolchains").join(settings.get("default_toolchain")?.as_str()?).join("bin"))
}
