use super::TestState::{Failed, Passed, Skipped};
use super::*;

fn states<const N: usize>(results: &[TestResult], names: [&str; N]) -> [Option<TestState>; N] {
    names.map(|name| deciding(results, name).map(|result| result.state))
}

#[test]
fn tap_is_read_with_its_directives_and_diagnostics() {
    let text = "TAP version 14\n1..6\nok 1 - push\nnot ok 2 pop\n# got 3\n    ok 1 - inner\n\
                ok 3 - peek # SKIP no heap\nok 4\nokay then\nok 5 - pop\nBail out!\nok 6 - late\n";
    let results = lines::tap(text);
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
