//! What is built and run, for projects as students really lay them out.

use pathgrade::{SubmissionResult, Verdict};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

type Files<'a> = &'a [(&'a str, &'a str)];

const DRAFT: &str = "#include <stdio.h>\nint main(void) { puts(\"draft\"); }\n";
const CALLS_ADD: &str = r#"#include <stdio.h>
long add(long, long);
int main(void) { long a, b; if (scanf("%ld %ld", &a, &b) == 2) printf("%ld\n", add(a, b)); }
"#;
const ADD: &str = "long add(long a, long b) { return a + b; }\n";
const PYTHON_SUM: &str = "print(sum(map(int, input().split())))\n";
const PYTHON_TOTAL: &str = "def total(words): return sum(map(int, words))\n";

fn java_sum(class: &str) -> String {
    format!(
        "public final class {class} {{ public static void main(String... args) {{
            var in = new java.util.Scanner(System.in);
            System.out.println(in.nextLong() + in.nextLong());
        }} }}\n"
    )
}

fn desk_with(tables: &str, files: Files) -> Desk {
    let desk = Desk::with_sum("", tables);
    for (path, text) in files {
        desk.write(&format!("work/{path}"), text);
    }
    desk
}

fn grade(files: Files) -> SubmissionResult {
    desk_with("", files).test("sum work")
}

#[track_caller]
fn assert_right(files: Files) -> SubmissionResult {
    let result = grade(files);
    assert_eq!((result.score, &result.flags[..]), (20.0, &[][..]), "{result:#?}");
    result
}

#[track_caller]
fn assert_mentions(sentences: &[String], text: &str) {
    assert!(sentences.iter().any(|sentence| sentence.contains(text)), "no {text:?}: {sentences:?}");
}

#[test]
fn a_files_name_does_not_decide_whether_it_is_the_program() {
    for name in ["ada.c", "eugene.c", "gen.c", "contest.c", "old.c", "-x.c"] {
        let desk = desk_with("[build]\nother_programs = [\"generate_map\"]", &[(name, RIGHT_SUM)]);
        assert_eq!(desk.test("sum work").score, 20.0, "{name}");
    }
    assert_right(&[("ada.sh", "read a b; echo $((a + b))\n")]);
}

#[test]
#[ignore = "slow"]
fn the_compiler_says_which_file_has_main() {
    let in_string = format!("{ADD}const char *usage = \"int main() is in \\\"app.c\\\"\";\n");
    let for_tests = format!("{ADD}#ifdef TEST\nint main(void) {{ return 0; }}\n#endif\n");
    for library in [in_string, for_tests] {
        let result = assert_right(&[("add.c", &library), ("app.c", CALLS_ADD)]);
        assert_eq!(result.notes, [""; 0]);
        // A file that has the program's name and no main is a library like any other.
        assert_right(&[("sum.c", &library), ("app.c", CALLS_ADD)]);
    }
    assert_right(&[(
        "app.c",
        &format!("#define START main\n{}", RIGHT_SUM.replace("main", "START")),
    )]);
}

#[test]
fn the_cases_choose_between_programs_and_the_choice_is_shown() {
    for (right, draft) in [("sum_v2.c", "sum_old.c"), ("z.c", "main.c")] {
        let result = assert_right(&[(right, RIGHT_SUM), (draft, DRAFT)]);
        assert_mentions(&result.notes, &format!("used {right}, and not {draft}"));
    }
    let result = grade(&[("sum_v2.c", &wrong_sum()), ("sum_old.c", DRAFT)]);
    assert_eq!(result.score, 10.0);
    assert_mentions(&result.flags, "chose sum_v2.c");
}

#[test]
fn a_file_that_does_better_beats_the_one_with_the_programs_name() {
    for named in [DRAFT, "int main(void) { return }", &wrong_sum()] {
        let result = assert_right(&[("sum.c", named), ("final.c", RIGHT_SUM)]);
        assert_mentions(&result.notes, "used final.c, and not sum.c");
    }
    assert_right(&[("old/sum.c", DRAFT), ("main.c", RIGHT_SUM)]);
    assert_right(&[("try.c", DRAFT), ("solve.sh", "read a b; echo $((a + b))")]);
}

