//! The compilers and interpreters on this machine, and the files that they need outside the
//! system folders. A tool is there if it is on `PATH`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs};

use serde::Serialize;

use super::SYSTEM_FOLDERS;
use super::launch::Variables;
use super::view::remove_nested_paths;
use model::{LANGUAGES, Pending, Tool, fingerprint};

/// The tools that belong to no language.
const MAKE: Tool = Tool { name: "make", needed_for: "Makefiles", package: "make" };
const VALGRIND: Tool = Tool { name: "valgrind", needed_for: "memory tests", package: "valgrind" };

/// Other programs that a Makefile or a suite may name, perhaps with a version, as in `clang-18`.
const OTHER_TOOLS: [&str; 10] =
    ["gcc", "c++", "clang", "clang++", "as", "ld", "ld.gold", "ld.lld", "cmake", "python"];

/// The lists of folders through which `module load` tells tools where their files are.
const FOLDER_VARIABLES: [&str; 6] = [
    "LD_LIBRARY_PATH",
    "LIBRARY_PATH",
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "JAVA_HOME",
];

/// The tools that the grader looks for.
pub fn known() -> impl Iterator<Item = &'static Tool> {
    [&MAKE, &VALGRIND].into_iter().chain(LANGUAGES.iter().flat_map(|spec| spec.tools))
}

/// Where this machine's tools are.
#[derive(Default)]
pub struct Tools {
    /// The folders of `PATH` that commands may use, in order.
    search_folders: Vec<PathBuf>,
    /// See [`Tools::folders`].
    needed_folders: Vec<PathBuf>,
    /// Those of [`FOLDER_VARIABLES`] that are set, with the folders that commands may use.
    folder_variables: Variables,
    /// The names of other programs that the suite's commands use.
    suites_tools: Vec<String>,
    versions: OnceLock<String>,
}

impl Tools {
    /// Looks through this process's `PATH`, and its other lists of folders. A folder in one of
    /// those lists is left out if it is inside one of `secrets`.
    pub fn discover(secrets: &[PathBuf], suites_tools: &[String]) -> Tools {
        let mut tools = Tools::discover_in(&env::var_os("PATH").unwrap_or_default(), suites_tools);
        for name in FOLDER_VARIABLES {
            tools.add_folder_variable(name, secrets);
        }
        remove_nested_paths(&mut tools.needed_folders);
        tools
    }

    fn add_folder_variable(&mut self, name: &str, secrets: &[PathBuf]) {
        let mut folders = Vec::new();
        for folder in env::split_paths(&env::var_os(name).unwrap_or_default()) {
            if folder.is_absolute()
                && let Ok(folder) = fs::canonicalize(folder)
                && may_be_shown(&folder, secrets)
            {
                if !is_in_system_folder(&folder) {
                    self.needed_folders.push(folder.clone());
                }
                folders.push(folder);
            }
        }
        if !folders.is_empty() {
            let list = env::join_paths(folders).unwrap_or_default();
            self.folder_variables.insert(name.to_owned(), list);
        }
    }

    fn discover_in(search_path: &OsStr, suites_tools: &[String]) -> Tools {
        let mut tools = Tools { suites_tools: suites_tools.to_vec(), ..Tools::default() };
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

    /// Adds `folder`, if it is a system folder or holds a tool.
    fn add_search_folder(&mut self, folder: &Path) {
        let Ok(folder) = fs::canonicalize(folder) else { return };
        if self.search_folders.contains(&folder) {
            return;
        }
        let mut programs = tools_in(&folder);
        programs.extend(
            self.suites_tools.iter().map(|name| folder.join(name)).filter(|path| path.is_file()),
        );
        if programs.is_empty() && !is_in_system_folder(&folder) {
            return;
        }
        let mut needed = vec![folder.clone()];
        for program in &programs {
            needed.extend(paths_for_program(program));
        }
        needed.extend(paths_for_virtual_environment(&folder));
        needed.retain(|path| !is_in_system_folder(path));
        self.needed_folders.extend(needed);
        self.search_folders.push(folder);
    }

    /// What student code must see, besides the system folders, for the tools to work.
    pub fn folders(&self) -> &[PathBuf] {
        &self.needed_folders
    }

    /// The environment variables that the tools need inside the sandbox.
    pub fn variables(&self) -> Variables {
        let mut variables = self.folder_variables.clone();
        variables.insert("PATH".to_owned(), self.search_path());
        variables
    }

    /// `PATH` inside the sandbox.
    fn search_path(&self) -> OsString {
        let mut folders = self.search_folders.clone();
        folders.extend(["/usr/bin", "/bin"].map(PathBuf::from));
        env::join_paths(folders).unwrap_or_default()
    }

    /// The path of the program called `name`. The error says how to install it.
    pub fn find(&self, name: &str) -> Result<PathBuf, Pending> {
        let search_path = env::join_paths(&self.search_folders).ok();
        which::which_in(name, search_path, "/").map_err(|_| missing_tool(name))
    }

    /// A digest that changes when a tool is installed, removed or replaced, or is given other folders.
    ///
    /// Like ccache, it uses each program's path, size and modification time, so it starts no
    /// process. It is computed on the first call.
    pub fn versions(&self) -> &str {
        self.versions.get_or_init(|| {
            let own = self.suites_tools.iter().map(String::as_str);
            let names = known().map(|tool| tool.name).chain(OTHER_TOOLS).chain(own);
            let stamps: Vec<_> = names.map(|name| self.stamp(name)).collect();
            fingerprint(&(stamps, &self.folder_variables))
        })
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
    let advice = match known().find(|tool| tool.name == name) {
        Some(tool) => tool.advice(),
        None => "install it in a system folder".to_owned(),
    };
    Pending::missing_tool(format!("{name} is not on this machine's PATH: {advice}"))
}

fn is_in_system_folder(path: &Path) -> bool {
    SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder))
}

