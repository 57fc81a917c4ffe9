//! Time-outs, programs that vary, exceptions and valgrind: one program gets one true grade.

use pathgrade::{SubmissionResult, Verdict};

use crate::support::*;

/// A C program that reads `a` and `b`, and then runs `body`.
fn c_program(body: &str) -> String {
    format!(
        "#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>\n#include <unistd.h>\n\
         int main(void) {{ int a = 0, b = 0; scanf(\"%d %d\", &a, &b); {body} }}"
    )
}

/// Grades one file on one case, in which `1 2` gives `3`.
fn grade(tables: &str, name: &str, source: &str) -> SubmissionResult {
    let desk = Desk::with_sum("", tables);
    desk.sh("rm sum/cases/negative.*");
    desk.write(&format!("work/{name}"), source);
    desk.test("sum work")
}

fn is_unrepeatable(name: &str, source: &str) -> bool {
    let desk = Desk::with_sum("", "");
    desk.write(&format!("class/ada/{name}"), source);
    desk.write("class/bob/sum.sh", "echo 3");
    desk.run("batch sum class --out out").exits(0);
    let flags = desk.results("out").submissions.remove(0).flags;
    desk.run("batch sum class --out out").exits(0);
    assert_eq!(desk.results("out").submissions[0].flags, flags);
    flags.iter().any(|flag| flag.contains("unrepeatable"))
}

#[track_caller]
fn assert_crash(name: &str, source: &str, message: &str) {
    let case = grade("", name, source).cases.remove(0);
    assert!(case.verdict == Verdict::Crashed && case.message.contains(message), "{case:#?}");
}

#[test]
#[ignore = "slow"]
fn time_outs_cost_neither_a_later_case_nor_a_later_part() {
    let hangs_then_works = c_program(
        r#"if (a < 4) for (;;) {} while (clock() < CLOCKS_PER_SEC * 0.35) {} printf("%d\n", a);"#,
    );
    for first_part in
        ["points = 20", "advisory = true", "points = 20\nscoring = \"all-or-nothing\""]
    {
        let later = "[[part]]\nname = \"Later\"\npoints = 5\ncases = \"later/*.in\"\n";
        let desk = Desk::with_sum("", &format!("{later}[limits]\ntime = 0.6\n"));
        desk.edit("sum/assignment.toml", "points = 20", first_part);
        desk.sh("cd sum/cases; rm *; for n in 1 2 3 4; do echo $n > $n.in; echo $n > $n.out; done");
        desk.write("sum/later/5.in", "5");
        desk.write("sum/later/5.out", "5");
        desk.write("work/sum.c", &hangs_then_works);
        let verdicts = verdicts(&desk.test("sum work"));
        assert_eq!(verdicts[4], Verdict::Accepted, "{first_part}");
        if first_part == "points = 20" {
            assert_eq!(verdicts[3], Verdict::Accepted);
        } else {
            assert_eq!(verdicts[3], Verdict::Skipped, "{first_part}");
        }
    }
}

/// Seven cases for 20 points, in which each number is its own answer.
fn desk_with_seven_cases(keys: &str) -> Desk {
    let desk = Desk::with_sum("", &format!("{keys}\n[limits]\ntime = 0.5\n"));
    desk.sh("cd sum/cases; rm *; for n in $(seq 7); do echo $n > $n.in; echo $n > $n.out; done");
    desk
}

#[test]
#[ignore = "slow"]
fn a_slow_right_answer_among_hangs_earns_its_points() {
    let desk = desk_with_seven_cases("");
    let body = r#"if (a != 6) for (;;) {} while (clock() < CLOCKS_PER_SEC * 0.35) {} puts("6");"#;
    desk.write("work/sum.c", c_program(body));
    let result = desk.test("sum work");
    assert_eq!((result.score, &result.flags[..]), (2.86, &[][..]));
    assert!(result.cases.iter().all(|case| !case.message.contains("shortened")));
}

#[test]
#[ignore = "slow"]
fn cases_that_a_short_limit_stopped_wait_if_the_failures_before_them_are_voided() {
    let desk = desk_with_seven_cases("scoring = 'all-or-nothing'");
    let body = r#"while (a < 4 || clock() < CLOCKS_PER_SEC * 0.35) {} printf("%d\n", a);"#;
    desk.write("class/ada/sum.c", c_program(body));
    let batch = |flags: &str| {
        desk.run(&format!("batch sum class --out out --no-explain {flags}")).exits(0);
        let result = desk.results("out").submissions.remove(0);
        (result.score, result.pending)
    };
    assert_eq!(batch(""), (0.0, 0.0));
    assert_eq!(desk.results("out").submissions[0].flags, [""; 0]);
    desk.write("out/void.csv", "case,reason\n1,unfair\n2,unfair\n3,unfair\n");
    assert_eq!(batch(""), (0.0, 20.0));
    assert_eq!(batch("--full-limits"), (20.0, 0.0));
}

