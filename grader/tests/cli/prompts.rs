//! With `ignore_prompts`, a prompt is what a program prints before it reads.

use pathgrade::SubmissionResult;

use crate::support::*;

/// Prompts for each number, and answers it.
const SQUARES: &str = r#"#include <stdio.h>
int main(void) {
    int n;
    while (printf("Type a number "), scanf("%d", &n) == 1)
        printf("Square: %d\n", n * n);
}
"#;

const RANGE: &str = r#"#include <stdio.h>
int main(void) {
    int a, b;
    printf("First "); scanf("%d ", &a);
    printf("Second "); scanf("%d", &b);
    printf("Min: %d\nMax: %d\n", a < b ? a : b, a < b ? b : a);
}
"#;

fn suite(keys: &str, tables: &str, cases: [(&str, &str); 2]) -> Desk {
    let desk = Desk::with_sum(&format!("ignore_prompts = true\n{keys}"), tables);
    for (name, (input, golden)) in ["negative", "positive"].into_iter().zip(cases) {
        desk.write(&format!("sum/cases/{name}.in"), input);
        desk.write(&format!("sum/cases/{name}.out"), golden);
    }
    desk
}

/// The golden files have the prompts of a reference, which the suite has if `keys` name it.
fn squares(keys: &str, tables: &str) -> Desk {
    let cases = [("-3 4", "N: Square: 9\nN: Square: 16\nN: "), ("5\n", "N: Square: 25\nN: ")];
    let desk = suite(keys, tables, cases);
    desk.write("sum/right.c", SQUARES.replace("Type a number ", "N: "));
    desk
}

fn grade(desk: &Desk, suite: &str, file: &str, source: &str) -> SubmissionResult {
    let _ = std::fs::remove_dir_all(desk.path("work"));
    desk.write(&format!("work/{file}"), source);
    desk.test(&format!("{suite} work"))
}

#[test]
#[ignore = "slow"]
fn prompts_are_found_in_each_language_with_or_without_a_line_end() {
    let desk = squares("", "");
    let cpp = "#include <iostream>\nint main() { std::ios::sync_with_stdio(false); int n;\n\
        while (std::cout << \"Next one\\n\", std::cin >> n) std::cout << \"Square: \" << n * n << '\\n'; }";
    let python = "import sys, time\ntime.sleep(0.1)\nprint('Numbers please', end=' ')\n\
        for line in sys.stdin:\n    for n in line.split(): print('Square:', int(n) ** 2)\n";
    let java = "public class Sum { public static void main(String[] x) {\n\
        var in = new java.util.Scanner(System.in); System.out.println(\"Give one\");\n\
        while (in.hasNextInt()) { int n = in.nextInt(); System.out.println(\"Square: \" + n * n);\n\
        System.out.print(\"Give one more \"); } } }";
    for (tool, file, source) in [
        ("cc", "sum.c", SQUARES),
        ("g++", "sum.cpp", cpp),
        ("python3", "sum.py", python),
        ("javac", "Sum.java", java),
    ] {
        if has_tool(tool) {
            let result = grade(&desk, "sum", file, source);
            assert_eq!(result.score, 20.0, "{file}: {:?}", result.cases);
        }
    }
    assert_eq!(grade(&desk, "sum", "sum.c", &SQUARES.replace("n * n", "n * abs(n)")).score, 10.0);
}

#[test]
fn swapped_labels_fail_and_the_message_is_about_them() {
    let cases =
        [("-1 2\n", "Two numbers: Min: -1\nMax: 2\n"), ("9 5\n", "Two numbers: Min: 5\nMax: 9\n")];
    let desk = suite("any_order = true", "", cases);
    assert_eq!(grade(&desk, "sum", "sum.c", RANGE).score, 20.0);
    let swapped = RANGE.replace(r"Min: %d\nMax", r"Max: %d\nMin");
    let result = grade(&desk, "sum", "sum.c", &swapped);
    assert_eq!(result.score, 0.0);
    let case = &result.cases[1];
    assert!(case.message.contains("Max:·9") && !case.diff.contains("numbers"), "{case:?}");

    desk.write("right.txt", "Well? Min: 5\nMax: 9\n");
    desk.run("check sum sum/cases/positive.in right.txt").exits(0).says("a read follows \"Well?\"");
    desk.write("swapped.txt", "Well? Max: 5\nMin: 9\n");
    desk.run("check sum sum/cases/positive.in swapped.txt").exits(1);
}

#[test]
fn a_kit_knows_the_references_prompts_but_not_a_hidden_cases() {
    let hidden = "[[part]]\nname = 'More'\npoints = 0\nhidden = true\n\
        case = [{ name = 'zero', stdin = '0', stdout = 'N: Why zero? Square: 0 N:' }]";
    let desk = squares("reference = 'right.c'", hidden);
    let asks_again = "{ if (!n) printf(\"Why zero? \"), getchar(), getchar(); printf(\"Square: %d\\n\", n * n); }";
    desk.edit("sum/right.c", r#"printf("Square: %d\n", n * n);"#, asks_again);
    desk.run("init sum kit --public").exits(0);
    let settings = desk.read("kit/pathgrade-kit/assignment.toml");
    assert!(settings.contains(r#"ignore_prompts = ["N: "]"#), "{settings}");
    for suite in ["sum", "kit/pathgrade-kit"] {
        assert_eq!(grade(&desk, suite, "sum.c", SQUARES).score, 20.0);
        assert_eq!(grade(&desk, suite, "sum.c", &SQUARES.replace("Square: ", "")).score, 0.0);
    }
    desk.write("no-label.txt", "25\n");
    desk.run("check sum sum/cases/positive.in no-label.txt").exits(1).says("Square:");
}

#[test]
fn prompts_go_on_past_the_reads_that_are_watched() {
    let (input, golden) = ("12\n".repeat(3000), "Square: 144\n".repeat(3000));
    let desk = suite("", "", [(&input, &golden), ("5\n", "Square: 25\n")]);
    assert_eq!(grade(&desk, "sum", "sum.c", SQUARES).score, 20.0);
}

#[test]
fn prompts_are_found_without_namespaces_and_under_valgrind() {
    let desk = squares("", "");
    desk.write("work/sum.c", SQUARES);
    desk.sh("PATHGRADE_DISABLE=namespaces $GRADER test sum work");
    if has_tool("valgrind") {
        desk.edit("sum/assignment.toml", "points = 20", "points = 20\nvalgrind = true");
        assert_eq!(desk.test("sum work").score, 20.0);
    }
}

#[test]
#[ignore = "slow"]
fn a_hunt_blames_the_answer_and_never_a_prompt() {
    let desk = squares("reference = 'right.c'", "");
    desk.write("work/sum.c", SQUARES.replace("Square: ", "Square = "));
    let ran = desk.run("test sum work").exits(1).says("sum.c:5").says("Your values are right");
    assert!(!ran.stdout.contains("sum.c:4"), "{}", ran.stdout);
    desk.write("work/sum.c", SQUARES.replace("n * n", "n + n"));
    desk.run("test sum work").exits(1).says("sum.c:5");
}