#[test]
fn where_nothing_passes_a_compile_error_is_shown_only_for_the_named_file() {
    let broken = "int main(void) { return }";
    for (name, verdict) in [("sum.c", Verdict::BuildFailed), ("a.c", Verdict::WrongAnswer)] {
        assert_eq!(verdicts(&grade(&[(name, broken), ("lab.c", DRAFT)])), [verdict; 2]);
    }
}

/// A script that echoes its input if that is one of `right`.
fn echoes(right: &[u32]) -> String {
    let right: Vec<_> = right.iter().map(u32::to_string).collect();
    format!("read n; case $n in none|{}|x) echo $n;; esac", right.join("|")).replace("||", "|")
}

/// Adds a part in which each of `inputs` is its own answer.
fn add_part(desk: &Desk, name: &str, keys: &str, inputs: std::ops::Range<u32>) {
    for n in inputs {
        desk.write(&format!("sum/{name}/{n}.in"), format!("{n}\n"));
        desk.write(&format!("sum/{name}/{n}.out"), format!("{n}\n"));
    }
    let part = format!("[[part]]\nname = '{name}'\ncases = '{name}/*.in'\n{keys}\n");
    desk.write("sum/assignment.toml", desk.read("sum/assignment.toml") + &part);
}

fn desk_without_parts() -> Desk {
    let desk = Desk::new();
    desk.write("sum/assignment.toml", SUM_SUITE.split("[[part]]").next().unwrap());
    desk
}

#[test]
#[ignore = "slow"]
fn several_programs_score_what_the_best_of_them_scores_alone() {
    for seed in 0..6 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let desk = desk_without_parts();
        add_part(&desk, "a", "points = 3", 0..3);
        add_part(&desk, "b", "points = 7\nscoring = 'all-or-nothing'", 3..5);
        add_part(&desk, "c", "points = 9\nscoring = 'capped'\ncap = 0.5", 5..8);
        let mut best: f64 = 0.0;
        for name in ["sum.sh", "main.sh", "old/sum.sh", "test_z.sh"] {
            let right: Vec<_> = (0..8).filter(|_| random.random_bool(0.6)).collect();
            desk.write(&format!("work/{name}"), echoes(&right));
            desk.write("alone/sum.sh", echoes(&right));
            best = best.max(desk.test("sum alone").score);
        }
        assert_eq!(desk.test("sum work").score, best, "seed {seed}");
    }
}

#[test]
fn hidden_cases_choose_only_where_no_case_is_visible() {
    for (visible, score) in [(Some("points = 1"), 1.0), (Some("advisory = true"), 0.0), (None, 8.0)]
    {
        let desk = desk_without_parts();
        add_part(&desk, "unseen", "points = 8\nhidden = true", 1..3);
        visible.inspect(|keys| add_part(&desk, "seen", keys, 0..1));
        desk.write("work/a.sh", echoes(&[0]));
        desk.write("work/b.sh", echoes(&[0, 1, 2]));
        assert_eq!(desk.test("sum work").score, score, "{visible:?}");
    }
}

#[test]
fn a_sample_solution_in_the_starter_earns_nothing_but_its_driver_does() {
    let self_test = format!("{ADD}#ifdef TEST\nint main(void) {{}}\n#endif\n");
    for (starter, own, score) in [(RIGHT_SUM, DRAFT, 0.0), (CALLS_ADD, &*self_test, 20.0)] {
        let desk = desk_with("[build]\nprovided = 'starter/*'", &[("lab.c", own)]);
        desk.write("sum/starter/main.c", starter);
        assert_eq!(desk.test("sum work").score, score);
    }
}

#[test]
fn a_scratch_file_that_hangs_costs_no_points() {
    let files = [("sum.c", "int main(void) { for (;;); }"), ("answer.c", RIGHT_SUM)];
    assert_eq!(desk_with("[limits]\ntime = 0.2", &files).test("sum work").score, 20.0);
}

