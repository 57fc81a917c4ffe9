//! The files that an installed tool needs, where they are outside the system folders.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// Linux follows no more links than this in one path.
const MAX_LINKS: usize = 40;

/// What the program at `path` needs: its installation, and the links that lead there.
pub fn paths_for_program(path: &Path) -> Vec<PathBuf> {
    let Ok(program) = fs::canonicalize(path) else { return Vec::new() };
    let mut paths = installation_folders(&program);
    add_links(path, &mut paths);
    paths
}

/// What a Python virtual environment needs, if `bin` is the program folder of one.
pub fn paths_for_virtual_environment(bin: &Path) -> Vec<PathBuf> {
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
pub fn holds_private_files(folder: &Path) -> bool {
    let private = [env::home_dir().unwrap_or_default(), env::temp_dir(), PathBuf::from("/tmp")];
    folder.ends_with(".local") || private.iter().any(|path| is_inside(path, folder))
}

/// Whether `path` leads to the canonical `folder`, or to something in it.
pub fn is_inside(path: &Path, folder: &Path) -> bool {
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
