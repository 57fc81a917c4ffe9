//! One submission under one suite. Each program is built when a check first needs it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, OnceLock};

use super::command::CommandRun;
use super::output::SharedRuns;
use super::repeat::FirstRuns;
use super::{Grader, Task, checks, evidence, generator, proof, rules, trial, withholding};
use crate::build::{self, Artifact, CannotRun, Flavour, Prepared, Program};
use model::text::excerpt;
use model::{
    BuildSpec, CheckResult, Contents, Limits, Notice, Part, Pending, Record, Submission, Tree,
    Work, is_only_a_write_up,
};

/// How many lines of a build's log are kept.
const LOG_LINES: usize = 80;

/// Builds one submission, and runs checks on it.
pub struct Runner<'a> {
    pub grader: &'a Grader,
    pub submission: &'a Submission,
    /// How to build this runner's program.
    pub spec: &'a BuildSpec,
    /// A runner for each other program that a part names.
    others: Vec<Runner<'a>>,
    /// The runner whose suite has the secret files, if this one's lacks some.
    whole: Option<Box<Runner<'a>>>,
    was_used: AtomicBool,
    pub(super) builds: Arc<Builds>,
    pub(super) shared_runs: SharedRuns,
    pub(super) first_runs: FirstRuns,
    /// The way of calling the student's generator that last worked.
    pub(super) generator_convention: AtomicUsize,
    pub(super) generator_survey: OnceLock<Result<generator::Survey, Pending>>,
}

/// What has been built and run of one submission. It can outlive a [`Runner`].
pub(super) struct Builds {
    /// For each part, the one run of its command.
    pub command_runs: Vec<OnceLock<Result<CommandRun, Pending>>>,
    sources: OnceLock<Option<Prepared>>,
    main: OnceLock<Artifact>,
    /// For each part, the build that only that part needs.
    parts: Vec<OnceLock<Artifact>>,
}

impl Builds {
    pub(super) fn new(grader: &Grader) -> Builds {
        Builds {
            command_runs: grader.suite.parts.iter().map(|_| OnceLock::new()).collect(),
            sources: OnceLock::new(),
            main: OnceLock::new(),
            parts: grader.suite.parts.iter().map(|_| OnceLock::new()).collect(),
        }
    }
}

impl<'a> Runner<'a> {
    pub fn new(grader: &'a Grader, submission: &'a Submission) -> Self {
        let of = |spec| Runner::of(grader, submission, spec, Builds::new(grader).into());
        let whole = grader.withholding.as_ref().map(|it| Runner::new(&it.whole, submission));
        Runner {
            others: grader.programs[1..].iter().map(of).collect(),
            whole: whole.map(Box::new),
            ..of(&grader.programs[0])
        }
    }

    /// A runner for one program, which goes on from `builds`.
    pub(super) fn of(
        grader: &'a Grader,
        submission: &'a Submission,
        spec: &'a BuildSpec,
        builds: Arc<Builds>,
    ) -> Self {
        Runner {
            grader,
            submission,
            spec,
            others: Vec::new(),
            whole: None,
            was_used: AtomicBool::new(false),
            builds,
            shared_runs: SharedRuns::default(),
            first_runs: FirstRuns::default(),
            generator_convention: AtomicUsize::new(0),
            generator_survey: OnceLock::new(),
        }
    }

    /// A runner for the same sources, whose cases run `program` and build nothing.
    pub fn with_program(&self, program: &Program) -> Self {
        let built = || OnceLock::from(Artifact::without_building(Ok(program.clone())));
        let builds = Builds {
            sources: self.prepared().cloned().into(),
            main: built(),
            parts: self.builds.parts.iter().map(|_| built()).collect(),
            ..Builds::new(self.grader)
        };
        Runner::of(self.grader, self.submission, self.spec, builds.into())
    }

