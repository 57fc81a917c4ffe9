//! Reads the report of a course's own tests, and finds a test by each name that a suite may use.

mod junit;
mod lines;
#[cfg(test)]
mod tests;

pub use junit::FILES as JUNIT_FILES;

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

/// One test's names. Each list has its shortest name first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TestNames {
    /// These mean this very test.
    own: Vec<String>,
    /// These mean it with its like, as `push` means `push[1]`, unless a test has that very name.
    shared: Vec<String>,
    /// The tests that it is a section of.
    wholes: Vec<String>,
}

impl TestNames {
    /// A test with one name.
    pub fn only(name: &str) -> TestNames {
        TestNames { own: vec![name.trim().to_owned()], ..TestNames::default() }
    }

    /// A framework's test, which may also be named with its class. `class` may be empty.
    pub fn in_class(name: &str, class: &str) -> TestNames {
        let name = name.trim();
        let base = name.split(['[', '(', '/']).next().unwrap_or_default().trim();
        let short_class = class.rsplit('.').next().unwrap_or(class);
        let qualified = |names: &[&str]| {
            let mut all: Vec<_> = names.iter().map(|&name| name.to_owned()).collect();
            for name in names.iter().filter(|_| !class.is_empty()) {
                all.extend([format!("{short_class}.{name}"), format!("{class}.{name}")]);
            }
            all
        };
        let has_base = !base.is_empty() && base != name.trim_end_matches("()");
        TestNames {
            own: qualified(&[name.trim_end_matches("()"), name]),
            shared: if has_base { qualified(&[base]) } else { Vec::new() },
            wholes: Vec::new(),
        }
    }

    /// In a report, `push/on empty` is a section of the test `push`.
    pub fn into_section(mut self) -> TestNames {
        for name in &self.own {
            self.wholes.extend(name.match_indices('/').map(|(end, _)| name[..end].to_owned()));
        }
        self
    }

    /// Adds more names.
    pub fn or<'a>(mut self, others: impl IntoIterator<Item = &'a str>) -> TestNames {
        self.own.extend(others.into_iter().filter(|name| !name.is_empty()).map(String::from));
        self
    }

    /// Its name, without a class.
    pub fn full(&self) -> &str {
        self.own.first().map_or("", String::as_str)
    }

    /// Whether `name` could be one of this test's sections or runs, which show only when it runs.
    pub fn may_make(&self, name: &str) -> bool {
        let mut rests = self.own.iter().filter_map(|own| name.strip_prefix(own.as_str()));
        rests.any(|rest| rest.starts_with(['/', '[']))
    }
}

/// The tests that a suite means by `name`.
pub fn called<'a, T: AsRef<TestNames>>(tests: &'a [T], name: &str) -> Vec<&'a T> {
    let has = |names: &[String]| names.iter().any(|own| own == name);
    let is_a_tests_own = tests.iter().any(|test| has(&test.as_ref().own));
    let is_meant = |names: &TestNames| {
        has(&names.own) || has(&names.wholes) || (!is_a_tests_own && has(&names.shared))
    };
    tests.iter().filter(|test| is_meant(test.as_ref())).collect()
}

/// A name for each test: its shortest one that no other test has.
pub fn distinct_names<T: AsRef<TestNames>>(tests: &[T]) -> Vec<String> {
    let mut distinct = Vec::new();
    for names in tests.iter().map(AsRef::as_ref) {
        let others = tests.iter().map(AsRef::as_ref).filter(|other| *other != names);
        let taken: Vec<_> =
            others.flat_map(|other| other.own.iter().chain(&other.shared)).collect();
        let mut choices = names.shared.first().into_iter().chain(&names.own);
        let name = choices.find(|name| !taken.contains(name)).or(names.own.first());
        if let Some(name) = name
            && !distinct.contains(name)
        {
            distinct.push(name.clone());
        }
    }
    distinct
}
