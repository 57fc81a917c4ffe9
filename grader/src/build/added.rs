//! Builds a submission in one of the suite's own languages.

use serde::Serialize;

use super::entry::{self, Unlikeness};
use super::session::Session;
use super::{CannotRun, Chooser, Program, sources};
use crate::model::{AddedLanguage, BuildNotice, BuildSpec, Language, Tree};

/// At most this many files are tried as the one in which the program starts.
const MOST_CANDIDATES: usize = 8;
const MAIN: &str = "{main}";

/// How to build with an [`AddedLanguage`].
#[derive(Serialize)]
pub struct AddedPlan {
    language: AddedLanguage,
    sources: Vec<String>,
    /// The files in which the program may start, the likeliest first.
    candidates: Vec<String>,
}

/// The plan for `files`, if the likeliest program among them is in one of the suite's languages.
pub fn plan(files: &Tree, spec: &BuildSpec) -> Option<AddedPlan> {
    let mut paths: Vec<_> = files.paths().filter(|path| spec.is_source(path)).collect();
    paths.retain(|path| !spec.is_another_program(path));
    paths.sort_by_key(|path| {
        // Beside other code, a shell script is there to build or test it.
        let is_helper =
            Language::of(path) == Some(Language::Shell) && !entry::is_named(path, &spec.program);
        (is_helper, Unlikeness::of(path, &spec.program, &spec.other_programs))
    });
    let language = spec.added_language(paths.first()?)?;
    paths.retain(|path| spec.added_language(path).is_some_and(|own| own.name == language.name));
    let sources: Vec<_> = paths.into_iter().map(String::from).collect();
    let needs_main =
        language.build.iter().flatten().chain(&language.run).any(|word| word.contains(MAIN));
    let has_choice = needs_main && !entry::is_named(&sources[0], &spec.program);
    let candidates =
        sources.iter().take(if has_choice { MOST_CANDIDATES } else { 1 }).cloned().collect();
    Some(AddedPlan { language: language.clone(), sources, candidates })
}

/// Builds each candidate, and takes the one that `choose` picks.
pub fn build(
    session: &mut Session,
    plan: &AddedPlan,
    choose: Chooser,
) -> Result<Program, CannotRun> {
    let mut built = Vec::new();
    let mut first_error = None;
    for main in &plan.candidates {
        match build_from(session, plan, main) {
            Ok(program) => built.push((main, program)),
            Err(error @ CannotRun::Pending(_)) => return Err(error),
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    let place = match (built.len(), first_error) {
        (0, Some(error)) => return Err(error),
        (1, _) => 0,
        _ => choose(&built.iter().map(|(_, program)| program).collect::<Vec<_>>())?,
    };
    let (chosen, program) = built.swap_remove(place);
    let others: Vec<_> = plan.candidates.iter().filter(|&path| path != chosen).cloned().collect();
    if !others.is_empty() {
        session.notices.push(BuildNotice::ChoseEntryPoint { chosen: chosen.clone(), others });
    }
    session.entry_point = Some(chosen.clone());
    Ok(program)
}

fn build_from(session: &mut Session, plan: &AddedPlan, main: &str) -> Result<Program, CannotRun> {
    let name = &session.plan.program;
    let mut folder = session.plan.files.clone();
    let mut build_commands = Vec::new();
    for line in &plan.language.build {
        let command = fill(line, name, main, &plan.sources);
        session.run(&mut folder, &command)??;
        build_commands.push(command);
    }
    let argv = fill(&plan.language.run, name, main, &plan.sources);
    Ok(Program::new(folder, argv).built_by(build_commands, session.plan.files.clone()))
}

fn fill(line: &[String], program: &str, main: &str, paths: &[String]) -> Vec<String> {
    let mut argv = Vec::new();
    for word in line {
        if word == "{sources}" {
            argv.extend(paths.iter().map(|path| sources::as_argument(path)));
        } else {
            argv.push(
                word.replace("{program}", program).replace(MAIN, &sources::as_argument(main)),
            );
        }
    }
    argv
}