/// The paths of the tools in `folder`.
fn tools_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = known().map(|tool| folder.join(tool.name)).collect();
    paths.retain(|path| path.exists());
    let Ok(entries) = fs::read_dir(folder) else { return paths };
    for entry in entries.flatten() {
        if entry.file_name().to_str().is_some_and(is_other_tool) && entry.path().is_file() {
            paths.push(entry.path());
        }
    }
    paths
}

fn is_other_tool(name: &str) -> bool {
    let plain =
        name.trim_end_matches(|letter: char| letter.is_ascii_digit() || "-.".contains(letter));
    plain == "g++" || OTHER_TOOLS.contains(&plain)
}

/// Whether student code may read a canonical folder that an environment variable names.
fn may_be_shown(folder: &Path, secrets: &[PathBuf]) -> bool {
    let mut closed: Vec<_> =
        secrets.iter().filter_map(|path| fs::canonicalize(path).ok()).collect();
    // `cargo run` lists the grader's own folders, which hold copies of the reference programs.
    if let Some(grader_folder) = env::current_exe().ok().as_deref().and_then(Path::parent) {
        closed.push(grader_folder.to_owned());
    }
    if closed.iter().any(|secret| folder.starts_with(secret)) {
        return false;
    }
    let holds_current_folder = is_inside(Path::new("."), folder);
    is_in_system_folder(folder) || !(holds_private_files(folder) || holds_current_folder)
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

/// Linux follows no more links than this in one path.
const MAX_LINKS: usize = 40;

/// What the program at `path` needs: its installation, and the links that lead there.
fn paths_for_program(path: &Path) -> Vec<PathBuf> {
    let Ok(program) = fs::canonicalize(path) else { return Vec::new() };
    let mut paths = installation_folders(&program);
    add_links(path, &mut paths);
    paths
}

/// What a Python virtual environment needs, if `bin` is the program folder of one.
fn paths_for_virtual_environment(bin: &Path) -> Vec<PathBuf> {
    let Some(prefix) = bin.parent() else { return Vec::new() };
    let Ok(settings) = fs::read_to_string(prefix.join("pyvenv.cfg")) else { return Vec::new() };
    // The prefix itself may be a folder of the user's own work.
    let mut paths = existing_entries(prefix, &["pyvenv.cfg", "lib", "lib64"]);
    for line in settings.lines() {
        if let Some((key, base)) = line.split_once('=')
            && key.trim() == "home"
        {
            paths.extend(paths_for_program(&Path::new(base.trim()).join("python3")));
        }
    }
    paths
}

/// The folders that a program in `PREFIX/bin` needs. A program elsewhere needs only its own file.
fn installation_folders(program: &Path) -> Vec<PathBuf> {
    let Some(bin) = program.parent() else { return Vec::new() };
    let prefix = match bin.parent() {
        Some(prefix) if bin.ends_with("bin") => prefix,
        _ => return vec![program.to_owned()],
    };
    if !holds_private_files(prefix) && !prefix.join("pyvenv.cfg").exists() {
        return vec![prefix.to_owned()];
    }
    existing_entries(prefix, &["bin", "lib", "lib64", "libexec", "include"])
}

fn existing_entries(folder: &Path, names: &[&str]) -> Vec<PathBuf> {
    names.iter().map(|name| folder.join(name)).filter(|path| path.exists()).collect()
}

/// Whether a folder holds the user's own files, or other runs' scratch folders.
fn holds_private_files(folder: &Path) -> bool {
    let private = [env::home_dir().unwrap_or_default(), env::temp_dir(), PathBuf::from("/tmp")];
    folder.ends_with(".local") || private.iter().any(|path| is_inside(path, folder))
}

/// Whether `path` leads to the canonical `folder`, or to something in it.
fn is_inside(path: &Path, folder: &Path) -> bool {
    fs::canonicalize(path).is_ok_and(|path| path.starts_with(folder))
}

/// Adds each link that is followed on the way to `path`. In a mount namespace, only those exist.
fn add_links(path: &Path, paths: &mut Vec<PathBuf>) {
    let mut unvisited = vec![path.to_owned()];
    for _ in 0..MAX_LINKS {
        let Some(next) = unvisited.pop() else { return };
        for step in next.ancestors() {
            if let Ok(target) = fs::read_link(step)
                && let (Some(parent), Some(name)) = (step.parent(), step.file_name())
                && let Ok(parent) = fs::canonicalize(parent)
            {
                paths.push(parent.join(name));
                unvisited.push(parent.join(target));
            }
        }
    }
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
        Tools::discover_in(folder.as_os_str(), &[]).versions().to_owned()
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
        let tools = Tools::discover_in(bin.as_os_str(), &[]);
        let first = tools.versions().to_owned();

        install(&bin.join("editor"), "one", 1);
        assert_eq!(versions_in(bin), first);
        install(&bin.join("cc"), "three", 2);
        assert_eq!(tools.versions(), first);
    }
}
