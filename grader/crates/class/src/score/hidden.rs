//! Takes the hidden results out of a record, before anything is worked out from it.
//!
//! Two records that differ only in those become equal. So no score, choice of attempt, slip day or
//! hunt that is made from one can give them away.

use model::{BuildNotice, CheckResult, Notice, Pending, Record, Rubric};

/// `record`, with each hidden check pending and with no hunt.
pub fn without_hidden_results(rubric: &Rubric, record: &Record) -> Record {
    let mut visible = Record { hunt: None, ..record.clone() };
    for case in &mut visible.cases {
        if rubric.part(&case.part).is_none_or(|part| part.hides(&case.name)) {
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
