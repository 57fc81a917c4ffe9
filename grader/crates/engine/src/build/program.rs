//! A program that is ready to run, and the sandbox's job for one run of it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::sources::run_command;
use model::text::decode;
use model::{
    Expect, INPUT_FILE, Invocation, LANGUAGES, Language, Limits, MIB, SCRIPT_LAUNCH_COST, Tree,
    depth, extension, file_name, is_runnable, parent,
};
use sandbox::{JAVA_OPTIONS_VARIABLE, Job};

/// The starts of the options with which a command sizes Java's heap itself.
const HEAP_OPTIONS: [&str; 6] =
    ["-Xmx", "-Xms", "-Xmn", "-XX:MaxHeapSize", "-XX:InitialHeapSize", "-XX:MaxRAM"];
const STACK_OPTIONS: [&str; 2] = ["-Xss", "-XX:ThreadStackSize"];

/// A command, and the files that it needs around it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Program {
    pub files: Tree,
    pub argv: Vec<String>,
    /// Variables that each run gets.
    pub env: BTreeMap<String, String>,
    /// What one start costs, if it is the suite's harness around the student's work.
    harness_cost: Option<u32>,
    /// The commands that made it from `build_folder`.
    pub build_commands: Vec<Vec<String>>,
    /// Whether those commands fail, and make it all the same.
    pub build_partly_fails: bool,
    pub(super) build_folder: Tree,
}

impl Program {
    /// A whole program that `argv` starts.
    pub fn new(files: Tree, argv: Vec<String>) -> Program {
        Program {
            files,
            argv,
            env: BTreeMap::new(),
            harness_cost: None,
            build_commands: Vec::new(),
            build_partly_fails: false,
            build_folder: Tree::default(),
        }
    }

    /// Notes that `commands` made it from `folder`.
    pub fn built_by(self, commands: Vec<Vec<String>>, folder: Tree) -> Program {
        Program { build_commands: commands, build_folder: folder, ..self }
    }

    /// Notes that the build of `other` made it too.
    pub fn built_with(self, other: &Program) -> Program {
        let program = Program { build_partly_fails: other.build_partly_fails, ..self };
        program.built_by(other.build_commands.clone(), other.build_folder.clone())
    }

    /// Notes that it is the suite's harness around the student's work.
    pub fn in_harness(self, launch_cost: u32) -> Program {
        Program { harness_cost: Some(launch_cost), ..self }
    }

    /// The files that it was built from.
    pub fn sources(&self) -> &Tree {
        if self.build_commands.is_empty() { &self.files } else { &self.build_folder }
    }

    /// The program in `path`, which is a script or is already built.
    pub fn of_file(files: &Tree, path: &str) -> Program {
        let bytes = files.get(path).cloned().unwrap_or_default();
        let argv = match interpreted_language(path, &bytes) {
            Some(language) => run_command(language, &[("{main}", path)]),
            None => vec![format!("./{path}")],
        };
        Program::new(files.clone(), argv)
    }

    /// Whether it is the suite's harness around the student's work.
    pub fn is_harnessed(&self) -> bool {
        self.harness_cost.is_some()
    }

    /// The sandbox's job for one run.
    pub fn job(&self, run: &Invocation, limits: Limits) -> Job {
        let Invocation { args: _, stdin, files, env } = run;
        let mut job =
            Job::new(&self.files, self.argv.iter().cloned().chain(run.filled_args()), limits);
        job.files.graft("", files);
        if run.has_input_file() {
            job.files.insert(INPUT_FILE, stdin.clone());
        } else {
            job.stdin = stdin.clone();
        }
        job.env = env.clone();
        job.env.extend(self.env.clone());
        job.has_report_channel = self.is_harnessed();
        // A case that brings programs of its own may well expect one of them to crash.
        let brings_programs =
            files.files().any(|(path, bytes)| is_runnable(bytes) || Language::of(path).is_some());
        job.is_launcher = self.native_code().is_none() && !self.is_harnessed() && !brings_programs;
        pass_limits(&mut job);
        job
    }

    /// The job for a case. The files that it must write are not there at the start, unless the
    /// case gives them, so that a submission cannot bring its answer with it.
    pub fn case_job(&self, run: &Invocation, expect: &Expect, limits: Limits) -> Job {
        let mut job = self.job(run, limits);
        job.collects = expect.written_files();
        for path in &job.collects {
            if run.files.get(path).is_none() {
                job.files.remove(path);
            }
            if !parent(path).is_empty() {
                job.files.insert_folder(parent(path));
            }
        }
        job
    }

    /// Roughly what one start costs, where a native program's costs 1.
    pub fn launch_cost(&self) -> u32 {
        if let Some(launch_cost) = self.harness_cost {
            return launch_cost;
        }
        if self.native_code().is_some() {
            return 1;
        }
        let tool = self.argv.first().map(String::as_str);
        let language = LANGUAGES.iter().find(|spec| spec.run.split(' ').next() == tool);
        language.map_or(SCRIPT_LAUNCH_COST, |spec| spec.launch_cost)
    }

