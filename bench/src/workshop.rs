//! Where a section gets its programs and keeps its inputs.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::race::{Entrant, Usage, usage_of};

pub struct Workshop {
    scratch: TempDir,
}

impl Workshop {
    pub fn new() -> Result<Self> {
        ensure!(!cfg!(debug_assertions), "this would time debug builds; pass --release to cargo");
        let workshop = Self { scratch: TempDir::new()? };
        symlink(workshop.program("grader")?.with_file_name(""), workshop.path("bin"))?;
        symlink(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."), workshop.path("project"))?;
        Ok(workshop)
    }

    /// One of our release programs, which cargo puts beside the benchmark.
    pub fn program(&self, name: &str) -> Result<PathBuf> {
        let path = std::env::current_exe()?.with_file_name(name);
        ensure!(path.is_file(), "{} is missing; run `cargo build --release`", path.display());
        Ok(path)
    }

    /// Compiles a file in `rivals/`.
    pub fn rival(&self, file: &str) -> Result<PathBuf> {
        let compiler = if file.ends_with(".c") { "${CC:-cc}" } else { "${CXX:-g++}" };
        self.sh(&format!("{compiler} -O2 -o textbook-{file}.out project/bench/rivals/{file}"))?;
        Ok(self.path(&format!("textbook-{file}.out")))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// A command in the scratch folder, which has our programs in `bin/` and the source in `project/`.
    pub fn script(&self, script: &str) -> Entrant {
        let script = format!("cd \"$0\" && {script}");
        let folder = self.scratch.path().to_string_lossy();
        Entrant::new(Path::new("bash"), &["-c", &script, &folder], Path::new("/dev/null"))
    }

    pub fn sh(&self, script: &str) -> Result<Usage> {
        usage_of(&self.script(script))
    }

    /// Saves an input for as long as the benchmark runs.
    pub fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.path(name);
        fs::create_dir_all(path.parent().context("it names no file")?)?;
        fs::write(&path, contents)?;
        Ok(path)
    }
}
