//! Turns source files into a program.
//!
//! [`plan`] is pure: it decides what to do from the files alone. A [`Builder`]
//! carries a plan out in the sandbox, and remembers the result.

mod added;
pub(crate) mod calls;
mod choice;
mod direct;
mod driver;
mod entry;
mod harness;
mod make;
pub mod numbered;
mod plan;
mod prepare;
mod program;
mod rebuild;
mod session;
pub mod sources;
mod unit;

use std::collections::HashMap;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

pub use calls::CALL_FILE;
pub use choice::{Candidate, Chooser, FIRST};
pub use entry::{is_named, is_test, resembles};
pub use plan::{BuildPlan, plan, plan_second_program};
pub use prepare::{
    Prepared, as_built, files_not_in_utf8, prepare_with_best_starter, without_generated_files,
};
pub use program::{Program, find_runnable, java_options};
pub use rebuild::{ADDRESS_SANITIZER_FLAGS, DEBUG_FLAGS, SANITIZER_FLAGS, SHIM_FOLDER, rebuild};
pub(crate) use session::{build_failed, first_error};
pub use unit::plan_unit_tests;

use model::text::list;
use model::{
    BuildNotice, Failure, Language, MIB, Outcome, Pending, SuiteProgram, Tree, fingerprint,
    is_runnable,
};
use plan::{Method, Way, plan_file};
use sandbox::Sandbox;
use session::Session;

/// Builds that come after the cache's file has reached this size are not kept.
const CACHE_CAPACITY: u64 = 512 * MIB;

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
    pub fn new(sandbox: Arc<Sandbox>) -> Builder {
        Builder { sandbox, cache: BuildCache::default() }
    }

    /// Builds a plan, unless the same one has been built with the same compilers.
    /// One plan must always come with the same chooser.
    pub fn build(&self, plan: &BuildPlan, flavour: Flavour, choose: Chooser) -> Artifact {
        let key = fingerprint(&(plan, flavour, self.sandbox.tools().versions()));
        let cached = self.cache.get(&key);
        let cached = cached.inspect_err(|error| log::warn!("cannot read the build cache: {error}"));
        if let Ok(Some(artifact)) = cached {
            log::debug!("build of {} ({flavour:?}): reused {key}", plan.program);
            return artifact;
        }
        log::debug!("build of {} ({flavour:?}): making {key}", plan.program);
        let artifact = execute(&self.sandbox, plan, &plan.method, flavour, choose);
        // A fault may be gone on the next try.
        if !matches!(artifact.program, Err(CannotRun::Pending(_)))
            && let Err(error) = self.cache.insert(key, &artifact)
        {
            log::warn!("cannot write the build cache: {error}");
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
        (_, Method::Calls(plan)) => calls::build(&mut session, plan),
        (Flavour::Debug, _) => direct::build_or_fail(&mut session, choose),
        (_, Method::Harness(harness)) => harness::build(&mut session, harness),
        (_, Method::UnitTests(tests)) => unit::build(&mut session, tests),
        (_, Method::Command(command)) => make::by_command(&mut session, command, &mut folder),
        (_, Method::Make(makefile)) => {
            make::with_fallback(&mut session, makefile, &mut folder, choose)
        }
        (_, Method::KitMake(makefile)) => {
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

/// Artifacts by key, so that a hunt or an identical submission does not compile again.
///
/// A class's programs do not fit in memory, so they go into a temporary file. That file has no
/// name: student code cannot reach it, and it is gone however the grader ends. If it fails, the
/// only effect is that a build is done again.
#[derive(Default)]
struct BuildCache(Mutex<Storage>);

#[derive(Default)]
struct Storage {
    file: Option<File>,
    /// Each artifact's offset and length in the file.
    index: HashMap<String, (u64, usize)>,
}

impl BuildCache {
    fn get(&self, key: &str) -> anyhow::Result<Option<Artifact>> {
        let Storage { file, index } = &*self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (Some(file), Some(&(offset, length))) = (file, index.get(key)) else { return Ok(None) };
        let mut bytes = vec![0; length];
        file.read_exact_at(&mut bytes, offset)?;
        Ok(Some(postcard::from_bytes(&bytes)?))
    }

    /// Stores an artifact, if there is room.
    fn insert(&self, key: String, artifact: &Artifact) -> anyhow::Result<()> {
        let bytes = postcard::to_stdvec(artifact)?;
        let Storage { file, index } = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let file = match file {
            Some(file) => file,
            None => file.insert(tempfile::tempfile()?),
        };
        let offset = file.metadata()?.len();
        if offset + bytes.len() as u64 <= CACHE_CAPACITY {
            file.write_all_at(&bytes, offset)?;
            index.insert(key, (offset, bytes.len()));
        }
        Ok(())
    }
}
