//! Reads a student's record as format 1 stored it, with sentences in place of notices.

use serde::Deserialize;

use model::{
    Audience, CacheKey, CaseResult, CheckResult, Contents, Explanation, Failure, FailureKind,
    HuntRecord, HuntResult, Notice, Outcome, Pending, PendingReason, Record, SkipReason, Verdict,
};

/// A record in format 1.
#[derive(Deserialize)]
pub struct StoredRecord {
    id: String,
    basis: CacheKey,
    notes: Vec<String>,
    flags: Vec<String>,
    evidence: Vec<String>,
    build_log: String,
    contents: Contents,
    sources: Vec<String>,
    cases: Vec<StoredCase>,
    hunted: Option<String>,
    explanation: Option<Explanation>,
}

#[derive(Deserialize)]
struct StoredCase {
    result: CaseResult,
    key: String,
    shortened: bool,
    was_stopped: bool,
    strain: f64,
    notes: Vec<String>,
    log: String,
}

impl From<StoredRecord> for Record {
    fn from(stored: StoredRecord) -> Record {
        let notices = Notice::stored(Audience::Student, stored.notes)
            .chain(Notice::stored(Audience::Staff, stored.flags))
            .chain(Notice::stored(Audience::Marker, stored.evidence));
        let result = match stored.explanation {
            Some(explanation) => HuntResult::Found(Box::new(explanation)),
            None => HuntResult::NothingFound,
        };
        Record {
            code_hash: String::new(),
            violations: Vec::new(),
            id: stored.id,
            cache_key: stored.basis,
            notices: notices.collect(),
            build_log: stored.build_log,
            contents: stored.contents,
            sources: stored.sources,
            cases: stored.cases.into_iter().map(CheckResult::from).collect(),
            hunt: stored.hunted.map(|suite_hash| HuntRecord::new(suite_hash, result)),
        }
    }
}

impl From<StoredCase> for CheckResult {
    fn from(stored: StoredCase) -> CheckResult {
        CheckResult {
            outcome: outcome(&stored.result),
            part: stored.result.part,
            name: stored.result.name,
            diff: stored.result.diff,
            stderr: stored.result.stderr,
            key: stored.key,
            shortened: stored.shortened,
            was_stopped: stored.was_stopped,
            limit_usage: stored.strain,
            notices: Notice::stored(Audience::Student, stored.notes).collect(),
            log: stored.log,
            ..CheckResult::default()
        }
    }
}

fn outcome(case: &CaseResult) -> Outcome {
    let message = case.message.clone();
    let kind = match case.verdict {
        Verdict::Accepted => return Outcome::Passed { remark: message },
        Verdict::Skipped => return Outcome::Skipped(SkipReason::Stored(message)),
        Verdict::NotRun => {
            let reason = case.reason.unwrap_or(PendingReason::Fault);
            return Outcome::Pending(Pending { reason, message });
        }
        Verdict::WrongAnswer => FailureKind::WrongAnswer,
        Verdict::Crashed => FailureKind::Crashed,
        Verdict::TimeLimit => FailureKind::TimeLimit,
        Verdict::MemoryLimit => FailureKind::MemoryLimit,
        Verdict::OutputLimit => FailureKind::OutputLimit,
        Verdict::MemoryError => FailureKind::MemoryError,
        Verdict::BuildFailed => FailureKind::BuildFailed,
    };
    Outcome::Failed(Failure { credit: case.credit, ..Failure::new(kind, message) })
}
