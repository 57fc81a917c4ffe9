//! The smallest failing call, its line, and the lines to paste.

use serde_json::Value;

use super::*;

const SEARCH: &str = "def search(x, xs):\n    for i in range(len(xs)):\n        if x <= xs[i]:\n            return i\n    return len(xs)\n";

fn hunt(lab: &Lab, file: &str, work: &str) -> Value {
    lab.desk.run(&format!("hunt lab {} --json --budget 600", lab.hand_in(&[(file, work)]))).json()
}

#[test]
#[ignore = "slow"]
fn a_changed_call_keeps_what_the_suites_calls_share() {
    if !has_tool("python3") {
        return;
    }
    let calls = [
        "search(42, [10, 20, 30, 50, 70])",
        "search(15, [15, 18, 40])",
        "search(3, [5, 9])",
        "search(9, [])",
    ];
    let lab = Lab::new("lab.py", SEARCH, &parts(&[&calls]));
    let found = hunt(&lab, "lab.py", &SEARCH.replace("<=", "<"));
    assert_eq!(
        (&found["input"], &found["findings"][0]["line"]),
        (
            &"search(3, [3])\n".replace('3', &found["input"].as_str().unwrap()[7..8]).into(),
            &3.into()
        )
    );
    // It differs from the reference only where the list is out of order.
    let right = "def search(x, xs):\n    return sum(it < x for it in xs)\n";
    let found = hunt(&lab, "lab.py", right);
    assert!(found["input"].is_null() && found["tried"].as_u64() > Some(20), "{found}");
    let found = hunt(&lab, "lab.py", &SEARCH.replace("    return len(xs)\n", ""));
    assert_eq!(found["findings"][0]["kind"], "no_return");
    let found = hunt(&lab, "lab.py", &SEARCH.replace("return len(xs)", "return None"));
    assert!(!found["findings"].to_string().contains("no_return"), "{found}");
}

#[test]
#[ignore = "slow"]
fn no_call_is_shown_on_which_a_c_reference_reads_past_its_array() {
    let reference = "int third(const int *xs, int n) { (void)n; return xs[2]; }";
    let lab =
        Lab::new("lab.c", reference, &parts(&[&["third([5, 1, 9], 3)", "third([4, 8, 2, 6], 4)"]]));
    let found = hunt(&lab, "lab.c", "int third(const int *xs, int n) { return xs[0] + n; }");
    assert!(found["input"].as_str().unwrap().ends_with("], 3)\n"), "{found}");
}

#[test]
#[ignore = "slow"]
fn a_generator_prints_one_call() {
    if !has_tool("python3") {
        return;
    }
    let tables = parts(&[&["total([1])"]])
        + "generate = [{ count = 2, program = \"gen.py\", args = [\"{seed}\"] }]\n";
    let lab = Lab::unblessed("lab.py", PYTHON, &tables);
    let generator = "import random, sys\nrandom.seed(sys.argv[1])\n\
        print(f'total({[random.randint(-99, 99) for _ in range(random.randint(0, 9))]})')\n";
    lab.desk.write("lab/gen.py", generator);
    lab.desk.run("bless lab").exits(0).says("2 inputs generated");
    lab.grades(&[("lab.py", PYTHON)], &[""; 3]);
    assert_eq!(
        hunt(&lab, "lab.py", "def total(xs):\n    return sum(map(abs, xs))\n")["input"],
        "total([-1])\n"
    );
}

/// Pastes each explanation into the wrong work, and runs it.
#[test]
#[ignore = "slow"]
fn the_lines_to_paste_run_and_show_the_failure() {
    let c = "#include <stdio.h>\nvoid clear(int xs[], int n) { while (n > LEAST) xs[--n] = 0; }\n";
    let cpp = "#include <iostream>\n#include <vector>\n\
        std::vector<int> clear(std::vector<int> xs, int n) { while (n > LEAST) xs[--n] = 0; return xs; }\n";
    let java =
        "class Lab {\nstatic void clear(int[] xs, int n) { while (n > LEAST) xs[--n] = 0; }\n}";
    for (tool, file, text, main, start) in [
        (
            "python3",
            "lab.py",
            "def clear(xs, n):\n    for i in range(LEAST, n): xs[i] = 0\n",
            "LINES",
            "python3 lab.py",
        ),
        ("cc", "lab.c", c, "int main(void) {\nLINES}", "cc lab.c && ./a.out"),
        ("g++", "lab.cpp", cpp, "int main() {\nLINES}", "g++ lab.cpp && ./a.out"),
        (
            "javac",
            "Lab.java",
            java,
            "public static void main(String[] a) {\nLINES}}",
            "java Lab.java",
        ),
    ] {
        if !has_tool(tool) {
            continue;
        }
        let lab = Lab::new(
            file,
            &text.replace("LEAST", "0"),
            &parts(&[&["clear([7], 1)", "clear([7, 8], 2)"]]),
        );
        let wrong = text.replace("LEAST", "9");
        let folder = lab.hand_in(&[(file, &wrong)]);
        let result: pathgrade::SubmissionResult =
            lab.desk.run(&format!("test lab {folder} --json")).json();
        let lines = result.explanation.unwrap().paste.unwrap().lines;
        assert!(lines.ends_with("should be [0]\n"), "{lines}");
        lab.desk
            .write(file, wrong.trim_end_matches('}').to_owned() + &main.replace("LINES", &lines));
        assert_eq!(lab.desk.sh(start).trim().trim_matches(['[', ']']), "2");
    }
}

#[test]
#[ignore = "slow"]
fn the_lines_to_paste_spell_a_truth_value_as_the_language_prints_it() {
    let function = "bool odd(int n) { return n % 2 != 0; }\n";
    for (file, text, right) in [
        ("lab.c", format!("#include <stdbool.h>\n{function}"), "1"),
        ("lab.cpp", function.to_owned(), "true"),
    ] {
        let lab = Lab::new(file, &text, &parts(&[&["odd(-3)", "odd(2)"]]));
        let folder = lab.hand_in(&[(file, &text.replace("!= 0", "== 1"))]);
        let result: pathgrade::SubmissionResult =
            lab.desk.run(&format!("test lab {folder} --json")).json();
        let lines = result.explanation.unwrap().paste.unwrap().lines;
        assert!(lines.ends_with(&format!("should be {right}\n")), "{lines}");
    }
}
