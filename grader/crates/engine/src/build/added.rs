//! Builds a submission in one of the suite's own languages.

use serde::Serialize;

use super::session::Session;
use super::{CannotRun, Program, sources};
use model::{AddedLanguage, BuildSpec};

const MAIN: &str = "{main}";

#[derive(Serialize)]
pub struct AddedPlan {
    language: AddedLanguage,
    sources: Vec<String>,
    /// The file in which the program starts.
    main: String,
}

/// The plan that starts in `main`, among `paths`. `None` if it is in none of the suite's languages.
pub fn plan(main: &str, paths: &[&str], spec: &BuildSpec) -> Option<AddedPlan> {
    let language = spec.added_language(main)?;
    let mut sources: Vec<_> = paths.iter().map(|&path| path.to_owned()).collect();
    sources.retain(|path| spec.added_language(path).is_some_and(|own| own.name == language.name));
    Some(AddedPlan { language: language.clone(), sources, main: main.to_owned() })
}

impl AddedPlan {
    /// Whether both build one program, because their language does not ask where it starts.
    pub fn is_same(&self, other: &AddedPlan) -> bool {
        let AddedLanguage { name, build, run, .. } = &self.language;
        *name == other.language.name
            && !build.iter().flatten().chain(run).any(|it| it.contains(MAIN))
    }
}

/// Runs the language's build commands.
pub fn build(session: &mut Session, plan: &AddedPlan) -> Result<Program, CannotRun> {
    let AddedPlan { language, sources, main } = plan;
    session.entry_point = Some(main.clone());
    let main = sources::as_argument(main);
    let values = [("{program}", &*session.plan.program), (MAIN, &main)];
    let sources: Vec<_> = sources.iter().map(|path| sources::as_argument(path)).collect();
    let fill = |line: &Vec<String>| sources::fill(line, &values, &sources);
    let commands: Vec<_> = language.build.iter().map(fill).collect();
    let mut folder = session.plan.files.clone();
    session.run_all(&mut folder, &commands)??;
    Ok(Program::new(folder, fill(&language.run)).built_by(commands, session.plan.files.clone()))
}
