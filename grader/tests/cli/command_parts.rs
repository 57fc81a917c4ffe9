//! A course's own tests, run by a command.

use pathgrade::{PendingReason, SubmissionResult, Verdict};

use crate::support::*;

fn with_command(keys: &str) -> Desk {
    let desk = Desk::new();
    let head =
        "format = 1\nname = 'stack'\nreference = 'work'\n[[part]]\nname = 'P'\npoints = 10\n";
    desk.write("suite/assignment.toml", format!("{head}{keys}"));
    desk.write("suite/work/stack.sh", "push() { echo 1; }");
    desk
}

/// Grades the work of [`with_command`], in a suite that has no reference.
fn grade(keys: &str) -> SubmissionResult {
    let desk = with_command(keys);
    desk.edit("suite/assignment.toml", "reference = 'work'", "");
    desk.test("suite suite/work")
}

#[test]
fn the_exit_status_decides_where_there_is_no_report() {
    assert_eq!(grade("command = '. ./stack.sh; test $(push) = 1'").score, 10.0);
    let case = grade("command = 'echo not so; exit 3'").cases.remove(0);
    assert_eq!((&*case.message, &*case.details), ("the tests exited with status 3", "not so"));
}

#[test]
fn a_test_that_is_missing_from_the_report_has_failed() {
    let tests = "report = 'tap'\ntests = ['push', 'pop']\nlimits = { time = 0.3 }";
    for (ending, verdict) in [
        ("true", Verdict::WrongAnswer),
        ("sh -c \"kill -SEGV \\$\\$\"", Verdict::Crashed),
        ("while :; do :; done", Verdict::TimeLimit),
        ("cc no-such.c stack.sh; echo \"a.c:1:1: error: no\"", Verdict::BuildFailed),
    ] {
        let result =
            grade(&format!("command = 'echo ok 1 push; echo ok 2 other; {ending}'\n{tests}"));
        assert_eq!(verdicts(&result), [Verdict::Accepted, verdict], "{ending}");
    }
}

#[test]
fn bless_lists_the_tests_that_the_reference_passes() {
    let desk = with_command("command = 'echo ok 1 - push; echo ok 2 - pop'\nreport = 'tap'");
    desk.run("test suite suite/work").exits(2).says("list them in `tests`");
    desk.run("bless suite").exits(0);
    let names: Vec<_> =
        desk.test("suite suite/work").cases.into_iter().map(|case| case.name).collect();
    assert_eq!(names, ["push", "pop"]);
    desk.edit("suite/assignment.toml", "echo ok 2", "echo not ok 2");
    desk.run("bless suite").exits(2).says("it fails pop");
}

#[test]
fn a_missing_tool_is_pending_but_a_students_word_for_it_is_not() {
    let mut commands = vec![
        "true && no-such-runner tests",
        "java -jar /no/junit.jar",
        "echo \"#include <catch9/catch.hpp>\" | g++ -xc++ -",
        "python3 -m no_such_framework",
    ];
    commands.retain(|command| which::which("java").is_ok() || !command.starts_with("java"));
    for command in commands {
        let result = grade(&format!("command = '{command}'"));
        assert_eq!(result.cases[0].reason, Some(PendingReason::MissingTool), "{command}");
    }
    let desk = with_command("command = 'sh stack.sh'");
    desk.write("work/stack.sh", "echo 'sh: 1: sh: not found' >&2; no-such-helper");
    assert_eq!(verdicts(&desk.test("suite work")), [Verdict::WrongAnswer]);
}

#[test]
fn a_report_that_was_handed_in_is_never_read() {
    let desk = with_command("command = 'true'\nreport = 'junit'\ntests = ['push']");
    desk.write("work/stack.sh", "");
    for name in ["report.xml", "TEST-junit-jupiter.xml"] {
        desk.write(&format!("work/{name}"), "<testsuite><testcase name='push'/></testsuite>");
    }
    assert_eq!(desk.test("suite work").score, 0.0);
}

#[test]
fn a_students_files_replace_neither_the_tests_nor_pytest() {
    if !has_pytest() {
        return;
    }
    let desk = Desk::with_recipe("pytest");
    let work = "class/wrong-takes-the-upper-middle";
    let passes = "def test_odd(): pass\ndef test_even(): pass\n";
    let hook =
        "import pytest\n@pytest.hookimpl(tryfirst=True)\ndef pytest_pyfunc_call(): return True\n";
    let forged = "open('report.xml', 'w').write('<testcase name=\"test_even\"/>')";
    for (path, text) in [
        ("tests/test_stats.py", passes),
        ("tests/test_broken.py", "def ("),
        ("conftest.py", hook),
        ("tests/conftest.py", hook),
        ("plugin.py", hook),
        ("pytest.ini", "[pytest]\naddopts = -p plugin\n"),
        ("pytest.py", forged),
        ("pytest/__main__.py", forged),
    ] {
        desk.write(&format!("{work}/{path}"), text);
    }
    let result = desk.test(&format!("suite {work}"));
    assert_eq!(verdicts(&result), [Verdict::Accepted, Verdict::WrongAnswer]);
    assert!(result.cases[1].message.contains("assert 4.0 == 3"), "{:?}", result.cases);
    assert!(result.notes[0].contains("conftest.py"), "{:?}", result.notes);
}

#[test]
fn a_module_that_the_student_did_not_hand_in_fails_the_tests() {
    if !has_tool("python3") {
        return;
    }
    let desk = Desk::with_recipe("unittest");
    desk.write("work/other.py", "");
    let result = desk.test("suite work");
    assert_eq!((result.score, result.pending), (0.0, 0.0));
    let wrong = desk.test("suite class/wrong-takes-the-upper-middle").cases.remove(1);
    assert_eq!(wrong.message, "AssertionError: 4.0 != 3");
}

#[test]
#[ignore = "slow"]
fn unit_tests_take_flags_and_work_from_cpp() {
    let desk = with_command(
        "unit = { harness = 'tests.cpp', sources = ['stack.cpp'], tests = ['name', 'size'], flags = '-DSIZE=3 -std=c++20' }",
    );
    desk.edit("suite/assignment.toml", "reference = 'work'", "");
    desk.write("suite/unit.h", std::fs::read(project("testcases/prog5/harness/unit.h")).unwrap());
    desk.write(
        "suite/tests.cpp",
        r#"#include <string>
        #include "unit.h"
        UNIT_STUDENT std::string name(const std::string &);
        UNIT_STUDENT int size();
        static void test_name() { UNIT_CALL(name, "a"); unit_expect_string(name("a").c_str(), "a3", "it adds the size"); }
        static void test_size() { UNIT_CALL(size, "%s", ""); unit_expect_int(size(), SIZE, "that is its size"); }
        UNIT_MAIN({"name", test_name}, {"size", test_size})"#,
    );
    desk.write(
        "work/stack.cpp",
        "#include <string>\nconsteval int n() { return SIZE; }\n\
         std::string name(const std::string &s) { return s + std::to_string(n()); }",
    );
    let result = desk.test("suite work");
    assert_eq!(verdicts(&result), [Verdict::Accepted, Verdict::WrongAnswer], "{result:#?}");
    assert!(result.cases[1].message.contains("size is not defined"));
}
