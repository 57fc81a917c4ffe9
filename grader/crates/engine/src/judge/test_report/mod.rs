//! Reads the report of a course's own tests.

mod junit;
mod lines;
mod names;
#[cfg(test)]
mod tests;

pub use junit::FILES as JUNIT_FILES;
pub use names::{TestNames, called, distinct_names};

use model::text::{decode, without_colours};
use model::{Execution, Pending, ReportFormat, Tree};

/// What a report says of one test.
#[derive(Debug, PartialEq)]
pub struct TestResult {
    pub names: TestNames,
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
    fn new(names: TestNames, state: TestState) -> TestResult {
        TestResult { names, state, message: String::new(), details: String::new() }
    }
}

impl AsRef<TestNames> for TestResult {
    fn as_ref(&self) -> &TestNames {
        &self.names
    }
}

/// Every result in a report, which is in `text` or in the `written` files. A test can have several.
///
/// `wanted` are the names that the suite lists.
pub fn read(
    format: &ReportFormat,
    text: &str,
    written: &Tree,
    wanted: &[String],
) -> Result<Vec<TestResult>, Pending> {
    let text = without_colours(text);
    Ok(match format {
        ReportFormat::Exit => Vec::new(),
        ReportFormat::Tap => lines::tap(&text, wanted),
        ReportFormat::Unittest => lines::unittest(&text),
        ReportFormat::Pattern(pattern) => lines::by_pattern(pattern, &text)?,
        ReportFormat::Junit => {
            written.files().flat_map(|(_, xml)| junit::read(&decode(xml))).collect()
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
    called(results, name).into_iter().min_by_key(|result| result.state == TestState::Passed)
}
