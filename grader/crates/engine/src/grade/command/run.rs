//! One run of a course's command, and what it shows of each test.

use super::files::scripts_print;
use super::probe::{Events, KnownTest, LOGS, Reason, TestVerdict, compilers_lines};
use crate::build;
use crate::judge::failure;
use crate::judge::test_report::{self, JUNIT_FILES, TestResult, TestState};
use model::text::{clip, decode, excerpt, has_word, one_line, pattern};
use model::{CommandTests, Ending, Execution, Failure, Outcome, Pending, ReportFormat, Tree};
use sandbox::{Job, Sandbox, fair};

/// How many lines of a framework's message, or of a command's output, are kept.
const DETAIL_LINES: usize = 20;

/// A finished run.
pub struct Run {
    pub job: Job,
    pub execution: Execution,
    pub events: Events,
    pub has_compiled: bool,
    /// Its stdout and its stderr.
    pub printed: String,
    /// The report as it stands, whoever wrote it.
    claimed: Vec<TestResult>,
    /// The report without what the student's code printed, where a probe could tell.
    suites_own: Option<Vec<TestResult>>,
    on_stdout: Vec<TestResult>,
    /// What the XML reports in the folder say.
    written: Vec<TestResult>,
}

/// One test's outcome, and what was said about it.
#[derive(Clone)]
pub struct TestOutcome {
    pub outcome: Outcome,
    pub details: String,
}

impl TestOutcome {
    /// An outcome with nothing more to say.
    pub fn bare(outcome: impl Into<Outcome>) -> TestOutcome {
        TestOutcome { outcome: outcome.into(), details: String::new() }
    }

    pub fn wrong(Reason { message, details }: &Reason) -> TestOutcome {
        let message = if message.is_empty() { "the test failed" } else { message.trim() };
        let outcome = Outcome::wrong(one_line(&clip(&message.replace('\n', " "), 300)));
        TestOutcome { outcome, details: excerpt(details.trim(), DETAIL_LINES) }
    }
}

/// The verdict of tests that share a name. `None` unless one of them failed, or all passed.
pub fn verdict_of<'a>(
    tests: &[&KnownTest],
    verdict: impl Fn(&KnownTest) -> Option<&'a TestVerdict>,
) -> Option<TestOutcome> {
    // A base class may skip a test that its subclass runs.
    let runs_elsewhere = |test: &KnownTest| {
        let mut namesakes = tests.iter().filter(|it| it.names.full() == test.names.full());
        matches!(verdict(test), Some(TestVerdict::Skipped))
            && namesakes.any(|it| matches!(verdict(it), Some(TestVerdict::Passed)))
    };
    let verdicts = tests.iter().filter(|test| !runs_elsewhere(test)).map(|test| verdict(test));
    let worst = verdicts.min_by_key(|verdict| match verdict {
        Some(TestVerdict::Passed) => 2,
        None => 1,
        Some(_) => 0,
    });
    Some(match worst?? {
        TestVerdict::Passed => TestOutcome::bare(Outcome::passed()),
        TestVerdict::Failed(reason) => TestOutcome::wrong(reason),
        TestVerdict::Overruled => TestOutcome::bare(Outcome::wrong(
            "no assertion failed, but the test took too long, or was expected to fail",
        )),
        TestVerdict::Skipped => TestOutcome::bare(Outcome::wrong("the test was skipped")),
        TestVerdict::Fault(why) => TestOutcome::bare(Pending::fault(why)),
    })
}

