//! Runs a suite's checks on a submission, and records their outcomes.

mod calls;
mod checks;
mod command;
mod evidence;
mod generator;
mod interactive;
mod output;
mod own_folder;
mod prompts;
mod proof;
mod record;
mod reference;
mod repeat;
mod rules;
mod runner;
mod setup;
mod student_cases;
mod trial;
mod unit;
mod valgrind;
mod withholding;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Instant;
use std::{env, fs};

use anyhow::Result;
use bytes::Bytes;
pub use checks::Task;
pub use evidence::missing_files;
pub use prompts::{needs_reference_prompts, without_new_prompts};
pub use reference::{ReferenceSolution, answered};
pub use runner::Runner;
pub use setup::{SetupProof, named_languages};
pub use student_cases::has_files as has_student_cases;
pub use unit::rerun_unit_test;
pub use valgrind::uninitialised_use;
use withholding::Withholding;

use crate::build::Builder;
use crate::judge::{self, Interactor, LazySandbox, Objection, OutsideProgram, PreparedCase};
use crate::problem::{Catalog, Problem};
use model::{
    BuildSpec, CALLS_PROGRAM, CacheKey, Case, Digests, Invocation, KIT, Part, Pending, Suite,
    SuiteProgram, fingerprint,
};
use sandbox::{Sandbox, Secrets};

/// Each lane may use a whole case's memory, so their number is limited.
const MOST_LANES: usize = 8;

/// A suite, and everything needed to run it. Any number of threads may share one.
pub struct Grader {
    /// It lacks the secret files that visible runs do not get. See [`Grader::whole`].
    pub suite: Suite,
    pub problem: Problem,
    pub sandbox: Arc<Sandbox>,
    /// How many of one submission's cases may run at once.
    pub lanes: usize,
    /// What names the suite in a command that is typed in the submission's folder.
    pub suite_argument: String,
    /// Whether a case gets its full time limit even where it cannot change the score.
    pub has_full_limits: bool,
    /// Whether a student runs it, with their kit. Only then may a sanitizer stand in for valgrind.
    pub is_a_kit: bool,
    /// After this time no check is started, and its points wait for a person.
    pub last_start: Option<Instant>,
    /// What the reference prompts with, if the suite needs to know and a run showed it.
    pub reference_prompts: Result<Option<Vec<String>>, Pending>,
    catalog: &'static Catalog,
    builder: Arc<Builder>,
    /// How to build each program that a part runs. The suite's own is the first.
    programs: Vec<BuildSpec>,
    /// For each part.
    interactors: Vec<Option<Interactor>>,
    validator: Option<OutsideProgram>,
    lazy_sandbox: LazySandbox,
    setup: SetupProof,
    reference_runs: reference::ReferenceRuns,
    /// `None` if `suite` has all its files.
    withholding: Option<Box<Withholding>>,
    tasks: Vec<Task>,
    /// For each part, the wrong programs that students' cases are run on.
    student_targets: Vec<OnceLock<Result<student_cases::Targets, student_cases::Fault>>>,
    /// Made from `repeat/clock.c`, when a program first needs it.
    clock_library: OnceLock<Option<Bytes>>,
    /// The part of a record's key that is the same for every submission.
    cache_key: CacheKey,
}

impl Grader {
    /// `secrets` are paths that student code must not see, besides the suite and our programs.
    pub fn new(
        catalog: &'static Catalog,
        suite: Suite,
        secrets: impl IntoIterator<Item = PathBuf>,
    ) -> Result<Grader> {
        withholding::apply(Grader::with_every_file(catalog, suite, secrets)?)
    }

