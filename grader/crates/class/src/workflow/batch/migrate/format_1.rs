//! Reads what format 1 stored. It has sentences in place of notices.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::old_folder::OldRun;
use engine::files::read_json;
use model::{
    Audience, CacheKey, CaseResult, CheckResult, Contents, EnrolmentNotice, Explanation, Failure,
    FailureKind, HuntRecord, HuntResult, Notice, Outcome, Pending, PendingReason, Record,
    SkipReason, Verdict,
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
pub fn read_run(path: &Path) -> Option<OldRun> {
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

/// Gives a type to each sentence that bears on a grade, so that it can hold one.
///
/// A folder of format 2 has them too, if it began as one of format 1.
pub fn typed(stored: Notice) -> Notice {
    match stored.to_string().as_str() {
        "not on the roster" => EnrolmentNotice::NotOnRoster.into(),
        "no hand-in comes with a time, so the deadline changes no score" => {
            EnrolmentNotice::NoSubmissionTimes.into()
        }
        _ => stored,
    }
}

/// Format 1 does not say whom `--only` left out, so its records are compared with each other.
pub fn has_one_suite(records: &[&Record]) -> bool {
    let keys = |record: &Record| Vec::from_iter(record.cases.iter().map(|case| case.key.clone()));
    records.windows(2).all(|pair| {
        pair[0].cache_key.rules == pair[1].cache_key.rules && keys(pair[0]) == keys(pair[1])
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workflow::batch::migrate::old_folder::OldEnrolment;

    const FROM_THE_FIRST_RELEASE: &str = r#"{
        "platform": null,
        "members": [{
            "id": "ada", "student": {}, "submitted": null, "flagged_late": false, "days_late": 0,
            "group": [], "notes": ["extension to 2026-03-03 23:59 EST"], "flags": ["not on the roster"]
        }],
        "strays": [], "missing": [], "penalty": {"PercentEachDay": 10.0},
        "warnings": ["no hand-in comes with a time, so the deadline changes no score"]
    }"#;

    #[test]
    fn a_sentence_of_the_first_release_keeps_its_words_or_gets_the_type_that_holds_a_grade() {
        let mut enrolment = serde_json::from_str(FROM_THE_FIRST_RELEASE).unwrap();
        add_notices(&mut enrolment).unwrap();
        let enrolment: OldEnrolment = serde_json::from_value(enrolment).unwrap();
        let text = "extension to 2026-03-03 23:59 EST".to_owned();
        let extension = Notice::Stored { audience: Audience::Student, text };
        let typed = |notices: &[Notice]| Vec::from_iter(notices.iter().cloned().map(typed));
        assert_eq!(
            typed(&enrolment.members[0].notices),
            [extension, EnrolmentNotice::NotOnRoster.into()]
        );
        assert_eq!(typed(&enrolment.warnings), [EnrolmentNotice::NoSubmissionTimes.into()]);
    }
}
