//! What the command-line tests share.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use pathgrade::{Results, SubmissionResult, Verdict};
use tempfile::TempDir;

pub const GRADER: &str = env!("CARGO_BIN_EXE_grader");

/// The smallest suite, which must always stay valid.
pub const SUM_SUITE: &str = r#"format = 1
name = "sum"
program = "sum"
judge = "tokens"

[[part]]
name = "Tests"
points = 20
cases = "cases/*.in"
"#;

pub const RIGHT_SUM: &str = r#"#include <stdio.h>
int main(void) { long sum = 0, n; while (scanf("%ld", &n) == 1) sum += n; printf("%ld\n", sum); }
"#;

/// Passes one of the two cases.
pub fn wrong_sum() -> String {
    RIGHT_SUM.replace("sum += n", "sum += n < 0 ? -n : n")
}

/// A folder to work in.
pub struct Desk(TempDir);

impl Desk {
    pub fn new() -> Desk {
        Desk(tempfile::tempdir().unwrap())
    }

    /// With `sum/`, a suite of two cases. `keys` go at its top, and `tables` at its end.
    pub fn with_sum(keys: &str, tables: &str) -> Desk {
        let desk = Desk::new();
        desk.write("sum/assignment.toml", format!("{keys}\n{SUM_SUITE}\n{tables}"));
        for (name, input, golden) in [("negative", "5 -7\n", "-2\n"), ("positive", "1 2\n", "3\n")]
        {
            desk.write(&format!("sum/cases/{name}.in"), input);
            desk.write(&format!("sum/cases/{name}.out"), golden);
        }
        desk
    }

    /// With `suite/`, a recipe from the cookbook, and `class/`, its examples.
    pub fn with_recipe(name: &str) -> Desk {
        let desk = Desk::new();
        desk.run(&format!("init {name} suite")).exits(0);
        desk.run("init suite class --examples").exits(0);
        desk
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        String::from_utf8(fs::read(self.path(path)).unwrap()).unwrap()
    }

    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} has no {old:?}:\n{text}");
        self.write(path, text.replace(old, new));
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(GRADER);
        command.args(shlex::split(line).unwrap()).current_dir(self.0.path());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let mut shell = Command::new("sh");
        let ran = Ran::from(
            shell
                .args(["-ec", script])
                .current_dir(self.0.path())
                .env("GRADER", GRADER)
                .output()
                .unwrap(),
        );
        ran.exits(0).stdout
    }

    #[track_caller]
    pub fn test(&self, suite_and_submission: &str) -> SubmissionResult {
        self.run(&format!("test {suite_and_submission} --json --no-explain --allow-missing-tools"))
            .json()
    }

    pub fn results(&self, folder: &str) -> Results {
        serde_json::from_str(&self.read(&format!("{folder}/results.json"))).unwrap()
    }

    /// The scores that an export sends.
    #[track_caller]
    pub fn exported(&self, folder_and_flags: &str) -> Vec<(String, f64)> {
        let sent: serde_json::Value =
            self.run(&format!("export gradescope {folder_and_flags}")).exits(0).json();
        let folder = folder_and_flags.split(' ').next().unwrap();
        // A class of one is sent without its id.
        if let Some(score) = sent["score"].as_f64() {
            return vec![(self.scores(folder).remove(0).0, score)];
        }
        let each = sent.as_object().unwrap().iter();
        each.map(|(id, result)| (id.clone(), result["score"].as_f64().unwrap())).collect()
    }

    /// Each hold, as its id and its kind.
    #[track_caller]
    pub fn holds(&self, folder: &str) -> Vec<String> {
        let listed: serde_json::Value = self.run(&format!("holds {folder} --json")).exits(0).json();
        let each = listed["holds"].as_array().unwrap().iter();
        each.map(|it| format!("{} {}", it["id"].as_str().unwrap(), it["kind"].as_str().unwrap()))
            .collect()
    }

    pub fn scores(&self, folder: &str) -> Vec<(String, f64)> {
        self.results(folder)
            .submissions
            .into_iter()
            .map(|result| (result.id, result.score))
            .collect()
    }
}

pub fn scores<const N: usize>(pairs: [(&str, f64); N]) -> Vec<(String, f64)> {
    pairs.map(|(id, score)| (id.to_owned(), score)).into()
}

#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { status: output.status.code(), stdout, stderr }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Ran {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Ran {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json<T: serde::de::DeserializeOwned>(&self) -> T {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{self:?}"))
    }
}

pub fn verdicts(result: &SubmissionResult) -> Vec<Verdict> {
    result.cases.iter().map(|case| case.verdict).collect()
}

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// Says so past the test runner, which would capture `eprintln!`.
pub fn say_skipped(why: &str) {
    let _ = writeln!(
        std::io::stderr(),
        "skipped {}: {why}",
        std::thread::current().name().unwrap_or_default()
    );
}

/// Whether a test's need is met. In CI it has to be.
pub fn has(is_met: bool, what: &str) -> bool {
    assert!(is_met || std::env::var_os("CI").is_none(), "CI lacks {what}");
    if !is_met {
        say_skipped(&format!("it needs {what}"));
    }
    is_met
}

pub fn has_tool(name: &str) -> bool {
    has(which::which(name).is_ok(), name)
}

pub fn has_file(path: &str) -> bool {
    has(Path::new(path).exists(), path)
}

/// Where Debian's package junit5 puts its console launcher.
pub const JUNIT: &str = "/usr/share/java/junit-platform-console-standalone.jar";

/// The Python that the sandbox uses, if it has `package`.
pub fn python_with(package: &str) -> Option<PathBuf> {
    // The sandbox does not use a version manager's shims.
    let mut pythons = which::which_all("python3").into_iter().flatten();
    let python = pythons.find(|path| !path.parent().is_some_and(|it| it.ends_with("shims")));
    let import = format!("import {package}");
    let found = python.as_ref().and_then(|it| Command::new(it).args(["-c", &import]).output().ok());
    let is_there = has(found.is_some_and(|output| output.status.success()), package);
    python.filter(|_| is_there)
}

pub fn has_pytest() -> bool {
    python_with("pytest").is_some()
}

/// The real course files for an assignment. They are not part of the repository, so a clone
/// without them skips the test, even in CI.
pub fn real_files(assignment: &str) -> Option<String> {
    let all_courses = project("../shared/real");
    if !all_courses.is_dir() {
        say_skipped("it needs the real course files in ../shared/real");
        return None;
    }
    let folder = all_courses.join(assignment);
    if !has(folder.is_dir(), &format!("../shared/real/{assignment}")) {
        return None;
    }
    Some(folder.display().to_string())
}

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (path, bytes) in files {
        archive.start_file(*path, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// The ids of the living processes called `name`.
#[cfg(target_os = "linux")]
pub fn processes_named(name: &str) -> Vec<String> {
    let all = fs::read_dir("/proc").into_iter().flatten().flatten();
    let named = all.filter(|entry| {
        fs::read_to_string(entry.path().join("stat"))
            .is_ok_and(|stat| stat.contains(&format!("({name}) ")) && !stat.contains(") Z "))
    });
    named.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
}

/// Waits for something that another process brings about. The deadline only ends a broken test.
#[track_caller]
pub fn wait_until(mut is_so: impl FnMut() -> bool) {
    let is_met = (0..6000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        is_so()
    });
    assert!(is_met, "it never happened");
}
