//! Turns sources into a program: by the suite's command, the student's Makefile or a compile line.

mod compile;
mod harness;
mod prepare;
mod program;
pub mod sources;

use crate::judge::failure;
use crate::model::{
    BuildSpec, Ending, Judgement, Language, Limits, Pending, SuiteProgram, Tree, Verdict, depth,
    file_name, is_makefile, is_runnable, parent, stem,
};
use crate::sandbox::{Job, Sandbox};
use crate::text::{clip, decode, one_line};
pub use prepare::{Prepared, prepare};
pub use program::{Program, REMARK};

/// Runs build commands, and keeps what they said.
pub struct Builder<'a> {
    sandbox: &'a Sandbox,
    settings: &'a BuildSpec,
    pub log: String,
    /// Each rescue that was needed.
    pub notes: Vec<String>,
    /// The first thing that went wrong.
    problem: Option<String>,
}

pub struct Built {
    /// The program, or the judgement of every case that needs it.
    pub program: Result<Program, Judgement>,
    /// The folder as the build left it, where a second program may lie.
    pub files: Tree,
}

impl<'a> Builder<'a> {
    pub fn new(sandbox: &'a Sandbox, settings: &'a BuildSpec) -> Self {
        Builder { sandbox, settings, log: String::new(), notes: Vec::new(), problem: None }
    }

    pub fn build(&mut self, sources: &Tree) -> Built {
        let mut files = sources.clone();
        let harnessed = self
            .settings
            .harness
            .as_ref()
            .and_then(|harness| Some((harness, sources.find(&harness.file)?)));
        let program = match (harnessed, &self.settings.command) {
            (Some((harness, path)), _) => self.with_harness(harness, sources, path),
            (None, Some(command)) => self.by_command(command, &mut files),
            (None, None) => self.by_make_or_compiler(sources, &mut files),
        };
        Built { program: self.conclude(program), files }
    }

    /// Turns "no program" into the first reason for it.
    pub fn conclude(&self, built: Result<Option<Program>, Pending>) -> Result<Program, Judgement> {
        built?.ok_or_else(|| {
            let nothing = || format!("the build made no program called {}", self.settings.program);
            Judgement::new(Verdict::BuildFailed, self.problem.clone().unwrap_or_else(nothing))
        })
    }

    fn by_command(&mut self, command: &str, files: &mut Tree) -> Result<Option<Program>, Pending> {
        let status = self.step(files, ["sh", "-c", command])?;
        // The shell's "command not found". The command is the instructor's, not the student's.
        let first_word = command.split_whitespace().next().unwrap_or_default();
        if status == Some(127) && !first_word.contains(['/', '=']) {
            self.sandbox.tools().find(first_word)?;
        }
        Ok(if status == Some(0) { self.product(files) } else { None })
    }

    fn by_make_or_compiler(
        &mut self,
        sources: &Tree,
        files: &mut Tree,
    ) -> Result<Option<Program>, Pending> {
        let name = &self.settings.program;
        let makefile = sources.paths().filter(|path| is_makefile(path)).min_by_key(|p| depth(p));
        if let Some(program) = makefile.map(|path| self.by_make(path, files)).transpose()?.flatten()
        {
            return Ok(Some(program));
        }
        let make_problem = self.problem.take();
        let main = sources::main_file(sources, name, &self.settings.other_programs);
        let (program, how) = match (main, runnable(sources, name)) {
            (Some(main), _) => match self.compile(sources, main)? {
                Some((program, how)) => (program, how),
                None => return Ok(None),
            },
            (None, Some(script)) => (launch(sources, script), format!("ran the script {script}")),
            (None, None) => {
                let other = self
                    .settings
                    .harness
                    .as_ref()
                    .map(|harness| format!("{} or ", harness.file))
                    .unwrap_or_default();
                let none =
                    || format!("no {other}source file with a main function was found for {name}");
                self.problem = Some(make_problem.unwrap_or_else(none));
                return Ok(None);
            }
        };
        match (makefile, make_problem) {
            (Some(_), Some(problem)) => self.note(format!("make failed ({problem}); {how}")),
            (Some(_), None) => self.note(format!("make did not build {name}; {how}")),
            (None, _) if self.settings.makefile => self.note(format!("no Makefile; {how}")),
            (None, _) => {}
        }
        Ok(Some(program))
    }

    fn by_make(&mut self, makefile: &str, files: &mut Tree) -> Result<Option<Program>, Pending> {
        let name = self.settings.program.as_str();
        let mut make = vec!["make".to_owned(), "-k".to_owned()];
        if !parent(makefile).is_empty() {
            make.extend(["-C".to_owned(), format!("./{}", parent(makefile))]);
        }
        if !["Makefile", "makefile", "GNUmakefile"].contains(&file_name(makefile)) {
            make.extend(["-f", file_name(makefile)].map(String::from));
        }
        let mut status = self.step(files, &make)?;
        // Where the sandbox ignores chmod, a new program can be run only by a later command.
        if status != Some(0) && self.log.contains("Permission denied") {
            self.problem = None;
            status = self.step(files, &make)?;
        }
        if let Some(program) = self.product(files) {
            if let Some(problem) = self.problem.take() {
                self.note(format!("make built {name}, but also failed: {problem}"));
            }
            return Ok(Some(program));
        }
        if status != Some(0) {
            return Ok(None);
        }
        make.push(name.to_owned());
        self.step(files, &make)?;
        self.problem = None;
        let program = self.product(files);
        if program.is_some() {
            self.note(format!("plain `make` does not build {name}; `make {name}` does"));
        }
        Ok(program)
    }

