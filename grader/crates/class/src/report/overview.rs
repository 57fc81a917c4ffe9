//! What the TA should know about a class. The terminal, the index page and the table share it.

use std::collections::BTreeMap;

use crate::Results;
use model::text::{count, list, points};
use model::{CaseResult, PartResult, PendingReason, SubmissionResult, Verdict};

/// "Nearly the whole class" is at least this share of it, and at least this many submissions.
const NEARLY_ALL_PERCENT: usize = 80;
const NEARLY_ALL_AT_LEAST: usize = 3;

/// What to do when nearly the whole class fails in the same way.
pub const SHARED_FAILURE_ADVICE: &str =
    "The suite or this machine may be at fault. Test a right program before you export.";

/// Something that needs a look, with the students whom it affects.
pub struct Concern<'a> {
    pub cause: String,
    pub students: Vec<&'a SubmissionResult>,
}

/// The parts of the rubric, which are the same for every student.
pub fn rubric_parts(results: &Results) -> &[PartResult] {
    match results.submissions.first() {
        Some(first) => &first.parts,
        None => &[],
    }
}

/// A sentence for each verdict that nearly the whole class gets on the same cases.
pub fn shared_failures(results: &Results) -> Vec<String> {
    let class_size = results.submissions.len();
    let mut by_case: BTreeMap<_, Vec<&CaseResult>> = BTreeMap::new();
    for case in results.submissions.iter().flat_map(|result| &result.cases) {
        // Few students may try a bonus.
        if case.costs_points() && !case.bonus {
            let key = (case.verdict.to_string(), &case.part, &case.name);
            by_case.entry(key).or_default().push(case);
        }
    }
    let mut by_verdict: BTreeMap<String, Vec<Vec<&CaseResult>>> = BTreeMap::new();
    for ((verdict, _, _), failures) in by_case {
        let failed = failures.len();
        if failed >= NEARLY_ALL_AT_LEAST && failed * 100 >= class_size * NEARLY_ALL_PERCENT {
            by_verdict.entry(verdict).or_default().push(failures);
        }
    }
    by_verdict.values().map(|cases| describe_shared_failure(cases, class_size)).collect()
}

/// `cases` holds, for each case, the results of the students who failed it.
fn describe_shared_failure(cases: &[Vec<&CaseResult>], class_size: usize) -> String {
    let fewest = cases.iter().map(Vec::len).min().unwrap_or_default();
    let first = cases[0][0];
    let has_one_message = cases.iter().flatten().all(|case| case.message == first.message);
    let how = if has_one_message { first.outcome() } else { first.verdict.to_string() };
    let names = list(cases.iter().map(|failures| &failures[0].name), 3);
    format!("{fewest} of {class_size} fail {} ({names}): {how}", count(cases.len(), "case"))
}

/// Points that are pending because a tool is missing, or because of a fault of ours.
pub fn ungraded(results: &Results) -> Vec<Concern<'_>> {
    group_by_cause(results, why_ungraded)
}

/// Each hold's message, with the students whose grades it holds.
pub fn held(results: &Results) -> Vec<Concern<'_>> {
    group_by_cause(results, |result| result.holds.iter().map(|hold| hold.message.clone()).collect())
}

/// The flags, and then the failed builds that no flag explains.
pub fn needing_a_look(results: &Results) -> Vec<Concern<'_>> {
    let mut concerns = group_by_cause(results, |result| {
        // A flag that holds the grade is listed with the holds.
        let is_held =
            |flag: &String| result.holds.iter().any(|hold| hold.message.starts_with(flag));
        result.flags.iter().filter(|flag| !is_held(flag)).cloned().collect()
    });
    // One small error can cost all of a student's points, and a marker may want to fix it.
    let students: Vec<_> =
        results.submissions.iter().filter(|result| has_unflagged_build_failure(result)).collect();
    if !students.is_empty() {
        concerns.push(Concern { cause: "the program does not build".to_owned(), students });
    }
    concerns
}

/// Lists each cause once, in alphabetical order, and each student once under it.
fn group_by_cause(
    results: &Results,
    causes_of: fn(&SubmissionResult) -> Vec<String>,
) -> Vec<Concern<'_>> {
    let mut groups: BTreeMap<String, Vec<&SubmissionResult>> = BTreeMap::new();
    for result in &results.submissions {
        let mut causes = causes_of(result);
        causes.sort();
        causes.dedup();
        for cause in causes {
            groups.entry(cause).or_default().push(result);
        }
    }
    groups.into_iter().map(|(cause, students)| Concern { cause, students }).collect()
}

