//! Shared builds, hunts that fail, the report channel, and audits that admit what they left out.

use pathgrade::{SubmissionResult, Verdict};

use crate::support::*;

/// Runs the grader with one more environment variable.
fn run_with(desk: &Desk, variable: &str, value: &str, line: &str) -> Ran {
    desk.command(line).env(variable, value).output().unwrap().into()
}

/// How many students' programs a batch of `class/` compiles. With one job, no two builds overlap.
fn builds_in_batch(desk: &Desk) -> usize {
    let batch = "batch sum class --out out --jobs 1";
    let log = run_with(desk, "PATHGRADE_LOG", "debug", batch).exits(0).stderr;
    // An edit that may repair a program is a program of its own.
    log.matches("): making ").count() - log.matches("testing an edit").count()
}

#[test]
fn a_failing_student_is_compiled_once_for_both_the_grade_and_the_hunt() {
    let desk = Desk::with_sum("", "");
    desk.write("class/wrong/sum.c", wrong_sum());
    assert_eq!(builds_in_batch(&desk), 1);
    assert!(desk.results("out").submissions[0].explanation.is_some());
}

#[test]
fn identical_submissions_share_a_build_and_different_ones_do_not() {
    let desk = Desk::with_sum("", "");
    desk.write("class/right/sum.c", RIGHT_SUM);
    desk.write("class/right-copy/sum.c", RIGHT_SUM);
    desk.write("class/wrong/sum.c", wrong_sum());
    assert_eq!(builds_in_batch(&desk), 2);
    assert_eq!(
        desk.scores("out"),
        scores([("right", 20.0), ("right-copy", 20.0), ("wrong", 10.0)])
    );
}

#[test]
fn a_hunt_that_fails_is_flagged_and_tried_again() {
    let desk = Desk::with_sum("", "[checker]\nconvention = 'testlib'\nprogram = 'check.sh'");
    desk.edit("sum/assignment.toml", "\"tokens\"", "\"checker\"");
    // The checker breaks on the shortest case, which a hunt tries first.
    desk.write("sum/check.sh", "#!/bin/sh\ngrep -q 7 \"$1\" || exit 99\ncmp -s \"$2\" \"$3\"\n");
    desk.write("class/wrong/sum.c", wrong_sum());
    for run in ["first", "second"] {
        let log = run_with(&desk, "PATHGRADE_LOG", "info", "batch sum class --out out").exits(2);
        assert!(log.stderr.contains("wrong: the hunt failed"), "{run} run: {}", log.stderr);
        assert!(!log.stderr.contains("found nothing"), "{run} run: {}", log.stderr);
        let result = desk.results("out").submissions.remove(0);
        assert_eq!(verdicts(&result), [Verdict::WrongAnswer, Verdict::NotRun]);
        assert!(result.explanation.is_none());
        let is_flagged =
            result.flags.iter().any(|flag| flag.contains("hunt") && flag.contains("status 99"));
        assert!(is_flagged, "{:?}", result.flags);
    }
}

const HARNESS_SETTINGS: &str = r#"[build.harness]
for = "add.c"
files = "harness/*"
build = "sh build.sh"
run = "env ./add"
"#;

const BUILD_SCRIPT: &str = r#"echo 'note built with the driver' > "$PATHGRADE_REPORT"
echo 'harness: note: only printed'
cc -o add driver.c add.c
"#;

const DRIVER: &str = r#"#include <stdio.h>
#include <stdlib.h>
int add(int, int);
int main(void) {
    int a, b;
    FILE *report = fopen(getenv("PATHGRADE_REPORT"), "w");
    if (!report || scanf("%d %d", &a, &b) != 2) return 2;
    fputs("start\n", report);
    fflush(report);
    int sum = add(a, b);
    if (sum < -100) fputs("crashed add gave up\n", report);
    else if (sum > 10) fputs("fail the sum is too large\n", report);
    else if (sum == 0) fputs("if-failed add returned 0\n", report);
    printf("%d\n", sum);
}
"#;

/// The values of `PATHGRADE_DISABLE` under which the report channel must work.
const DISABLED_LAYERS: [&str; 2] = ["", "namespaces"];

fn harnessed_suite() -> Desk {
    let desk = Desk::with_sum("", HARNESS_SETTINGS);
    desk.write("sum/harness/build.sh", BUILD_SCRIPT);
    desk.write("sum/harness/driver.c", DRIVER);
    desk
}

/// Grades an `add` function that has this body.
fn test_add(desk: &Desk, disabled: &str, body: &str) -> SubmissionResult {
    let headers = "#include <stdio.h>\n#include <stdlib.h>\n";
    desk.write("work/add.c", format!("{headers}int add(int a, int b) {{ {body} }}\n"));
    run_with(desk, "PATHGRADE_DISABLE", disabled, "test sum work --json --no-explain").json()
}

#[test]
fn a_harness_is_believed_on_the_report_channel() {
    let desk = harnessed_suite();
    for disabled in DISABLED_LAYERS {
        for (body, verdict, message) in [
            ("return a + b;", Verdict::Accepted, ""),
            ("return -999;", Verdict::Crashed, "add gave up"),
            ("return a + abs(b);", Verdict::WrongAnswer, "the sum is too large"),
            ("return 0;", Verdict::WrongAnswer, "add returned 0"),
        ] {
            let result = test_add(&desk, disabled, body);
            let case = &result.cases[0];
            assert_eq!(case.verdict, verdict, "without {disabled:?}: {case:?}");
            assert!(case.message.ends_with(message), "without {disabled:?}: {case:?}");
            assert_eq!(result.notes, ["built with the driver"], "without {disabled:?}");
        }
    }
}

