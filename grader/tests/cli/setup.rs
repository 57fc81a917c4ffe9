//! A fault of the machine, the suite or its checker never costs a student a point.

use pathgrade::Verdict;

use crate::support::{Desk, RIGHT_SUM, has_tool, scores, verdicts, wrong_sum};

const BATCH: &str = "batch sum class --out out --no-explain";

fn with_checker(convention: &str, file: &str, source: &str) -> Desk {
    let table = format!("[checker]\nconvention = '{convention}'\nprogram = '{file}'");
    let desk = Desk::with_sum("reference = 'right.c'", &table);
    desk.edit("sum/assignment.toml", "tokens", "checker");
    desk.write(&format!("sum/{file}"), source);
    desk.write("sum/right.c", RIGHT_SUM);
    desk
}

/// The result's score and pending points, for a program that prints `text`.
fn points_for_printing(desk: &Desk, text: &str) -> (f64, f64) {
    desk.write("sum.sh", format!("echo '{text}'"));
    let result = desk.test("sum sum.sh");
    (result.score, result.pending)
}

#[test]
#[ignore = "slow"]
fn a_compile_line_that_cannot_work_here_leaves_points_pending() {
    let line = "[build]\nc = 'cc -o {program} {sources} -lno_such_library'";
    let desk = Desk::with_sum("reference = 'right.c'", line);
    desk.write("sum/right.c", RIGHT_SUM);
    desk.write("class/ada/sum.c", "int add(void);\nint main(void) { return add(); }");
    desk.run("test sum class/ada").exits(2).says("0 of 20, 20 pending");
    desk.run(BATCH).exits(2).says("a right C program does not build");
    desk.run("doctor sum").exits(2).says("fix the suite's compile line");
    desk.run("bless sum").exits(2).says("a right C program does not build");
}

#[test]
fn a_compile_line_that_names_the_assignments_files_still_fails_a_wrong_program() {
    let desk = Desk::with_sum("", "[build]\nc = 'cc -o {program} -include own.h {sources}'");
    desk.write("work/sum.c", wrong_sum());
    desk.write("work/own.h", "");
    assert_eq!(verdicts(&desk.test("sum work")), [Verdict::WrongAnswer, Verdict::Accepted]);
}

#[test]
#[ignore = "slow"]
fn a_limit_that_no_program_in_the_language_can_meet_leaves_points_pending() {
    if !has_tool("javac") {
        return;
    }
    let desk = Desk::with_sum("", "[limits]\nmemory = 8");
    desk.write("Sum.java", "class Sum { public static void main(String[] args) {} }");
    desk.run("test sum Sum.java").exits(2).says("20 pending").says("a right Java program");
}

#[test]
#[ignore = "slow"]
fn a_checker_that_rejects_the_golden_file_fails_nobody() {
    let desk = with_checker("testlib", "check.sh", "echo wrong answer typo >&2; exit 1");
    assert_eq!(points_for_printing(&desk, "3"), (0.0, 20.0));
    desk.run("doctor sum").exits(2).says("rejects the golden file");
    desk.run("bless sum").exits(2).says("rejects the golden file");
}

#[test]
fn a_python_checkers_exception_is_pending_and_a_quoted_one_is_a_wrong_answer() {
    if !has_tool("python3") {
        return;
    }
    let source = "import sys\nfound, wanted = (open(path).read() for path in sys.argv[2:])\n\
                  assert 'bug' not in found\nsys.exit(0 if found == wanted else found)\n";
    let desk = with_checker("testlib", "check.py", source);
    assert_eq!(points_for_printing(&desk, "3"), (10.0, 0.0));
    for text in
        ["Exception in thread", "Traceback (most recent call last)", "partially correct (1)"]
    {
        assert_eq!(points_for_printing(&desk, text), (0.0, 0.0), "{text}");
    }
    assert_eq!(points_for_printing(&desk, "bug"), (0.0, 20.0));
    desk.write("sum/check.py", "if True print()\n");
    assert_eq!(points_for_printing(&desk, "3"), (0.0, 20.0));
}

#[test]
#[ignore = "slow"]
fn a_java_checkers_exception_is_pending_and_a_quoted_one_is_a_wrong_answer() {
    if !has_tool("javac") {
        return;
    }
    let source = r#"import java.nio.file.*;
        class Check { public static void main(String[] args) throws Exception {
            String found = Files.readString(Path.of(args[1]));
            if (found.contains("bug")) throw new IllegalStateException();
            System.err.print(found);
            System.exit(found.equals(Files.readString(Path.of(args[2]))) ? 0 : 1);
        } }"#;
    let desk = with_checker("testlib", "Check.java", source);
    assert_eq!(points_for_printing(&desk, "Exception in thread \"main\""), (0.0, 0.0));
    assert_eq!(points_for_printing(&desk, "bug"), (0.0, 20.0));
}