#[test]
#[ignore = "slow"]
fn a_program_that_varies_is_flagged_whether_it_passed_or_failed() {
    for body in [
        r#"srand(time(0)); printf("%d\n", a + b + rand() % 2);"#,
        r#"srand(time(0)); printf("%d\n", rand());"#,
        r#"printf("%d\n", a + b + fgetc(fopen("/dev/urandom", "r")) % 2);"#,
    ] {
        assert!(is_unrepeatable("sum.c", &c_program(body)), "{body}");
    }
    if has_tool("python3") {
        let source = "import random\nprint(sum(map(int, input().split())) + random.randrange(2))";
        assert!(is_unrepeatable("sum.py", source));
    }
}

#[test]
#[ignore = "slow"]
fn a_program_that_is_always_right_or_always_the_same_is_not_flagged() {
    for body in [
        r#"srand(time(0)); printf("%*d\n", rand() % 50, a + b);"#,
        r#"srand(time(0)); printf("%d\n", a - b);"#,
        r#"srand(1); printf("%d\n", rand());"#,
    ] {
        assert!(!is_unrepeatable("sum.c", &c_program(body)), "{body}");
    }
}

#[test]
fn python_that_answers_and_then_raises_has_crashed() {
    if !has_tool("python3") {
        return;
    }
    assert_crash("sum.py", "print(3)\n[1][3]", "uncaught IndexError at sum.py:2: list index");
    assert_crash("sum.py", "import json\nprint(3)\njson.loads('')", "DecodeError at sum.py:3");
    let logs = "import traceback\ndef f():\n try: 1/0\n except: traceback.print_exc()\nf()\n";
    for source in ["print(3)\nexit('done')".to_owned(), format!("{logs}print(3)\nexit(1)")] {
        assert_eq!(grade("", "sum.py", &source).score, 20.0, "{source}");
    }
}

#[test]
#[ignore = "slow"]
fn java_that_answers_and_then_throws_has_crashed() {
    if !has_tool("javac") {
        return;
    }
    let source = "public class Sum { public static void main(String[] args) {\n\
                  System.out.println(3);\nInteger.parseInt(\"x\"); } }";
    assert_crash("Sum.java", source, "uncaught java.lang.NumberFormatException at Sum.java:3");
}

#[test]
fn rust_that_answers_and_then_panics_has_crashed() {
    let source = "fn main() { println!(\"3\");\npanic!(\"too far\"); }";
    assert_crash("sum.rs", source, "panic at sum.rs:2: too far");
}

#[test]
#[ignore = "slow"]
fn right_programs_pass_under_valgrind() {
    if !has_tool("valgrind") {
        return;
    }
    let large_array = r#"volatile char big[4 << 20];
        for (int i = 0; i < 4 << 20; i += 512) big[i] = a; printf("%d\n", big[512] + b);"#;
    let starts_a_shell = r#"if (!fork()) execlp("true", "true", NULL); printf("%d\n", a + b);"#;
    for body in [large_array, starts_a_shell] {
        let result = grade("valgrind = true\n[limits]\nmemory = 16", "sum.c", &c_program(body));
        assert_eq!(result.score, 20.0, "{:#?}", result.cases);
    }
}

#[test]
fn a_program_that_skips_its_work_under_valgrind_earns_nothing() {
    if !has_tool("valgrind") {
        return;
    }
    for escape in ["return 0", "abort()"] {
        let body = format!(r#"if (!access("valgrind.log", F_OK)) {escape}; puts("3");"#);
        let result = grade("valgrind = true", "sum.c", &c_program(&body));
        assert_eq!((result.score, result.pending), (0.0, 0.0));
        assert!(result.cases[0].message.contains("under valgrind"), "{:#?}", result.cases);
    }
}

#[cfg(target_arch = "x86_64")]
#[test]
fn an_answer_that_valgrind_computes_less_exactly_is_pending() {
    if !has_tool("valgrind") {
        return;
    }
    let body =
        r#"volatile long double big = 1e18L; big += a + b; printf("%d\n", (int)(big - 1e18L));"#;
    let result = grade("valgrind = true", "sum.c", &c_program(body));
    assert_eq!((result.score, result.pending), (0.0, 20.0));
}
