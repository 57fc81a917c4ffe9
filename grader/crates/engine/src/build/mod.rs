//! Turns source files into a program.
//!
//! [`plan`] is pure: it decides what to do from the files alone. A [`Builder`]
//! carries a plan out in the sandbox, and remembers the result.

mod added;
mod cache;
mod choice;
mod compile;
mod diagnostics;
mod direct;
mod driver;
mod editors;
mod entry;
mod harness;
mod java_harness;
mod kit_makefile;
mod library_names;
mod make;
pub mod numbered;
mod plan;
mod prepare;
mod program;
mod rebuild;
mod runtime;
mod session;
pub mod sources;
mod unit;

use std::sync::Arc;

use cache::BuildCache;
pub use choice::{Candidate, Chooser, FIRST};
pub use diagnostics::first_error;
pub use editors::{as_built, files_not_in_utf8, without_generated_files};
pub use entry::{is_named, is_test, resembles};
pub use plan::{BuildPlan, plan, plan_second_program};
pub use prepare::{Prepared, prepare_with_best_starter};
pub use program::{Program, find_runnable};
pub use rebuild::{ADDRESS_SANITIZER_FLAGS, DEBUG_FLAGS, SANITIZER_FLAGS, SHIM_FOLDER, rebuild};
pub use runtime::java_options;
use serde::{Deserialize, Serialize};
use session::Session;
pub use unit::plan_unit_tests;

use model::text::list;
use model::{
    BuildNotice, Failure, Language, Outcome, Pending, SuiteProgram, Tree, fingerprint, is_runnable,
};
use plan::{Method, Way, plan_file};
use sandbox::Sandbox;
use session::build_failed;

/// What a build is for.
#[derive(Clone, Copy, Debug, Serialize)]
pub enum Flavour {
    /// The program that is graded, built in the way that the suite and the student ask.
    Graded,
    /// The same sources by the suite's compile line, which keeps file names and line numbers.
    Debug,
}

/// Everything that a build produced.
#[derive(Clone, Serialize, Deserialize)]
pub struct Artifact {
    pub program: Result<Program, CannotRun>,
    /// The file that the grader took for the program, even if it did not build.
    /// `None` if there is none, or if a Makefile or the suite decided.
    pub entry_point: Option<String>,
    /// The folder as the student's own build left it. A second program may be there.
    pub folder: Tree,
    pub notices: Vec<BuildNotice>,
    /// Each command, and what it printed.
    pub log: String,
}

/// Why a program cannot be run.
#[derive(Clone, Debug, Serialize, Deserialize, thiserror::Error)]
pub enum CannotRun {
    /// The student's work does not build.
    #[error("{0}")]
    BuildFailed(Failure),
    /// The student is not at fault.
    #[error(transparent)]
    Pending(#[from] Pending),
}

impl From<CannotRun> for Outcome {
    fn from(error: CannotRun) -> Outcome {
        match error {
            CannotRun::BuildFailed(failure) => Outcome::Failed(failure),
            CannotRun::Pending(pending) => Outcome::Pending(pending),
        }
    }
}

impl Artifact {
    /// An artifact for which no command was run.
    pub fn without_building(program: Result<Program, CannotRun>) -> Artifact {
        Artifact {
            program,
            entry_point: None,
            folder: Tree::default(),
            notices: Vec::new(),
            log: String::new(),
        }
    }
}

/// Carries out build plans. Any number of threads may share one.
pub struct Builder {
    sandbox: Arc<Sandbox>,
    cache: BuildCache,
}

impl Builder {
    /// A builder with an empty cache.
    pub fn new(sandbox: Arc<Sandbox>) -> Builder {
        Builder { sandbox, cache: BuildCache::default() }
    }

    /// Builds a plan, unless the same one has been built with the same compilers.
    /// One plan must always come with the same chooser.
    pub fn build(&self, plan: &BuildPlan, flavour: Flavour, choose: Chooser) -> Artifact {
        let key = fingerprint(&(plan, flavour, self.sandbox.tools().versions()));
        if let Some(artifact) = self.cache.get(&key) {
            log::debug!("build of {} ({flavour:?}): reused {key}", plan.program);
            return artifact;
        }
        log::debug!("build of {} ({flavour:?}): making {key}", plan.program);
        let artifact = execute(&self.sandbox, plan, &plan.method, flavour, choose);
        // A fault may be gone on the next try.
        if !matches!(artifact.program, Err(CannotRun::Pending(_))) {
            self.cache.insert(key, &artifact);
        }
        artifact
    }
}

/// Builds a plan that has one entry point, and does not remember the result.
pub fn build_once(sandbox: &Sandbox, plan: &BuildPlan) -> Artifact {
    execute(sandbox, plan, &plan.method, Flavour::Graded, FIRST)
}

fn execute(
    sandbox: &Sandbox,
    plan: &BuildPlan,
    method: &Method,
    flavour: Flavour,
    choose: Chooser,
) -> Artifact {
    let mut session = Session::new(sandbox, plan);
    let mut folder = plan.files.clone();
    let program = match (flavour, method) {
        (_, Method::BestOf(ways)) => {
            let mut candidates = Vec::new();
            for Way { file, is_plausible, method } in ways {
                let build = move || execute(sandbox, plan, method, flavour, choose);
                candidates.push(Candidate::new(file, build).plausible_if(*is_plausible));
            }
            return choice::best(&candidates, choose);
        }
        (_, Method::Added(plan)) => added::build(&mut session, plan),
        (Flavour::Debug, _) => direct::build_or_fail(&mut session, choose),
        (_, Method::Harness(harness)) => harness::build(&mut session, harness),
        (_, Method::UnitTests(tests)) => unit::build(&mut session, tests),
        (_, Method::Command(command)) => make::by_command(&mut session, command, &mut folder),
        (_, Method::Make { makefile }) => {
            make::with_fallback(&mut session, makefile, &mut folder, choose)
        }
        (_, Method::KitMake { makefile }) => {
            make::with_silent_fallback(&mut session, makefile, &mut folder, choose)
        }
        (_, Method::Direct) => direct::build_without_makefile(&mut session, choose),
        (_, Method::WrongLanguage { found, accepted }) => {
            Err(wrong_language(&mut session, found, accepted))
        }
    };
    Artifact { folder, ..session.finish(program) }
}

fn wrong_language(session: &mut Session, found: &[Language], accepted: &[String]) -> CannotRun {
    session.notices.push(BuildNotice::WrongLanguage(found.to_vec()));
    let found = list(found.iter().map(|language| language.name()), usize::MAX);
    let accepted = list(accepted, usize::MAX);
    build_failed(format!("it is written in {found}, and this assignment accepts only {accepted}"))
}

/// Builds a program that comes with a suite. If it does not build, the suite is at fault.
pub fn suite_program(sandbox: &Sandbox, source: &SuiteProgram) -> Result<Program, Pending> {
    let SuiteProgram { main, files } = source;
    if files.get(main).is_some_and(|bytes| is_runnable(bytes)) {
        return Ok(Program::of_file(files, main));
    }
    build_once(sandbox, &plan_file(files, main)).program.map_err(|error| match error {
        CannotRun::Pending(pending) => pending,
        CannotRun::BuildFailed(failure) => {
            Pending::fault(format!("the suite's {main} does not build: {}", failure.message()))
        }
    })
}
