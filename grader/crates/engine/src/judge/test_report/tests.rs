use super::TestState::{Failed, Passed, Skipped};
use super::*;

fn states<const N: usize>(results: &[TestResult], names: [&str; N]) -> [Option<TestState>; N] {
    names.map(|name| deciding(results, name).map(|result| result.state))
}

#[test]
fn tap_is_read_with_its_directives_and_diagnostics() {
    let text = "TAP version 14\n1..6\nok 1 - push\nnot ok 2 pop\n# got 3\n    ok 1 - inner\n\
                ok 3 - peek # SKIP no heap\nok 4\nokay then\nok 5 - pop\nBail out!\nok 6 - late\n";
    let results = lines::tap(text, &[]);
    assert_eq!(
        states(&results, ["push", "pop", "peek", "4", "inner", "late"]),
        [Some(Passed), Some(Failed), Some(Skipped), Some(Passed), None, None]
    );
    assert_eq!(deciding(&results, "pop").unwrap().message, "got 3");
}

#[test]
fn a_printed_pass_does_not_outweigh_the_tests_own_failure() {
    let text = "Test a: PASSED\nTest a: FAILED\nTest b: running\nTest b: PASSED\n\
                Test b c: FAILED\nTest b_2: FAILED\n";
    for pattern in ["Test (.+): PASSED", "Test (.+): (PASSED|FAILED)"] {
        let results = lines::by_pattern(pattern, text).unwrap();
        assert_eq!(states(&results, ["a", "b"]), [Some(Failed), Some(Passed)], "{pattern}");
    }
    let results = lines::by_pattern(r"(\w+): (?<name>\w+)", "PASS: a\nFAIL: b").unwrap();
    assert_eq!(states(&results, ["a", "b"]), [Some(Passed), Some(Failed)]);
}

#[test]
fn a_junit_test_passes_only_if_all_its_runs_do() {
    let results = junit::read(
        r#"<testsuite><testcase classname="a.Stack" name="push()"/>
        <testcase classname="a.Queue" name="push()"><skipped/></testcase>
        <testcase name="pop[1]"/><testcase name="pop[2]"><error message="boom"/></testcase></testsuite>"#,
    );
    assert_eq!(
        states(&results, ["push", "Stack.push", "pop", "pop[1]"]),
        [Some(Skipped), Some(Passed), Some(Failed), Some(Passed)]
    );
    assert_eq!(distinct_names(&results), ["Stack.push", "Queue.push", "pop[1]", "pop[2]"]);
}

#[test]
fn a_damaged_or_very_deep_report_has_no_results() {
    assert_eq!(junit::read("<testsuite><testcase name='a'/>"), []);
    assert_eq!(junit::read(&"<a b='/>'><!-- </a> -->".repeat(100_000)), []);
}

#[test]
fn a_wanted_tap_result_is_found_after_other_printing_and_in_a_subtest() {
    let text = "a=1 ok 1 - push\nlook5not ok 2 - pop\n    ok 1 - inner\n# ok 3 - peek\n    ok 4\n";
    let wanted = ["push", "pop", "inner", "peek", "4"];
    let results = lines::tap(text, &wanted.map(String::from));
    assert_eq!(states(&results, wanted), [Some(Passed), Some(Failed), Some(Passed), None, None]);
}

#[test]
fn a_section_belongs_to_its_test_and_a_longer_name_does_not() {
    let results = junit::read(
        r#"<testsuite><testcase name="size() a/b"/><testcase name="size() a/b/on empty"><failure/></testcase>
        <testcase name="push"/><testcase name="push (full)"><failure/></testcase>
        <testcase name="later" status="notrun"/>
        <testcase name="plus()"><system-out>display-name: Adds two</system-out></testcase></testsuite>"#,
    );
    assert_eq!(
        states(&results, ["size() a/b", "push", "push (full)", "later", "Adds two"]),
        [Some(Failed), Some(Passed), Some(Failed), Some(Skipped), Some(Passed)]
    );
}

#[test]
fn a_docstring_is_not_a_test() {
    let results = lines::unittest("test_odd (t.T.test_odd)\nmedian (2.5) of a list ... ok\n");
    assert_eq!(states(&results, ["test_odd", "median"]), [Some(Passed), None]);
}
