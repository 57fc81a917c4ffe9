//! The lines behind a failure.

use serde_json::Value;

use crate::support::*;

/// Reads a count and that many numbers, and prints the largest and the sum.
pub const C: &str = r#"#include <stdio.h>
int main(void) {
    int n, numbers[4], sum = 0;
    scanf("%d", &n);
    for (int i = 0; i < n; i++) scanf("%d", &numbers[i]);
    int most = numbers[0];
    for (int i = 0; i < n; i++) {
        if (numbers[i] > most) most = numbers[i];
        sum += numbers[i];
    }
    printf("max: %d\n", most);
    printf("mean: %.2f\n", (double) sum / n);
}
"#;

pub const CPP: &str = r#"#include <iomanip>
#include <iostream>
#include <vector>
int main() {
    std::ios::sync_with_stdio(false);
    int n, sum = 0;
    std::cin >> n;
    std::vector<int> numbers(n);
    for (int &number : numbers) std::cin >> number;
    int most = numbers[0];
    for (int i = 0; i < n; i++) {
        if (numbers[i] > most) most = numbers[i];
        sum += numbers[i];
    }
    std::cout << "max: " << most << "\n";
    std::cout << "mean: " << std::fixed << std::setprecision(2) << 1.0 * sum / n << "\n";
}
"#;

pub const PYTHON: &str = r#""""Prints the largest number and the mean."""
n, *numbers = map(int, input().split())
most = numbers[0]
total = 0
for i in range(n):
    if numbers[i] > most: most = numbers[i]
    total += numbers[i]
print("max:", most)
print(f"mean: {total / n:.2f}")
"#;

pub const JAVA: &str = r#"public class Stats {
    public static void main(String[] args) {
        java.util.Scanner in = new java.util.Scanner(System.in);
        int[] numbers = new int[in.nextInt()];
        for (int i = 0; i < numbers.length; i++) numbers[i] = in.nextInt();
        int most = numbers[0], sum = 0;
        for (int i = 0; i < numbers.length; i++) {
            if (numbers[i] > most) most = numbers[i];
            sum += numbers[i];
        }
        System.out.println("max: " + most);
        System.out.printf("mean: %.2f%n", (double) sum / numbers.length);
    }
}
"#;

/// With the suite `stats/`. `keys` go at its top.
pub fn stats(keys: &str) -> Desk {
    let desk = Desk::new();
    let suite = SUM_SUITE.replace("sum", "stats").replace("tokens", "exact");
    desk.write("stats/assignment.toml", format!("{keys}\n{suite}\n[limits]\ntime = 1\n"));
    for (name, input, most, mean) in [
        ("one", "1 7", 7, "7.00"),
        ("rising", "3 1 2 5", 5, "2.67"),
        ("falling", "4 -1 -2 -4 -6", -1, "-3.25"),
    ] {
        desk.write(&format!("stats/cases/{name}.in"), format!("{input}\n"));
        desk.write(&format!("stats/cases/{name}.out"), format!("max: {most}\nmean: {mean}\n"));
    }
    desk
}

/// What `test --json` says to the staff about `right` with one change.
#[track_caller]
pub fn changed(desk: &Desk, file: &str, right: &str, from: &str, to: &str) -> Value {
    desk.write(&format!("work/{file}"), right);
    desk.edit(&format!("work/{file}"), from, to);
    desk.run("test stats work --json --show-hidden").exits(1).json()
}

#[track_caller]
pub fn assert_finds(result: &Value, kind: &str, line: u32, words: &str) {
    let findings = result["findings"].as_array().cloned().unwrap_or_default();
    findings.iter().for_each(assert_is_listed);
    let is_it = |finding: &Value| {
        finding["kind"] == kind
            && finding["line"] == line
            && finding["message"].as_str().unwrap().contains(words)
    };
    assert!(findings.iter().any(is_it), "no {kind} at {line} with {words:?}: {findings:#?}");
}

/// The manual lists every sentence with its proof, so no test may meet one that it lacks.
#[track_caller]
fn assert_is_listed(finding: &Value) {
    let page = std::fs::read_to_string(project("docs/findings.md")).unwrap();
    let start = format!("| `{}` |", finding["kind"].as_str().unwrap());
    let is_it = |sentence: &str| {
        let mut rest = finding["message"].as_str();
        for piece in sentence.split('…') {
            rest = rest.and_then(|it| Some(it.split_once(piece)?.1));
        }
        rest.is_some()
    };
    let mut rows = page.lines().filter_map(|row| row.strip_prefix(&start)?.split('|').next());
    let is_listed = rows.any(|cell| cell.split('"').skip(1).step_by(2).any(is_it));
    assert!(is_listed, "docs/findings.md lacks {finding}");
}

