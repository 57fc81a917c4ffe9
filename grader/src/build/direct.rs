//! Building without a Makefile, by the language's compile lines.

use serde::Serialize;

use super::session::{Session, build_failed};
use super::{CannotRun, Program, sources};
use crate::model::{BuildNotice, BuildSpec, DirectBuild, Failure, Language, Tree, stem};
use crate::text::decode;

/// How to get a program without a Makefile.
#[derive(Serialize)]
pub enum DirectPlan {
    Compile(CompilePlan),
    Script {
        main: String,
    },
    UnknownLanguage {
        main: String,
    },
    /// No file starts a program. The suite's harness would have taken `harness_file`.
    NoMain {
        harness_file: Option<String>,
    },
}

/// The commands to try, in order, until one compiles the program.
#[derive(Serialize)]
pub struct CompilePlan {
    main: String,
    commands: Vec<Vec<String>>,
    /// Tried after `commands`, and only with a notice.
    fallback_commands: Vec<Vec<String>>,
    run: Vec<String>,
}

/// A program, and how it was made.
pub struct Built {
    pub program: Program,
    pub how: DirectBuild,
}

/// Plans the build of the program that starts in `main`.
pub fn plan(files: &Tree, main: &str, spec: &BuildSpec) -> DirectPlan {
    let Some(language) = Language::of(main) else {
        return DirectPlan::UnknownLanguage { main: main.to_owned() };
    };
    let lines = match spec.compile.get(&language) {
        Some(lines) => lines.clone(),
        None => language.spec().compile.into_iter().map(words).collect(),
    };
    if lines.is_empty() {
        return DirectPlan::Script { main: main.to_owned() };
    }
    let fallback_lines: Vec<_> = language.spec().fallback_compile.into_iter().map(words).collect();
    let target = Target { files, main, language, output: output_name(files, &spec.program) };
    DirectPlan::Compile(CompilePlan {
        main: main.to_owned(),
        commands: target.commands(&lines),
        fallback_commands: target.commands(&fallback_lines),
        run: spec.run.clone().unwrap_or_else(|| target.fill(&words(language.spec().run), &[])),
    })
}

/// Carries out the plan's direct build.
pub fn build(session: &mut Session) -> Result<Built, CannotRun> {
    let plan = session.plan;
    match &plan.direct {
        DirectPlan::Compile(compile_plan) => compile(session, compile_plan),
        DirectPlan::Script { main } => Ok(Built {
            program: Program::of_file(&plan.files, main),
            how: DirectBuild::Script { main: main.clone() },
        }),
        DirectPlan::UnknownLanguage { main } => {
            Err(build_failed(format!("the language of {main} is not known")))
        }
        DirectPlan::NoMain { harness_file } => {
            let other = harness_file.as_ref().map_or(String::new(), |file| format!("{file} or "));
            let program = &plan.program;
            Err(build_failed(format!(
                "no {other}source file with a main function was found for {program}"
            )))
        }
    }
}

/// [`build`], for a submission that has no Makefile.
pub fn build_without_makefile(session: &mut Session) -> Result<Program, CannotRun> {
    let Built { program, how } = build(session)?;
    if session.plan.expects_makefile {
        session.notices.push(BuildNotice::BuiltWithoutMakefile(how));
    }
    Ok(program)
}

fn compile(session: &mut Session, plan: &CompilePlan) -> Result<Built, CannotRun> {
    let mut first_failure: Option<Failure> = None;
    for (index, argv) in plan.commands.iter().chain(&plan.fallback_commands).enumerate() {
        let mut folder = session.plan.files.clone();
        if let Err(error) = session.run(&mut folder, argv)? {
            first_failure.get_or_insert(error.failure);
            // A compiler that passed a limit would pass it again.
            if error.status.is_none() {
                break;
            }
            continue;
        }
        let how = match first_failure {
            Some(failure) if index >= plan.commands.len() => {
                session.notices.push(BuildNotice::NeedsFallbackFlags { error: failure.message() });
                DirectBuild::CompiledWithFallbackFlags { main: plan.main.clone() }
            }
            _ => DirectBuild::Compiled { command: argv.join(" ") },
        };
        return Ok(Built { program: Program::new(folder, plan.run.clone()), how });
    }
    Err(CannotRun::BuildFailed(first_failure.expect("a plan has at least one command")))
}

/// What the placeholders in a command stand for.
struct Target<'a> {
    files: &'a Tree,
    main: &'a str,
    language: Language,
    output: String,
}

impl Target<'_> {
    /// Each line with each set of source files.
    fn commands(&self, lines: &[Vec<String>]) -> Vec<Vec<String>> {
        let source_sets = sources::source_sets(self.files, self.main);
        let mut commands = Vec::new();
        for line in lines {
            commands.extend(source_sets.iter().map(|sources| self.fill(line, sources)));
        }
        commands
    }

    fn fill(&self, line: &[String], sources: &[&str]) -> Vec<String> {
        let mut argv = Vec::new();
        for word in line {
            match word.as_str() {
                "{sources}" => {
                    if self.language.spec().has_headers {
                        argv.extend(sources::include_flags(self.files));
                    }
                    argv.extend(sources.iter().map(|path| sources::as_argument(path)));
                }
                "{class}" => argv.push(self.java_class()),
                _ => argv.push(word.replace("{program}", &self.output)),
            }
        }
        argv
    }

    fn java_class(&self) -> String {
        let text = self.files.get(self.main).map(|bytes| decode(bytes)).unwrap_or_default();
        let package =
            text.lines().find_map(|line| line.trim().strip_prefix("package ")?.split(';').next());
        let class = stem(self.main).trim_start_matches(['-', '@']);
        match package {
            Some(package) => format!("{}.{class}", package.trim()),
            None => class.to_owned(),
        }
    }
}

/// The program's own name, unless a folder or an old file already has it.
fn output_name(files: &Tree, program: &str) -> String {
    let is_taken = files.get(program).is_some() || files.folders().any(|path| path == program);
    if is_taken { format!("{program}.built") } else { program.to_owned() }
}

fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(String::from).collect()
}
