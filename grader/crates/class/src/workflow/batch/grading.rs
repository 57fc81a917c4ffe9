//! Runs one attempt from the store, or a patched copy of it.

use anyhow::Result;

use crate::roster::StoredWork;
use crate::score::Subject;
use crate::store::Store;
use crate::workflow::pipeline::{HuntPlan, Pipeline};
use model::shell::pack;
use model::{GradingNotice, HuntRecord, HuntResult, Notice, Outcome, Record, Submission, Work};

/// A failing input that is longer than this is kept only packed, if at all.
const LONGEST_KEPT_INPUT: usize = 64 << 10;

/// The student's files, with the patch if there is one. The stored files do not change.
pub fn submission(store: &Store, work: &StoredWork, wanted: &Subject) -> Result<Submission> {
    let mut submission = store.read(|facts| work.submission(&wanted.student, facts))?;
    if let (Work::Sources(files), Some(patch)) = (&mut submission.work, &wanted.patch) {
        for (path, text) in &patch.files {
            if files.get(path).is_some() {
                files.insert(path, text.clone());
            }
        }
    }
    Ok(submission)
}

/// Looks for the smallest failing inputs, and notes them in `record`.
pub fn hunt(pipeline: &Pipeline, submission: Submission, record: &mut Record, plan: HuntPlan) {
    pipeline.hunt(|| submission, record, plan);
    if let Some(HuntRecord { result: HuntResult::Found(first), feedback, .. }) = &mut record.hunt {
        for found in feedback.other_failures.iter_mut().chain([&mut **first]) {
            if found.input.len() > LONGEST_KEPT_INPUT {
                let input = std::mem::take(&mut found.input);
                found.packed_input = found.packed_input.take().or_else(|| pack(input.as_bytes()));
                found.needs_size = true;
            }
        }
    }
}

/// A regrade is one more run, so it may show that a program varies. It never shows the opposite.
pub fn flag_if_it_differs(record: &mut Record, earlier: &Record) {
    let flag = Notice::from(GradingNotice::Unrepeatable);
    // A program that passed nothing may have lacked a library, which is there now.
    let ran_before = earlier.cases.iter().any(|case| case.outcome.is_passed());
    let is_judged = |outcome: &Outcome| outcome.is_passed() || outcome.is_failure();
    let differs = record.cases.iter().zip(&earlier.cases).any(|(now, then)| {
        now.key == then.key
            && is_judged(&now.outcome)
            && is_judged(&then.outcome)
            && then.log.is_empty()
            && now.outcome.credit() != then.outcome.credit()
    });
    let varies = earlier.notices.contains(&flag) || (ran_before && differs);
    let is_same_test = record.cache_key == earlier.cache_key
        && record.cases.iter().map(|it| &it.key).eq(earlier.cases.iter().map(|it| &it.key));
    if is_same_test && varies && !record.notices.contains(&flag) {
        record.notices.push(flag);
    }
}
