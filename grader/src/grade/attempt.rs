//! One submission under one suite. Each program is built when a check first needs it.

use std::collections::HashMap;
use std::sync::atomic::AtomicUsize;
use std::sync::{Mutex, OnceLock, PoisonError};

use bytes::Bytes;

use super::{CheckResult, Grader, PreparedCase, Task, evidence, generator, unit, valgrind};
use crate::build::{Builder, Prepared, launch, prepare};
use crate::build::{Program, REMARK};
use crate::judge::failure;
use crate::model::{
    Check, Contents, Ending, Execution, Judgement, Limits, Part, Pending, Record, Submission, Tree,
    Verdict, Work, is_only_a_write_up,
};
use crate::sandbox::Job;
use crate::sandbox::fair;
use crate::text::{clip, decode, excerpt, one_line};

const LARGEST_SHARED: usize = 8 << 20;

pub struct Attempt<'a> {
    pub grader: &'a Grader,
    pub submission: &'a Submission,
    main: OnceLock<MainBuild>,
    /// For each part, the program that it alone runs.
    extras: Vec<OnceLock<ExtraBuild>>,
    /// By input, where the cases' arguments do not reach the program.
    shared_runs: Mutex<HashMap<Bytes, (Limits, Execution)>>,
    /// The calling convention that last got a map from the generator.
    pub(super) convention: AtomicUsize,
}

pub(super) struct MainBuild {
    pub program: Result<Program, Judgement>,
    pub sources: Option<Prepared>,
    /// The folder as the build left it.
    pub files: Tree,
    notes: Vec<String>,
    pub log: String,
}

pub(super) struct ExtraBuild {
    pub program: Result<Program, Judgement>,
    pub log: String,
}

impl<'a> Attempt<'a> {
    pub fn new(grader: &'a Grader, submission: &'a Submission) -> Self {
        let extras = grader.suite.parts.iter().map(|_| OnceLock::new()).collect();
        Attempt {
            grader,
            submission,
            main: OnceLock::new(),
            extras,
            shared_runs: Mutex::default(),
            convention: AtomicUsize::new(0),
        }
    }

    pub fn is_built(&self) -> bool {
        self.main.get().is_some()
    }

    pub fn program(&self) -> Result<&Program, Judgement> {
        self.main().program.as_ref().map_err(Judgement::clone)
    }

    pub(super) fn main(&self) -> &MainBuild {
        self.main.get_or_init(|| {
            let settings = &self.grader.suite.build;
            let unbuilt = |program| MainBuild {
                program,
                sources: None,
                files: Tree::default(),
                notes: Vec::new(),
                log: String::new(),
            };
            match &self.submission.work {
                Work::Sources(files) => {
                    let sources = prepare(files, settings);
                    let mut builder = Builder::new(&self.grader.sandbox, settings);
                    let built = builder.build(&sources.files);
                    let notes = [sources.notes.clone(), builder.notes].concat();
                    let (program, files, log) = (built.program, built.files, builder.log);
                    MainBuild { program, sources: Some(sources), files, notes, log }
                }
                Work::Program(bytes) => {
                    let files = Tree::from_iter([(&settings.program, bytes.clone())]);
                    unbuilt(Ok(launch(&files, &settings.program)))
                }
                Work::Refused(why) => unbuilt(Err(Judgement::new(Verdict::BuildFailed, why))),
                Work::Absent => {
                    unbuilt(Err(Judgement::new(Verdict::BuildFailed, "nothing was handed in")))
                }
                Work::Unreadable(why) => unbuilt(Err(Pending::fault(why).into())),
            }
        })
    }

    /// The hand-in as it was built, or the judgement of a check that needs it.
    pub(super) fn sources(&self) -> Result<&Tree, Judgement> {
        match (&self.main().sources, &self.main().program) {
            (Some(sources), _) => Ok(&sources.files),
            (None, Ok(_)) => Err(Judgement::new(Verdict::Skipped, "it needs the sources")),
            (None, Err(judgement)) => Err(judgement.clone()),
        }
    }

    pub(super) fn extra(
        &self,
        task: &Task,
        build: impl FnOnce(&mut Builder) -> Result<Program, Judgement>,
    ) -> &ExtraBuild {
        self.extras[task.part].get_or_init(|| {
            let mut builder = Builder::new(&self.grader.sandbox, &self.grader.suite.build);
            let program = build(&mut builder);
            ExtraBuild { program, log: bounded(&builder.log) }
        })
    }

    pub fn check(&self, task: &Task, limits: Limits) -> CheckResult {
        let outcome = match &self.grader.suite.parts[task.part].check {
            Check::Output { valgrind, .. } => {
                self.answer(task, limits).and_then(|plain| match valgrind {
                    Some(settings) => valgrind::check(self, task, settings, plain),
                    None => Ok(plain),
                })
            }
            Check::Unit(tests) => unit::check(self, task, tests, limits),
            Check::Generator(test) => generator::check(self, task, test, limits),
            Check::Manual => unreachable!("a manual part has no tasks"),
        };
        outcome.unwrap_or_else(|judgement| {
            let log = self.extras[task.part].get().map(|extra| extra.log.clone());
            CheckResult { log: log.unwrap_or_default(), ..judgement.into() }
        })
    }

