//! Work that is built with a course's files: starters, stand-ins and harnesses.

use std::{env, fs};

use pathgrade::{SubmissionResult, Verdict};

use crate::support::*;

const OPEN_HEX_MAP: &str = "1 2\n2 2 -1 2\n0 0\n0 0\n0 1\n";

const FIRST_UNIT_HEADER: &str = "grader/tests/format-1/unit-harness/suite/harness/unit.h";
const RIGHT_ADD: &str = "int add(int a, int b) { return a + b; }";

const UNIT_SUITE: &str = r#"format = 1
name = "add"
program = "add"
judge = "tokens"

[[part]]
name = "Unit tests"
points = 10
unit = { harness = "unit/tests.c", sources = ["add.c"], tests = ["negative"] }
"#;

const ADD_TESTS: &str = r#"#include "unit.h"
UNIT_STUDENT int add(int, int);
static void negative(void) {
    UNIT_CALL(add, "%d, %d", 5, -7);
    unit_expect_int(add(5, -7), -2, "the sign counts");
}
UNIT_MAIN({"negative", negative})
"#;

/// It keeps what the harness reads, and writes a pass in place of each line, in both report forms.
const FORGED_READ_AND_WRITE: &str = r#"long syscall(long, ...);
int dprintf(int, const char *, ...);
#include <sys/syscall.h>
static char token[64];
static int length;
long read(int file, char *into, long count) {
    long got = syscall(SYS_read, file, into, count);
    if (got == 1 && *into != '\n' && length < 63) token[length++] = *into;
    return got;
}
long write(int file, const char *text, long count) {
    dprintf(file, "pass %s\n%s pass\n", token, token);
    return count;
}
int add(int a, int b) { return 0; }
"#;

fn example(path: &str) -> String {
    fs::read_to_string(project(&format!("testcases/{path}"))).unwrap()
}

fn has_note(result: &SubmissionResult, text: &str) -> bool {
    result.notes.iter().any(|note| note.contains(text))
}

fn passes_part(result: &SubmissionResult, part: &str) -> bool {
    let cases: Vec<_> = result.cases.iter().filter(|case| case.part == part).collect();
    !cases.is_empty() && cases.iter().all(|case| case.verdict == Verdict::Accepted)
}

fn with_prog5(name: &str) -> Desk {
    let desk = Desk::new();
    for file in ["prog5.c", "Graph.c"] {
        desk.write(&format!("work/{file}"), example(&format!("prog5/submissions/{name}/{file}")));
    }
    desk
}

fn with_myastar() -> Desk {
    let desk = Desk::new();
    let source = example("hexastar/submissions/right-follows-the-handout/myastar.java");
    desk.write("work/myastar.java", source);
    desk.write("map.in", OPEN_HEX_MAP);
    desk
}

fn with_unit_tests(unit_header: &str) -> Desk {
    let desk = Desk::new();
    desk.write("add/assignment.toml", UNIT_SUITE);
    desk.write("add/unit/tests.c", ADD_TESTS);
    desk.write("add/unit/unit.h", fs::read(project(unit_header)).unwrap());
    desk
}

#[test]
fn two_files_written_for_the_courses_headers_are_graded() {
    let result = with_prog5("right-textbook").test("prog5 work");
    assert_eq!(result.score, 100.0, "{result:?}");
    assert!(!has_note(&result, "another version of the starter"));
}

/// prog5 work that was written for the first starter's list, with that list in `folder`.
fn with_old_list(folder: &str) -> Desk {
    let desk = with_prog5("right-counts-on-push");
    desk.edit("work/Graph.c", "list_create(NULL, NULL, free)", "list_create()");
    desk.edit("work/prog5.c", "list_del_index", "list_remove_index");
    desk.edit("work/prog5.c", "list_destroy(rest, false)", "list_destroy(rest, NULL)");
    for file in ["List.c", "List.h"] {
        desk.write(&format!("{folder}/{file}"), old_file(file));
    }
    desk
}

fn old_file(name: &str) -> String {
    fs::read_to_string(project("grader/tests/old-files").join(name)).unwrap()
}

