//! What students' programs have in common: the inputs that they fail, and the answers that they give.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::overview::{self, by_frequency};
use crate::Results;
use model::text::{count, excerpt, quote};
use model::{CaseResult, Diagnosis, Explanation, SubmissionResult, Verdict};

/// Fewer programs than this do not outvote a golden file.
const FEWEST_VOTES: usize = 3;
/// A program is otherwise right if it passes at least this share of the other cases.
const OTHERWISE_RIGHT_PERCENT: usize = 75;

/// What to do about a suspect case.
pub const SUSPECT_ADVICE: &str =
    "The reference or the case is the suspect. Check it before you export.";

/// Every student who has one failure. A student is in a group for each failure that they have.
pub struct FailureGroup<'a> {
    pub kind: SharedFailure<'a>,
    pub students: Vec<&'a SubmissionResult>,
    /// Each way of failing, the commonest first.
    pub ways: Vec<(String, Vec<&'a SubmissionResult>)>,
    /// How many more cases exactly these students fail.
    pub more_cases: usize,
}

impl FailureGroup<'_> {
    /// A few words, such as the mistake's name.
    pub fn title(&self) -> String {
        let more = match self.more_cases {
            0 => String::new(),
            cases => format!(" and {}", count(cases, "more case")),
        };
        match self.kind {
            SharedFailure::Mistake(mistake, _) => mistake.name.clone(),
            SharedFailure::Input(found) if found.input.is_empty() && !found.args.is_empty() => {
                format!("fails with the arguments {}", quote(&found.args.join(" ")))
            }
            SharedFailure::Input(found) if found.input.is_empty() => {
                "fails with no input".to_owned()
            }
            SharedFailure::Input(found) => format!("fails on {}", quote(&found.input)),
            SharedFailure::Case(case) if case.name == case.part => format!("{}{more}", case.part),
            SharedFailure::Case(case) => format!("{}/{}{more}", case.part, case.name),
        }
    }
}

/// What the students in a group share. It is taken from the first of them.
#[derive(Clone, Copy)]
pub enum SharedFailure<'a> {
    Mistake(&'a Diagnosis, &'a Explanation),
    /// Every hunt tries the same inputs in the same order, so like programs end at the same one.
    Input(&'a Explanation),
    /// A case that cost points.
    Case(&'a CaseResult),
}

impl<'a> SharedFailure<'a> {
    /// The one that says most about a student's program.
    fn first_of(result: &'a SubmissionResult) -> Option<SharedFailure<'a>> {
        if let Some(found) = result.named_explanation() {
            return Some(SharedFailure::Mistake(found.mistake.as_ref()?, found));
        }
        match result.explanation.as_ref().filter(|found| found.is_short()) {
            Some(found) => Some(SharedFailure::Input(found)),
            None => result.cases.iter().find(|case| case.costs_points()).map(SharedFailure::Case),
        }
    }

    fn key(self) -> (usize, String) {
        match self {
            SharedFailure::Mistake(mistake, _) => (0, mistake.name.clone()),
            SharedFailure::Input(it) => {
                (1 + it.input.len(), format!("{:?}", (&it.input, &it.args)))
            }
            SharedFailure::Case(it) => (usize::MAX, format!("{}/{}", it.part, it.name)),
        }
    }

    fn way(self) -> String {
        match self {
            SharedFailure::Mistake(..) => String::new(),
            SharedFailure::Input(found) => found.outcome(),
            SharedFailure::Case(case) => case.outcome(),
        }
    }

    /// An input that shows it. It may be cut short, or empty.
    pub fn input(self) -> String {
        match self {
            SharedFailure::Mistake(_, found) | SharedFailure::Input(found) => {
                excerpt(&found.input, 24)
            }
            SharedFailure::Case(case) => case.input.clone(),
        }
    }

    /// The hunt's result that shows it.
    pub fn explanation(self) -> Option<&'a Explanation> {
        match self {
            SharedFailure::Mistake(_, found) | SharedFailure::Input(found) => Some(found),
            SharedFailure::Case(_) => None,
        }
    }
}

/// It is the same for students who could be given the same comment.
pub fn failure_key(result: &SubmissionResult) -> Option<String> {
    let failure = SharedFailure::first_of(result)?;
    Some(format!("{}\n{}", failure.key().1, failure.way()))
}

/// The cases that cost points, the commonest first. Cases that the same students fail are one entry.
pub fn failed_cases(results: &Results) -> Vec<FailureGroup<'_>> {
    let each_case =
        failure_groups(results, |it| overview::failed_cases(it).map(SharedFailure::Case).collect());
    let mut groups: Vec<FailureGroup> = Vec::new();
    let mut places = BTreeMap::new();
    for group in each_case {
        let ids = Vec::from_iter(group.students.iter().map(|&result| &result.id));
        let place = *places.entry(ids).or_insert(groups.len());
        match groups.get_mut(place) {
            Some(first) => first.more_cases += 1,
            None => groups.push(group),
        }
    }
    groups
}

/// The mistakes and the smallest failing inputs that the hunts found, the commonest first.
pub fn found_mistakes(results: &Results) -> Vec<FailureGroup<'_>> {
    let mut groups = failure_groups(results, |result| {
        let mut failures = Vec::new();
        for found in result.explanations() {
            failures.extend(found.mistakes().map(|it| SharedFailure::Mistake(it, found)));
            failures.extend(found.is_short().then_some(SharedFailure::Input(found)));
        }
        failures
    });
    // An input adds nothing if its mistake is named for everyone who fails on it.
    groups.retain(|group| {
        let SharedFailure::Input(shared) = group.kind else { return true };
        let mut all = group.students.iter().flat_map(|result| result.explanations());
        all.any(|it| it.mistake.is_none() && it.input == shared.input && it.args == shared.args)
    });
    groups
}

/// A group for each failure, the largest first.
fn failure_groups<'a>(
    results: &'a Results,
    failures_of: fn(&'a SubmissionResult) -> Vec<SharedFailure<'a>>,
) -> Vec<FailureGroup<'a>> {
    let mut by_key: BTreeMap<_, Vec<(SharedFailure, &SubmissionResult)>> = BTreeMap::new();
    for result in &results.submissions {
        for failure in failures_of(result) {
            let members = by_key.entry(failure.key()).or_default();
            if members.last().is_none_or(|(_, last)| last.id != result.id) {
                members.push((failure, result));
            }
        }
    }
    let mut groups = Vec::new();
    for members in by_key.into_values() {
        let ways = by_frequency(members.iter().map(|&(failure, result)| (failure.way(), result)));
        let students = members.iter().map(|&(_, result)| result).collect();
        groups.push(FailureGroup { kind: members[0].0, students, ways, more_cases: 0 });
    }
    groups.sort_by_key(|group| Reverse(group.students.len()));
    groups
}

/// Each case on which most otherwise right programs give the same other answer: its part and its
/// name, and a sentence.
pub fn suspect_cases(results: &Results) -> Vec<((&str, &str), String)> {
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
            let sentence = format!(
                "{part}/{name}: {} of {} agree with each other, and not with the golden file: {}",
                agreeing.len(),
                count(voters.len(), "otherwise right program"),
                agreeing[0].message
            );
            sentences.push(((part.as_str(), name.as_str()), sentence));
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
