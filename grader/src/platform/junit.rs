//! JUnit XML: a test suite for each student, with the score among its properties.

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::model::{CaseResult, Results, Verdict};
use crate::report::without_hidden;
use crate::text::{one_line, points};

pub fn document(results: &Results) -> Result<Vec<u8>> {
    let mut report = Report::new(text(&results.assignment));
    for result in results.submissions.iter().map(without_hidden) {
        let mut suite = TestSuite::new(text(&result.id));
        let before =
            result.late_penalty.as_ref().map(|late| ("score_before_penalty", late.score_before));
        let figures =
            [("score", result.score), ("pending", result.pending), ("max_score", result.max_score)];
        for (name, value) in figures.into_iter().chain(before) {
            suite.add_property((name, points(value).as_str()));
        }
        suite.add_test_cases(result.cases.iter().map(test));
        report.add_test_suite(suite);
    }
    Ok(report.to_string()?.into())
}

fn test(case: &CaseResult) -> TestCase {
    let mut status = match case.verdict {
        Verdict::Accepted => TestCaseStatus::success(),
        _ if case.costs_points() => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Verdict::NotRun => TestCaseStatus::non_success(NonSuccessKind::Error),
        _ => TestCaseStatus::skipped(),
    };
    status.set_message(text(&case.outcome()));
    let mut test = TestCase::new(text(&case.name), status);
    test.set_classname(text(&case.part));
    test
}

/// XML cannot hold these two characters in any form.
fn text(text: &str) -> String {
    one_line(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