    /// A grader whose visible runs get secret files too. What it shows is only for the staff.
    pub fn with_every_file(
        catalog: &'static Catalog,
        suite: Suite,
        secrets: impl IntoIterator<Item = PathBuf>,
    ) -> Result<Grader> {
        let paths = secrets.into_iter().chain(suite.folders.clone()).collect();
        let lazy_sandbox =
            LazySandbox::new(Secrets { paths, programs: catalog.programs() }, &suite);
        let sandbox = lazy_sandbox.get()?;
        let problem = judge::problem_of(&suite, catalog, &lazy_sandbox)?;
        let builder = Arc::new(Builder::new(sandbox.clone()));
        Grader::assemble(catalog, suite, problem, builder, lazy_sandbox, sandbox)
            .with_reference_prompts()
    }

    /// A grader for the same suite without the `withheld` files. The two share their builds.
    pub fn without(&self, withheld: &Digests) -> Grader {
        let grader = self.with_suite(crate::suite::secrets::without(&self.suite, withheld));
        Grader { reference_prompts: self.reference_prompts.clone(), ..grader }
    }

    fn with_suite(&self, suite: Suite) -> Grader {
        let (problem, builder) = (self.problem.clone(), self.builder.clone());
        let (lazy_sandbox, sandbox) = (self.lazy_sandbox.clone(), self.sandbox.clone());
        Grader::assemble(self.catalog, suite, problem, builder, lazy_sandbox, sandbox)
    }

    fn assemble(
        catalog: &'static Catalog,
        suite: Suite,
        problem: Problem,
        builder: Arc<Builder>,
        lazy_sandbox: LazySandbox,
        sandbox: Arc<Sandbox>,
    ) -> Grader {
        let programs = programs_of(&suite);
        let mut interactors = Vec::new();
        for part in &suite.parts {
            interactors.push(
                part.interactor.as_ref().map(|talker| Interactor::new(talker, &lazy_sandbox)),
            );
        }
        let cache_key = CacheKey {
            rules: fingerprint(&(
                crate::suite::hash_of_shared_keys(&suite),
                &suite.leniency,
                Vec::from_iter(programs.iter().map(|spec| &spec.program)),
                // It decided which failures stand.
                &suite.reference,
            )),
            tools: sandbox.tools().versions().to_owned(),
            sandbox: sandbox.layers().to_vec(),
            ..CacheKey::default()
        };
        let tasks = checks::tasks_of(&suite);
        Grader {
            problem,
            reference_runs: reference::ReferenceRuns::new(&suite, &tasks),
            reference_prompts: Ok(None),
            withholding: None,
            student_targets: suite.parts.iter().map(|_| OnceLock::new()).collect(),
            tasks,
            builder,
            clock_library: OnceLock::new(),
            setup: SetupProof::new(&suite),
            validator: suite
                .validator
                .as_ref()
                .map(|source| OutsideProgram::new(source, &lazy_sandbox)),
            programs,
            interactors,
            lazy_sandbox,
            lanes: 1,
            has_full_limits: false,
            is_a_kit: false,
            last_start: None,
            suite_argument: KIT.to_owned(),
            suite,
            sandbox,
            catalog,
            cache_key,
        }
    }

    /// The grader that has every file of the suite. It runs the hidden checks.
    pub fn whole(&self) -> &Grader {
        self.withholding.as_ref().map_or(self, |withholding| &withholding.whole)
    }

    /// The secret files that visible runs do not get, although a pattern matches them.
    pub fn withheld(&self) -> Digests {
        self.withholding.as_ref().map(|withholding| withholding.files.clone()).unwrap_or_default()
    }

    /// Spreads each submission's cases over the cores that so few submissions would leave idle.
    pub fn with_lanes_for(self, submissions: usize) -> Grader {
        let lanes = (rayon::current_num_threads() / submissions.max(1)).clamp(1, MOST_LANES);
        Grader { lanes, ..self }
    }

    /// Ties records to this very program, so that another grader does not reuse them.
    pub fn with_grader_hash(mut self) -> Result<Grader> {
        self.cache_key.grader = hash_of_this_program()?;
        Ok(self)
    }

    /// The hash that [`Grader::with_grader_hash`] made.
    pub fn grader_hash(&self) -> &str {
        &self.cache_key.grader
    }