impl Run {
    /// Runs `job`. Also returns the working folder as the command left it.
    pub fn new(sandbox: &Sandbox, job: Job, tests: &CommandTests) -> Result<(Run, Tree), Pending> {
        let (execution, after) = fair::run_and_keep(sandbox, &job)?;
        let events = Events::read(&execution.report);
        let printed = test_report::printed(&execution);
        let reports = JUNIT_FILES.iter().filter_map(|&path| Some((path, after.get(path)?.clone())));
        let written = Tree::from_iter(reports);
        let has_compiled = !after.subtree(LOGS).is_empty();
        let compilers = compilers_lines(&after);
        let read = |text: &str| {
            let lines: Vec<_> = text.lines().filter(|line| !compilers.contains(*line)).collect();
            test_report::read(&tests.report, &lines.join("\n"), &written, &tests.tests)
        };
        let stdout = decode(&execution.stdout);
        let claimed = match (&tests.report, &events.said) {
            (ReportFormat::Tap, None) => read(&stdout)?,
            _ => read(&printed)?,
        };
        let mut suites_own = None;
        if let Some(said) = events.said.as_ref().filter(|_| tests.report != ReportFormat::Junit) {
            let by_scripts = if scripts_print(tests) { &stdout } else { "" };
            suites_own = Some(read(&format!("{said}\n{by_scripts}"))?);
        }
        let on_stdout = read(&stdout)?;
        let written = test_report::read(&ReportFormat::Junit, "", &written, &[])?;
        let run = Run {
            job,
            execution,
            events,
            has_compiled,
            printed,
            claimed,
            suites_own,
            on_stdout,
            written,
        };
        Ok((run, after))
    }

    /// The results that count, for tests that no framework's probe knows.
    pub fn results(&self) -> &[TestResult] {
        match &self.suites_own {
            // A framework may print by ways of its own.
            Some(results) if !self.has_framework_finished() => results,
            _ if self.events.framework.is_some() && !self.has_framework_finished() => &[],
            _ => &self.claimed,
        }
    }

    /// Whether a framework loaded all of its files, and ran to its end.
    pub fn has_framework_finished(&self) -> bool {
        self.events.has_whole_list() && self.events.broken.is_empty() && self.is_whole()
    }

    /// Whether it passed no limit, and each of the suite's programs reached its own end.
    pub fn is_whole(&self) -> bool {
        self.events.cut_short() == 0 && failure(&self.execution, &self.job.limits).is_none()
    }

    /// The framework's own tests that are called `name`.
    pub fn tests_called(&self, name: &str) -> Vec<&KnownTest> {
        test_report::called(&self.events.tests, name)
    }

    /// The framework's verdict on the tests called `name`.
    pub fn frameworks_verdict(&self, name: &str) -> Option<TestOutcome> {
        verdict_of(&self.tests_called(name), |test| self.events.verdicts.get(&test.id))
    }

    /// The verdict in the report that the command printed or wrote.
    pub fn reported_verdict(&self, name: &str) -> Option<TestOutcome> {
        Run::verdict_in(self.results(), name)
    }

    /// The verdict in what the command's own stdout says.
    pub fn verdict_on_stdout(&self, name: &str) -> Option<TestOutcome> {
        Run::verdict_in(&self.on_stdout, name)
    }

    fn verdict_in(results: &[TestResult], name: &str) -> Option<TestOutcome> {
        let TestResult { state, message, details, .. } = test_report::deciding(results, name)?;
        Some(match state {
            TestState::Passed => TestOutcome::bare(Outcome::passed()),
            // The student's own code can make a test skip itself.
            TestState::Skipped => TestOutcome::bare(Outcome::wrong("the test was skipped")),
            TestState::Failed => {
                TestOutcome::wrong(&Reason { message: message.clone(), details: details.clone() })
            }
        })
    }

    pub fn has_skipped(&self, name: &str) -> bool {
        let mut tests = self.tests_called(name).into_iter();
        tests.any(|test| matches!(self.events.verdicts.get(&test.id), Some(TestVerdict::Skipped)))
            || test_report::deciding(self.results(), name)
                .is_some_and(|result| result.state == TestState::Skipped)
    }

    /// Whether the report, as it stands, says that `name` passed, and never that it failed.
    pub fn claims_only_passes(&self, name: &str) -> bool {
        test_report::deciding(&self.claimed, name).is_some_and(|it| it.state == TestState::Passed)
    }

