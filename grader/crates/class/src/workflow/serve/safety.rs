//! Whether this machine can keep students' code from a server's files, port and other runs.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use rustix::process::geteuid;

use crate::workflow::course::Term;
use engine::files::STORE;
use model::{Layer, Limits, Tree};
use sandbox::{Job, Sandbox, Secrets};

/// Prints each of its arguments that can be opened.
const TRY_TO_READ: &str = r#"for file; do (: <"$file") 2>/dev/null && echo "$file"; done; true"#;

/// Fails unless it can. It also tries to read the store and the `private` files, as a student could.
pub fn check(term: &Term, private: &[PathBuf]) -> Result<()> {
    let sandbox = Sandbox::new(Secrets { paths: term.secrets(), programs: Vec::new() })?;
    check_layers(&sandbox)?;
    let mut files = [private, &[term.grades_folder().join(STORE)]].concat();
    if !sandbox.layers().contains(&Layer::Namespaces) {
        files.push(format!("/proc/{}/environ", std::process::id()).into());
    }
    let files = files.iter().map(|file| Ok(std::fs::canonicalize(file)?.display().to_string()));
    let script = ["sh", "-c", TRY_TO_READ, "sh"].map(|word| Ok(word.to_owned()));
    let argv = script.into_iter().chain(files).collect::<Result<Vec<_>>>()?;
    let read = sandbox.run(&Job::new(&Tree::default(), argv, Limits::CASE))?.stdout;
    if let Some(file) = String::from_utf8_lossy(&read).lines().next() {
        bail!("students' code could read {file}: move it into your home folder");
    }
    Ok(())
}

/// Fails unless the sandbox has the layers that a server needs.
pub fn check_layers(sandbox: &Sandbox) -> Result<()> {
    let needs = [
        (Layer::Landlock, !sandbox.confines_files(), "read the store, and other students' work"),
        (Layer::Namespaces, !sandbox.confines_files(), "read the store, and other students' work"),
        (Layer::Seccomp, true, "reach the server's port"),
        (Layer::Sweep, true, "outlive its case, and watch the next student's"),
        (Layer::User, geteuid().is_root(), "act as root"),
    ];
    let lacking = needs.into_iter().filter(|need| need.1).filter_map(|(layer, _, harm)| {
        Some(format!(
            "\n  {} is off, so it could {harm}: {}",
            layer.name(),
            sandbox.absence(layer)?
        ))
    });
    let lacking = String::from_iter(lacking);
    ensure!(
        lacking.is_empty(),
        "this machine cannot confine students' code, so it must not serve a course.{lacking}\nTurn \
         these on, or use another machine. `grader doctor` says more"
    );
    Ok(())
}