#[test]
fn a_file_whose_tool_is_missing_holds_the_grade_only_if_it_may_be_the_program() {
    let language = "[[language]]\nname = 'Absent'\nendings = ['abs']\nrun = 'no-such-tool {main}'";
    for (script, stray, expected) in [
        ("read a b; echo $((a + b))", "sum", (20.0, 0.0)),
        ("echo 3", "plot", (10.0, 0.0)),
        ("echo 3", "sum", (0.0, 20.0)),
        ("echo 0", "plot", (0.0, 20.0)),
    ] {
        for (ending, text) in [("abs", ""), ("py", "print(1)"), ("java", "void main() {}")] {
            let name = if stray == "sum" { "sub/sum.sh" } else { "sum.sh" };
            let stray = format!("{stray}.{ending}");
            let desk = desk_with(language, &[(name, script), (&stray, text)]);
            desk.sh("mkdir bin; ln -s $(command -v bash) $(command -v make) bin");
            let mut test = desk.command("test sum work --json --no-explain --allow-missing-tools");
            let result: SubmissionResult =
                Ran::from(test.env("PATH", desk.path("bin")).output().unwrap()).json();
            assert_eq!((result.score, result.pending), expected, "{script}, {stray}");
        }
    }
}

#[test]
fn the_cases_choose_between_makefiles_and_between_copies_of_a_harnessed_file() {
    let makefile = "sum: sum.c\n";
    let old = [("first/Makefile", makefile), ("first/sum.c", DRAFT)];
    assert_right(&[old[0], old[1], ("main.c", RIGHT_SUM)]);
    let result =
        assert_right(&[old[0], old[1], ("second/Makefile", makefile), ("second/sum.c", RIGHT_SUM)]);
    assert_mentions(&result.notes, "used second/Makefile, and not first/Makefile");
    let harness = "[build.harness]\nfor = 'add.c'\nfiles = 'harness/*.c'\n\
                   build = 'cc -o sum add.c driver.c'\nrun = './sum'";
    let desk = desk_with(harness, &[("v1/add.c", &ADD.replace('+', "-")), ("v2/add.c", ADD)]);
    desk.write("sum/harness/driver.c", CALLS_ADD);
    assert_eq!(desk.test("sum work").score, 20.0);
}

#[test]
fn python_may_start_beside_a_self_test_or_in_a_file_that_another_imports() {
    if !has_tool("python3") {
        return;
    }
    let module = format!("{PYTHON_TOTAL}if __name__ == '__main__': assert total('12') == 3\n");
    let main = "from sum import total\nprint(total(input().split()))\n";
    assert_right(&[("sum.py", &module), ("main.py", main)]);
    assert_right(&[("lab.py", PYTHON_SUM), ("check.py", "import lab\nprint('done')\n")]);
}

#[test]
#[ignore = "slow"]
fn each_copy_of_a_java_class_is_tried() {
    if !has_tool("javac") {
        return;
    }
    let (right, wrong) = (java_sum("Sum"), java_sum("Sum").replace('+', "*"));
    assert_right(&[("Sum.java", &wrong), ("v2/Sum.java", &right)]);
    assert_right(&[("Sum.java", &wrong), ("SumFinal.java", &right)]);
}

#[test]
#[ignore = "slow"]
fn the_kits_makefile_is_no_evidence_in_any_language_or_layout() {
    let java = java_sum("Sum");
    let layouts: [(&str, Files); 7] = [
        ("cc", &[("sum.c", RIGHT_SUM)]),
        ("cc", &[("lab.c", RIGHT_SUM)]),
        ("cc", &[("src/sum.c", CALLS_ADD), ("src/add.c", ADD)]),
        ("cc", &[("sum.c", DRAFT), ("test_mine.c", RIGHT_SUM)]),
        ("bash", &[("sum.sh", "read a b; echo $((a + b))")]),
        ("python3", &[("sum.py", PYTHON_SUM)]),
        ("javac", &[("Sum.java", &java)]),
    ];
    for (_, files) in layouts.into_iter().filter(|(tool, _)| has_tool(tool)) {
        let desk = desk_with("[build]\nmakefile = true", files);
        desk.run("init sum work --public").exits(0);
        let result = desk.test("sum work");
        assert_eq!(result.score, 20.0, "{result:#?}");
        let said = [result.notes, result.evidence, result.flags].concat().concat();
        assert!(!said.to_lowercase().contains("make"), "{said}");
        assert!(!result.build_log.contains("***"), "{}", result.build_log);
    }
}

