//! Takes the hidden results out of a record, before anything is worked out from it.
//!
//! Two records that differ only in those become equal. So no score, choice of attempt, slip day or
//! hunt that is made from one can give them away.

use model::{BuildNotice, CheckResult, FailureKind, Notice, Pending, Record, Rubric};

/// `record`, with each hidden check pending and with no hunt.
pub fn without_hidden_results(rubric: &Rubric, record: &Record) -> Record {
    let mut visible = Record { hunt: None, ..record.clone() };
    let is_hidden =
        |it: &CheckResult| rubric.part(&it.part).is_none_or(|part| part.hides(&it.name));
    // With no visible check, nothing else would say that the work does not build.
    let is_unbuilt = |it: &CheckResult| it.outcome.failure_kind() == Some(FailureKind::BuildFailed);
    let shows_unbuilt = record.cases.iter().all(|it| is_hidden(it) && is_unbuilt(it));
    for case in &mut visible.cases {
        if is_hidden(case) && !shows_unbuilt {
            let hidden =
                CheckResult::without_run(Pending::manual("it is hidden until the release"));
            *case = CheckResult { key: case.key.clone(), ..hidden.named(&case.part, &case.name) };
        }
    }
    // This notice is given only if some check fails.
    if !visible.cases.iter().any(|case| case.outcome.is_failure()) {
        visible.notices.retain(|notice| !matches!(notice, Notice::Build(BuildNotice::NotUtf8(_))));
    }
    visible
}
