//! JUnit XML: a test suite for each student, with the score among its properties.

use anyhow::Result;
use askama::Template;

use super::upload::{Format, FormatKind};
use crate::Results;
use crate::report::view::StudentView;
use model::text::{one_line, points};
use model::{CaseResult, Verdict};

/// It is for no one platform.
pub const FORMAT: Format = Format {
    name: "junit",
    help: "JUnit XML, with a test suite for each student",
    kind: FormatKind::Document,
    write: |request, _| document(request.results),
};

#[derive(Template)]
#[template(path = "junit.xml")]
struct Report {
    name: String,
    counts: Counts,
    suites: Vec<TestSuite>,
}

struct TestSuite {
    name: String,
    counts: Counts,
    /// Names with their values.
    properties: Vec<(&'static str, String)>,
    tests: Vec<TestCase>,
}

struct TestCase {
    name: String,
    class_name: String,
    status: Status,
    message: String,
}

#[derive(Clone, Copy)]
enum Status {
    Passed,
    Failure,
    Error,
    Skipped,
}

#[derive(Default)]
struct Counts {
    tests: usize,
    failures: usize,
    errors: usize,
    skipped: usize,
}

impl Counts {
    fn of<'a>(tests: impl IntoIterator<Item = &'a TestCase>) -> Counts {
        let mut counts = Counts::default();
        for test in tests {
            counts.tests += 1;
            match test.status {
                Status::Passed => {}
                Status::Failure => counts.failures += 1,
                Status::Error => counts.errors += 1,
                Status::Skipped => counts.skipped += 1,
            }
        }
        counts
    }
}

fn document(results: &Results) -> Result<Vec<u8>> {
    let mut suites = Vec::new();
    for result in &results.submissions {
        let mut suite = test_suite(&StudentView::new(result));
        // Most readers know a test only by its class and its name.
        for test in suite.tests.iter_mut().filter(|_| results.submissions.len() > 1) {
            test.class_name = format!("{}.{}", suite.name, test.class_name);
        }
        suites.push(suite);
    }
    let counts = Counts::of(suites.iter().flat_map(|suite| &suite.tests));
    let report = Report { name: xml_text(&results.assignment), counts, suites };
    Ok((report.render()? + "\n").into_bytes())
}

fn test_suite(view: &StudentView) -> TestSuite {
    let mut properties = vec![
        ("score", points(view.score)),
        ("pending", points(view.pending)),
        ("max_score", points(view.max_score)),
    ];
    if let Some(late) = &view.late_penalty {
        properties.push(("score_before_penalty", points(late.score_before)));
    }
    let tests: Vec<_> = view.cases.iter().map(test_case).collect();
    TestSuite { name: xml_text(&view.id), counts: Counts::of(&tests), properties, tests }
}

fn test_case(case: &CaseResult) -> TestCase {
    let status = match case.verdict {
        Verdict::Accepted => Status::Passed,
        Verdict::NotRun => Status::Error,
        _ if case.costs_points() => Status::Failure,
        _ => Status::Skipped,
    };
    TestCase {
        name: xml_text(&case.name),
        class_name: xml_text(&case.part),
        status,
        message: xml_text(&case.outcome()),
    }
}

/// Replaces the characters that XML cannot hold in any form. The template escapes markup.
fn xml_text(text: &str) -> String {
    one_line(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_verdict_is_counted_and_a_students_text_stays_text() {
        let results = json!({ "format": 1, "assignment": "sum", "submissions": [{
            "id": "<a>&\"\u{1b}\u{ffff}", "score": 1, "pending": 2, "max_score": 4, "notes": [],
            "late_penalty": { "days": 1, "points": 0.5, "score_before": 1.5, "accepted": true },
            "cases": [
                { "part": "P", "name": "a", "verdict": "accepted", "message": "" },
                { "part": "P", "name": "b", "verdict": "wrong_answer", "message": "\"/>\n" },
                { "part": "P", "name": "c", "verdict": "not_run", "message": "" },
                { "part": "P", "name": "d", "verdict": "crashed", "message": "", "advisory": true },
            ],
        }]});
        let xml = document(&serde_json::from_value(results).unwrap()).unwrap();
        let expected = r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="sum" tests="4" skipped="1" failures="1" errors="1">
    <testsuite name="&#60;a&#62;&#38;&#34;\x1b�" tests="4" skipped="1" errors="1" failures="1">
        <properties>
            <property name="score" value="1"/>
            <property name="pending" value="2"/>
            <property name="max_score" value="4"/>
            <property name="score_before_penalty" value="1.5"/>
        </properties>
        <testcase name="a" classname="P"/>
        <testcase name="b" classname="P">
            <failure message="wrong answer: &#34;/&#62;\n"/>
        </testcase>
        <testcase name="c" classname="P">
            <error message="not run"/>
        </testcase>
        <testcase name="d" classname="P">
            <skipped message="crashed"/>
        </testcase>
    </testsuite>
</testsuites>
"#;
        assert_eq!(String::from_utf8(xml).unwrap(), expected);
    }
}