    /// Every automatic check, in order.
    pub fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    pub fn part_of(&self, task: &Task) -> &Part {
        &self.suite.parts[task.part]
    }

    /// A task's case, ready to judge with. `None` if the task does not judge an output.
    pub fn case_of(&self, task: &Task) -> Option<Result<Arc<PreparedCase>, Pending>> {
        let part = self.part_of(task);
        let case = task.case_in(part)?;
        let prepare =
            if part.interactor.is_some() { PreparedCase::interactive } else { PreparedCase::new };
        Some(task.prepared.get_or_init(|| prepare(&self.problem, case).map(Arc::new)).clone())
    }

    /// The task for the check that a person means by `name` or `Part/name`.
    pub fn find_task(&self, wanted: &str) -> Result<&Task> {
        let (part, name) = self.suite.find_check(wanted).map_err(anyhow::Error::msg)?;
        let mut tasks = self.tasks.iter();
        let task = tasks.find(|task| self.part_of(task).name == part.name && task.name == name);
        Ok(task.expect("every check has a task"))
    }

    /// Why the suite's own validator rejects an input of `part`. `None` if it does not.
    pub fn objection(&self, part: &Part, input: &Invocation) -> Result<Option<String>, Pending> {
        Ok(self.validate(part, input)?.map(|objection| objection.why))
    }

    fn validate(&self, part: &Part, input: &Invocation) -> Result<Option<Objection>, Pending> {
        match &self.validator {
            // Beside a whole program, it is for that program's input.
            Some(validator) if !part.calls_functions() || self.suite.program.is_none() => {
                validator.objection(&part.validator_args, input)
            }
            _ => Ok(None),
        }
    }

    /// Like [`Grader::objection`], for a case of the suite's. Only one with a golden file has to be
    /// valid: a case that is written in place may be about what a program does with a bad input.
    pub fn objection_to_case(&self, part: &Part, case: &Case) -> Result<Option<String>, Pending> {
        let must_be_valid =
            case.answer().is_some_and(|answer| answer.path.is_some() || part.interactor.is_some());
        if part.advisory || !must_be_valid {
            return Ok(None);
        }
        self.objection(part, &judge::as_given(&case.run))
    }

    /// One of the suite's own programs, to run in this grader's sandbox.
    pub fn outside_program(&self, source: &SuiteProgram) -> OutsideProgram {
        OutsideProgram::new(source, &self.lazy_sandbox)
    }

    /// Whether it is too late to start a check.
    fn is_out_of_time(&self) -> bool {
        self.last_start.is_some_and(|last| Instant::now() > last)
    }
}

/// The build of the suite's program, and of each other one that a part names.
fn programs_of(suite: &Suite) -> Vec<BuildSpec> {
    let mut names = vec![&suite.build.program];
    for name in suite.parts.iter().flat_map(|part| &part.program) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    let mut specs = Vec::new();
    for &name in &names {
        let mut spec = suite.build.clone();
        spec.other_programs.extend(names.iter().map(|&other| other.clone()));
        spec.other_programs.retain(|other| other != name && other != CALLS_PROGRAM);
        if *name != suite.build.program {
            spec = BuildSpec { program: name.clone(), run: None, harness: None, ..spec };
        }
        spec.signatures = suite.signatures.clone().filter(|_| name == CALLS_PROGRAM);
        specs.push(spec);
    }
    specs
}

/// A hash of the grader's own executable.
pub fn hash_of_this_program() -> Result<String> {
    // An upgrade may replace the file while a server runs.
    static HASH: OnceLock<String> = OnceLock::new();
    if let Some(hash) = HASH.get() {
        return Ok(hash.clone());
    }
    let program = fs::File::open(env::current_exe()?)?;
    let hash = blake3::Hasher::new().update_reader(program)?.finalize();
    Ok(HASH.get_or_init(|| hash.to_hex()[..32].into()).clone())
}