#[test]
fn a_starters_makefile_is_no_evidence_against_work_in_another_language() {
    let desk = desk_with("[build]\nprovided = 'starter/*'", &[]);
    desk.write("sum/starter/Makefile", "sum: sum.c add.c\n\tcc -o sum sum.c add.c\n");
    desk.write("sum/starter/add.c", ADD);
    desk.run("init sum work --public").exits(0);
    desk.write("work/sum.sh", "read a b; echo $((a + b))");
    let result = desk.test("sum work");
    assert_eq!((result.score, &result.evidence[..]), (20.0, &[][..]));
}

#[test]
fn flags_and_rules_that_a_student_adds_to_the_kits_makefile_count() {
    let desk = desk_with("", &[("sum.c", &RIGHT_SUM.replace("sum = 0", "sum = START"))]);
    desk.run("init sum work --public").exits(0);
    desk.edit("work/Makefile", "\nCFLAGS =", "\nCFLAGS = -DSTART=0");
    assert_eq!(desk.test("sum work").score, 20.0);
    desk.write("work/sum.c", RIGHT_SUM);
    desk.edit("work/Makefile", "all: sum\n", "all: sum\nsum: gone.o\n");
    assert_mentions(&desk.test("sum work").evidence, "make failed");
}

#[test]
#[ignore = "slow"]
fn a_cmake_project_builds_without_its_tests_and_its_output() {
    let main =
        CALLS_ADD.replace("long add(long, long);", "extern \"C\" {\n#include <calc/add.h>\n}");
    assert_right(&[
        ("CMakeLists.txt", "project(calc)"),
        ("include/calc/add.h", "long add(long, long);\n"),
        ("src/app.cpp", &main),
        // This is valid C, and not valid C++.
        ("src/add.c", "long add(long new, long class) { return new + class; }\n"),
        ("tests/add_test.cpp", "#include <gtest/gtest.h>\nTEST(Add, Works) {}\n"),
        ("cmake-build-debug/CMakeCache.txt", ""),
        ("cmake-build-debug/Makefile", "all:\n\t/Applications/CLion/cmake\n"),
        ("cmake-build-debug/CMakeFiles/3.2/CMakeCCompilerId.c", DRAFT),
    ]);
}

#[test]
fn an_error_in_a_file_that_main_needs_is_the_one_shown() {
    let result =
        grade(&[("app.c", CALLS_ADD), ("add.c", "\nlong add(long a, long b) { return a + }")]);
    assert_eq!(result.cases[0].verdict, Verdict::BuildFailed);
    assert!(result.cases[0].message.starts_with("add.c:2:"), "{}", result.cases[0].message);
    assert!(result.build_log.contains("add.c:2:"), "{}", result.build_log);
}

#[test]
fn c_builds_as_windows_editors_save_it() {
    let main = CALLS_ADD.replace("long add(long, long);", "#include \"..\\inc\\Add.h\"");
    let main = format!("\u{feff}{}\x1a", main.replace('\n', "\r\n"));
    assert_right(&[("src/app.c", &main), ("inc/add.h", ADD)]);
}

#[test]
fn python_starts_in_the_file_that_is_meant_to_run() {
    if !has_tool("python3") {
        return;
    }
    let guarded = "from helpers import total\nif __name__ == '__main__':\n    print(total(input().split()))\n";
    let result = assert_right(&[
        ("__init__.py", ""),
        ("helpers.py", PYTHON_TOTAL),
        ("solution.py", guarded),
        ("test_solution.py", "import solution, unittest\nunittest.main()\n"),
        ("env/pyvenv.cfg", ""),
        ("env/bin/activate_this.py", "print(1)"),
        // The inspector imports a module of this name.
        ("ast.py", "SIZE = 1\n"),
    ]);
    assert_eq!(result.notes, [""; 0]);
    for import in ["from .helpers import total", "from app.helpers import total"] {
        let main = format!("{import}\nprint(total(input().split()))\n");
        assert_right(&[("README.md", ""), ("app/helpers.py", PYTHON_TOTAL), ("app/cli.py", &main)]);
    }
}

