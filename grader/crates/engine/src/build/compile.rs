//! Makes a program from one entry point.

use super::entry::{self, Entry, Recipe};
use super::session::{Session, build_failed};
use super::sources::run_command;
use super::{CannotRun, Program};
use model::{BuildNotice, Failure, Language, Tree};

/// Does what is left to do for `entry`.
pub fn finish(session: &mut Session, entry: Entry) -> Result<Program, CannotRun> {
    let Entry { file, recipe } = entry;
    match recipe {
        Recipe::Done(program) => program,
        Recipe::Rivalled(rivals) => match entry::find_without_rivals(session, &file, &rivals)? {
            Some(entry) => finish(session, entry),
            None => Err(build_failed(format!("{file} has no main method"))),
        },
        Recipe::Compile { source_sets, broken_companion } => {
            let language = Language::of(&file).expect("only source files are searched");
            compile(session, language, &source_sets, broken_companion)
        }
    }
}

/// Tries each compile line with each set of sources.
fn compile(
    session: &mut Session,
    language: Language,
    source_sets: &[Vec<String>],
    broken_companion: Option<Failure>,
) -> Result<Program, CannotRun> {
    let plan = session.plan;
    let lines = plan.direct.lines(language);
    let output = output_name(&plan.files, &plan.direct.name);
    let run = plan.run.clone().unwrap_or_else(|| run_command(language, &[("{program}", &output)]));
    let mut first_failure: Option<Failure> = None;
    for (index, line) in lines.all().enumerate() {
        for sources in source_sets {
            let command = plan.direct.fill(line, &output, sources, &plan.files);
            let mut folder = plan.files.clone();
            let mut commands = vec![command];
            let mut result = session.run(&mut folder, &commands[0])?;
            if result.is_err() && mixes_c_and_cpp(sources) {
                commands = separate_commands(session, line, &output, sources);
                result = session.run_all(&mut folder, &commands)?.or(result);
            }
            let Err(error) = result else {
                if let Some(failure) = first_failure.filter(|_| index >= lines.usual.len()) {
                    let error = failure.message();
                    session.notices.push(BuildNotice::NeedsFallbackFlags { error });
                }
                return Ok(Program::new(folder, run).built_by(commands, plan.files.clone()));
            };
            // A compiler that passed a limit would pass it again.
            if error.status.is_none() {
                return Err(CannotRun::BuildFailed(first_failure.unwrap_or(error.failure)));
            }
            first_failure.get_or_insert(error.failure);
        }
    }
    // An error that has a line is in a file that was compiled, and so comes first.
    let is_link_error = first_failure.iter().all(|failure| failure.findings[0].at.is_none());
    let broken_companion = broken_companion.filter(|_| is_link_error);
    if let Some(failure) = &broken_companion {
        session.log.insert_str(0, &format!("{}\n", failure.message()));
    }
    let failure = broken_companion.or(first_failure);
    Err(CannotRun::BuildFailed(failure.expect("a compiled language has a compile line")))
}

fn mixes_c_and_cpp(sources: &[String]) -> bool {
    let languages: Vec<_> = sources.iter().filter_map(|path| Language::of(path)).collect();
    languages.contains(&Language::C) && languages.contains(&Language::Cpp)
}

/// Compiles each C file as C, as CMake would, and links the objects with the C++ files.
fn separate_commands(
    session: &Session,
    line: &[String],
    output: &str,
    sources: &[String],
) -> Vec<Vec<String>> {
    let plan = &session.plan.direct;
    let files = &session.plan.files;
    let (c_files, mut inputs): (Vec<_>, Vec<_>) =
        sources.iter().cloned().partition(|path| Language::of(path) == Some(Language::C));
    let is_main_in_c = Language::of(&sources[0]) == Some(Language::C);
    let mut commands = Vec::new();
    for path in c_files {
        let object = format!("{path}.o");
        let mut command = plan.fill(&plan.lines(Language::C).usual[0], &object, &[path], files);
        command.push("-c".to_owned());
        commands.push(command);
        inputs.push(object);
    }
    let link_line = if is_main_in_c { &plan.lines(Language::Cpp).usual[0] } else { line };
    commands.push(plan.fill(link_line, output, &inputs, files));
    commands
}

/// The program's own name, unless a folder or an old file already has it.
fn output_name(files: &Tree, program: &str) -> String {
    let is_taken = files.get(program).is_some() || files.folders().any(|path| path == program);
    if is_taken { format!("{program}.built") } else { program.to_owned() }
}