    fn product(&mut self, files: &Tree) -> Option<Program> {
        let name = self.settings.program.as_str();
        if let Some(argv) = &self.settings.run {
            return Some(Program::new(files.clone(), argv.clone()));
        }
        let path = runnable(files, name)?;
        if path != name && path.strip_prefix("src/") != Some(name) {
            self.note(format!("the build put the program at {path}, not at {name}"));
        }
        Some(launch(files, path))
    }

    /// Runs one command on `files`. Returns its exit status, if it ended by itself.
    pub fn step(
        &mut self,
        files: &mut Tree,
        argv: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Option<i32>, Pending> {
        let job = Job { merge_stderr: true, ..Job::new(files, argv, self.settings.limits) };
        let run;
        (run, *files) = self.sandbox.run_and_keep(&job)?;
        let said = decode(&run.stdout);
        self.log += &format!("$ {}\n{said}", job.argv.join(" "));
        let stopped = failure(&run, &job.limits).map(|why| format!("the build {}", why.message));
        if let Some(stopped) = &stopped {
            self.log += &format!("[{stopped}]\n");
        }
        if run.ending != Ending::Exited(0) && self.problem.is_none() {
            let silent = || format!("{} failed and said nothing", job.argv[0]);
            self.problem = Some(stopped.or_else(|| first_error(&said)).unwrap_or_else(silent));
        }
        Ok(if let Ending::Exited(status) = run.ending { Some(status) } else { None })
    }

    fn note(&mut self, note: String) {
        self.notes.push(one_line(&note));
    }
}

/// Builds a program that comes with a suite. Its failure is the suite's fault.
pub fn helper(sandbox: &Sandbox, helper: &SuiteProgram) -> Result<Program, Pending> {
    let SuiteProgram { main, files } = helper;
    if files.get(main).is_some_and(|bytes| is_runnable(bytes)) {
        return Ok(launch(files, main));
    }
    let settings = BuildSpec { limits: Limits::BUILD, ..BuildSpec::plain(stem(main)) };
    let mut builder = Builder::new(sandbox, &settings);
    let program = builder.compile(files, main)?.map(|(program, _)| program);
    builder.conclude(Ok(program)).map_err(|failure| {
        Pending::fault(format!("the suite's {main} does not build: {}", failure.message))
    })
}

/// The least deep program or script called `name`, in any letter case.
pub fn runnable<'t>(files: &'t Tree, name: &str) -> Option<&'t str> {
    let is_named = |path: &str| {
        let found = file_name(path).to_lowercase();
        let found = [".exe", ".out"].iter().fold(found.as_str(), |f, end| f.trim_end_matches(end));
        found == name.to_lowercase()
    };
    let candidates = files.files().filter(|(path, bytes)| is_named(path) && is_runnable(bytes));
    candidates.map(|(path, _)| path).min_by_key(|path| (depth(path), file_name(path) != name))
}

/// How to start a file that needs no compiling.
pub fn launch(files: &Tree, path: &str) -> Program {
    let bytes = files.get(path).map_or(&[][..], |bytes| bytes);
    let first_line = bytes.strip_prefix(b"#!").and_then(|rest| rest.split(|&b| b == b'\n').next());
    // A `#!` line names the Python of the student's own machine.
    let interpreter = match (first_line.map(decode), Language::of(path)) {
        (Some(line), _) if line.contains("python") => Some("python3"),
        (None, Some(Language::Python)) => Some("python3"),
        (None, Some(Language::Shell)) => Some("bash"),
        _ => None,
    };
    let argv = interpreter.map(String::from).into_iter().chain([format!("./{path}")]);
    Program::new(files.clone(), argv.collect())
}

fn first_error(log: &str) -> Option<String> {
    const SIGNS: [&str; 6] =
        ["undefined reference", "multiple definition", "error:", "error[", "not found", "***"];
    let line = log.lines().find(|line| SIGNS.iter().any(|sign| line.contains(sign)));
    let line = line.or_else(|| log.lines().rfind(|line| !line.trim().is_empty()))?;
    // The linker starts with the name of a temporary file, which differs from run to run.
    let from = SIGNS[..2].iter().find_map(|sign| line.find(sign)).unwrap_or(0);
    let line = line[from..].split("; /").next().unwrap_or_default();
    Some(one_line(&clip(line.trim().trim_start_matches("make: *** "), 200)))
}
