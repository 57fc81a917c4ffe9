//! Snapshots of what students read. To accept a change, run the tests with `INSTA_UPDATE=always`.

use insta::assert_snapshot;
use regex::Regex;

use crate::support::*;

const MAP_SUITE: &str = r#"format = 1
name = "paths"
program = "dijkstras"
judge = "dijkstras"

[build]
c = "cc -w -o {program} {sources}"  # Warnings would differ between compilers.

[[part]]
name = "Maps"
points = 10
cases = "cases/*.in"

[[part]]
name = "Style"
points = 2
manual = true
"#;

const HIDDEN_PART: &str = r#"[[part]]
name = "Unseen"
points = 5
hidden = true
cases = "unseen/*.in"
"#;

/// Stands in for the C compiler, whose wording differs between machines.
const FAILING_COMPILER: &str = r#"[build]
c = "sh -c 'echo \"sum.c:2:5: error: total is not declared\" >&2; exit 1' {program} sum.c"
"#;

const CRASHING_SUM: &str = r#"#include <stdio.h>
#include <stdlib.h>
int main(void) { fputs("the list is empty\n", stderr); abort(); }
"#;

/// A desk with `paths/`, a suite of two maps, and with one built-in example as `class/student/`.
fn desk_with_example(example: &str) -> Desk {
    let desk = Desk::new();
    desk.write("paths/assignment.toml", MAP_SUITE);
    desk.write("paths/cases/flat.in", "1\ng 1\n1 2\ng g\n0 0\n0 1\n");
    desk.write("paths/cases/flat.out", "1\n0 0\n0 1\n");
    desk.write("paths/cases/detour.in", "2\ng 1\nm 7\n2 3\ng m g\ng g g\n0 0\n0 2\n");
    desk.write("paths/cases/detour.out", "4\n0 0\n1 0\n1 1\n1 2\n0 2\n");
    desk.run("init dijkstras examples --examples").exits(0);
    let source = desk.read(&format!("examples/{example}/dijkstras.c"));
    desk.write("class/student/dijkstras.c", source);
    desk
}

/// A desk with `sum/`, which has a hidden part, and with a wrong program as `class/student/`.
fn desk_with_hidden_part() -> Desk {
    let desk = Desk::with_sum("", HIDDEN_PART);
    desk.write("sum/unseen/secret-negative.in", "-31337\n");
    desk.write("sum/unseen/secret-negative.out", "-31337\n");
    desk.write("sum/unseen/secret-positive.in", "31337\n");
    desk.write("sum/unseen/secret-positive.out", "31337\n");
    desk.write("class/student/sum.c", wrong_sum());
    desk
}

/// Also removes the picture's style sheet.
fn without_style_sheets(page: &str) -> String {
    let style_sheet = Regex::new(r"(?s)<style>.*?</style>\n").unwrap();
    style_sheet.replace_all(page, "").into_owned()
}

/// The fallback build uses the machine's own compiler, so its part of the log is replaced.
fn without_fallback_log(report: &str) -> String {
    let log = Regex::new(r"\$ cc .*\n(    .*\n)*").unwrap();
    log.replace(report, "[the log of the fallback build]\n").into_owned()
}

#[test]
fn a_right_program_gets_its_rubric() {
    let desk = desk_with_example("right-plain-c");
    assert_snapshot!("right_program", desk.run("test paths class/student").exits(0).stdout);
}

#[test]
#[ignore = "slow"]
fn a_wrong_answer_gets_a_smallest_input_and_its_picture() {
    let desk = desk_with_example("wrong-ignores-costs");
    assert_snapshot!("wrong_answer", desk.run("test paths class/student").exits(1).stdout);
}

#[test]
fn a_crash_shows_its_signal_and_stderr() {
    let desk = Desk::with_sum("", "");
    desk.write("student/sum.c", CRASHING_SUM);
    assert_snapshot!("crash", desk.run("test sum student --no-explain").exits(1).stdout);
}

#[test]
fn a_failed_build_shows_its_log() {
    let desk = Desk::with_sum("", FAILING_COMPILER);
    desk.write("student/sum.c", "int main(void) {\n    total = 0;\n}\n");
    let report = desk.run("test sum student").exits(1).stdout;
    assert_snapshot!("failed_build", without_fallback_log(&report));
}

#[test]
fn a_hidden_part_shows_only_verdicts() {
    let desk = desk_with_hidden_part();
    assert_snapshot!("hidden_part", desk.run("test sum class/student").exits(1).stdout);
    desk.run("test sum class/student --show-hidden").exits(1).says("Unseen/secret-negative");
    desk.run("test sum class/student --show-hidden --json").exits(1).says("secret-negative");
}

#[test]
#[ignore = "slow"]
fn the_feedback_page_and_gradescope_explain_a_wrong_answer() {
    let desk = desk_with_example("wrong-ignores-costs");
    desk.run("batch paths class --out out").exits(0);
    let page = desk.read("out/feedback/student.html");
    assert_snapshot!("feedback_page", without_style_sheets(&page));
    let export = desk.run("export gradescope out --allow-pending").exits(0);
    assert_snapshot!("gradescope", export.stdout);
}

#[test]
fn gradescope_hides_a_hidden_part() {
    let desk = desk_with_hidden_part();
    desk.run("batch sum class --out out --no-explain").exits(0);
    assert_snapshot!("gradescope_hidden_part", desk.run("export gradescope out").exits(0).stdout);
}

#[test]
fn the_terminal_shows_flags_for_staff_only_when_asked() {
    let desk = Desk::with_sum("", "");
    desk.write("student.zip", b"PK\x03\x04 and nothing more");
    let result = desk.test("sum student.zip");
    let note = format!("note: {}", result.flags[0]);
    for options in ["", "--verbose"] {
        let report = desk.run(&format!("test sum student.zip {options}")).says("student: 0 of 20");
        assert!(!report.stdout.contains(&note), "{}", report.stdout);
    }
    desk.run("test sum student.zip --show-hidden").says(&note);
}