#[test]
fn a_python_syntax_error_is_a_failed_build() {
    if !has_tool("python3") {
        return;
    }
    for (code, says) in [("x = 1\nprint(1 +\n", "sum.py:2: SyntaxError"), ("return 3", "sum.py:1:")]
    {
        let case = &grade(&[("sum.py", code)]).cases[0];
        assert_eq!(case.verdict, Verdict::BuildFailed);
        assert!(case.message.starts_with(says), "{}", case.message);
    }
}

#[test]
#[ignore = "slow"]
fn java_starts_in_a_class_with_a_main_method() {
    if !has_tool("javac") {
        return;
    }
    let draft = "public class Attempt { public static void main(String[] x) { } }";
    let result = assert_right(&[("Attempt.java", draft), ("Solver.java", &java_sum("Solver"))]);
    assert_mentions(&result.notes, "used Solver.java, and not Attempt.java");
    let maven = format!("/* Maven */ package edu.course;\n{}", java_sum("App"));
    assert_right(&[
        ("pom.xml", "<project/>"),
        ("src/main/java/module-info.java", "module app { requires org.junit; }"),
        ("src/main/java/edu/course/App.java", &maven),
        ("src/test/java/edu/course/AppTest.java", "import org.junit.Test;\nclass AppTest {}"),
        ("backup/App.java", "package edu.course;\npublic class App {}"),
    ]);
    assert_right(&[("ada.java", &java_sum("Adder")), ("README.md", "")]);
}

#[test]
#[ignore = "slow"]
fn java_starts_in_a_nested_class_and_in_source_that_only_javac_can_parse() {
    if !has_tool("javac") {
        return;
    }
    let nested =
        format!("class Outer {{ {} }}", java_sum("Inner").replace("class", "static class"));
    let caller = "class Again { void run(String[] a) { Outer.Inner.main(a); } }";
    let result = assert_right(&[("Again.java", caller), ("Outer.java", &nested)]);
    assert!(result.notes.is_empty(), "{:?}", result.notes);
    // This is the escape for a space.
    assert_right(&[("Adder.java", &java_sum("Adder").replace("void ", "void\\u0020"))]);
}

#[test]
#[ignore = "slow"]
fn java_and_python_build_as_windows_editors_save_them() {
    if !has_tool("javac") || !has_tool("python3") {
        return;
    }
    let desk = Desk::with_sum("", "");
    desk.write("bom/Sum.java", format!("\u{feff}{}", java_sum("Sum").replace('\n', "\r\n")));
    desk.write("java/Sum.java", [b"// caf\xe9\r\n", java_sum("Sum").as_bytes()].concat());
    desk.write("python/sum.py", [b"name = 'caf\xe9'\r\n", PYTHON_SUM.as_bytes()].concat());
    for work in ["bom", "java", "python"] {
        let result = desk.test(&format!("sum {work}"));
        assert_eq!(result.score, 20.0, "{result:#?}");
        assert_eq!([result.notes, result.flags].concat(), [""; 0]);
    }
}