    /// A runner that builds another submission in the same way.
    pub fn for_other(&self, submission: &'a Submission) -> Self {
        Runner::of(self.grader, submission, self.spec, Builds::new(self.grader).into())
    }

    /// Whether it has run any check.
    pub fn was_used(&self) -> bool {
        self.was_used.load(Relaxed)
    }

    /// The runner for the program that `part` runs.
    pub fn for_part(&self, part: &Part) -> &Runner<'a> {
        self.others.iter().find(|other| other.is_for(part)).unwrap_or(self)
    }

    /// Every runner that this one's checks can use.
    pub(super) fn all(&self) -> impl Iterator<Item = &Runner<'a>> {
        self.each_program().chain(self.whole.iter().flat_map(|whole| whole.each_program()))
    }

    /// This runner, and those of the other programs. No build of theirs has a secret file.
    fn each_program(&self) -> impl Iterator<Item = &Runner<'a>> {
        std::iter::once(self).chain(&self.others)
    }

    /// Whether `part` is about this runner's program.
    pub fn is_for(&self, part: &Part) -> bool {
        *part.program.as_ref().unwrap_or(&self.grader.suite.build.program) == self.spec.program
    }

    /// Commands and calls build what they need, and a suite of those may have no program at all.
    fn needs_program(&self) -> bool {
        let mut parts = self.grader.suite.parts.iter().filter(|part| self.is_for(part));
        let has_students_cases = parts.clone().any(|part| part.check.facts().runs_student_cases);
        let has_command = parts.clone().any(|part| part.check.facts().command.is_some());
        let has_calls = self.grader.suite.signatures.is_some();
        parts.any(|part| {
            !(has_command || has_calls || has_students_cases) || !part.cases().is_empty()
        })
    }

    /// The submission's main program.
    pub fn program(&self) -> Result<&Program, CannotRun> {
        self.main_build().program.as_ref().map_err(CannotRun::clone)
    }

    /// Whether a part is for this kind of submission.
    pub fn applies(&self, part: &Part) -> bool {
        !part.needs_harness || self.program().ok().is_none_or(Program::is_harnessed)
    }

    /// Runs one check. A failure stands only if right work passes the check on this machine.
    pub fn check(&self, task: &Task, limits: Limits) -> CheckResult {
        self.was_used.store(true, Relaxed);
        if self.grader.is_out_of_time() {
            return CheckResult::without_run(Pending::manual("the autograder ran out of time"));
        }
        let Some(whole) = &self.whole else { return self.proved_check(task, limits) };
        let with_every_file = || whole.proved_check(&whole.grader.tasks[task.number], limits);
        if self.grader.part_of(task).hides(&task.name) {
            return with_every_file();
        }
        withholding::settle(self.grader, task, self.proved_check(task, limits), with_every_file)
    }

    fn proved_check(&self, task: &Task, limits: Limits) -> CheckResult {
        let result = self.for_part(self.grader.part_of(task)).run_check(task, limits);
        if result.outcome.is_failure()
            && let Err(pending) = proof::prove(self, task, &result)
        {
            return CheckResult::without_run(pending);
        }
        result
    }

    /// Runs one check of this runner's own program, whoever is at fault if it fails.
    pub(super) fn run_check(&self, task: &Task, limits: Limits) -> CheckResult {
        checks::run(self, task, limits).unwrap_or_else(|error| {
            let build = self.builds.parts[task.part].get();
            let log = build.map(|build| excerpt(&build.log, LOG_LINES)).unwrap_or_default();
            CheckResult { log, ..CheckResult::without_run(error) }
        })
    }

    pub(super) fn prepared(&self) -> Option<&Prepared> {
        let prepared = self.builds.sources.get_or_init(|| match &self.submission.work {
            Work::Sources(files) => Some(trial::prepare_under_best_names(self, files)),
            _ => None,
        });
        prepared.as_ref()
    }

    /// The files that were built. `None` for a submission that is a built program.
    pub fn sources(&self) -> Result<Option<&Tree>, CannotRun> {
        match self.prepared() {
            Some(Prepared { fault: Some(fault), .. }) => Err(fault.clone().into()),
            Some(prepared) => Ok(Some(&prepared.files)),
            None => self.program().map(|_| None),
        }
    }

    pub(super) fn main_build(&self) -> &Artifact {
        self.builds.main.get_or_init(|| match &self.submission.work {
            Work::Sources(_) => self.build(Flavour::Graded),
            Work::Program(bytes) => {
                let name = &self.spec.program;
                let files = Tree::from_iter([(name, bytes.clone())]);
                Artifact::without_building(Ok(Program::of_file(&files, name)))
            }
            Work::Unopened { why, is_at_fault: true, .. } => not_built(why),
            Work::Absent => not_built("nothing was handed in"),
            Work::Unopened { why, .. } => {
                Artifact::without_building(Err(Pending::fault(why).into()))
            }
        })
    }

    /// Builds the submission's sources in one flavour.
    pub(super) fn build(&self, flavour: Flavour) -> Artifact {
        let Some(prepared) = self.prepared() else { return not_built("there are no sources") };
        if let Some(fault) = &prepared.fault {
            return Artifact::without_building(Err(fault.clone().into()));
        }
        let plan = build::plan(&prepared.files, self.spec);
        self.grader
            .builder
            .build(&plan, flavour, &|programs| trial::choose_entry_point(self, programs))
    }

    /// The program that only `task`'s part runs. `build` is called once for the whole part.
    pub(super) fn part_program(
        &self,
        task: &Task,
        build: impl FnOnce() -> Artifact,
    ) -> Result<&Program, CannotRun> {
        self.part_build(task, build).program.as_ref().map_err(CannotRun::clone)
    }

    /// The whole build of [`Runner::part_program`].
    pub(super) fn part_build(&self, task: &Task, build: impl FnOnce() -> Artifact) -> &Artifact {
        self.builds.parts[task.part].get_or_init(build)
    }

    /// A record of the submission and its build, with no cases yet.
    pub(super) fn describe_submission(&self) -> Record {
        let built = self.each_program().filter(|runner| runner.needs_program());
        let artifacts: Vec<_> = built.map(Runner::main_build).collect();
        let log: String = artifacts.iter().map(|artifact| artifact.log.as_str()).collect();
        let mut record = Record {
            id: self.submission.id.clone(),
            notices: self.submission.notices.clone(),
            build_log: excerpt(&log, LOG_LINES),
            contents: self.contents(),
            ..Record::default()
        };
        if let (Work::Sources(files), Some(prepared)) = (&self.submission.work, self.prepared()) {
            record.sources = files.paths().map(String::from).collect();
            record.code_hash = evidence::code_hash(files, &self.grader.suite.build);
            let evidence = evidence::gather(self.grader, files, prepared, &log);
            record.notices.extend(evidence.into_iter().map(Notice::from));
            let build_notices = prepared
                .notices
                .iter()
                .chain(artifacts.iter().flat_map(|artifact| &artifact.notices));
            record.notices.extend(build_notices.cloned().map(Notice::from));
            rules::check(&self.grader.suite, files, &mut record);
        }
        record
    }

    fn contents(&self) -> Contents {
        let suite = &self.grader.suite;
        let has_cases = |files| {
            let mut checks = suite.parts.iter().map(|part| &part.check);
            checks.any(|it| matches!(it, model::Check::StudentCases(it) if super::has_student_cases(files, it)))
        };
        match &self.submission.work {
            Work::Program(_) => Contents::Program,
            Work::Absent => Contents::NoCode,
            Work::Sources(files)
                if is_only_a_write_up(files, &suite.build) && !has_cases(files) =>
            {
                Contents::NoCode
            }
            _ => Contents::Code,
        }
    }
}

fn not_built(why: &str) -> Artifact {
    Artifact::without_building(Err(build::build_failed(why)))
}
