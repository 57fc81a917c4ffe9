//! A program that is ready to run.

use serde::{Deserialize, Serialize};

use super::runtime;
use super::sources::run_command;
use model::text::decode;
use model::{
    Expect, INPUT_FILE, Invocation, LANGUAGES, Language, Limits, SCRIPT_LAUNCH_COST, Tree, depth,
    file_name, is_runnable, parent,
};
use sandbox::Job;

/// A command, and the files that it needs around it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Program {
    pub files: Tree,
    pub argv: Vec<String>,
    pub kind: ProgramKind,
    /// The commands that made it from `build_folder`.
    pub build_commands: Vec<Vec<String>>,
    build_folder: Tree,
}

/// Whose `main` a program has.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ProgramKind {
    /// The student wrote all of it.
    Whole,
    /// It is the suite's harness around the student's work.
    Harnessed { launch_cost: u32 },
}

impl Program {
    /// A whole program that `argv` starts.
    pub fn new(files: Tree, argv: Vec<String>) -> Program {
        Program {
            files,
            argv,
            kind: ProgramKind::Whole,
            build_commands: Vec::new(),
            build_folder: Tree::default(),
        }
    }

    /// Notes that `commands` made it from `folder`.
    pub fn built_by(self, commands: Vec<Vec<String>>, folder: Tree) -> Program {
        Program { build_commands: commands, build_folder: folder, ..self }
    }

    /// Notes that it is the suite's harness around the student's work.
    pub fn in_harness(self, launch_cost: u32) -> Program {
        Program { kind: ProgramKind::Harnessed { launch_cost }, ..self }
    }

    /// The same program among other files.
    pub fn with_files(&self, files: Tree) -> Program {
        Program { files, ..self.clone() }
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
        self.kind != ProgramKind::Whole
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
        job.has_report_channel = self.is_harnessed();
        // A case that brings programs of its own may well expect one of them to crash.
        let brings_programs =
            files.files().any(|(path, bytes)| is_runnable(bytes) || Language::of(path).is_some());
        job.is_launcher = self.native_code().is_none() && !self.is_harnessed() && !brings_programs;
        runtime::pass_limits(&mut job);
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
        if let ProgramKind::Harnessed { launch_cost } = self.kind {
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
