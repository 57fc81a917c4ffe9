//! Reads what format 1 stored. It has sentences in place of notices, and names no group's author.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::workflow::batch::manifest::FinishedRun;
use crate::workflow::batch::refresh::RUN_AGAIN;
use crate::workflow::batch::store;
use engine::files::read_json;
use model::text::quote;
use model::{
    Audience, CacheKey, CaseResult, CheckResult, Contents, Explanation, Failure, FailureKind,
    HuntRecord, HuntResult, Notice, Outcome, Pending, PendingReason, Record, SkipReason,
    SubmissionResult, Verdict,
};

#[derive(Deserialize)]
struct StoredRecord {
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
            id: stored.id,
            cache_key: stored.basis,
            notices: notices.collect(),
            build_log: stored.build_log,
            contents: stored.contents,
            sources: stored.sources,
            cases: stored.cases.into_iter().map(CheckResult::from).collect(),
            hunt: stored.hunted.map(|suite_hash| HuntRecord::new(suite_hash, result)),
            ..Record::default()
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

/// The record at `path`, if it is in format 1.
pub fn read_record(path: &Path) -> Option<Record> {
    read_json::<StoredRecord>(path).ok().map(Record::from)
}

/// The finished run at `path`, if it is in format 1.
pub fn read_run(path: &Path) -> Option<FinishedRun> {
    let mut run: Value = read_json(path).ok()?;
    add_notices(run.get_mut("register")?)?;
    serde_json::from_value(run).ok()
}

fn add_notices(enrolment: &mut Value) -> Option<()> {
    let notices = |audience, sentences: &Value| {
        Some(Notice::stored(audience, Vec::deserialize(sentences).ok()?).collect::<Vec<_>>())
    };
    enrolment["warnings"] = json!(notices(Audience::Staff, &enrolment["warnings"])?);
    for member in enrolment["members"].as_array_mut()? {
        let notes = notices(Audience::Student, &member["notes"])?;
        let flags = notices(Audience::Staff, &member["flags"])?;
        member["notices"] = json!([notes, flags].concat());
    }
    Some(())
}

/// Format 1 does not say whom `--only` left out, so its records are compared with each other.
pub fn check_one_suite(run: &FinishedRun, records: &[&Record]) -> Result<()> {
    let Some(first) = records.first().filter(|_| run.grader_hash.is_empty()) else { return Ok(()) };
    for record in records {
        let keys = record.cases.iter().map(|case| &case.key);
        ensure!(
            record.cache_key.rules == first.cache_key.rules
                && keys.eq(first.cases.iter().map(|case| &case.key)),
            "{} and {} were graded with different suites: {RUN_AGAIN} without --only",
            quote(&first.id),
            quote(&record.id)
        );
    }
    Ok(())
}

/// The first member of the student's group whose record has the student's verdicts.
pub fn author(folder: &Path, student: &SubmissionResult) -> String {
    let mut group = student.partners.clone();
    group.push(student.id.clone());
    group.sort();
    let is_author = |id: &String| {
        store::read_record(folder, id).is_ok_and(|record| is_graded_on(student, &record))
    };
    group.into_iter().find(is_author).unwrap_or_else(|| student.id.clone())
}

fn is_graded_on(student: &SubmissionResult, record: &Record) -> bool {
    let recorded = record.cases.iter().map(|case| case.outcome.verdict());
    record.contents == Contents::Code && recorded.eq(student.cases.iter().map(|case| case.verdict))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::roster::Enrolment;
    use model::EnrolmentNotice;

    const FROM_THE_FIRST_RELEASE: &str = r#"{
        "platform": null,
        "members": [{
            "id": "ada", "student": {}, "submitted": null, "flagged_late": false, "days_late": 0,
            "group": [], "notes": ["extension to 2026-03-03 23:59 EST"], "flags": ["not on the roster"]
        }],
        "strays": [], "missing": [], "penalty": {"PercentEachDay": 10.0},
        "warnings": ["no hand-in comes with a time, so the deadline changes no score"]
    }"#;

    fn migrated() -> Enrolment {
        let mut enrolment = serde_json::from_str(FROM_THE_FIRST_RELEASE).unwrap();
        add_notices(&mut enrolment).unwrap();
        serde_json::from_value(enrolment).unwrap()
    }

    fn stored(audience: Audience, text: &str) -> Notice {
        Notice::Stored { audience, text: text.to_owned() }
    }

    #[test]
    fn sentences_that_the_first_release_saved_load_as_stored_notices() {
        let enrolment = migrated();
        assert_eq!(
            enrolment.members[0].notices,
            [
                stored(Audience::Student, "extension to 2026-03-03 23:59 EST"),
                stored(Audience::Staff, "not on the roster")
            ]
        );
        let warning = "no hand-in comes with a time, so the deadline changes no score";
        assert_eq!(enrolment.warnings, [stored(Audience::Staff, warning)]);
    }

    #[test]
    fn stored_and_typed_notices_survive_saving_and_loading() {
        let mut enrolment = migrated();
        enrolment.members[0].notices.push(EnrolmentNotice::NotOnRoster.into());
        enrolment.warnings.push(EnrolmentNotice::NoSubmissionTimes.into());
        enrolment.warnings.push(EnrolmentNotice::NoGroups { file: "pairs.csv".into() }.into());
        let saved = serde_json::to_string(&enrolment).unwrap();
        assert_eq!(serde_json::from_str::<Enrolment>(&saved).unwrap(), enrolment);
    }
}