fn why_ungraded(result: &SubmissionResult) -> Vec<String> {
    let mut causes = Vec::new();
    for case in &result.cases {
        if let Some(reason) = case.reason
            && reason != PendingReason::Manual
            && result.waits_for(reason)
        {
            causes.push(case.message.clone());
        }
    }
    causes
}

/// Whether a failed build cost more than half of the cases, and no flag says why.
fn has_unflagged_build_failure(result: &SubmissionResult) -> bool {
    let unbuilt = result.cases.iter().filter(|case| case.verdict == Verdict::BuildFailed).count();
    2 * unbuilt > result.cases.len() && result.flags.is_empty()
}

/// The late students, by how late they are and what that cost.
pub fn late(results: &Results) -> Vec<Concern<'_>> {
    group_by_cause(results, |result| match &result.late_penalty {
        Some(late) if !late.accepted => vec!["late, which is not accepted".to_owned()],
        Some(late) => vec![format!("{} late", count(late.days as usize, "day"))],
        None if result.late => vec!["late, with no penalty".to_owned()],
        None => Vec::new(),
    })
}

/// Lines about the students who have no submission, and the files that have no student.
pub fn unmatched(results: &Results, max_names: usize) -> Vec<String> {
    let mut lines = Vec::new();
    if !results.missing.is_empty() {
        lines.push(format!("handed in nothing: {}", list(&results.missing, max_names)));
    }
    if !results.dropped.is_empty() {
        lines.push(format!(
            "left the roster or the class, and get no grade: {}",
            list(&results.dropped, max_names)
        ));
    }
    if !results.strays.is_empty() {
        lines.push(format!("files in no submission: {}", list(&results.strays, max_names)));
    }
    lines
}

/// The class's mean score, such as "mean 15.5 of 20". Pending points are left out of both numbers.
pub fn average(results: &Results) -> String {
    let size = results.submissions.len().max(1) as f64;
    let mean = results.submissions.iter().map(|result| result.score).sum::<f64>() / size;
    let pending = results.submissions.iter().map(|result| result.pending).sum::<f64>() / size;
    let pending = (pending * 100.0).round() / 100.0;
    let decided = (results.max_score() - pending).max(0.0);
    let mut text = format!("mean {} of {}", rounded_mean(mean, decided), points(decided));
    if pending > 0.0 {
        text += &format!(", and {} more pending", points(pending));
    }
    text
}

/// The students whom a case cost points, the lowest score first.
pub fn lowest_scores(results: &Results) -> Vec<&SubmissionResult> {
    let mut losers: Vec<_> = results.submissions.iter().collect();
    losers.retain(|result| result.cases.iter().any(CaseResult::costs_points));
    losers
        .sort_by(|one, other| (one.score + one.pending).total_cmp(&(other.score + other.pending)));
    losers
}

/// The students who passed no case, unless that is already a concern.
pub fn passing_nothing(results: &Results) -> Option<Concern<'_>> {
    let mut students = lowest_scores(results);
    students.retain(|result| {
        let mut scored = result.cases.iter().filter(|case| !case.advisory);
        scored.all(|case| case.verdict != Verdict::Accepted) && !has_unflagged_build_failure(result)
    });
    let cause = "the program passes no case".to_owned();
    if students.is_empty() { None } else { Some(Concern { cause, students }) }
}

/// As exact as a score, and never rounded up to full points.
fn rounded_mean(mean: f64, max_score: f64) -> String {
    // The margin is for the floating-point error of the sum.
    let is_below_full = mean < max_score - 1e-9;
    let shown = if is_below_full { mean.min(max_score - 0.01).max(0.0) } else { mean };
    let text = format!("{shown:.2}");
    text.strip_suffix('0').unwrap_or(&text).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mean_is_full_only_when_every_score_is() {
        let means = [0.99, 0.9999, 1.0, 0.5, 0.0].map(|mean| rounded_mean(mean, 1.0));
        assert_eq!(means, ["0.99", "0.99", "1.0", "0.5", "0.0"]);
    }
}
