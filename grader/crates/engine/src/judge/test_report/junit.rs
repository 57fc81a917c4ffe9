//! JUnit's XML, as pytest, JUnit 5, Catch2 and doctest write it.

use roxmltree::{Document, Node};

use super::{TestNames, TestResult, TestState};
use model::text::is_shallow_xml;

/// The files that can hold the report. JUnit 5 does not let a command choose the name.
pub const FILES: [&str; 3] = ["report.xml", "TEST-junit-jupiter.xml", "TEST-junit-vintage.xml"];

/// The results in one file. A damaged file has none.
pub fn read(xml: &str) -> Vec<TestResult> {
    if !is_shallow_xml(xml) {
        return Vec::new();
    }
    // A framework may copy the student's output into the report, with characters that XML forbids.
    let xml = xml.trim_start().replace(|c: char| c.is_control() && !c.is_ascii_whitespace(), "?");
    let Ok(document) = Document::parse(&xml) else { return Vec::new() };
    document.descendants().filter(|node| node.has_tag_name("testcase")).map(test_case).collect()
}

fn test_case(node: Node) -> TestResult {
    let [name, class] = ["name", "classname"].map(|key| node.attribute(key).unwrap_or_default());
    let mut names = TestNames::in_class(name, class).into_section();
    // JUnit 5 gives a test's @DisplayName only here.
    for said in node.children().filter(|child| child.has_tag_name("system-out")) {
        let mut lines = said.text().unwrap_or_default().lines();
        names = names.or(lines.find_map(|line| line.strip_prefix("display-name: ")));
    }
    // GoogleTest and doctest mark a test that they did not run in its attributes.
    let has_not_run = matches!(node.attribute("status"), Some("notrun" | "skipped" | "disabled"))
        || matches!(node.attribute("result"), Some("skipped" | "suppressed"));
    let state = if has_not_run { TestState::Skipped } else { TestState::Passed };
    let mut result = TestResult::new(names, state);
    for child in node.children() {
        result.state = match child.tag_name().name() {
            "failure" | "error" => TestState::Failed,
            "skipped" => TestState::Skipped,
            _ => continue,
        };
        result.details = child.text().unwrap_or_default().trim().to_owned();
        let message = child.attribute("message").unwrap_or(&result.details);
        result.message = message.lines().next().unwrap_or_default().to_owned();
        if result.state == TestState::Failed {
            break;
        }
    }
    result
}
