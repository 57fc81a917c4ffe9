//! Doubts that show only when the class's results are compared.

use std::collections::{BTreeMap, HashSet};

use super::Doubt;
use crate::Results;
use crate::report::behaviour;
use model::text::{list, points};
use model::{GradingNotice, HoldKind, Notice, Record, SubmissionResult, Verdict};

/// Fewer programs than this say nothing about a case that they all fail.
const FEWEST_PROGRAMS: usize = 3;

/// `programs` has a hash of the code of each student who has some. `is_proven` says that a right
/// program has passed every case on this machine.
pub fn suspect_cases(
    results: &Results,
    programs: &BTreeMap<&str, &str>,
    is_proven: bool,
) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    let failing = |cases: &[(&str, &str)]| {
        let students = results.submissions.iter().filter(|result| {
            programs.contains_key(result.id.as_str()) && loses_points(result, cases)
        });
        Vec::from_iter(students.map(|result| result.id.clone()))
    };
    let mut unpassed = if is_proven { Vec::new() } else { unpassed_cases(results) };
    for (case, sentence) in behaviour::suspect_cases(results) {
        unpassed.retain(|other| *other != case);
        let message = format!("{sentence}. Correct or void the case, or accept it as it is");
        doubts.push(Doubt::new(HoldKind::Suite, message).about(&case).of(&failing(&[case])));
    }
    let students = failing(&unpassed);
    let different: HashSet<_> = students.iter().map(|id| programs[id.as_str()]).collect();
    if different.len() >= FEWEST_PROGRAMS {
        let message = format!(
            "no program passes {}, and the suite has no reference to show that one can. Give it \
             one, correct or void the cases, or accept them as they are",
            list(unpassed.iter().map(|(part, name)| format!("{part}/{name}")), 3)
        );
        // A case that was accepted stays so, whichever of the two signs points to it.
        let doubt = |case| Doubt::new(HoldKind::Suite, &message).about(case).of(&failing(&[*case]));
        doubts.extend(unpassed.iter().map(doubt));
    }
    doubts.retain(|doubt| !doubt.students.is_empty());
    doubts.into_iter().map(Doubt::shared).collect()
}

/// A doubt for each wrong example that neither the suite's cases nor any student's catch. It may be
/// no wrong program at all, and then full marks are out of reach.
pub fn uncaught_examples(results: &Results, records: &BTreeMap<&str, &Record>) -> Vec<Doubt> {
    let (mut missing, mut caught) = (BTreeMap::<_, Vec<String>>::new(), HashSet::new());
    for result in &results.submissions {
        for case in records.get(result.id.as_str()).iter().flat_map(|record| &record.cases) {
            for notice in &case.notices {
                let Notice::Grading(GradingNotice::UnprovenExample { name, is_caught }) = notice
                else {
                    continue;
                };
                if *is_caught {
                    caught.insert(name);
                } else if loses_points(result, &[(&case.part, &case.name)]) {
                    missing.entry(name).or_default().push(result.id.clone());
                }
            }
        }
    }
    missing.retain(|name, _| !caught.contains(name));
    let doubt = |(name, students): (&String, Vec<String>)| {
        let message = format!(
            "no case catches the wrong example {name}, of the suite's or of any student's, so its points may be out \
             of reach. Add a case that catches it, remove the example, or accept it as it is"
        );
        Doubt::new(HoldKind::Suite, message).about(name).of(&students).shared()
    };
    missing.into_iter().map(doubt).collect()
}

/// Whether one of these cases, each a part and a name, costs the student points.
fn loses_points(result: &SubmissionResult, cases: &[(&str, &str)]) -> bool {
    let failed = result.cases.iter().filter(|case| case.costs_points());
    let mut failed = failed.filter(|case| cases.contains(&(&case.part, &case.name)));
    let is_overridden = |name: &str| {
        result.parts.iter().any(|part| part.name == name && part.override_reason.is_some())
    };
    failed.any(|case| !is_overridden(&case.part))
}

/// A doubt for each student who is out of fewer points than the others, because a part was skipped.
pub fn skipped_parts(results: &Results) -> Vec<Doubt> {
    let most = results.max_score();
    let mut doubts = Vec::new();
    for result in results
        .submissions
        .iter()
        .filter(|result| 0.0 < result.max_score && result.max_score < most)
    {
        let skipped =
            result.parts.iter().filter(|it| it.skipped && !it.bonus && it.max_score > 0.0);
        let names: Vec<_> =
            skipped.filter(|it| it.override_reason.is_none()).map(|it| &it.name).collect();
        let message = format!(
            "the work skips {}, which others did, and an upload is out of {}. Override what is \
             skipped, or accept 0 for it",
            list(&names, 3),
            points(most)
        );
        let doubt =
            Doubt::new(HoldKind::Files, message).about(&(&result.id, &result.version, &names));
        doubts.extend((!names.is_empty()).then(|| doubt.of(std::slice::from_ref(&result.id))));
    }
    doubts
}

/// The part and the name of each case that costs points, and that nobody passes.
fn unpassed_cases(results: &Results) -> Vec<(&str, &str)> {
    let mut is_unpassed = BTreeMap::new();
    for case in results.submissions.iter().flat_map(|result| &result.cases) {
        let key = (case.part.as_str(), case.name.as_str());
        if case.verdict == Verdict::Accepted {
            is_unpassed.insert(key, false);
        // Few students may try a bonus.
        } else if case.costs_points() && !case.bonus {
            is_unpassed.entry(key).or_insert(true);
        }
    }
    is_unpassed.into_iter().filter(|it| it.1).map(|(case, _)| case).collect()
}
