//! JUnit's XML, as pytest, JUnit 5, Catch2 and doctest write it.

use roxmltree::{Document, Node};

use super::{TestResult, TestState};
use crate::text::is_shallow_xml;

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
    let mut result = TestResult::new("", TestState::Passed);
    result.names = names(node.attribute("name").unwrap_or_default(), node.attribute("classname"));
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

/// `push[1]`, `push(int)[1]` and `push/on empty` are all runs of the test `push`.
fn names(name: &str, class: Option<&str>) -> Vec<String> {
    let without_parentheses = name.trim().trim_end_matches("()");
    let base = name.split(['[', '(', '/']).next().unwrap_or_default().trim();
    let mut names = vec![base.to_owned(), without_parentheses.to_owned(), name.to_owned()];
    names.retain(|name| !name.is_empty());
    if let Some(class) = class {
        let short_class = class.rsplit('.').next().unwrap_or(class);
        for name in names.clone() {
            names.extend([format!("{short_class}.{name}"), format!("{class}.{name}")]);
        }
    }
    names
}
