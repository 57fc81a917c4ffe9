//! Doubts about work whose code and own cases were handed in apart. Only one hand-in is run.

use super::attempts::{is_worthless, next_step};
use crate::holds::Doubt;
use crate::roster::{Presence, StoredWork};
use crate::score;
use crate::score::choice::{Candidate, Pick};
use crate::score::group::Counted;
use model::text::list;
use model::{Grade, HoldKind, PLATFORM_NOTES, PartResult, SubmissionResult, is_write_up};

/// The code may be in one attempt, and the cases in any other.
pub(super) fn between_attempts(counted: &Counted, pick: &Pick, grade: &Grade) -> Option<Doubt> {
    let Candidate { member, place, work, attempt, .. } = pick.counted;
    let parts = grade
        .result
        .parts
        .iter()
        .filter(|it| !it.manual && !it.advisory && !it.skipped && it.override_reason.is_none());
    let [code, cases] = code_and_cases(&grade.result, parts.collect());
    let lacks_a_half = !code.is_empty()
        && !cases.is_empty()
        && is_worthless(&code, pick) != is_worthless(&cases, pick);
    if !lacks_a_half || pick.is_by_staff || attempt.commit.is_some() {
        return None;
    }
    let only_in = |one: &StoredWork, other: &StoredWork| {
        let paths = one
            .files
            .keys()
            .filter(|it| !is_write_up(it) && !PLATFORM_NOTES.contains(&it.as_str()));
        Vec::from_iter(paths.filter(|it| !other.files.contains_key(*it)).cloned())
    };
    let others =
        member.attempts.iter().enumerate().filter(|it| it.1.presence != Presence::Replaced);
    let mut lacking = std::collections::BTreeSet::new();
    for (at, other) in others {
        let other = &counted.chooser.scorer.works[&other.work];
        // A later attempt that has everything was weighed by the late rules.
        if at < place || !only_in(work, other).is_empty() {
            lacking.extend(only_in(other, work));
        }
    }
    let message = format!(
        "attempt {} lacks {}, which another has. Put the files together and {}, choose another \
         attempt with `grader attempts`, or accept this one",
        place + 1,
        list(&lacking, 3),
        next_step(attempt)
    );
    (!lacking.is_empty()).then(|| Doubt::new(HoldKind::Attempt, message).about(&lacking))
}

/// One partner may hand in the code, and another the cases.
pub(super) fn between_partners(counted: &Counted, grade: &Grade) -> Option<Doubt> {
    if grade.result.cases.iter().all(|case| case.name != model::STUDENT_CASES_CHECK) {
        return None;
    }
    let earns = |result: &SubmissionResult| {
        let parts = result.parts.iter().filter(|it| !it.manual).collect();
        code_and_cases(result, parts).map(|half| {
            half.iter().any(|it| it.score + it.pending > 0.0 || it.override_reason.is_some())
        })
    };
    let (author, ours) = (&counted.author()?.counted, earns(&grade.result));
    let mut others =
        counted.own_attempts().filter(|it| it.has_code() && it.member.id != author.member.id);
    let (other, half) = others.find_map(|other| {
        let theirs = earns(&score::unmarked(counted.chooser.scorer.rubric, &other.record));
        let lacked = (0..2).find(|&half| theirs[half] && !ours[half] && ours[1 - half])?;
        Some((other, ["code", "cases"][lacked]))
    })?;
    let message = format!(
        "the work of {} counts, but only that of {} earns points for its {half}. Put the files together and {}, or accept the grade",
        author.member.id,
        other.member.id,
        next_step(author.attempt)
    );
    Some(Doubt::new(HoldKind::Files, message).about(&other.work.version))
}

/// Those of `parts` that score the student's code, and those that score their own cases.
fn code_and_cases<'a>(
    result: &SubmissionResult,
    parts: Vec<&'a PartResult>,
) -> [Vec<&'a PartResult>; 2] {
    let scores_cases = |part: &PartResult| {
        result.cases.iter().any(|it| it.part == part.name && it.name == model::STUDENT_CASES_CHECK)
    };
    let (cases, code) = parts.into_iter().partition(|part| scores_cases(part));
    [code, cases]
}
