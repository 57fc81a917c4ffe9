//! Reads the report of a course's own tests.

mod junit;
mod lines;
#[cfg(test)]
mod tests;

pub use junit::FILES as JUNIT_FILES;

use crate::model::{Execution, Pending, ReportFormat};
use crate::text::{decode, without_colours};

/// What a report says of one test.
#[derive(Debug, PartialEq)]
pub struct TestResult {
    /// The names by which a suite may mean it, the shortest first.
    pub names: Vec<String>,
    pub state: TestState,
    /// The first line of the reason for a failure.
    pub message: String,
    /// The rest of what the framework said about it.
    pub details: String,
}

/// How a test ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TestState {
    Passed,
    Failed,
    Skipped,
}

impl TestResult {
    fn new(name: &str, state: TestState) -> TestResult {
        let names = vec![name.trim().to_owned()];
        TestResult { names, state, message: String::new(), details: String::new() }
    }
}

/// Every result in the report that `execution` gave. A test can have several.
pub fn read(format: &ReportFormat, execution: &Execution) -> Result<Vec<TestResult>, Pending> {
    Ok(match format {
        ReportFormat::Exit => Vec::new(),
        ReportFormat::Tap => lines::tap(&without_colours(&decode(&execution.stdout))),
        ReportFormat::Unittest => lines::unittest(&without_colours(&decode(&execution.stderr))),
        ReportFormat::Pattern(pattern) => lines::by_pattern(pattern, &printed(execution))?,
        ReportFormat::Junit => {
            execution.written.files().flat_map(|(_, xml)| junit::read(&decode(xml))).collect()
        }
    })
}

/// All that a command printed: its stdout, and then its stderr.
pub fn printed(execution: &Execution) -> String {
    let [stdout, stderr] = [&execution.stdout, &execution.stderr].map(|bytes| decode(bytes));
    without_colours(format!("{}\n{stderr}", stdout.trim_end()).trim())
}

/// The result that decides the test called `name`: one that is not a pass, if there is one.
pub fn deciding<'a>(results: &'a [TestResult], name: &str) -> Option<&'a TestResult> {
    let named = results.iter().filter(|result| result.names.iter().any(|own| own == name));
    named.min_by_key(|result| result.state == TestState::Passed)
}

/// A name for each test: its shortest one that no other test has.
pub fn distinct_names(results: &[TestResult]) -> Vec<String> {
    let mut distinct = Vec::new();
    for result in results {
        let others = results.iter().filter(|other| other.names != result.names);
        let taken: Vec<_> = others.flat_map(|other| &other.names).collect();
        let name = result.names.iter().find(|name| !taken.contains(name)).or(result.names.last());
        if let Some(name) = name
            && !distinct.contains(name)
        {
            distinct.push(name.clone());
        }
    }
    distinct
}
