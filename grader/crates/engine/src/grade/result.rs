//! Everything that one check showed, and the part of it that is saved.

use super::Task;
use model::text::{decode, excerpt};
use model::{
    CaseRecord, Channel, Ending, Execution, FailureKind, GradingNotice, Notice, Outcome, Part,
    SkipReason,
};
use sandbox::Job;
use sandbox::fair::TimeoutStreak;

/// An outcome, with the run that gave it.
pub struct CheckResult {
    pub outcome: Outcome,
    /// `None` if nothing could be run.
    pub run: Option<ProgramRun>,
    /// Where the run differs from a golden output.
    pub mismatch: Option<Channel>,
    pub diff: String,
    /// What was run, a transcript or a test's own message.
    pub details: String,
    pub(super) input: String,
    /// A shell command that shows a memory error.
    pub(super) command: String,
    pub(super) notices: Vec<Notice>,
    /// The log of a build that only this check's part needed.
    pub(super) log: String,
}

/// A job, and what the program did in it.
pub struct ProgramRun {
    pub job: Job,
    pub execution: Execution,
}

impl CheckResult {
    /// The result of a check that ran nothing.
    pub fn without_run(outcome: impl Into<Outcome>) -> CheckResult {
        CheckResult {
            outcome: outcome.into(),
            run: None,
            mismatch: None,
            diff: String::new(),
            details: String::new(),
            input: String::new(),
            command: String::new(),
            notices: Vec::new(),
            log: String::new(),
        }
    }

    pub(super) fn after(job: Job, execution: Execution, outcome: Outcome) -> CheckResult {
        let outcome = execution.excuse(outcome);
        CheckResult { run: Some(ProgramRun { job, execution }), ..Self::without_run(outcome) }
    }

    /// `streak` is the state under which the check ran.
    pub(super) fn into_record(
        self,
        part: &Part,
        task: &Task,
        streak: &TimeoutStreak,
    ) -> CaseRecord {
        let CheckResult {
            mut outcome, run, diff, details, input, command, mut notices, log, ..
        } = self;
        let is_short = streak.allow(part.limits) != part.limits;
        if is_short && outcome.failure_kind() == Some(FailureKind::TimeLimit) {
            // It may only be slow, so it has not failed.
            outcome = Outcome::Skipped(SkipReason::CutShort);
            notices.push(GradingNotice::LimitShortened(streak.allow(part.limits).time).into());
        }
        let mut record = CaseRecord {
            key: task.key.clone(),
            shortened: streak.is_spent(),
            diff,
            details: if outcome.is_failure() { details } else { String::new() },
            input,
            command,
            notices,
            log,
            ..CaseRecord::new(&part.name, &task.name, outcome)
        };
        if let Some(ProgramRun { job, execution }) = run {
            if record.outcome.is_failure() {
                record.stderr = excerpt(&decode(&execution.stderr), 12);
            }
            record.was_stopped = matches!(execution.ending, Ending::Exceeded(_));
            let time_usage = execution.cpu.div_duration_f64(job.limits.time.max(part.limits.time));
            let memory_usage = execution.peak_memory as f64 / part.limits.memory as f64;
            record.limit_usage = time_usage.max(memory_usage);
        }
        record
    }
}
