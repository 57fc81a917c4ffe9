//! Runs a suite's checks on a submission, and judges them.

mod attempt;
pub mod bench;
pub mod bless;
mod checker;
mod diff;
mod evidence;
mod generator;
mod lanes;
mod referee;
pub mod single;
mod unit;
mod valgrind;

use std::path::PathBuf;
use std::sync::OnceLock;
use std::{env, fs};

use anyhow::Result;

use crate::model::{
    CacheKey, CaseRecord, CaseResult, Check, Ending, Execution, Judgement, Limits, Part, Pending,
    Progress, Record, Submission, Suite, Verdict, Work, fingerprint,
};
use crate::sandbox::fair::TimeoutStreak;
use crate::sandbox::{Job, Sandbox};
use crate::text::{decode, excerpt};
pub use attempt::Attempt;
pub use referee::{PreparedCase, Referee};

/// A suite, and everything needed to run it. Any number of threads may share one.
pub struct Grader {
    pub suite: Suite,
    pub sandbox: Sandbox,
    pub referee: Referee,
    tasks: Vec<Task>,
    basis: CacheKey,
    /// How many of one submission's cases may run at once.
    pub lanes: usize,
}

/// One automatic check.
pub struct Task {
    part: usize,
    /// Its place in its part.
    index: usize,
    pub name: String,
    key: String,
    standard: OnceLock<Result<PreparedCase, Pending>>,
}

/// All that one check showed.
pub struct CheckResult {
    pub judgement: Judgement,
    pub trial: Option<(Job, Execution)>,
    diff: String,
    notes: Vec<String>,
    log: String,
}

impl From<Judgement> for CheckResult {
    fn from(judgement: Judgement) -> Self {
        CheckResult {
            judgement,
            trial: None,
            diff: String::new(),
            notes: Vec::new(),
            log: String::new(),
        }
    }
}

impl From<Pending> for CheckResult {
    fn from(hold: Pending) -> Self {
        Judgement::from(hold).into()
    }
}

impl CheckResult {
    fn after(job: Job, run: Execution, judgement: Judgement) -> CheckResult {
        CheckResult { trial: Some((job, run)), ..judgement.into() }
    }
}

impl Grader {
    /// `secrets` are paths that student code must not see, besides the suite and our own programs.
    pub fn new(suite: Suite, secrets: impl IntoIterator<Item = PathBuf>) -> Result<Grader> {
        let sandbox = Sandbox::new(crate::sandbox::Secrets {
            paths: secrets.into_iter().chain(suite.folders.clone()).collect(),
            programs: crate::courses::all().iter().flat_map(|it| it.programs()).copied().collect(),
        })?;
        let basis = CacheKey {
            rules: fingerprint(&(&suite.judge, &suite.build, &suite.evidence)),
            sandbox: sandbox.layers().to_vec(),
            ..CacheKey::default()
        };
        Ok(Grader {
            referee: Referee::new(&suite),
            tasks: tasks(&suite),
            suite,
            sandbox,
            basis,
            lanes: 1,
        })
    }

    /// Spreads each submission's cases over the cores that `submissions` would leave idle.
    pub fn spread_for(self, submissions: usize) -> Grader {
        // Each lane may use a whole case's memory.
        const MOST_LANES: usize = 8;
        Grader {
            lanes: (rayon::current_num_threads() / submissions.max(1)).clamp(1, MOST_LANES),
            ..self
        }
    }

    /// Ties saved records to this very program, so that another grader makes its own.
    pub fn signed(mut self) -> Result<Grader> {
        let program = fs::File::open(env::current_exe()?)?;
        self.basis.grader =
            blake3::Hasher::new().update_reader(program)?.finalize().to_hex()[..32].into();
        Ok(self)
    }

    pub fn tasks(&self) -> impl Iterator<Item = (&Part, &Task)> {
        self.tasks.iter().map(|task| (&self.suite.parts[task.part], task))
    }

    /// What an output check's answers are held to. `None` for any other kind of check.
    pub fn standard<'a>(&'a self, task: &'a Task) -> Option<Result<&'a PreparedCase, Pending>> {
        let case = self.suite.parts[task.part].cases().get(task.index)?;
        let standard = task.standard.get_or_init(|| self.referee.standard(case));
        Some(standard.as_ref().map_err(Pending::clone))
    }

    /// Runs every check whose outcome is not already in `saved`.
    pub fn grade(&self, attempt: &Attempt, saved: Option<&Record>) -> Record {
        self.grade_stepwise(attempt, saved, || ())
    }

