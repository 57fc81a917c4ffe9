//! Turns source files into a program.
//!
//! [`prepare`] and [`plan`] are pure: they decide what to do from the files alone. A [`Builder`]
//! carries a plan out in the sandbox, and remembers the result.

mod cache;
mod diagnostics;
mod direct;
mod harness;
mod make;
mod plan;
mod prepare;
mod program;
mod session;
pub mod sources;
mod unit;

use std::sync::Arc;

use cache::BuildCache;
pub use plan::{BuildPlan, plan, plan_file};
pub use prepare::{Prepared, prepare};
pub use program::{Program, find_runnable};
use serde::{Deserialize, Serialize};
use session::Session;
pub use unit::plan_unit_tests;

use crate::model::{
    BuildNotice, BuildSpec, Failure, Outcome, Pending, SuiteProgram, Tree, fingerprint,
    is_runnable, stem,
};
use crate::sandbox::Sandbox;
use plan::Method;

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
        Artifact { program, folder: Tree::default(), notices: Vec::new(), log: String::new() }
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
    pub fn build(&self, plan: &BuildPlan, flavour: Flavour) -> Artifact {
        let key = fingerprint(&(plan, flavour, self.sandbox.tools().versions()));
        if let Some(artifact) = self.cache.get(&key) {
            log::debug!("build of {} ({flavour:?}): reused {key}", plan.program);
            return artifact;
        }
        log::debug!("build of {} ({flavour:?}): making {key}", plan.program);
        let artifact = execute(&self.sandbox, plan, flavour);
        // A fault may be gone on the next try.
        if !matches!(artifact.program, Err(CannotRun::Pending(_))) {
            self.cache.insert(key, &artifact);
        }
        artifact
    }
}

fn execute(sandbox: &Sandbox, plan: &BuildPlan, flavour: Flavour) -> Artifact {
    let mut session = Session::new(sandbox, plan);
    let mut folder = plan.files.clone();
    let program = match (flavour, &plan.method) {
        (Flavour::Debug, _) => direct::build(&mut session).map(|built| built.program),
        (_, Method::Harness(harness)) => harness::build(&mut session, harness),
        (_, Method::UnitTests(tests)) => unit::build(&mut session, tests),
        (_, Method::Command(command)) => make::by_command(&mut session, command, &mut folder),
        (_, Method::Make { makefile }) => make::with_fallback(&mut session, makefile, &mut folder),
        (_, Method::Direct) => direct::build_without_makefile(&mut session),
    };
    Artifact { program, folder, notices: session.notices, log: session.log }
}

/// Builds a program that comes with a suite. If it does not build, the suite is at fault.
pub fn suite_program(sandbox: &Sandbox, source: &SuiteProgram) -> Result<Program, Pending> {
    let SuiteProgram { main, files } = source;
    if files.get(main).is_some_and(|bytes| is_runnable(bytes)) {
        return Ok(Program::of_file(files, main));
    }
    let plan = plan_file(files, main, &BuildSpec::plain(stem(main)));
    execute(sandbox, &plan, Flavour::Graded).program.map_err(|error| match error {
        CannotRun::Pending(pending) => pending,
        CannotRun::BuildFailed(failure) => {
            Pending::fault(format!("the suite's {main} does not build: {}", failure.message()))
        }
    })
}
