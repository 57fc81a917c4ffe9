//! What students' programs have in common: the inputs that they fail, and the answers that they give.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::model::{CaseResult, Explanation, Results, SubmissionResult, Verdict};
use crate::text::count;

/// Fewer programs than this do not outvote a golden file.
const FEWEST_VOTES: usize = 3;
/// A program is otherwise right if it passes at least this share of the other cases.
const OTHERWISE_RIGHT_PERCENT: usize = 75;

/// What to do about a suspect case.
pub const SUSPECT_ADVICE: &str =
    "The reference or the case is the suspect. Check it before you export.";

/// Students whose smallest failing input is the same, and whose mistake has no name.
pub struct FailureGroup<'a> {
    /// The first student's.
    pub found: &'a Explanation,
    pub students: Vec<&'a SubmissionResult>,
    /// Each way of failing, the commonest first.
    pub ways: Vec<(String, Vec<&'a SubmissionResult>)>,
}

/// The groups, the largest first. Every hunt tries the same inputs in the same order, so programs
/// that behave alike end at the same one.
pub fn failure_groups(results: &Results) -> Vec<FailureGroup<'_>> {
    let mut by_input: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for result in &results.submissions {
        if let Some(found) = &result.explanation
            && found.mistake.is_none()
            && found.is_short()
        {
            let key = (found.input.len(), &found.input, &found.args);
            by_input.entry(key).or_default().push((found, result));
        }
    }
    let mut groups = Vec::new();
    for members in by_input.into_values() {
        let mut ways: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &(found, result) in &members {
            ways.entry(found.outcome()).or_default().push(result);
        }
        let mut ways = Vec::from_iter(ways);
        ways.sort_by_key(|(_, students)| Reverse(students.len()));
        let students = members.iter().map(|&(_, result)| result).collect();
        groups.push(FailureGroup { found: members[0].0, students, ways });
    }
    groups.sort_by_key(|group| Reverse(group.students.len()));
    groups
}

/// A sentence for each case on which most otherwise right programs give the same other answer.
pub fn suspect_cases(results: &Results) -> Vec<String> {
    let mut by_case: BTreeMap<_, Vec<&CaseResult>> = BTreeMap::new();
    for result in &results.submissions {
        // Few students may try a bonus.
        let cases: Vec<_> = result.cases.iter().filter(|it| is_scored(it) && !it.bonus).collect();
        let passed = cases.iter().filter(|case| case.verdict == Verdict::Accepted).count();
        for case in &cases {
            let others_passed = passed - usize::from(case.verdict == Verdict::Accepted);
            let others = cases.len() - 1;
            if others_passed > 0 && (others_passed + 1) * 100 > others * OTHERWISE_RIGHT_PERCENT {
                by_case.entry((&case.part, &case.name)).or_default().push(case);
            }
        }
    }
    let mut sentences = Vec::new();
    for ((part, name), voters) in by_case {
        let mut by_answer: BTreeMap<_, Vec<&CaseResult>> = BTreeMap::new();
        for case in &voters {
            // A case with no diff, such as a unit test, has no golden file.
            if case.verdict == Verdict::WrongAnswer && !case.diff.is_empty() {
                by_answer.entry(answer(case)).or_default().push(case);
            }
        }
        let agreeing = by_answer.into_values().max_by_key(Vec::len).unwrap_or_default();
        if agreeing.len() >= FEWEST_VOTES && 2 * agreeing.len() > voters.len() {
            sentences.push(format!(
                "{part}/{name}: {} of {} agree with each other, and not with the golden file: {}",
                agreeing.len(),
                count(voters.len(), "otherwise right program"),
                agreeing[0].message
            ));
        }
    }
    sentences
}

fn is_scored(case: &CaseResult) -> bool {
    let was_judged = case.verdict == Verdict::Accepted || case.verdict.is_failure();
    was_judged && !case.advisory && case.voided.is_none()
}

/// The words that a program printed where it first differs from the golden file.
fn answer(case: &CaseResult) -> Vec<&str> {
    let added = case.diff.lines().filter_map(|line| line.strip_prefix('+'));
    added.flat_map(str::split_whitespace).collect()
}
