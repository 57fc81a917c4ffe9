//! Reports that have a line for each test: TAP, Python's unittest, and the suite's own pattern.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::{TestNames, TestResult, TestState};
use model::Pending;
use model::text::pattern;

static TAP_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?<not>not )?ok\b\s*(?<number>\d+\b)?\s*-?(?<name>(?:\\.|[^#])*)#?\s*(?<note>.*)")
});
static TAP_WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:not )?ok\b"));
static UNITTEST_START: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?<name>\w+) \((?<class>\w+(?:\.\w+)+)\)"));
static UNITTEST_END: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?:^|\.\.\. )(?<word>ok|FAIL|ERROR|skipped.*|expected failure|unexpected success)$")
});
static FAILURE_WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^\W+(fail|error|crash)"));

/// Bounds the search for lines that contradict a pass.
const MOST_TESTS: usize = 1000;
/// What a pattern's second group can say for a pass.
const PASS_WORDS: [&str; 7] = ["pass", "passed", "ok", "success", "succeeded", "correct", "true"];

/// The results in the Test Anything Protocol. A test with no description is named by its number.
pub fn tap(text: &str, wanted: &[String]) -> Vec<TestResult> {
    let mut results: Vec<TestResult> = Vec::new();
    let mut count = 0;
    for line in text.lines().take_while(|line| !line.starts_with("Bail out!")) {
        if let Some(result) = tap_result(line, Some(count + 1)) {
            count += 1;
            results.push(result);
        } else if let Some(result) = tap_result_inside(line, wanted) {
            results.push(result);
        } else if let Some(last) = results.last_mut()
            && line.starts_with(['#', ' '])
        {
            add_diagnostic(last, line.trim_start_matches('#').trim());
        }
    }
    results
}

/// The result with which `line` starts. It needs a description, a number or a `place`.
fn tap_result(line: &str, place: Option<usize>) -> Option<TestResult> {
    let found = TAP_LINE.captures(line.trim_end())?;
    let note = &found["note"];
    let state = if found.name("not").is_some() {
        TestState::Failed
    } else if note.to_lowercase().starts_with("skip") {
        TestState::Skipped
    } else {
        TestState::Passed
    };
    let mut name = found["name"].replace(r"\#", "#");
    if name.trim().is_empty() {
        let number = found.name("number").map(|number| number.as_str().to_owned());
        name = number.or(place.map(|place| place.to_string()))?;
    }
    Some(TestResult { message: note.to_owned(), ..TestResult::new(TestNames::only(&name), state) })
}

/// A wanted test's result that does not start its line: a subtest's, which is indented, or one that
/// follows what a program printed without a line end.
fn tap_result_inside(line: &str, wanted: &[String]) -> Option<TestResult> {
    const MOST_TRIES: usize = 20;
    if line.trim_start().starts_with('#') {
        return None;
    }
    let starts: Vec<_> = TAP_WORD.find_iter(line).map(|word| word.start()).collect();
    let result = starts.into_iter().rev().take(MOST_TRIES).find_map(|start| {
        let result = tap_result(&line[start..], None)?;
        wanted.iter().any(|name| name == result.names.full()).then_some(result)
    })?;
    // A subtest may be numbered like a test.
    let is_numbered_subtest = line.starts_with("  ") && result.names.full().parse::<u32>().is_ok();
    (!is_numbered_subtest).then_some(result)
}

fn add_diagnostic(result: &mut TestResult, line: &str) {
    if line == "---" || line == "..." {
        return;
    }
    if result.message.is_empty() {
        result.message = line.to_owned();
    } else {
        result.details += &format!("{line}\n");
    }
}