    fn answer(&self, task: &Task, limits: Limits) -> Result<CheckResult, Judgement> {
        if !self.applies(&self.grader.suite.parts[task.part]) {
            return Err(Judgement::new(Verdict::Skipped, "it does not apply to a whole program"));
        }
        let standard = self.grader.standard(task).expect("an output check has a case")?;
        let mut outcome = self.try_input(standard, limits)?;
        if let (Some((_, run)), Verdict::WrongAnswer) = (&outcome.trial, outcome.judgement.verdict)
        {
            outcome.diff = standard.diff(&run.stdout);
        }
        Ok(outcome)
    }

    pub fn applies(&self, part: &Part) -> bool {
        self.program().map_or(true, |program| program.is_harnessed() || !part.needs_harness)
    }

    fn run(&self, standard: &PreparedCase, limits: Limits) -> Result<(Job, Execution), Judgement> {
        let Grader { sandbox, suite, .. } = self.grader;
        let args = suite.build.passed(&standard.args);
        let job = self.program()?.job(args, limits).stdin(standard.input.clone());
        // A run that ended by itself, or had as long, says what this one would.
        let stands_for = |(earlier, run): &&(Limits, Execution)| {
            *earlier == limits
                || (run.cpu < limits.time
                    && *earlier == limits.with_time(earlier.time)
                    && !matches!(run.ending, Ending::Exceeded(_)))
        };
        let shared_runs = || self.shared_runs.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, run)) = shared_runs().get(&standard.input).filter(stands_for) {
            return Ok((job, run.clone()));
        }
        let run = fair::run(sandbox, &job)?;
        if !suite.build.passes_args && run.stdout.len() < LARGEST_SHARED {
            shared_runs().insert(standard.input.clone(), (limits, run.clone()));
        }
        Ok((job, run))
    }

    /// Runs the program on one input, and judges what it prints.
    pub fn try_input(
        &self,
        standard: &PreparedCase,
        limits: Limits,
    ) -> Result<CheckResult, Judgement> {
        let Grader { sandbox, referee, .. } = self.grader;
        let harness = self
            .grader
            .suite
            .build
            .harness
            .as_ref()
            .filter(|_| self.program().is_ok_and(Program::is_harnessed));
        let limits =
            harness.and_then(|harness| harness.time).map_or(limits, |time| limits.with_time(time));
        let (job, mut run) = self.run(standard, limits)?;
        let remark = harness.and_then(|_| take_remark(&mut run.stdout));
        let remark = remark.as_deref().and_then(|remark| remark.split_once(": "));
        let mut judgement = match (failure(&run, &limits), remark) {
            (Some(failure), _) => failure,
            (None, Some(("crashed", why))) => Judgement::new(Verdict::Crashed, why),
            (None, Some(("wrong", why))) => Judgement::wrong(why),
            (None, _) => referee.judge(standard, &run.stdout, sandbox)?,
        };
        let mut notes = Vec::new();
        match (remark, &run.ending) {
            (Some(("if wrong", why)), _) if judgement.verdict.is_failure() => {
                judgement = judgement.noting(why)
            }
            (None, Ending::Exited(status @ 1..)) => {
                judgement = judgement.noting(&format!("it exited with status {status}"));
                if judgement.verdict == Verdict::Accepted {
                    notes.push(format!(
                        "the program exits with status {status} after a right answer"
                    ));
                }
            }
            _ => {}
        }
        Ok(CheckResult { notes, ..CheckResult::after(job, run, judgement) })
    }

    /// The record's account of the hand-in and its build.
    pub(super) fn describe(&self) -> Record {
        let (main, submission) = (self.main(), self.submission);
        let mut record = Record {
            id: submission.id.clone(),
            notes: [
                &crate::report::notices::sentences(
                    &submission.notices,
                    crate::model::Audience::Student,
                )[..],
                &main.notes,
            ]
            .concat(),
            flags: crate::report::notices::sentences(
                &submission.notices,
                crate::model::Audience::Staff,
            ),
            build_log: bounded(&main.log),
            contents: match &submission.work {
                Work::Program(_) => Contents::Program,
                Work::Absent => Contents::NoCode,
                Work::Sources(files) if is_only_a_write_up(files, &self.grader.suite.build) => {
                    Contents::NoCode
                }
                _ => Contents::Code,
            },
            ..Record::default()
        };
        if let (Work::Sources(files), Some(prepared)) = (&submission.work, &main.sources) {
            record.sources = files.paths().map(String::from).collect();
            record.evidence =
                evidence::gather(&self.grader.suite.evidence, files, prepared, &main.log);
            // A rescue costs nothing by itself, but the handout may allow a deduction for it.
            record.evidence.extend(main.notes.iter().cloned());
        }
        record
    }
}

/// Takes off the first line, if that is the harness's own.
fn take_remark(output: &mut Bytes) -> Option<String> {
    let line =
        output.strip_prefix(REMARK.as_bytes())?.split_inclusive(|&byte| byte == b'\n').next()?;
    let remark = one_line(&clip(decode(line).trim_end(), 300));
    *output = output.slice(REMARK.len() + line.len()..);
    Some(remark)
}

fn bounded(log: &str) -> String {
    excerpt(log, 80)
}