#[test]
fn testlibs_partly_correct_gives_its_percentage() {
    let script =
        "cmp -s $2 $3 && exit 0; n=$(cat $2); echo \"partially correct ($n) \" >&2; exit $n";
    let desk = with_checker("testlib", "check.sh", script);
    for (percent, score) in [("0", 0.0), ("7", 1.4), ("50", 10.0), ("100", 20.0)] {
        assert_eq!(points_for_printing(&desk, percent), (score, 0.0), "{percent}");
    }
}

#[test]
fn a_kattis_score_is_a_share_of_the_golden_files() {
    let script = "if cmp -s - $2; then echo 1; else cat case/output; fi > $3/score.txt; exit 42";
    let desk = with_checker("kattis", "check.sh", script);
    assert_eq!(points_for_printing(&desk, "0.000000000e+00"), (0.0, 0.0));
    assert_eq!(points_for_printing(&desk, "0.5"), (10.0, 0.0));
    assert_eq!(points_for_printing(&desk, "25"), (0.0, 20.0));
    desk.edit("sum/check.sh", "echo 1", "echo 100");
    assert_eq!(points_for_printing(&desk, "25"), (5.0, 0.0));
}

#[test]
fn a_judge_message_reaches_only_the_staff() {
    let script = "cmp -s - $2 && exit 42; echo SECRET > $3/judgemessage.txt; exit 43";
    let desk = with_checker("kattis", "check.sh", script);
    desk.write("class/ada/sum.sh", "echo 3");
    desk.run("batch sum class --out out").exits(0);
    assert!(desk.read("out/index.html").contains("SECRET"));
    assert_eq!(desk.results("out").submissions[0].cases[0].judge_message, "SECRET");
    assert!(!desk.read("out/feedback/ada.html").contains("SECRET"));
    for flag in ["--verbose", "--json"] {
        assert!(
            !desk.run(&format!("test sum class/ada {flag}")).exits(1).stdout.contains("SECRET")
        );
    }
}

#[test]
fn a_case_with_crlf_behaves_as_with_lf() {
    let script = "[ $(wc -c < $1) -le 5 ] && cmp -s $2 $3";
    let desk = with_checker("testlib", "check.sh", script);
    desk.edit("sum/assignment.toml", "right.c", "length.sh");
    desk.write("sum/length.sh", "read line; echo ${#line}");
    for name in ["negative", "positive"] {
        desk.write(&format!("sum/cases/{name}.in"), "abcd\r\n");
        desk.write(&format!("sum/cases/{name}.out"), "4\r\n");
    }
    assert_eq!(desk.test("sum sum/length.sh").score, 20.0);
    desk.run("bless sum").exits(0);
    assert_eq!(desk.read("sum/cases/positive.out"), "4\n");
}

#[test]
fn a_failure_that_the_class_shares_leads_the_reports() {
    let title = "Nearly the whole class fails in the same way";
    let desk = Desk::with_sum("", "");
    for id in ["ada", "bo", "cy"] {
        desk.write(&format!("class/{id}/sum.sh"), "echo 3");
    }
    let ran = desk.run(BATCH).exits(0).says("3 of 3 fail 1 case (negative): wrong answer");
    assert!(ran.stdout.trim_start().starts_with(title), "{}", ran.stdout);
    assert!(desk.read("out/index.html").contains(title));
    desk.write("class/di/sum.c", RIGHT_SUM);
    assert!(!desk.run(BATCH).stdout.contains(title));
}

/// A folder on `PATH` that holds a compiler is visible to builds, so a header can be put there.
#[test]
fn installing_a_library_regrades_a_failed_build() {
    let desk = Desk::with_sum("", "");
    let compiler = which::which("cc").unwrap();
    let tools = desk.path("tools/bin");
    let wrapper = format!("#!/bin/sh\nexec {} -I{} \"$@\"\n", compiler.display(), tools.display());
    desk.write("tools/bin/cc", wrapper);
    desk.sh("chmod -R a+rx . tools");
    desk.write("class/ada/sum.c", format!("#include <course.h>\n{RIGHT_SUM}"));
    let batch = format!("PATH={}:$PATH $GRADER {BATCH}", tools.display());
    desk.sh(&batch);
    assert_eq!(desk.scores("out"), scores([("ada", 0.0)]));
    let unchanged = desk.sh(&batch);
    assert!(unchanged.contains("(0 run now)") && !unchanged.contains("moved"), "{unchanged}");
    desk.write("tools/bin/course.h", "");
    assert!(desk.sh(&batch).contains("0 -> 20"));
}