    /// Runs every check, for someone who is watching.
    pub fn grade_aloud(&self, attempt: &Attempt, progress: &dyn Progress) -> Record {
        progress.begin("testing", self.tasks.len());
        let record = self.grade_stepwise(attempt, None, || progress.advance());
        progress.end();
        record
    }

    fn grade_stepwise(
        &self,
        attempt: &Attempt,
        saved: Option<&Record>,
        step: impl Fn() + Sync,
    ) -> Record {
        let submission = attempt.submission;
        let basis = CacheKey {
            submission: fingerprint(&submission.work),
            packing: fingerprint(&submission.notices),
            ..self.basis.clone()
        };
        let saved = saved.filter(|saved| saved.basis == basis);
        let (mut for_program, mut for_units) = (TimeoutStreak::default(), TimeoutStreak::default());
        let mut cases = Vec::new();
        for tasks in self.tasks.chunk_by(|a, b| a.part == b.part) {
            let part = &self.suite.parts[tasks[0].part];
            let (patience, lanes) = match part.check {
                Check::Output { .. } => (&mut for_program, self.lanes),
                Check::Unit(_) => (&mut for_units, self.lanes),
                _ => (&mut TimeoutStreak::default(), 1),
            };
            let settle = |task: &Task, patience: &TimeoutStreak| {
                let still_holds = |case: &&CaseRecord| {
                    (&case.key, case.shortened) == (&task.key, patience.is_spent())
                        && case.result.verdict != Verdict::NotRun
                };
                let kept = saved.and_then(|saved| saved.cases.iter().find(still_holds)).cloned();
                let limits = patience.allow(part.limits);
                kept.unwrap_or_else(|| {
                    record(part, task, attempt.check(task, limits), limits, patience)
                })
            };
            cases.extend(lanes::in_order(tasks, lanes, patience, settle, &step));
        }
        match saved {
            Some(saved) if !attempt.is_built() => Record { cases, ..saved.clone() },
            _ => Record { basis, cases, ..attempt.describe() },
        }
    }

    /// A record for a submission that the grader itself failed on.
    pub fn hold(&self, submission_id: &str, hold: &Pending) -> Record {
        let work = Work::Unreadable(hold.message.clone());
        let flags = vec![hold.message.clone()];
        let submission = Submission {
            id: submission_id.to_owned(),
            work,
            notices: crate::model::Notice::stored(crate::model::Audience::Staff, flags).collect(),
        };
        self.grade(&Attempt::new(self, &submission), None)
    }
}

fn tasks(suite: &Suite) -> Vec<Task> {
    let mut tasks = Vec::new();
    for (number, part) in suite.parts.iter().enumerate() {
        for (index, name) in part.check_names().into_iter().enumerate() {
            let substance = match &part.check {
                Check::Output { cases, valgrind } => fingerprint(&(&cases[index], valgrind)),
                other => fingerprint(other),
            };
            let key = fingerprint(&(&part.name, &name, part.limits, substance));
            tasks.push(Task { part: number, index, name, key, standard: OnceLock::new() });
        }
    }
    tasks
}

fn record(
    part: &Part,
    task: &Task,
    outcome: CheckResult,
    limits: Limits,
    patience: &TimeoutStreak,
) -> CaseRecord {
    let CheckResult { mut judgement, trial, diff, mut notes, log } = outcome;
    if patience.is_spent() && judgement.verdict == Verdict::TimeLimit {
        let limit = crate::text::seconds(limits.time);
        judgement = judgement.noting("the limit was shortened after three time-outs in a row");
        notes.push(format!(
            "after three time-outs in a row, cases had {limit} each until one finished"
        ));
    }
    let mut result = CaseResult { diff, ..CaseResult::new(part, &task.name, judgement) };
    let allowed =
        trial.as_ref().map_or(part.limits.time, |(job, _)| job.limits.time.max(part.limits.time));
    let run = trial.map(|(_, run)| run);
    if let Some(run) = run.as_ref().filter(|_| result.verdict.is_failure()) {
        result.stderr = excerpt(&decode(&run.stderr), 12);
    }
    let was_stopped = run.as_ref().is_some_and(|run| matches!(run.ending, Ending::Exceeded(_)));
    let strain = run.map_or(0.0, |run| {
        run.cpu.div_duration_f64(allowed).max(run.peak_memory as f64 / limits.memory as f64)
    });
    CaseRecord {
        result,
        key: task.key.clone(),
        shortened: patience.is_spent(),
        was_stopped,
        strain,
        notes,
        log,
    }
}