#[test]
#[ignore = "slow"]
fn an_encoding_that_is_not_utf_8_is_named_when_a_case_fails() {
    // In Shift-JIS these two bytes are one character.
    let shift_jis =
        |before: &str, after: &str| [before.as_bytes(), b"\x98\x61", after.as_bytes()].concat();
    let java = "class Sum { public static void main(String[] a) { System.out.println(\"";
    let python = shift_jis("print('", "')");
    for (tool, name, source, passes) in [
        ("cc", "sum.c", shift_jis("#include <stdio.h>\nint main() { puts(\"", "\"); }"), false),
        ("sh", "sum.sh", shift_jis("echo ", ""), false),
        ("rustc", "sum.rs", shift_jis("fn main() { println!(\"", "\"); }"), false),
        ("javac", "Sum.java", shift_jis(java, "\"); } }"), false),
        ("python3", "sum.py", python.clone(), false),
        ("python3", "sum.py", [b"# coding: utf-8\n", &python[..]].concat(), false),
        ("python3", "sum.py", [b"# coding: shift_jis\n", &python[..]].concat(), true),
    ] {
        if !has_tool(tool) {
            continue;
        }
        let desk = Desk::with_sum("", "");
        desk.sh("rm sum/cases/negative.*");
        desk.write("sum/cases/positive.out", "和\n");
        desk.write(&format!("work/{name}"), source);
        let result = desk.test("sum work");
        assert_eq!(result.score == 20.0, passes, "{result:#?}");
        if !passes {
            assert_eq!(verdicts(&result), [Verdict::WrongAnswer]);
            assert_mentions(&result.notes, &format!("the encoding of {name} is not UTF-8"));
            assert_mentions(&result.flags, &format!("the encoding of {name} is not UTF-8"));
        }
    }
}

#[test]
fn a_suite_can_list_its_languages() {
    let tables = "[build]\nlanguages = [\"c\", \"c++\"]";
    let wrapped = "sum:\n\t(echo '#!/usr/bin/env python3'; cat sum.py) > sum\n";
    let result =
        desk_with(tables, &[("sum.py", PYTHON_SUM), ("Makefile", wrapped)]).test("sum work");
    assert_eq!(result.score, 0.0);
    assert!(result.cases[0].message.ends_with("accepts only C, C++"), "{result:#?}");
    assert_mentions(&result.flags, "Python");
    let beside = desk_with(tables, &[("sum.py", PYTHON_SUM), ("a.c", &wrong_sum())]);
    assert_eq!(beside.test("sum work").score, 10.0);
}

#[test]
fn a_harness_can_run_what_it_builds_and_says_what_it_replaces() {
    let harness = "[build.harness]\nfor = \"add.c\"\nfiles = \"harness/*.c\"\n\
                   build = \"cc -o sum add.c driver.c\"\nrun = \"./sum\"";
    let desk = desk_with(harness, &[("add.c", ADD), ("driver.c", DRAFT)]);
    desk.write("sum/harness/driver.c", CALLS_ADD);
    let result = desk.test("sum work");
    assert_eq!(result.score, 20.0, "{result:#?}");
    assert_mentions(&result.notes, "driver.c");
}

#[test]
fn a_failed_make_is_a_failed_build_even_with_a_run_command() {
    for run in ["./sum", "env ./sum"] {
        let files = [("Makefile", "sum: sum.c\n"), ("sum.c", "int main(void) { return }")];
        let result = desk_with(&format!("[build]\nrun = \"{run}\""), &files).test("sum work");
        assert_eq!(verdicts(&result), [Verdict::BuildFailed; 2], "{run}");
    }
}

#[test]
fn a_spare_program_is_the_generator_only_if_it_writes_a_map() {
    let desk = Desk::new();
    desk.write(
        "suite/assignment.toml",
        "format = 1\nname = \"maps\"\nprogram = \"dijkstras\"\njudge = \"dijkstras\"\n\
         [build]\nother_programs = [\"generate_map\"]\n[[part]]\nname = \"Generator\"\npoints = 10\n\
         generator = { program = \"generate_map\", sizes = [2] }\n",
    );
    let generator = r#"#include <stdio.h>
        int main(void) {
            int n = 0;
            scanf("%d", &n);
            printf("2\nf 3\ng 1\n%d %d\n", n, n);
            for (int i = 1; i <= n * n; i++) printf("%c%c", "fg"[i % 2], i % n ? ' ' : '\n');
            printf("0 0\n%d %d\n", n - 1, n - 1);
        }"#;
    desk.write("work/dijkstras.c", DRAFT);
    desk.write("work/measure.c", DRAFT);
    let result = desk.test("suite work");
    assert_eq!((result.score, result.pending), (0.0, 0.0));
    assert!(result.cases[0].message.starts_with("no generate_map"), "{result:#?}");
    assert_mentions(&result.notes, "measure.c");
    desk.write("work/terrain.c", generator);
    assert_eq!(desk.test("suite work").score, 10.0);
}