/// Whether the C compiler can link the sanitizers, which some systems keep in another package.
pub fn has_sanitizers(desk: &Desk) -> bool {
    let build = "echo 'int main(){}' | cc -x c -fsanitize=address,undefined - && echo yes || true";
    has(desk.sh(build) == "yes\n", "the sanitizers")
}

#[test]
fn a_right_program_gets_no_finding() {
    let desk = stats("");
    desk.write("work/stats.c", C);
    assert!(desk.run("test stats work --json").exits(0).json::<Value>()["findings"].is_null());
    let hunted: Value = desk.run("hunt stats work --json").exits(0).json();
    assert_eq!((&hunted["findings"], &hunted["mistakes"]), (&[0; 0].into(), &[0; 0].into()));
}

#[test]
#[ignore = "slow"]
fn each_way_of_printing_wrongly_is_named_at_its_statement() {
    let desk = stats("");
    for (from, to, line, words) in [
        ("    scanf(\"%d\", &n)", "puts(\"Give 4 numbers\"); scanf(\"%d\", &n)", 4, "extra text"),
        ("sum += numbers[i];", "sum += numbers[i]; printf(\"%d\\n\", sum);", 9, "extra text"),
        ("max: %d\\n", "max: %d", 11, "a newline is missing"),
        ("max: %d\\n", "Max: %d\\n", 11, "letter case"),
        ("max: %d\\n", "%d\\n", 11, "leaves out \"max: \""),
        ("max: %d\\n", "max: %02d\\n", 11, "leading zeros"),
        ("%.2f", "%f", 12, "with 6 decimals, where 7.00"),
    ] {
        let result = changed(&desk, "stats.c", C, from, to);
        assert_finds(&result, "printing", line, words);
        assert_finds(&result, "printing", line, "Your values are right");
        assert_eq!(result["findings"].as_array().unwrap().len(), 1, "{to}");
    }
}

#[test]
fn wrong_values_are_never_called_right() {
    let desk = stats("");
    let prompts = C.replace("scanf(\"%d\", &n)", "puts(\"Count?\"); scanf(\"%d\", &n)");
    let result = changed(&desk, "stats.c", &prompts, "> most", "< most");
    assert_finds(&result, "printing", 4, "This line prints extra text");
    let negated = changed(&desk, "stats.c", C, "\\n\", most", "\\n\", -most");
    assert!(!negated.to_string().contains("values are right"), "{negated}");
}

#[test]
#[ignore = "slow"]
fn students_see_the_line_of_an_edit_and_only_the_staff_see_the_edit() {
    let desk = stats("");
    let result = changed(&desk, "stats.c", C, "> most", "< most");
    assert_finds(&result, "one_edit", 8, "One small change");
    assert_eq!(result["repair"]["after"], "if (numbers[i] > most) most = numbers[i];");
    assert_eq!(result["repair"]["score"], 20.0);

    desk.sh("mkdir class; cp -r work class/wrong");
    desk.run("batch stats class --out out").exits(0);
    assert_eq!(desk.scores("out"), scores([("wrong", 6.67)]));
    assert!(desk.read("out/index.html").contains("one edit earns 20"));
    for shown in [
        desk.run("test stats work").stdout,
        desk.run("test stats work --json").stdout,
        desk.run("hunt stats work --json").stdout,
        desk.run("export gradescope out").stdout,
        desk.read("out/feedback/wrong.html").replace("&#60;", "<").replace("&#62;", ">"),
    ] {
        assert!(shown.contains("One small change") && shown.contains("] < most"), "{shown}");
        assert!(!shown.contains("] > most"), "{shown}");
    }
}

#[test]
#[ignore = "slow"]
fn an_edit_that_fails_a_hidden_case_is_no_repair() {
    let desk = stats("");
    let hidden = "[[part]]\nname = 'Unseen'\npoints = 5\nhidden = true\ncases = 'unseen/*.in'";
    desk.edit("stats/assignment.toml", "[limits]", &format!("{hidden}\n[limits]"));
    desk.write("stats/unseen/secret.in", "1 31337\n");
    desk.write("stats/unseen/secret.out", "max: 31337\nmean: 31337.00\n");
    let narrow = C.replace("int most", "signed char most");
    let result = changed(&desk, "stats.c", &narrow, "> most", "< most");
    assert!(result["repair"].is_null(), "{result}");
    assert_finds(&result, "first_edit", 8, "or there is a second fault");
}

