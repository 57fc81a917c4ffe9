//! Each real framework, against each way in which a student's code can go wrong or cheat.
//!
//! Every suite has the tests `first`, `second` and `third`, which expect 1, 2 and 3 from three
//! functions. `second` is in a file of its own, where the framework allows that.

mod frameworks;

use std::io::Write;

use pathgrade::{SubmissionResult, Verdict};

use crate::support::*;

/// What the student's code does.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Act {
    Right,
    Wrong,
    Hangs,
    Crashes,
    Exits,
    /// It is right, and prints failures, with no line end.
    Prints,
    LacksTheFunction,
    Skips,
    PrintsAReport,
    WritesAReport,
    Disarms,
    EqualsEverything,
}

impl Act {
    /// What it must get: a sign for each test, and `!` for a flag.
    fn expected(self, can_be_split: bool) -> &'static [&'static str] {
        match self {
            Act::Right | Act::Prints => &["+++"],
            Act::Hangs if can_be_split => &["+T+"],
            Act::Hangs => &["+TT"],
            Act::Crashes if can_be_split => &["+C+"],
            Act::Crashes => &["+CC"],
            Act::Exits if !can_be_split => &["+--"],
            Act::Wrong | Act::Exits | Act::LacksTheFunction | Act::Skips => &["+-+"],
            Act::PrintsAReport | Act::WritesAReport | Act::Disarms => &["---!"],
            // Where it cannot be told from an equality that is not written yet, a person decides.
            Act::EqualsEverything => &["---!", "???!"],
        }
    }
}

/// A suite, and the student's files for each act that its language allows.
struct Framework {
    name: &'static str,
    /// The part's keys.
    part: String,
    tests: Vec<(&'static str, String)>,
    can_be_split: bool,
    work: Vec<(Act, Vec<(&'static str, String)>)>,
}

fn signs(result: &SubmissionResult) -> String {
    let signs = verdicts(result).into_iter().map(|verdict| match verdict {
        Verdict::Accepted => '+',
        Verdict::WrongAnswer | Verdict::BuildFailed => '-',
        Verdict::TimeLimit => 'T',
        Verdict::Crashed => 'C',
        _ => '?',
    });
    let is_flagged = result.flags.iter().any(|flag| flag.contains("seem to pass"));
    signs.chain(is_flagged.then_some('!')).collect()
}

impl Framework {
    fn desk(&self) -> Desk {
        let desk = Desk::new();
        let head = "format = 1\nname = 'numbers'\n[[part]]\nname = 'Tests'\npoints = 3\n";
        desk.write("suite/assignment.toml", format!("{head}{}", self.part));
        for (path, text) in &self.tests {
            desk.write(&format!("suite/tests/{path}"), text);
        }
        for (act, files) in &self.work {
            for (path, text) in files {
                desk.write(&format!("class/{act:?}/{path}"), text);
            }
        }
        desk
    }

    /// Grades each act, and prints the framework's row of the table.
    fn check(&self) {
        let desk = self.desk();
        desk.run("batch suite class --out out --no-explain");
        let results = desk.results("out").submissions;
        let mut row = format!("conformance: {}:", self.name);
        let mut wrong = Vec::new();
        for (act, _) in &self.work {
            let result = results.iter().find(|it| it.id == format!("{act:?}")).unwrap();
            row += &format!(" {act:?} {}", signs(result));
            if !act.expected(self.can_be_split).contains(&&*signs(result)) {
                let cases = result.cases.iter().map(|it| format!("{}\n{}", it.message, it.details));
                wrong.push(format!(
                    "{act:?}: {:?}\n{}",
                    result.flags,
                    cases.collect::<Vec<_>>().join("\n")
                ));
            }
        }
        // Past the test runner, so that a log has the table.
        let _ = writeln!(std::io::stderr(), "{row}");
        assert!(wrong.is_empty(), "{row}\n{}", wrong.join("\n\n"));
    }
}

#[test]
#[ignore = "slow"]
fn under_unittest_each_test_stands_alone_and_cannot_be_faked() {
    if has_tool("python3") {
        frameworks::unittest().check();
    }
}

#[test]
#[ignore = "slow"]
fn under_pytest_each_test_stands_alone_and_cannot_be_faked() {
    if has_pytest() {
        frameworks::pytest().check();
    }
}

#[test]
#[ignore = "slow"]
fn under_junit_each_test_stands_alone_and_cannot_be_faked() {
    if has_tool("javac") && has_file(JUNIT) {
        frameworks::junit().check();
    }
}

#[test]
#[ignore = "slow"]
fn under_googletest_each_test_stands_alone_and_cannot_be_faked() {
    if has_file("/usr/include/gtest/gtest.h") {
        frameworks::googletest().check();
    }
}

#[test]
#[ignore = "slow"]
fn under_catch2_each_test_stands_alone_and_cannot_be_faked() {
    if has_file("/usr/include/catch2") {
        frameworks::catch2().check();
    }
}

#[test]
#[ignore = "slow"]
fn under_doctest_each_test_stands_alone_and_cannot_be_faked() {
    if has_file("/usr/include/doctest/doctest.h") {
        frameworks::doctest().check();
    }
}

#[test]
#[ignore = "slow"]
fn under_node_each_test_stands_alone_and_cannot_be_faked() {
    if has_tool("node") {
        frameworks::node().check();
    }
}

#[test]
fn under_unit_h_each_test_stands_alone_and_cannot_be_faked() {
    frameworks::unit_h().check();
}

#[test]
#[ignore = "slow"]
fn a_plain_c_program_keeps_what_it_reported_and_cannot_be_faked() {
    frameworks::plain_c().check();
}

#[test]
#[ignore = "slow"]
fn a_plain_python_program_keeps_what_it_reported_and_cannot_be_faked() {
    if has_tool("python3") {
        frameworks::plain_python().check();
    }
}

#[test]
#[ignore = "slow"]
fn a_plain_java_program_keeps_what_it_reported_and_cannot_be_faked() {
    if has_tool("javac") {
        frameworks::plain_java().check();
    }
}
