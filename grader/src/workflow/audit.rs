//! Tests the tests: runs a suite on its examples, and compares what they get with what they should.

use rayon::prelude::*;

use crate::explain::{self, Hunt};
use crate::grade::{Attempt, Grader};
use crate::model::{
    Audit, AuditOutcome, Audited, CaseResult, Example, Expectation, PendingReason, Progress,
    Record, SubmissionResult,
};
use crate::problem::Scope;
use crate::text::list;
use crate::{intake, score};

/// A right program that uses this share of a limit may pass it on a slower machine.
const NEAR_A_LIMIT: f64 = 0.5;

pub fn audit(grader: &Grader, examples: &[Example], hunts: bool, progress: &dyn Progress) -> Audit {
    progress.begin("auditing", examples.len());
    let each = examples.iter().enumerate().par_bridge().map(|(index, example)| {
        let submission =
            intake::from_files(&example.name, example.files.clone(), &grader.suite.build);
        let attempt = Attempt::new(grader, &submission);
        let mut record = grader.grade(&attempt, None);
        if hunts {
            let scope = if example.expect == Expectation::Advisory {
                Scope::Advisory
            } else {
                Scope::Scored
            };
            record.explanation =
                Hunt { scope, ..Hunt::default() }.everywhere(&attempt).ok().flatten();
        }
        let result = score::unmarked(&grader.suite, &record);
        let (about, mut finding) = (example.about.clone(), compare(example, &result));
        if hunts && finding == AuditOutcome::AsDeclared {
            finding =
                compare_hunt(example, &result, explain::is_worthwhile(&grader.suite, &record));
        }
        progress.advance();
        (
            index,
            strain(example, &record),
            Audited { about, expect: example.expect, result, finding },
        )
    });
    let mut audited: Vec<_> = each.collect();
    progress.end();
    audited.sort_by_key(|&(index, ..)| index);
    let mut warnings: Vec<_> =
        audited.iter().filter_map(|(_, warning, _)| warning.clone()).collect();
    for (kind, expect) in [("right", Expectation::Right), ("wrong", Expectation::Wrong)] {
        if examples.iter().all(|example| example.expect != expect) {
            warnings.push(format!("no example is {kind}, so the audit shows little"));
        }
    }
    let examples = audited.into_iter().map(|(.., audited)| audited).collect();
    Audit { faults: faults(grader), warnings, examples }
}

fn faults(grader: &Grader) -> Vec<String> {
    let faults = grader.tasks().filter_map(|(part, task)| {
        let fault = match grader.standard(task)? {
            Err(hold) => hold.message,
            Ok(standard) => {
                let objection =
                    standard.problem.as_ref().filter(|_| !part.advisory)?.objection()?;
                format!(
                    "{}: it is scored, but the handout does not allow it: {objection}",
                    task.name
                )
            }
        };
        Some(format!("{}/{fault}", part.name))
    });
    faults.collect()
}

fn strain(example: &Example, record: &Record) -> Option<String> {
    let scored = record.cases.iter().filter(|case| !case.result.advisory);
    let worst = scored.max_by(|a, b| a.strain.total_cmp(&b.strain))?;
    (example.expect == Expectation::Right && worst.strain > NEAR_A_LIMIT).then(|| {
        let (name, case, percent) = (&example.name, &worst.result.name, worst.strain * 100.0);
        format!("{name} is right, and uses {percent:.0}% of a limit on {case}")
    })
}

fn compare(example: &Example, result: &SubmissionResult) -> AuditOutcome {
    let failed = || result.cases.iter().filter(|case| case.verdict.is_failure());
    let lost = failed().find(|case| case.costs_points());
    let held = result.cases.iter().find(|case| case.reason.is_some());
    let say = |case: &CaseResult| format!("{}/{}: {}", case.part, case.name, case.outcome());
    let difference = match (example.expect, lost, held) {
        (Expectation::Right | Expectation::Advisory, Some(case), _) => {
            format!("it should get everything, but fails {}", say(case))
        }
        (.., Some(case)) if case.reason != Some(PendingReason::Manual) => {
            return AuditOutcome::Undecided(case.message.clone());
        }
        (Expectation::Right | Expectation::Advisory, _, Some(case)) => {
            format!("it should get everything, but is left to a person on {}", say(case))
        }
        (Expectation::Advisory, ..) if failed().next().is_none() => {
            "it should fail an advisory case, but fails none".to_owned()
        }
        (Expectation::Wrong, None, _) => "it is wrong, but no scored case catches it".to_owned(),
        _ => return compare_parts(example, result),
    };
    AuditOutcome::Differs(difference)
}

fn compare_parts(example: &Example, result: &SubmissionResult) -> AuditOutcome {
    let losing =
        result.parts.iter().filter(|part| result.cases_of(part).any(CaseResult::costs_points));
    let losing: Vec<_> = losing.map(|part| &part.name).collect();
    match &example.loses {
        Some(loses)
            if loses.len() != losing.len() || !losing.iter().all(|part| loses.contains(part)) =>
        {
            AuditOutcome::Differs(format!(
                "it should lose points in {}, but does in {}",
                list(loses, 9),
                list(losing, 9)
            ))
        }
        _ => AuditOutcome::AsDeclared,
    }
}

fn compare_hunt(example: &Example, result: &SubmissionResult, can_be_found: bool) -> AuditOutcome {
    let named = result.explanation.as_ref().and_then(|found| Some(&found.mistake.as_ref()?.name));
    AuditOutcome::Differs(match (&result.explanation, named) {
        (Some(found), _) if example.expect == Expectation::Right => {
            format!("it should be right, but fails on a {}: {}", found.about, found.outcome())
        }
        (None, _) if can_be_found => "it fails a case, but the hunt finds nothing".to_owned(),
        _ if named == example.mistake.as_ref() => return AuditOutcome::AsDeclared,
        _ => {
            let [named, declared] =
                [named, example.mistake.as_ref()].map(|name| name.map_or("none", String::as_str));
            format!("its mistake should be named as {declared}, but is named as {named}")
        }
    })
}
