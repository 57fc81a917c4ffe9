//! The causes of logic faults, the proof behind each sentence, and the table of a run.

use serde_json::Value;

use crate::findings::{C, CPP, JAVA, PYTHON, assert_finds, changed, has_sanitizers, stats};
use crate::support::*;

/// Reads three limits and a value, and prints the value's zone.
const ZONES: &str = r#"#include <stdio.h>
#define LOWEST 'C'
int main(void) {
    int high, middle, low, t;
    printf("Limits of zones A, B, C and a value > ");
    scanf("%d %d %d %d", &high, &middle, &low, &t);
    if (t >= high)
        printf("The zone is A\n");
    else if (t >= middle)
        printf("The zone is B\n");
    else if (t >= low)
        printf("The zone is %c\n", LOWEST);
    else
        printf("It is too cold\n");
    return 0;
}
"#;

/// Counts the vowels in a line.
const VOWELS: &str = r#"#include <stdio.h>
int main(void) {
    char line[20];
    int i, count = 0;
    fgets(line, 20, stdin);
    for (i = 0; line[i] != '\0'; i++) {
        if (line[i] == 'a' || line[i] == 'e' || line[i] == 'o')
            count++;
    }
    printf("%d\n", count);
    return 0;
}
"#;

/// With the suite `stats/`, whose reference is `right` and whose generator prints `drawn`.
fn with_reference(right: &str, keys: &str, inputs: &[&str], drawn: &str) -> Option<Desk> {
    let desk = Desk::new();
    let generate = "generate = [{ count = 0, program = 'gen.py', args = ['{seed}'] }]";
    let suite = SUM_SUITE.replace("sum", "stats");
    desk.write(
        "stats/assignment.toml",
        format!("reference = 'right.c'\n{keys}\n{suite}\n{generate}\n[limits]\ntime = 1\n"),
    );
    desk.write("stats/right.c", right);
    desk.write(
        "stats/gen.py",
        format!("import random, sys\nfrom random import *\nseed(sys.argv[1])\nprint({drawn})\n"),
    );
    for (number, input) in inputs.iter().enumerate() {
        desk.write(&format!("stats/cases/{number}.in"), format!("{input}\n"));
    }
    (has_tool("python3") && has_sanitizers(&desk)).then(|| {
        desk.run("bless stats").exits(0);
        desk
    })
}

fn zones() -> Option<Desk> {
    let inputs = ["30 20 10 35", "30 20 10 25", "30 20 10 15", "30 20 10 5"];
    let drawn = "*sorted(sample(range(1, 41), 3), reverse=True), randint(0, 50)";
    with_reference(ZONES, "ignore_prompts = true\nignore_case = true", &inputs, drawn)
}

fn vowels() -> Option<Desk> {
    let inputs = ["a", "bob", "see a boa", "abcdefghijklmnopqra"];
    with_reference(VOWELS, "", &inputs, "''.join(choice('aeob ') for _ in range(randint(1, 19)))")
}

#[test]
#[ignore = "slow"]
fn each_kind_of_logic_fault_gets_its_line() {
    let Some(desk) = zones() else { return };
    for (from, to, line) in [
        ("t >= middle", "t >= low", 9),
        ("'C'", "'D'", 2),
        ("else if (t >= middle)", "if (t >= middle)", 9),
        ("t >= high", "t = high", 7),
        ("It is too cold", "The zone is F", 14),
    ] {
        let result = changed(&desk, "stats.c", ZONES, from, to);
        assert!(!result.to_string().contains("values are right") || to.contains('F'), "{result}");
        assert_eq!(result["findings"][0]["line"], line, "{to}: {result}");
        assert_eq!(result["findings"][0]["symptom"], Value::Null);
    }
    let Some(desk) = vowels() else { return };
    for (from, to, line) in [
        (" || line[i] == 'o'", "", 7),
        ("== 'e'", "== 'E'", 7),
        ("== 'o')", "== 'o');", 7),
        ("fgets(line, 20, stdin)", "scanf(\"%s\", line)", 5),
    ] {
        assert_finds(&changed(&desk, "stats.c", VOWELS, from, to), "one_edit", line, "One small");
    }
}