    /// Its machine code. `None` for a script, or a program for a virtual machine.
    pub fn native_code(&self) -> Option<&[u8]> {
        let bytes = self.files.get(self.argv.first()?.strip_prefix("./")?)?;
        if bytes.starts_with(b"#!") { None } else { Some(bytes) }
    }
}

/// The language whose interpreter should run a file. `None` if the file can run itself.
fn interpreted_language(path: &str, bytes: &[u8]) -> Option<Language> {
    let Some(rest) = bytes.strip_prefix(b"#!") else {
        return Language::of(path).filter(|found| found.spec().compile.is_none());
    };
    // A `#!` line names the Python on the student's own machine, which may not be here.
    let first_line = rest.split(|&byte| byte == b'\n').next().unwrap_or_default();
    decode(first_line).contains("python").then_some(Language::Python)
}

/// The least deep program or script called `name`, in any letter case.
pub fn find_runnable<'t>(files: &'t Tree, name: &str) -> Option<&'t str> {
    files
        .files()
        .filter(|(path, bytes)| is_called(path, name) && is_runnable(bytes))
        .map(|(path, _)| path)
        .min_by_key(|path| (depth(path), file_name(path) != name))
}

fn is_called(path: &str, name: &str) -> bool {
    let found = file_name(path).to_lowercase();
    found.trim_end_matches(".exe").trim_end_matches(".out") == name.to_lowercase()
}

/// Gives the job's limits to the JVM, if the job starts one. It would go by the machine's size.
/// The command's own options win.
fn pass_limits(job: &mut Job) {
    let Some(program) = job.argv.first() else { return };
    let is_java = file_name(program) == "java";
    let command = if is_java { job.argv.join(" ") } else { launcher_text(job) };
    // With `2>&1`, the JVM's line about the variable would become part of the answer.
    let is_launcher = command.contains("java ") && !command.contains("2>&1") && has_classes(job);
    if !is_java && (!is_launcher || job.env.contains_key(JAVA_OPTIONS_VARIABLE)) {
        return;
    }
    let options = java_options(&command, job.limits);
    job.heap_follows_limit = options.iter().any(|option| option.starts_with("-Xmx"));
    if is_java {
        job.argv.splice(1..1, options);
    } else if !options.is_empty() {
        job.env.insert(JAVA_OPTIONS_VARIABLE.to_owned(), options.join(" "));
    }
}

/// The options that give the JVM those of the `limits` that `command` does not set itself.
pub fn java_options(command: &str, limits: Limits) -> Vec<String> {
    let mut options = Vec::new();
    if !HEAP_OPTIONS.iter().any(|option| command.contains(option)) {
        options.push(format!("-Xmx{}m", heap_size(limits) / MIB));
        // One array has to fit in the old generation, which by default is only 2/3 of the heap.
        options.push("-XX:NewRatio=8".to_owned());
    }
    if !STACK_OPTIONS.iter().any(|option| command.contains(option)) {
        // The JVM refuses to start with a stack outside this range.
        options.push(format!("-Xss{}m", (limits.stack / MIB).clamp(1, 1024)));
    }
    options
}

/// The memory limit, less what the JVM needs for itself.
fn heap_size(limits: Limits) -> u64 {
    let overhead = 48 * MIB + limits.memory / 32;
    limits.memory.saturating_sub(overhead).max(16 * MIB)
}

/// The job's command, and the text of the shell scripts that it names.
fn launcher_text(job: &Job) -> String {
    let mut text = job.argv.join(" ");
    for word in &job.argv {
        if let Some(bytes) = job.files.get(word.trim_start_matches("./"))
            && (bytes.starts_with(b"#!") || extension(word) == "sh")
        {
            text += &decode(bytes);
        }
    }
    text
}

fn has_classes(job: &Job) -> bool {
    job.files.paths().any(|path| matches!(extension(path).as_str(), "class" | "jar" | "java"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_limits(command: &str) -> String {
        let limits = Limits { memory: 512 * MIB, stack: 8 * MIB, ..Limits::CASE };
        let mut job = Job::new(&Tree::default(), command.split(' '), limits);
        pass_limits(&mut job);
        job.argv.join(" ")
    }

    #[test]
    fn java_is_told_only_the_limits_that_its_command_does_not_set() {
        assert_eq!(with_limits("java Sum"), "java -Xmx448m -XX:NewRatio=8 -Xss8m Sum");
        assert_eq!(with_limits("java -Xmx1g Sum"), "java -Xss8m -Xmx1g Sum");
        assert_eq!(with_limits("java -Xms1g -Xss1m Sum"), "java -Xms1g -Xss1m Sum");
        assert_eq!(with_limits("./sum java"), "./sum java");
    }
}