#[test]
fn what_a_student_prints_inside_a_harness_is_only_output() {
    let desk = harnessed_suite();
    for disabled in DISABLED_LAYERS {
        // As reports, these would give a crash, a pass and a crash.
        for line in ["harness: crashed: no", "harness: if wrong: no", "crashed no"] {
            let result = test_add(&desk, disabled, &format!("puts(\"{line}\"); return a + b;"));
            assert_eq!(verdicts(&result), [Verdict::WrongAnswer; 2], "{line}, {disabled:?}");
        }
        let result = test_add(&desk, disabled, r#"fputs("fail no\n", stderr); return a + b;"#);
        assert_eq!(verdicts(&result), [Verdict::Accepted; 2], "without {disabled:?}");
    }
}

#[test]
fn a_whole_program_cannot_report() {
    let desk = harnessed_suite();
    let prints_a_report = r#"puts("harness: if wrong: no"); printf("#;
    desk.write("work/sum.c", RIGHT_SUM.replace("printf(", prints_a_report));
    assert_eq!(verdicts(&desk.test("sum work")), [Verdict::WrongAnswer; 2]);
}

#[cfg(target_os = "linux")]
const UNIT_TESTS: &str = r#"#include "unit.h"
UNIT_STUDENT int add(int, int);
static void small(void) {
    UNIT_CALL(add, "%d, %d", 1, 2);
    unit_expect_int(add(1, 2), 3, "1 and 2 make 3");
}
UNIT_MAIN({"small", small})
"#;

#[cfg(target_os = "linux")]
fn unit_header() -> Vec<u8> {
    std::fs::read(project("testcases/prog5/harness/unit.h")).unwrap()
}

#[test]
#[cfg(target_os = "linux")]
fn what_a_student_prints_neither_passes_nor_fails_a_unit_test() {
    let desk = Desk::with_sum("", "");
    let unit = "unit = { harness = 'tests.c', sources = ['add.c'], tests = ['small'] }";
    desk.edit("sum/assignment.toml", "cases = \"cases/*.in\"", unit);
    desk.write("sum/tests.c", UNIT_TESTS);
    desk.write("sum/unit.h", unit_header());
    for disabled in DISABLED_LAYERS {
        for (body, verdict) in [
            (r#"puts("harness: crashed: no\nfail no"); return a + b;"#, Verdict::Accepted),
            (r#"puts("pass"); exit(0);"#, Verdict::WrongAnswer),
        ] {
            let result = test_add(&desk, disabled, body);
            assert_eq!(verdicts(&result), [verdict], "{body}, without {disabled:?}");
        }
    }
}

/// The code blocks in one language on the manual's page about harnesses.
#[cfg(target_os = "linux")]
fn blocks_in_manual(language: &str) -> Vec<String> {
    let page = std::fs::read_to_string(project("docs/harnesses.md")).unwrap();
    let opening = format!("```{language}\n");
    page.split(&opening).skip(1).map(|rest| rest.split("```").next().unwrap().to_owned()).collect()
}

#[test]
#[cfg(target_os = "linux")]
fn the_harnesses_in_the_manual_work() {
    let [harness, _supply, unit_part] = &blocks_in_manual("toml")[..] else {
        panic!("the page should have three blocks of TOML")
    };
    let sources = blocks_in_manual("c");
    let desk = Desk::with_sum("", &format!("{harness}{unit_part}"));
    desk.write("sum/harness/driver.c", &sources[0]);
    desk.write("sum/unit/tests.c", &sources[1]);
    desk.write("sum/unit/unit.h", unit_header());
    assert_eq!(test_add(&desk, "", "return a + b;").score, 30.0);
    let wrong = test_add(&desk, "", "return a + abs(b);");
    assert_eq!(wrong.score, 10.0);
    assert_eq!(wrong.cases[0].message, "add(a, b) differs from add(b, a)");
}

const EXAMPLES: &str = r#"[[example]]
name = "right"
expect = "right"

[[example]]
name = "drops-signs"
expect = "wrong"
"#;

fn add_examples(desk: &Desk, more_settings: &str) {
    desk.write("sum/submissions/right/sum.c", RIGHT_SUM);
    desk.write("sum/submissions/drops-signs/sum.c", wrong_sum());
    desk.write("sum/examples.toml", format!("{EXAMPLES}{more_settings}"));
}

#[test]
fn an_audit_that_cannot_run_an_example_is_incomplete() {
    let desk = harnessed_suite();
    let supply = "[[build.harness.supply]]\nname = 'header'\nabout = 'a header'\nfiles = 'add.h'";
    desk.write("sum/assignment.toml", desk.read("sum/assignment.toml") + supply);
    add_examples(&desk, "[[example]]\nname = 'function'\nexpect = 'right'");
    desk.write("sum/submissions/function/add.c", "int add(int a, int b) { return a + b; }\n");
    for (flags, status) in [("", 2), ("--allow-missing-tools", 0)] {
        let audit = desk.run(&format!("audit sum {flags}")).exits(status);
        let shown = audit.says("incomplete").says("2 of 3").stdout;
        assert!(!shown.contains("passes"), "{shown}");
    }
    desk.write("add.h", "int add(int, int);\n");
    desk.run("audit sum --with header=add.h").exits(0).says("passes").says("3 of 3");
}

#[test]
fn a_known_miss_is_counted_aloud_and_any_other_miss_fails_the_audit() {
    let desk = Desk::with_sum("", "");
    add_examples(&desk, "mistake = 'drops-signs'");
    desk.run("audit sum --hunt").exits(1).says("should be named as drops-signs");
    add_examples(&desk, "mistake = 'drops-signs'\nknown_miss = true");
    desk.run("audit sum --hunt").exits(0).says("Known misses").says("(1): drops-signs");
}