#[test]
#[ignore = "slow"]
fn a_case_that_the_program_lacks_is_named_without_the_references_code() {
    let Some(desk) = zones() else { return };
    let lacking = "#include <stdio.h>\nint main(void) {\nint a, b, c, t; char zone = 'C';\nscanf(\"%d %d %d %d\", &a, &b, &c, &t);
        if (t >= a) zone = 'A';\nelse if (t >= b) zone = 'B';\nprintf(\"The zone is %c\\n\", zone);\n}\n";
    assert_finds(
        &changed(&desk, "stats.c", lacking, "'C'", "'C' "),
        "missing_case",
        6,
        "printed on no input",
    );
    changed(&desk, "stats.c", ZONES, "    else\n        printf(\"It is too cold\\n\");\n", "");
    let shown = desk.run("test stats work").exits(1).says("stats.c:12: One small addition").stdout;
    assert!(!shown.contains("printf(\"It is"), "{shown}");
}

#[test]
#[ignore = "slow"]
fn an_edit_that_overflows_a_buffer_is_no_repair() {
    let Some(desk) = vowels() else { return };
    let short = VOWELS.replace("line[20]", "line[19]");
    let result = changed(&desk, "stats.c", &short, "line, 20", "line, 19");
    assert!(!result["repair"].to_string().contains("line, 20"), "{result}");
    assert!(result["findings"].as_array().into_iter().flatten().all(|it| it["kind"] != "one_edit"));
}

#[test]
#[ignore = "slow"]
fn an_edit_must_survive_the_generator_of_another_part() {
    let right = "#include <stdio.h>\nint main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a > b ? a : b); }\n";
    let Some(desk) = with_reference(right, "", &["1 2", "4 3"], "randint(-9, 9), randint(-9, 9)")
    else {
        return;
    };
    desk.edit(
        "stats/assignment.toml",
        "[limits]",
        "[[part]]\nname = 'Ties'\npoints = 5\ncases = 'ties/*.in'\n[limits]",
    );
    desk.write("stats/ties/five.in", "5 5\n");
    desk.write("stats/ties/five.out", "5\n");
    let two_bugs =
        "#include <stdio.h>\nint main(void) {\nint a, b, most = 0;\nscanf(\"%d %d\", &a, &b);
        if (a > b) most = a;\nif (b > a) most = b;\nprintf(\"%u\\n\", most);\n}\n";
    let result = changed(&desk, "stats.c", two_bugs, "%u", "%u ");
    assert!(result["repair"].is_null(), "{result}");
    assert_eq!(result["findings"][0]["kind"], "first_edit", "{result}");
    assert!([5, 6].map(Value::from).contains(&result["findings"][0]["line"]), "{result}");
}

#[test]
#[ignore = "slow"]
fn a_forced_condition_shows_a_line_that_no_edit_mends() {
    let Some(desk) = zones() else { return };
    let result =
        changed(&desk, "stats.c", ZONES, "t >= middle", "t * t * t > 3 * high * high + 7 * t");
    assert_eq!(result["findings"][0]["line"], 9, "{result}");
    assert_finds(&result, result["findings"][0]["kind"].as_str().unwrap(), 9, "this input");
}

#[test]
#[ignore = "slow"]
fn a_stray_byte_is_not_blamed_on_a_right_print() {
    let right = "#include <stdio.h>\nint main(void) {\nint c;\ndo {\nc = getchar();\nif (c != ' ' && c != EOF)\nputchar(c);\n} while (c != EOF);\n}\n";
    let Some(desk) = with_reference(
        right,
        "",
        &["a b", "ab c"],
        "''.join(choice('ab ') for _ in range(randint(1, 9)))",
    ) else {
        return;
    };
    let result = changed(&desk, "stats.c", right, " && c != EOF", "");
    assert!(!result.to_string().contains("values are right"), "{result}");
    assert_finds(&result, "one_edit", 6, "");
}

#[test]
#[ignore = "slow"]
fn a_loop_that_reads_past_the_end_of_its_input_is_told_what_never_changes() {
    let reads = "int last = 0;\nwhile (last < 9) { scanf(\"%d\", &last); sum = 77; }\n";
    let result = changed(
        &stats(""),
        "stats.c",
        C,
        "    int most = numbers[0];",
        &format!("{reads}int most = 99;"),
    );
    assert_finds(&result, "condition", 7, "`last` is 0");
    assert_finds(&result, "hang", 7, "stuck");
}

#[test]
fn a_right_line_end_is_not_blamed_for_the_spaces_after_it() {
    let desk = stats("");
    for name in ["one", "rising", "falling"] {
        desk.edit(&format!("stats/cases/{name}.out"), "mean: ", "    ");
    }
    let result = changed(&desk, "stats.c", C, "printf(\"mean: ", "printf(\" \");\nprintf(\"");
    assert!(
        result["findings"].as_array().into_iter().flatten().all(|it| it["line"] != 11),
        "{result}"
    );
}

#[test]
fn a_value_that_was_rounded_too_early_is_not_called_right() {
    let rounded = C.replace("%.2f", "%d");
    let result = changed(
        &stats(""),
        "stats.c",
        &rounded,
        "(double) sum / n",
        "(int) (1.0 * sum / n + 100.5) - 100",
    );
    assert!(!result.to_string().contains("values are right"), "{result}");
}

#[test]
#[ignore = "slow"]
fn a_repair_of_an_indent_is_right_when_it_is_made_as_written() {
    if has_tool("python3") {
        let desk = stats("");
        let result = changed(&desk, "stats.py", PYTHON, "    total +=", "total +=");
        let [before, after] =
            ["before", "after"].map(|key| result["repair"][key].as_str().unwrap());
        desk.edit("work/stats.py", before, after);
        desk.run("test stats work").exits(0);
    }
}

#[test]
fn a_variable_that_is_set_is_never_said_to_have_no_value() {
    let desk = stats("");
    let unread = C.replace("int n,", "int unused, n,");
    let result = changed(&desk, "stats.c", &unread, "i < n; i++) scanf", "i < n - 1; i++) scanf");
    let messages = result["findings"].to_string();
    assert!(!messages.contains("`n`") && !messages.contains("`unused`"), "{messages}");
}

#[test]
#[ignore = "slow"]
fn a_python_function_under_a_harness_gets_its_cause() {
    if !has_tool("python3") {
        return;
    }
    let desk = stats("");
    let harness = "[build.harness]\nfor = 'most.py'\nfiles = 'driver.py'\nbuild = 'python3 -m py_compile most.py'\nrun = 'python3 driver.py'";
    desk.edit("stats/assignment.toml", "[limits]", &format!("{harness}\n[limits]"));
    desk.write("stats/driver.py", "from most import most\nn, *xs = map(int, input().split())\nprint('max:', most(xs))\nprint(f'mean: {sum(xs) / n:.2f}')\n");
    let right = "def most(xs):\n    best = xs[0]\n    for x in xs:\n        if x > best:\n            best = x\n    return best\n";
    assert_finds(&changed(&desk, "most.py", right, "x > best", "x < best"), "one_edit", 4, "");
}

#[test]
#[ignore = "slow"]
fn with_no_line_each_language_shows_its_variables_up_to_the_wrong_output() {
    let wrong = "most = most * most * 3 + numbers[i] * 7 + 1000";
    for (file, right, tool) in [
        ("stats.c", C, "cc"),
        ("stats.cpp", CPP, "g++"),
        ("stats.py", PYTHON, "python3"),
        ("Stats.java", JAVA, "javac"),
    ] {
        if !has_tool(tool) {
            continue;
        }
        let desk = stats("");
        let always = right
            .replace("numbers[i] > most", "i >= 0")
            .replace("int most = numbers[0]", "int most = 2")
            .replace("most = numbers[0]", "most = 2");
        let result = changed(&desk, file, &always, "most = numbers[i]", wrong);
        let table = &result["explanation"]["steps"];
        let variables = table["variables"].as_array().unwrap_or_else(|| panic!("{file}: {result}"));
        let column = |name: &str| {
            variables.iter().position(|it| it == name).unwrap_or_else(|| panic!("{file}: {table}"))
        };
        let rows = table["rows"].as_array().unwrap();
        let last = rows.last().unwrap();
        assert_eq!(last["result"], r#"prints "max: 1061\n""#, "{file}: {table}");
        assert_eq!(last["values"][column("most")], "1061", "{file}");
        let step = rows
            .iter()
            .find(|row| row["code"].as_str().unwrap().starts_with("most = most"))
            .unwrap();
        assert_eq!(step["values"][column("most")], "2", "{file}");
        assert!(
            step["values"][column("numbers")].as_str().unwrap().starts_with("[7"),
            "{file}: {table}"
        );
    }
}

#[test]
fn the_table_is_text_on_the_page_and_follows_hints() {
    for (hints, is_shown) in [("line", true), ("input", false)] {
        let desk = stats(&format!("hints = '{hints}'"));
        let wrong = C.replace(
            "int most = numbers[0];",
            "char tag[] = \"<b>\"; int most = tag[1] * tag[2] * 9 + 77;",
        );
        desk.write(
            "class/wrong/stats.c",
            wrong.replace("sum += numbers[i];", "sum += numbers[i] + tag[2] * 3;"),
        );
        desk.run("batch stats class --out out").exits(0);
        let page = desk.read("out/feedback/wrong.html");
        assert_eq!(page.contains("Your variables on this input"), is_shown);
        assert!(!page.contains("<b>"));
        let shown = desk.run("test stats class/wrong").stdout;
        assert_eq!(shown.contains("\"<b>\""), is_shown, "{shown}");
    }
}

#[test]
#[ignore = "slow"]
fn a_slow_program_is_tried_on_the_same_inputs_each_time() {
    let Some(desk) = vowels() else { return };
    let wait = "#include <time.h>\n#include <stdio.h>\n__attribute__((constructor)) static void wait(void) { while (clock() < CLOCKS_PER_SEC / MS); }";
    let hunts = ["25", "12"].map(|share| {
        desk.write(
            "work/stats.c",
            VOWELS.replace("#include <stdio.h>", &wait.replace("MS", share)),
        );
        desk.run("hunt stats work --json").exits(0).json::<Value>()["tried"].clone()
    });
    assert_eq!(hunts[0], hunts[1]);
}