#[test]
fn a_variable_with_no_value_is_named_where_it_is_read() {
    let desk = stats("");
    // The extra line makes it fail, whatever the variable happens to hold.
    let noisy = C.replace("int most =", "puts(\"go\"); int most =");
    let result = changed(&desk, "stats.c", &noisy, "sum = 0", "sum");
    assert_finds(&result, "uninitialised", 9, "Line 9 reads `sum` before it has a value");
}

#[test]
#[ignore = "slow"]
fn valgrind_finds_an_array_with_no_values() {
    if has_tool("valgrind") {
        let heap = C.replace("numbers[4]", "*numbers = __builtin_malloc(16)");
        let unread = "for (int i = 0; i < n; i++) scanf(\"%d\", &numbers[i]);";
        let result = changed(&stats(""), "stats.c", &heap, unread, "");
        assert_finds(&result, "uninitialised", 8, "never given one");
    }
}

#[test]
#[ignore = "slow"]
fn the_sanitizers_reach_a_makefile_and_a_crash_is_called_a_symptom() {
    let desk = stats("");
    if !has_sanitizers(&desk) {
        return;
    }
    let rules = "stats:\n\tcd src && g++ -O2 -Wall -Werror -c a.cpp\n\tg++ -s -o stats src/a.o\n";
    desk.write("work/Makefile", rules);
    let result = changed(
        &desk,
        "src/a.cpp",
        CPP,
        "std::vector<int> numbers(n);",
        "std::vector<int> numbers;",
    );
    assert_finds(&result, "crash", 10, "outside a vector");
    let finding = &result["findings"][0];
    assert_eq!((&finding["file"], &finding["symptom"]), (&"src/a.cpp".into(), &true.into()));
}

#[test]
fn without_sanitizers_a_crash_only_has_no_line() {
    let desk = stats("");
    desk.write("work/Makefile", "stats:\n\t\"$$(command -v -p cc)\" -s -o stats stats.c\n");
    let result = changed(&desk, "stats.c", C, "int most =", "*(volatile int *) 0 = 1; int most =");
    assert!(result["findings"].is_null() && result["flags"].is_null(), "{result}");
    assert_eq!(result["explanation"]["verdict"], "crashed");
}

#[test]
#[ignore = "slow"]
fn a_hang_is_placed_in_the_loop_that_does_not_end() {
    let endless = "for (;;)\n for (int j = 0; j < 9; j++) sum++;\n int most =";
    let result = changed(&stats(""), "stats.c", C, "int most =", endless);
    assert_finds(&result, "hang", 6, "stuck in this loop");
}

#[test]
fn a_compile_error_gives_its_first_line() {
    let desk = stats("");
    assert_finds(&changed(&desk, "stats.c", C, "sum +=", "total +="), "build_error", 9, "total");
    assert_finds(&desk.run("hunt stats work --json").exits(1).json(), "build_error", 9, "total");
}

#[test]
#[ignore = "slow"]
fn cpp_gets_the_same_findings() {
    let desk = stats("");
    let label = changed(&desk, "stats.cpp", CPP, "\"max: \"", "\"max = \"");
    assert_finds(&label, "printing", 15, "values are right");
    assert_finds(&changed(&desk, "stats.cpp", CPP, "sum +=", "sum ="), "one_edit", 13, "");
}

#[test]
#[ignore = "slow"]
fn python_gets_the_same_findings() {
    if !has_tool("python3") {
        return;
    }
    let desk = stats("");
    for (from, to, kind, line) in [
        ("input()", "input('Numbers: ')", "printing", 2),
        ("> most", "< most", "one_edit", 6),
        ("range(n)", "range(n + 1)", "one_edit", 5),
        ("range(n)", "range(n + 1)", "crash", 6),
        ("total = 0", "total = 0\nwhile n:\n    pass", "hang", 5),
    ] {
        assert_finds(&changed(&desk, "stats.py", PYTHON, from, to), kind, line, "");
    }
}

#[test]
#[ignore = "slow"]
fn java_gets_the_same_findings() {
    if !has_tool("javac") {
        return;
    }
    let desk = stats("");
    let past_the_end =
        changed(&desk, "Stats.java", JAVA, "< numbers.length; i++) {", "<= numbers.length; i++) {");
    assert_finds(&past_the_end, "one_edit", 7, "");
    assert_finds(&past_the_end, "crash", 8, "ArrayIndexOutOfBounds");
    assert_finds(&changed(&desk, "Stats.java", JAVA, "%.2f", "%.1f"), "printing", 12, "1 decimal");
    let endless = changed(
        &desk,
        "Stats.java",
        JAVA,
        "sum = 0;",
        "sum = 0;\nwhile (sum == 0 || most != 0) {}",
    );
    assert_finds(&endless, "hang", 7, "");
}