#[test]
fn a_shift_jis_comment_ends_with_its_line_and_a_c_string_keeps_its_bytes() {
    for line_end in ["\n", "\r\n"] {
        let desk = Desk::with_sum("", "[[rule]]\nname = 'r'\nforbid_calls = ['puts']\ndeduct = 1");
        desk.sh("rm sum/cases/negative.*");
        desk.write("sum/cases/positive.out", b"caf\xe9\n");
        let start = b"#include <stdio.h>\nint main(void) { // \x94\x5c";
        desk.write("work/sum.c", [start, line_end.as_bytes(), b"puts(\"caf\xe9\");\n}\n"].concat());
        // The case passes, and the rule sees the same line as the compiler.
        assert_eq!(desk.test("sum work").score, 19.0);
    }
}

#[test]
#[ignore = "slow"]
fn the_courses_driver_is_the_program_whatever_the_students_own_main_prints() {
    let c = format!("{RIGHT_SUM}\nlong add(long a, long b) {{ return RESULT; }}\n");
    let python_driver = "import sol\nprint(sol.add(*map(int, input().split())))\n";
    let python = format!("def add(a, b): return RESULT\nif __name__ == '__main__': {PYTHON_SUM}");
    let java_driver = java_sum("Main").replace("in.nextLong() + ", "Sum.add(in.nextLong(), ");
    let java_driver = java_driver.replace("());", "()));");
    let java =
        java_sum("Sum").replace("} }", "} static long add(long a, long b) { return RESULT; } }");
    let (protected, include) = ("protected = 'course/default/*'", "include = 'course'");
    for (tool, key, driver, driver_text, own, own_text) in [
        ("cc", protected, "main.c", CALLS_ADD, "sum.c", &c),
        ("cc", protected, "check_add.c", CALLS_ADD, "add.c", &c),
        ("g++", include, "grader.cpp", CALLS_ADD, "sum.cpp", &c),
        ("python3", include, "main.py", python_driver, "sol.py", &python),
        ("python3", protected, "start.py", python_driver, "sol.py", &python),
        ("javac", protected, "Main.java", &java_driver, "Sum.java", &java),
    ] {
        if !has_tool(tool) {
            continue;
        }
        let makefile = format!("sum:\n\t{tool} {own} -o sum\n");
        let desk = desk_with(&format!("[build]\n{key}"), &[("Makefile", &makefile)]);
        desk.write(&format!("sum/course/default/{driver}"), driver_text);
        for (result, score) in [("1000", 0.0), ("a + b", 20.0)] {
            desk.write(&format!("work/{own}"), own_text.replace("RESULT", result));
            let graded = desk.test("sum work");
            assert_eq!((graded.score, graded.pending), (score, 0.0), "{driver}: {graded:#?}");
        }
    }
}

#[test]
#[ignore = "slow"]
fn a_protected_helper_with_a_self_test_is_no_driver() {
    let python = "def words(): return input().split()\nif __name__ == '__main__': print(words())\n";
    let uses_it = "import driver\nprint(sum(map(int, driver.words())))\n";
    for (tool, helper, helper_text, own, own_text) in [
        ("cc", "util.c", DRAFT, "ada.c", RIGHT_SUM),
        ("python3", "driver.py", python, "ada.py", uses_it),
        ("python3", "reader.py", python, "ada.py", PYTHON_SUM),
        ("python3", "demo.py", "import ada\nprint('ok')\n", "ada.py", PYTHON_SUM),
        ("python3", "main.py", "import sol\nprint(sol.f())\n", "sum.c", RIGHT_SUM),
        ("javac", "Util.java", &java_sum("Util").replace('+', "*"), "Ada.java", &java_sum("Ada")),
    ] {
        if has_tool(tool) {
            let desk = desk_with("[build]\nprotected = 'course/*'", &[(own, own_text)]);
            desk.write(&format!("sum/course/{helper}"), helper_text);
            assert_eq!(desk.test("sum work").score, 20.0, "{helper}");
        }
    }
}