    fn claims_pass(&self, name: &str) -> bool {
        let mut results = test_report::called(&self.claimed, name).into_iter();
        results.any(|result| result.state == TestState::Passed)
    }

    /// Whether an XML report in the folder says that `name` passed.
    pub fn has_written_pass(&self, name: &str) -> bool {
        test_report::deciding(&self.written, name).is_some_and(|it| it.state == TestState::Passed)
    }

    /// Whether something else than the suite's own code printed that `name` passed, in any format.
    pub fn has_printed_pass(&self, name: &str) -> bool {
        // A file may be named like a test.
        let about = pattern(&format!(r"(?:^|[^\w/]){}(?:$|[^\w.]|\.\W)", regex::escape(name)));
        let [passes, fails] =
            [r"\b(?:ok|OK|PASS|PASSED)\b", r"not ok|FAIL|Error|assert"].map(pattern);
        let lines = |text: &str| text.lines().filter(|line| about.is_match(line)).count();
        let is_pass =
            |line: &str| about.is_match(line) && passes.is_match(line) && !fails.is_match(line);
        lines(&self.printed) > self.events.said.as_deref().map_or(0, lines)
            && (self.printed.lines().any(is_pass)
                || (self.suites_own.is_some() && self.claims_pass(name)))
    }

    /// The last line about `name` that the suite's own code printed.
    pub fn line_about(&self, name: &str) -> Option<&str> {
        let text = self.events.said.as_ref().unwrap_or(&self.printed);
        text.lines().rfind(|line| has_word(line, name))
    }

    /// The command's exit status. It is 0 if the sandbox stopped it.
    pub fn status(&self) -> i32 {
        if let Ending::Exited(status) = self.execution.ending { status } else { 0 }
    }

    /// The passed limit, failed build or crash that ended it.
    pub fn stop(&self) -> Option<Failure> {
        // A shell reports a command that a signal ended in this way.
        let signal = Some(self.status() - 128).filter(|signal| (1..=31).contains(signal));
        let signal = signal.or(self.events.signal);
        let signalled = signal.map(|signal| Execution {
            ending: Ending::Signalled(signal),
            ..self.execution.clone()
        });
        failure(&self.execution, &self.job.limits)
            .or_else(|| self.build_error())
            .or_else(|| failure(&signalled?, &self.job.limits))
    }

    /// The first error of a compiler, which has a line, or of a linker.
    pub fn build_error(&self) -> Option<Failure> {
        let printed = &self.printed;
        if !printed.contains(": error:") && !printed.contains(": fatal error:") {
            return None;
        }
        let error = build::first_error("the command", printed);
        let is_from_a_build = error.findings[0].at.is_some()
            || ["ld returned", "linker command failed", "no input files", "No such file"]
                .iter()
                .any(|sign| printed.contains(sign));
        if is_from_a_build { Some(error) } else { None }
    }

    /// The failure of a test that has no verdict. `otherwise` is its message if nothing stopped it.
    pub fn without_verdict(&self, otherwise: &str) -> TestOutcome {
        let outcome = match self.stop() {
            Some(stop) => stop.into(),
            None if self.events.cut_short() > 0 || self.events.interrupted().next().is_some() => {
                Outcome::wrong("the program exited before the test had finished")
            }
            None => Outcome::wrong(one_line(&clip(otherwise, 300))),
        };
        TestOutcome { outcome, details: self.last_lines() }
    }

    /// `judged`, allowing for what the machine refused this run.
    pub fn excuse(&self, judged: TestOutcome) -> TestOutcome {
        match self.execution.machine_fault().filter(|_| judged.outcome.is_failure()) {
            Some(fault) => TestOutcome::bare(fault),
            None => judged,
        }
    }

    /// The end of what it printed.
    pub fn last_lines(&self) -> String {
        let lines: Vec<_> = self.printed.lines().collect();
        excerpt(&lines[lines.len().saturating_sub(DETAIL_LINES)..].join("\n"), DETAIL_LINES)
    }
}
