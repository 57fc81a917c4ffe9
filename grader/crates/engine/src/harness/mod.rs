//! The protocol in which a harness tells the grader what happened.
//!
//! A harness is the suite's code around a student's function. It writes lines to the path in
//! `PATHGRADE_REPORT`, which is a pipe of its own, so nothing that the student prints is read as
//! a report. docs/harnesses.md lists the lines.

mod migration;

pub use migration::{check_is_current, check_run_is_current, check_unit_test_is_current, migrated};

use model::text::{clip, decode, one_line};
use model::{Execution, Failure, FailureKind, SourceSpan};

/// The most characters that are kept of one line.
const LONGEST_TEXT: usize = 400;

/// Everything that a harness said about one run.
#[derive(Debug, Default, PartialEq)]
pub struct Report {
    /// The last thing that it said about the run's progress.
    pub state: State,
    /// The last call to the student's code that it announced.
    pub last_call: Option<String>,
    /// Where in the student's source the failure is.
    pub at: Option<SourceSpan>,
    /// A remark to add if the output turns out to be wrong.
    pub if_failed: Option<String>,
    /// Notes about the submission.
    pub notes: Vec<String>,
    /// Whether a unit test's channel had a pass without the token, which no harness writes.
    pub has_false_pass: bool,
}

/// How far a run had got.
#[derive(Debug, Default, PartialEq)]
pub enum State {
    #[default]
    Started,
    /// This call to the student's code had begun.
    Calling(String),
    Passed,
    Failed(String),
    Crashed(String),
    /// The suite names a test that its harness does not have.
    NoSuchTest,
}

impl Report {
    /// The report of a program harness, or of a command that builds one.
    pub fn of_program(execution: &Execution) -> Report {
        Report::parse(&decode(&execution.report), None)
    }

    /// The report of a unit test. A pass counts only if it repeats `token`.
    pub fn of_unit_test(execution: &Execution, token: &str) -> Report {
        Report::parse(&decode(&execution.report), Some(token))
    }

    /// The failure that the harness reported, if it did.
    pub fn failure(&self) -> Option<Failure> {
        let failure = match &self.state {
            State::Failed(why) => Failure::new(FailureKind::WrongAnswer, why),
            State::Crashed(why) => Failure::new(FailureKind::Crashed, why),
            _ => return None,
        };
        Some(failure.at(self.at.clone()))
    }

    fn parse(lines: &str, token: Option<&str>) -> Report {
        let mut report = Report::default();
        for line in lines.lines() {
            let (word, rest) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
            let text = one_line(&clip(rest, LONGEST_TEXT));
            match word {
                "call" => {
                    report.last_call = Some(text.clone());
                    report.state = State::Calling(text);
                }
                "pass" if token == Some(rest) => report.state = State::Passed,
                "pass" => report.has_false_pass = token.is_some(),
                "fail" => report.state = State::Failed(text),
                "crashed" => report.state = State::Crashed(text),
                "no-such-test" if token == Some(rest) => report.state = State::NoSuchTest,
                "at" => report.at = place(&text),
                "if-failed" => report.if_failed = Some(text),
                "note" => report.notes.push(text),
                // `start` says nothing more, and a later release may add other words.
                _ => {}
            }
        }
        report
    }
}

fn place(text: &str) -> Option<SourceSpan> {
    let (file, line) = text.rsplit_once(':')?;
    Some(SourceSpan { file: file.to_owned(), line: line.parse().ok()? })
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use model::Ending;

    fn execution(stdout: &'static str, report: &'static str) -> Execution {
        Execution {
            ending: Ending::Exited(0),
            stdout: stdout.into(),
            stderr: Default::default(),
            report: report.into(),
            cpu: Duration::ZERO,
            written: Default::default(),
            wall: Duration::ZERO,
            peak_memory: 0,
            waits: None,
            refusal: None,
        }
    }

    fn unit_state(stdout: &'static str, report: &'static str) -> State {
        Report::of_unit_test(&execution(stdout, report), "5ec7e7").state
    }

    #[test]
    fn a_pass_needs_the_token() {
        assert_eq!(unit_state("", "start\ncall f()\npass 5ec7e7\n"), State::Passed);
        assert_eq!(unit_state("", "call f()\npass\npass guess\n"), State::Calling("f()".into()));
    }

    #[test]
    fn stdout_is_never_a_report() {
        for report in ["", "start\n"] {
            assert_eq!(unit_state("5ec7e7 pass\npass 5ec7e7\n", report), State::Started);
            let printed = execution("harness: crashed: no\n", report);
            assert_eq!(Report::of_program(&printed), Report::default());
        }
    }

    #[test]
    fn a_failure_can_have_a_place() {
        let at = Report::parse("crashed it threw\nat My File.java:12", None).at;
        assert_eq!(at, Some(SourceSpan { file: "My File.java".into(), line: 12 }));
    }
}
