//! What the TA should know of a class, for the terminal and the page alike.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::model::{Diagnosis, PendingReason, Results, SubmissionResult, Verdict};
use crate::text::{list, points};

pub type Students<'a> = Vec<&'a SubmissionResult>;

/// Each cause once, with the students that it concerns.
fn grouped<'a>(
    results: &'a Results,
    causes: impl Fn(&SubmissionResult) -> Vec<String>,
) -> Vec<(String, Students<'a>)> {
    let mut groups: BTreeMap<_, Students> = BTreeMap::new();
    for result in &results.submissions {
        for cause in causes(result) {
            let students = groups.entry(cause).or_default();
            students
                .extend(students.last().is_none_or(|last| last.id != result.id).then_some(result));
        }
    }
    groups.into_iter().collect()
}

/// Points that wait for a tool, or for a fault of ours to be mended.
pub fn holds(results: &Results) -> Vec<(String, Students<'_>)> {
    grouped(results, |result| {
        let is_ours = |reason| reason != PendingReason::Manual && result.waits_for(reason);
        result
            .cases
            .iter()
            .filter(|case| case.reason.is_some_and(is_ours))
            .map(|case| case.message.clone())
            .collect()
    })
}

pub fn flags(results: &Results) -> Vec<(String, Students<'_>)> {
    grouped(results, |result| result.flags.clone())
}

/// One slip can cost all of a student's points, and a marker may want to mend it.
pub fn unbuilt(results: &Results) -> Vec<(String, Students<'_>)> {
    grouped(results, |result| {
        let unbuilt =
            result.cases.iter().filter(|case| case.verdict == Verdict::BuildFailed).count();
        let is_unexplained = 2 * unbuilt > result.cases.len() && result.flags.is_empty();
        Vec::from_iter(is_unexplained.then(|| "the program does not build".to_owned()))
    })
}

/// What belongs to no student's row.
pub fn loose_ends(results: &Results, most: usize) -> Vec<String> {
    let lists =
        [("handed in nothing", &results.missing), ("files in no submission", &results.strays)];
    let lists = lists.into_iter().filter(|(_, items)| !items.is_empty());
    lists.map(|(what, items)| format!("{what}: {}", list(items, most))).collect()
}

/// The commonest first.
pub fn mistakes(results: &Results) -> Vec<(&Diagnosis, Students<'_>)> {
    let mut groups: BTreeMap<&str, (_, Students)> = BTreeMap::new();
    for result in &results.submissions {
        if let Some(mistake) = result.explanation.as_ref().and_then(|found| found.mistake.as_ref())
        {
            groups.entry(&mistake.name).or_insert((mistake, Vec::new())).1.push(result);
        }
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|(_, students)| Reverse(students.len()));
    groups
}

pub fn average(results: &Results) -> String {
    let all = &results.submissions;
    let mean = all.iter().map(|result| result.score).sum::<f64>() / all.len().max(1) as f64;
    format!("mean {mean:.1} of {}", points(results.max_score()))
}