/// The results that `python3 -m unittest -v` prints on stderr.
pub fn unittest(text: &str) -> Vec<TestResult> {
    let above_each_traceback = "=".repeat(70) + "\n";
    let mut sections = text.split(&above_each_traceback);
    let mut results = Vec::new();
    let mut running = None;
    let mut is_after_a_name = false;
    // A docstring, or the student's own stderr, can come between a test's name and its result.
    for line in sections.next().unwrap_or_default().lines() {
        let start = unittest_result(line, TestState::Passed);
        if !is_after_a_name {
            running = start.or(running);
        }
        // A name with nothing after it is followed by the test's docstring.
        is_after_a_name = !is_after_a_name && UNITTEST_START.is_match(line) && line.ends_with(')');
        if let Some(end) = UNITTEST_END.captures(line)
            && let Some(mut result) = running.take()
        {
            result.state = match &end["word"] {
                "ok" | "expected failure" => TestState::Passed,
                word if word.starts_with("skipped") => TestState::Skipped,
                _ => TestState::Failed,
            };
            results.push(result);
        }
    }
    // These come first, since they have the reasons.
    let mut all: Vec<_> = sections.filter_map(unittest_failure).collect();
    all.extend(results);
    all
}

fn unittest_result(line: &str, state: TestState) -> Option<TestResult> {
    let found = UNITTEST_START.captures(line)?;
    let name = &found["name"];
    // Since Python 3.11, the test's name follows its class.
    let class = found["class"].trim_end_matches(&format!(".{name}"));
    Some(TestResult::new(TestNames::in_class(name, class), state))
}

/// Reads `FAIL: test_push (tests.Stack)`, and the traceback under it.
fn unittest_failure(section: &str) -> Option<TestResult> {
    let (_, heading) = section.split_once(": ")?;
    let mut result = unittest_result(heading, TestState::Failed)?;
    let traceback = section.split("\n-----").nth(1)?.trim_start_matches('-').trim();
    let mut unindented = traceback.lines().skip(1).filter(|line| !line.starts_with(' '));
    result.message = unindented.next().unwrap_or_default().to_owned();
    result.details = traceback.to_owned();
    Some(result)
}

/// The lines that match `source`. Its first group is the name, and a second one is the result.
pub fn by_pattern(source: &str, text: &str) -> Result<Vec<TestResult>, Pending> {
    let regex = Regex::new(source).map_err(Pending::fault)?;
    let name_group = regex.capture_names().position(|name| name == Some("name")).unwrap_or(1);
    let result_group = (1..regex.captures_len()).rfind(|&group| group != name_group);
    let mut results = Vec::new();
    let mut starts_of_passes = BTreeMap::new();
    let mut other_lines = Vec::new();
    for line in text.lines().map(str::trim_end) {
        let Some(found) = regex.captures(line) else {
            other_lines.push(line);
            continue;
        };
        let (Some(whole), Some(name)) = (found.get(0), found.get(name_group)) else { continue };
        let word = result_group.and_then(|group| found.get(group));
        if word
            .is_none_or(|word| PASS_WORDS.contains(&word.as_str().trim().to_lowercase().as_str()))
        {
            results.push(TestResult::new(TestNames::only(name.as_str()), TestState::Passed));
            if starts_of_passes.len() < MOST_TESTS {
                starts_of_passes.insert(&line[whole.start()..name.end()], name.as_str());
            }
        } else {
            results.push(failed_on(name.as_str(), line));
        }
    }
    // The student's code can print a pass, but the test's own line for its failure still follows.
    for (start, name) in starts_of_passes {
        let failure = other_lines.iter().find(|line| says_failed(line, start));
        results.extend(failure.map(|line| failed_on(name, line)));
    }
    Ok(results)
}

fn failed_on(name: &str, line: &str) -> TestResult {
    let result = TestResult::new(TestNames::only(name), TestState::Failed);
    TestResult { message: line.trim().to_owned(), ..result }
}

/// Whether `line` has `start`, which ends in a test's whole name, and then a word for a failure.
fn says_failed(line: &str, start: &str) -> bool {
    line.split_once(start).is_some_and(|(_, rest)| FAILURE_WORD.is_match(rest))
}