#[test]
#[ignore = "slow"]
fn two_bugs_get_an_input_each_and_the_one_that_cost_most_is_first() {
    let desk = stats("");
    let crashes = C.replace("int most =", "if (n == 1) __builtin_abort(); int most =");
    let result = changed(&desk, "stats.c", &crashes, "> most", "< most");
    assert_eq!(result["explanation"]["verdict"], "wrong_answer");
    assert_eq!(result["other_explanations"][0]["input"], "1 7\n");
    desk.run("test stats work").says("Another failure, on this input: crashed");
}

#[test]
#[ignore = "slow"]
fn a_name_survives_a_second_bug_and_says_only_when_that_is_so() {
    let desk = Desk::new();
    desk.run("init dijkstras class --examples").exits(0);
    let hunt = |name: &str| {
        desk.run(&format!("hunt dijkstras class/{name} --json")).exits(1).json::<Value>()
    };
    let found = hunt("wrong-two-bugs");
    assert_eq!(found["mistakes"], Value::from(["charges-tile-entered", "start-equals-end"]));
    let second = found["other_explanations"][0]["mistake"]["hint"].as_str().unwrap();
    assert!(second.starts_with("You can fail when the start is the end"), "{second}");
}

#[test]
#[ignore = "slow"]
fn hints_turn_off_lines_or_inputs_for_students_only() {
    for (hints, shows_input) in [("input", true), ("none", false)] {
        let desk = stats(&format!("hints = '{hints}'"));
        assert_finds(&changed(&desk, "stats.c", C, "> most", "< most"), "one_edit", 8, "");
        desk.sh("mkdir class; cp -r work class/wrong");
        desk.run("batch stats class --out out").exits(0);
        desk.run("init stats kit --public").exits(0);
        for shown in [
            desk.run("test stats work").stdout,
            desk.run("test kit/pathgrade-kit work").exits(1).stdout,
            desk.run("test stats work --json").stdout,
            desk.run("hunt stats work").exits(1).stdout,
            desk.run("hunt stats work --json").stdout,
            desk.run("export gradescope out").stdout,
            desk.read("out/feedback/wrong.html"),
        ] {
            assert!(
                !shown.contains("One small change") && !shown.contains("numbers[i]"),
                "{shown}"
            );
            assert_eq!(shown.contains("3 1 2 5"), shows_input, "{hints}: {shown}");
        }
    }
}

#[test]
fn a_failed_unit_test_gives_its_crash_or_the_function_that_it_called() {
    let desk = Desk::new();
    if !has_sanitizers(&desk) {
        return;
    }
    desk.write(
        "unit/assignment.toml",
        "format = 1\nname = 'unit'\nprogram = 'unit'\n[[part]]\nname = 'Unit'\npoints = 2\n\
         unit = { harness = 'tests.c', sources = ['half.c'], tests = ['half', 'first'] }",
    );
    std::fs::copy(project("testcases/prog5/harness/unit.h"), desk.path("unit/unit.h")).unwrap();
    desk.write(
        "unit/tests.c",
        r#"#include "unit.h"
        UNIT_STUDENT int half(int);
        UNIT_STUDENT int first(int *);
        static void halves(void) { UNIT_CALL(half, "%d", 8); unit_expect_int(half(8), 4, "x"); }
        static void firsts(void) { UNIT_CALL(first, "NULL"); unit_expect_int(first(0), 0, "x"); }
        UNIT_MAIN({"half", halves}, {"first", firsts})"#,
    );
    desk.write(
        "work/half.c",
        "\nint half(int n) { return n; }\nint first(int *list) {\n return *list;\n}\n",
    );
    let result = desk.run("test unit work --json").exits(1).json();
    assert_finds(&result, "failed_test", 2, "half(8) returned 8");
    assert_finds(&result, "crash", 4, "null pointer");
}

#[test]
fn a_courses_own_test_gives_the_line_in_its_traceback() {
    if has_tool("python3") {
        let desk = Desk::with_recipe("unittest");
        desk.write("work/stats.py", "def median(numbers):\n    return numbers[99]\n");
        assert_finds(
            &desk.run("test suite work --json").exits(1).json(),
            "failed_test",
            2,
            "IndexError",
        );
    }
}

#[test]
#[ignore = "slow"]
fn a_failed_case_gives_the_line_that_a_large_failing_input_misses() {
    let desk = Desk::new();
    desk.run("init dijkstras class --examples").exits(0);
    let test = "test dijkstras class/wrong-16-bit-cell-numbers --json --allow-missing-tools";
    let result: pathgrade::SubmissionResult = desk.run(test).json();
    assert!(result.findings[0].message.contains("too large for its type"), "{:?}", result.findings);
}
