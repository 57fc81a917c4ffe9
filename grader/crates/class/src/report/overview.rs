//! What the TA should know about a class. The terminal, the index page and the table share it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use crate::Results;
use model::text::{count, list, points};
use model::{CaseResult, PartResult, PendingReason, SubmissionResult, Verdict};

/// "Nearly the whole class" is at least this share of it, and at least this many submissions.
const NEARLY_ALL_PERCENT: usize = 80;
const NEARLY_ALL_AT_LEAST: usize = 3;

/// A sum of points may be off by this much.
const FLOAT_ERROR: f64 = 1e-9;

/// What to do when nearly the whole class fails in the same way.
pub const SHARED_FAILURE_ADVICE: &str =
    "The suite or this machine may be at fault. Test a right program before you export.";

/// Something that needs a look, with the students whom it affects.
pub struct Concern<'a> {
    pub cause: String,
    pub students: Vec<&'a SubmissionResult>,
}

/// What to call each student: their name, or their id if it is not known. Namesakes get both.
#[derive(Default)]
pub struct Names<'a>(HashMap<&'a str, String>);

impl<'a> Names<'a> {
    pub fn new(results: &'a Results) -> Names<'a> {
        let graded = results.submissions.iter().map(|it| (it.id.as_str(), &it.student.name));
        let others = results.absentees.iter().map(|it| (it.id.as_str(), &it.student.name));
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for (id, name) in graded.chain(others).filter(|(_, name)| !name.is_empty()) {
            by_name.entry(name).or_default().push(id);
        }
        let mut names = HashMap::new();
        for (name, ids) in by_name {
            for &id in &ids {
                let shown = if ids.len() == 1 { name.clone() } else { format!("{name} ({id})") };
                names.insert(id, shown);
            }
        }
        Names(names)
    }

    pub fn of<'b>(&'b self, id: &'b str) -> &'b str {
        self.0.get(id).map_or(id, String::as_str)
    }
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
        // Few students may try a bonus, and partial credit shows that a case can be earned.
        if case.costs_points() && !case.bonus && case.credit == 0.0 {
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

/// The flags, and the failed builds that no flag explains. The commonest is first.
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
    concerns.sort_by_key(|concern| Reverse(concern.students.len()));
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
    group_by_cause(results, |result| Vec::from_iter(lateness(result)))
}

/// How late a student is, if they are.
pub fn lateness(result: &SubmissionResult) -> Option<String> {
    match &result.late_penalty {
        Some(late) if !late.accepted => Some("late, which is not accepted".to_owned()),
        Some(late) => Some(format!("{} late", late.length())),
        None if result.slip_days > 0 => {
            Some(format!("used {}", count(result.slip_days as usize, "slip day")))
        }
        None => result.late.then(|| "late, with no penalty".to_owned()),
    }
}

/// Each reason to get no grade, with the ids of the students whom it applies to.
pub fn absent(results: &Results) -> Vec<(&'static str, Vec<&str>)> {
    let mut groups = Vec::new();
    for has_left in [false, true] {
        let students = results.absentees.iter().filter(|it| it.has_left == has_left);
        groups.push((absence(has_left), Vec::from_iter(students.map(|it| it.id.as_str()))));
    }
    groups.retain(|(_, ids)| !ids.is_empty());
    groups
}

/// Why a student gets no grade.
pub fn absence(has_left: bool) -> &'static str {
    if has_left {
        "left the roster or the class, and will get no grade"
    } else {
        "handed in nothing"
    }
}

/// A line about the files that have no student.
pub fn strays(results: &Results, max_names: usize) -> Option<String> {
    let files = &results.strays;
    (!files.is_empty()).then(|| format!("files in no submission: {}", list(files, max_names)))
}

/// The class's mean score out of the assignment's maximum, such as "mean 15.5 of 20".
pub fn average(results: &Results) -> String {
    let (class, max_score) = (&results.submissions, results.max_score());
    let mean = |of: fn(&SubmissionResult) -> f64| {
        rounded_mean(class.iter().map(of).sum::<f64>() / class.len().max(1) as f64, max_score)
    };
    let mut text = format!("mean {} of {}", mean(|it| it.score), points(max_score));
    if class.iter().any(|result| result.pending > 0.0) {
        text +=
            &format!(" so far, and up to {} with pending points", mean(|it| it.score + it.pending));
    }
    let out_of_less = class.iter().filter(|result| result.max_score < max_score).count();
    if out_of_less > 0 {
        text += &format!("; the maximum is lower for {out_of_less}");
    }
    text
}

/// The students who lost points for any reason, the lowest score first. Pending points are not lost.
pub fn lowest_scores(results: &Results) -> Vec<&SubmissionResult> {
    let mut losers = Vec::from_iter(
        results
            .submissions
            .iter()
            .filter(|result| taken_off(result) > 0.0 || result.parts.iter().any(has_lost_points)),
    );
    losers.sort_by(|one, other| one.score.total_cmp(&other.score));
    losers
}

/// What the deductions and the late penalty cost.
pub fn taken_off(result: &SubmissionResult) -> f64 {
    let late = result.late_penalty.iter().map(|late| late.points);
    result.deductions.iter().map(|it| it.points).chain(late).sum()
}

/// Whether some of a part's points can no longer be earned. A bonus has none to lose.
pub fn has_lost_points(part: &PartResult) -> bool {
    let counts = !(part.bonus || part.advisory || part.skipped);
    counts && part.score + part.pending < part.max_score - FLOAT_ERROR
}

/// The cases that cost a student points. A bonus is left out, since few students may try it.
pub fn failed_cases(result: &SubmissionResult) -> impl Iterator<Item = &CaseResult> {
    // A marker may have given the points back.
    let is_lost = |name: &String| {
        result
            .parts
            .iter()
            .all(|it| it.name != *name || it.override_reason.is_none() || has_lost_points(it))
    };
    result
        .cases
        .iter()
        .filter(move |case| case.costs_points() && !case.bonus && is_lost(&case.part))
}

/// Each reason that a student lost points, in a few words.
pub fn losses(result: &SubmissionResult) -> Vec<String> {
    let mut reasons = Vec::new();
    if let Some((late, words)) = result.late_penalty.as_ref().zip(lateness(result)) {
        reasons.extend((late.points > 0.0).then(|| format!("{words} (-{})", points(late.points))));
    }
    for deduction in &result.deductions {
        reasons.push(format!("{} (-{})", deduction.name, points(deduction.points)));
    }
    let failed = Vec::from_iter(failed_cases(result));
    for (verdict, cases) in by_frequency(failed.iter().map(|case| (case.verdict.to_string(), ()))) {
        reasons.push(format!("{verdict} in {}", count(cases.len(), "case")));
    }
    for part in result.parts.iter().filter(|part| has_lost_points(part)) {
        if part.override_reason.is_some() || failed.iter().all(|case| case.part != part.name) {
            let lost = part.max_score - part.score - part.pending;
            reasons.push(format!("{} (-{})", part.name, points(lost)));
        }
    }
    reasons
}

/// Each key with its values, the commonest key first.
pub fn by_frequency<T>(pairs: impl Iterator<Item = (String, T)>) -> Vec<(String, Vec<T>)> {
    let mut by_key: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (key, value) in pairs {
        by_key.entry(key).or_default().push(value);
    }
    let mut groups = Vec::from_iter(by_key);
    groups.sort_by_key(|(_, values)| Reverse(values.len()));
    groups
}

/// The students who passed no case, unless that is already a concern.
pub fn passing_nothing(results: &Results) -> Option<Concern<'_>> {
    let mut students = Vec::from_iter(&results.submissions);
    students.retain(|result| result.cases.iter().any(CaseResult::costs_points));
    students.retain(|result| {
        let mut scored = result.cases.iter().filter(|case| !case.advisory);
        scored.all(|case| case.verdict != Verdict::Accepted) && !has_unflagged_build_failure(result)
    });
    let cause = "the program passes no case".to_owned();
    if students.is_empty() { None } else { Some(Concern { cause, students }) }
}

/// As exact as a score, and never rounded up to full points.
fn rounded_mean(mean: f64, max_score: f64) -> String {
    let is_below_full = mean < max_score - FLOAT_ERROR;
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