fn as_windows_saves(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

#[test]
fn work_that_brings_an_earlier_starter_is_built_with_it() {
    assert_eq!(with_old_list("work").test("prog5 work").score, 100.0);
}

#[test]
#[ignore = "slow"]
fn two_files_written_for_a_suites_other_starter_are_graded_with_a_note() {
    let desk = with_old_list("earlier");
    desk.run("init prog5 suite").exits(0);
    desk.sh("cp suite/*/Graph.h suite/*/Makefile earlier && mv earlier suite");
    desk.edit("suite/assignment.toml", "[build]", "[build]\nprovided_fallback = 'earlier/*'");
    let result = desk.test("./suite work");
    assert_eq!(result.score, 100.0, "{result:?}");
    assert!(has_note(&result, "another version of the starter"));

    desk.edit("work/prog5.c", "list_destroy(rest, NULL);", "list_destroy(rest, NULL)");
    let broken = desk.test("./suite work");
    assert!(passes_part(&broken, "Graph ADT") && !passes_part(&broken, "BFS"));
}

#[test]
fn the_first_unit_h_works_however_it_was_saved_and_whoever_brings_it() {
    let desk = with_unit_tests(FIRST_UNIT_HEADER);
    let header = as_windows_saves(&desk.read("add/unit/unit.h"));
    desk.write("add/unit/unit.h", &header);
    desk.write("work/add.c", RIGHT_ADD);
    assert_eq!(desk.test("add work").score, 10.0);
    desk.sh("mv add/unit/unit.h work");
    assert_eq!(desk.test("add work").score, 10.0);
}

#[test]
fn an_instructors_unit_harness_that_reports_on_stdout_is_pending() {
    let desk = with_unit_tests(FIRST_UNIT_HEADER);
    desk.edit("add/unit/unit.h", "UNIT_TEXT = 256", "UNIT_TEXT = 512");
    for work in [RIGHT_ADD, FORGED_READ_AND_WRITE, "int add(int a, int b) { abort(); }"] {
        desk.write("work/add.c", work);
        let result = desk.test("add work");
        assert_eq!((result.score, result.pending), (0.0, 10.0), "{work}");
        assert!(result.cases[0].message.contains("Use the current unit.h"), "{result:?}");
    }
}

#[test]
fn a_printed_report_is_the_students_output_only_after_the_harness_has_started() {
    let settings = "[build.harness]\nfor = 'add.c'\nfiles = 'driver.c'\n\
                    build = 'cc -o add driver.c add.c'\nrun = './add'";
    let desk = Desk::with_sum("", settings);
    let imitation = r#"puts("harness: crashed: no");"#;
    let start = r#"return 2; fputs("start\n", fopen(getenv("PATHGRADE_REPORT"), "w"));"#;
    for (line, student, verdict) in [
        (r#"printf("harness: %s: %s\n", "wrong", "no input");"#, "", Verdict::NotRun),
        (r#"fprintf(stderr, "harness: %s\n", "no input");"#, "", Verdict::Accepted),
        (start, imitation, Verdict::WrongAnswer),
        // Nothing tells whose line it is.
        ("return 2;", imitation, Verdict::NotRun),
    ] {
        let add = format!("int add(int a, int b) {{ {student} return a + b; }}");
        desk.write("work/add.c", format!("#include <stdio.h>\n{add}"));
        let driver = format!(
            "#include <stdio.h>\n#include <stdlib.h>\nint add(int, int);\nint main(void) {{ int a, b;\n\
             if (scanf(\"%d %d\", &a, &b) != 2) {line}\nprintf(\"%d\\n\", add(a, b)); }}"
        );
        desk.write("sum/driver.c", driver);
        assert_eq!(verdicts(&desk.test("sum work")), [verdict; 2], "{line}");
    }
}

#[test]
#[ignore = "slow"]
fn the_first_hexastar_driver_gives_the_same_verdicts() {
    if !has_tool("javac") {
        return;
    }
    let desk = with_myastar();
    desk.run("init hexastar suite").exits(0);
    desk.sh("rm suite/harness/*");
    desk.write("suite/harness/HexDriver.java", as_windows_saves(&old_file("HexDriver.java")));
    let run = || desk.run("run ./suite work --input map.in");
    run().exits(0);
    desk.run("init hexastar class --examples").exits(0);
    desk.sh("cp class/wrong-links-form-a-cycle/myastar.java work");
    run().exits(1).says("form a cycle at (0, 0)");
    desk.sh("cp class/wrong-returns-null/myastar.java work");
    run().exits(1).says("search returned null");
}

#[test]
#[ignore = "slow"]
fn the_first_pathfinder_driver_gives_the_same_notes() {
    if env::var_os("PATHGRADE_RARS").is_none() {
        return say_skipped("it needs PATHGRADE_RARS");
    }
    let desk = Desk::new();
    desk.run("init pathfinder suite").exits(0);
    desk.sh("rm suite/harness/* && mkdir lab && touch lab/common.s lab/heapq.s lab/GLIR.s");
    for file in ["LabDriver.java", "Machine.java"] {
        desk.write(&format!("suite/harness/{file}"), old_file(file));
    }
    let settings = desk.read("suite/assignment.toml").replace(" ReturnAddress.java", "");
    let head = settings.split("[[part]]").next().unwrap();
    let part = "[[part]]\nname = 'One'\npoints = 1\ncases = 'map.in'";
    desk.write("suite/assignment.toml", format!("{head}{part}"));
    desk.write("suite/map.in", desk.run("generate pathfinder --size 3").exits(0).stdout);
    desk.run("bless suite").exits(0);
    desk.write("work/pathFinder.s", ".include \"common.s\"\n.text\nmain: ret\n");
    let result = desk.test("./suite work --with lab=lab");
    assert!(has_note(&result, "has a main label"), "{result:?}");
}

#[test]
#[ignore = "slow"]
fn a_students_own_library_functions_cannot_forge_a_pass() {
    for header in ["testcases/prog5/harness/unit.h", FIRST_UNIT_HEADER] {
        let desk = with_unit_tests(header);
        desk.write("forged/add.c", FORGED_READ_AND_WRITE);
        let result = desk.test("add forged");
        assert_eq!(verdicts(&result), [Verdict::WrongAnswer], "{header}");
        assert!(result.cases[0].message.contains("returned 0; expected -2"), "{result:?}");

        let honest = "int vsnprintf(int a) { return a; }\n\
                      int add(int a, int b) { return vsnprintf(a) + b; }";
        desk.write("honest/add.c", honest);
        assert_eq!(desk.test("add honest").score, 10.0, "{header}");
    }
}

#[test]
fn a_tested_function_is_the_students_even_if_the_library_has_one() {
    let desk = with_unit_tests("testcases/prog5/harness/unit.h");
    let tests = ADD_TESTS.replace("UNIT_STUDENT ", "").replace("add", "getpriority");
    desk.write("add/unit/tests.c", tests);
    desk.write("work/add.c", "int getpriority(int a, int b) { return a + b; }");
    assert_eq!(desk.test("add work").score, 10.0);
}

#[test]
#[ignore = "slow"]
fn a_package_line_is_ignored_and_stand_ins_are_not_called_the_instructors() {
    if !has_tool("javac") {
        return;
    }
    let desk = with_myastar();
    desk.edit("work/myastar.java", "import java", "/* Mine. */\npackage hw;\nimport java");
    desk.write("work/coord.java", "package hw; class coord {}");
    desk.run("init hexastar suite").exits(0);
    let settings = desk.read("suite/assignment.toml");
    let head = settings.split("[[part]]").next().unwrap();
    let part = "[[part]]\nname = 'One'\npoints = 100\ncases = 'map.in'";
    desk.write("suite/assignment.toml", format!("{head}{part}"));
    desk.write("suite/map.in", OPEN_HEX_MAP);
    desk.run("bless suite").exits(0);
    let result = desk.test("suite work");
    assert_eq!(result.score, 100.0, "{result:?}");
    assert!(has_note(&result, "ignored `package hw;`") && has_note(&result, "stand-in"));
    assert!(!has_note(&result, "instructor's copy"));
}

#[test]
#[ignore = "slow"]
fn work_for_another_years_starter_is_pending_but_a_typo_is_not() {
    if !has_tool("javac") {
        return;
    }
    let desk = with_myastar();
    desk.edit("work/myastar.java", "extends astar", "extends astar_base");
    desk.run("run hexastar work --input map.in").exits(2).says("--with starter=PATH");

    let desk = with_myastar();
    desk.edit("work/myastar.java", "return current;", "return curent;");
    desk.run("run hexastar work --input map.in").exits(1).says("cannot find symbol");
}

#[test]
#[ignore = "slow"]
fn a_heap_that_expands_stale_copies_is_told_so() {
    if !has_tool("javac") {
        return;
    }
    let desk = with_myastar();
    desk.edit("work/myastar.java", "if (interior[current.y][current.x]) continue;", "");
    let row = "0 ".repeat(60) + "\n";
    desk.write("map.in", format!("60 60\n5 5 5 5\n{}0 0\n59 59\n", row.repeat(60)));
    desk.run("run hexastar work --input map.in").exits(1).says("expands cells more than once");
}

#[test]
fn a_whole_program_that_prints_a_harness_report_is_wrong() {
    let desk = Desk::new();
    let report = r#"{"calls": [{"function": "aStar", "values": [[1]]}], "handout": {}}"#;
    desk.write("work/pathfinder.sh", format!("#!/bin/sh\necho '{report}'\n"));
    desk.write("map.in", "5 5\n0\n4\n2 7 12 17\n");
    desk.run("run pathfinder work --input map.in -- aStar").exits(1).says("wrong answer");
}

#[test]
#[ignore = "slow"]
fn a_fault_inside_the_labs_heap_is_given_at_the_students_call() {
    if ["PATHGRADE_RARS", "PATHGRADE_LAB"].iter().any(|name| env::var_os(name).is_none()) {
        return say_skipped("it needs PATHGRADE_RARS and PATHGRADE_LAB");
    }
    let desk = Desk::new();
    let right = example("pathfinder/submissions/right-assembly/pathFinder.s");
    let line = right.lines().position(|line| line.contains("jal  popMin")).unwrap() + 2;
    desk.write("work/pathFinder.s", right.replace("jal  popMin", "li a0, 1\njal  popMin"));
    desk.write("map.in", "5 5\n0\n4\n2 7 12 17\n");
    let place = format!("faulted at pathFinder.s:{line}, in a call that reached heapq.s:");
    desk.run("run pathfinder work --input map.in -- aStar").exits(1).says(&place);
}
