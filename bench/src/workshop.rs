//! Where a section gets its programs and keeps its inputs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

pub struct Workshop {
    scratch: TempDir,
}

impl Workshop {
    pub fn new() -> Result<Self> {
        ensure!(!cfg!(debug_assertions), "this would time debug builds; pass --release to cargo");
        Ok(Self { scratch: TempDir::new()? })
    }

    /// One of our release programs, which cargo puts beside the benchmark.
    pub fn program(&self, name: &str) -> Result<PathBuf> {
        let path = std::env::current_exe()?.with_file_name(name);
        ensure!(path.is_file(), "{} is missing; run `cargo build --release`", path.display());
        Ok(path)
    }

    /// Compiles `rivals/NAME.cpp` with `$CXX`, or else `g++`.
    pub fn rival(&self, name: &str) -> Result<PathBuf> {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("rivals/{name}.cpp"));
        let program = self.scratch.path().join(format!("textbook-{name}"));
        let compiler = std::env::var_os("CXX").unwrap_or_else(|| "g++".into());
        let status = Command::new(&compiler)
            .args(["-O2", "-std=c++17", "-Wall", "-Wextra", "-o"])
            .args([&program, &source])
            .status()
            .with_context(|| format!("cannot run the C++ compiler {}", compiler.display()))?;
        ensure!(status.success(), "cannot compile {}", source.display());
        Ok(program)
    }

    /// Saves an input for as long as the benchmark runs.
    pub fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.scratch.path().join(name);
        fs::write(&path, contents)?;
        Ok(path)
    }
}
