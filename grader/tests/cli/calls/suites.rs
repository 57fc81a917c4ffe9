//! Writing a suite of calls, and what else works with one.

use super::*;

#[test]
fn a_call_that_the_reference_cannot_take_is_an_error_at_its_line() {
    let python = format!(
        "{PYTHON}class Bag: pass\ndef bag(): return Bag()\ndef loop():\n    while True: yield 1\n"
    );
    let has_python = has_tool("python3");
    for (file, call, words) in [
        ("lab.c", "twice(4", "is not valid in Python's spelling"),
        ("lab.c", "twise(4)", "did you mean `twice`"),
        ("lab.c", "total([1])", "takes 2 arguments"),
        ("lab.c", "twice('a')", "is not a `int`"),
        ("lab.c", "twice(2**31)", "does not fit in a `int`"),
        ("lab.c", "twice(true)", "write True, False or None"),
        ("lab.c", "twice(lambda: 1)", "only values, variables"),
        ("lab.c", "total(None, 1)", "segmentation fault"),
        ("lab.py", "double(1, 2)", "TypeError"),
        ("lab.py", "total(5)", "TypeError"),
        ("lab.py", "double(n)", "NameError"),
        ("lab.py", "bag()", "right programs may give that other fields"),
        ("lab.py", "loop()", "endless or too large"),
    ] {
        let (reference, first) =
            if file == "lab.c" { (C, "twice(1)") } else { (&*python, "double(1)") };
        if file == "lab.c" || has_python {
            let tables = format!(
                "[[part]]\nname = \"a\"\npoints = 1\ncalls = [\n\"{first}\",\n\"{call}\",\n]\n"
            );
            let lab = Lab::unblessed(file, reference, &tables);
            lab.desk.run("bless lab").exits(2).says("line 9").says(words);
            assert!(!lab.desk.path("lab/generated").exists());
        }
    }
}

#[test]
fn calls_that_check_nothing_are_refused() {
    let lab = Lab::unblessed("lab.c", "void rest(int n) { (void)n; }", &parts(&[&["rest(1)"]]));
    lab.desk.run("bless lab").exits(2).says("any function with the right name would pass");
}

#[test]
fn a_kit_has_no_hidden_call_and_no_line_of_the_reference() {
    let tables =
        parts(&[&["twice(4)", "twice(-30)"], &["twice(4)", "twice(777)", "total([1], 1)"]])
            + "hidden = true\n";
    let lab = Lab::new("lab.c", C, &tables);
    lab.desk.run("init lab kit --public").exits(0);
    assert_eq!(lab.desk.sh("grep -rlE '777|1554|total|2 \\* n' kit || true"), "");
    lab.desk.write("kit/lab.c", "int twice(int n) { return n > 0 ? 2 * n : 0; }");
    let tested = lab.desk.sh("cd kit && make test GRADER=\"$GRADER\" 2>&1 || true");
    assert!(tested.contains(">>> twice(-1)") && tested.contains("0.5 of 1"), "{tested}");
    assert!(
        lab.desk
            .sh("cd kit && echo 'twice(-1)' | $GRADER run pathgrade-kit . || true")
            .contains("should return -2")
    );
}

#[test]
fn a_class_is_graded_replayed_and_audited_without_a_program() {
    let manual = "[[part]]\nname = \"Style\"\npoints = 1\nmanual = true\n";
    let lab = Lab::new("lab.c", C, &(parts(&[&["twice(4)", "twice(-3)"]]) + manual));
    lab.hand_in(&[("a.c", C)]);
    lab.hand_in(&[("a.c", "int twice(int n) { return n == 1 ? 1 : 2 * n; }")]);
    lab.hand_in(&[("a.c", "int twice(int n) { return n + 4; }")]);
    lab.desk.run("batch lab class --out grades");
    assert_eq!(
        lab.desk.scores("grades"),
        scores([("work-0", 1.0), ("work-1", 1.0), ("work-2", 0.5)])
    );
    assert!(
        lab.desk
            .results("grades")
            .submissions
            .iter()
            .all(|it| it.flags.is_empty() && it.notes.is_empty())
    );
    lab.desk.run("replay grades work-2 'twice(-3)'").says("returns 1, but should return -6");
    lab.desk.run("audit lab --class grades --add-cases").says("twice(1)");
    assert_eq!(
        lab.desk.test("lab class/work-1").cases.iter().filter(|it| it.costs_points()).count(),
        1
    );
}

#[test]
fn calls_work_beside_a_whole_program() {
    let main = "#include <stdio.h>\nint main(void) { int n = 0; if (scanf(\"%d\", &n)) printf(\"%d\\n\", twice(n)); }\n";
    let whole = "[[part]]\nname = \"Whole\"\npoints = 1\n[[part.case]]\nname = \"a\"\nstdin = \"3\"\nstdout = \"6\"\n";
    let tables =
        format!("program = \"lab\"\njudge = \"tokens\"\n{}{whole}", parts(&[&["twice(4)"]]));
    let lab = Lab::new("lab.c", &format!("{C}{main}"), &tables);
    lab.grades(&[("lab.c", &format!("{C}{main}"))], &["", ""]);
    lab.grades(
        &[("lab.c", &format!("{C}{}", main.replace("twice(n)", "n")))],
        &["", "wrong answer"],
    );
}

#[test]
fn the_recipes_have_the_same_calls_in_each_language() {
    let calls = |recipe: &str| {
        let settings = std::fs::read_to_string(project(&format!(
            "testcases/recipes/{recipe}/assignment.toml"
        )))
        .unwrap();
        settings.split_once("[[part]]").unwrap().1.to_owned()
    };
    for exercise in ["functions", "class"] {
        for language in ["java", "cpp"] {
            assert_eq!(
                calls(&format!("{exercise}-{language}")),
                calls(&format!("{exercise}-python"))
            );
        }
    }
}

#[test]
fn an_answer_may_not_depend_on_the_order_of_a_set() {
    if !has_tool("python3") {
        return;
    }
    for body in ["list(set(xs))", "[*{x for x in xs}]", "max(set(xs) & {1, 2}, key=xs.count)"] {
        let reference = format!("def distinct(xs):\n    return {body}\n");
        let lab = Lab::unblessed("lab.py", &reference, &parts(&[&["distinct([2, 1])"]]));
        lab.desk.run("bless lab").exits(2).says("depends on the order of a set");
    }
    let reference =
        "def distinct(xs):\n    return list(set(xs))\ndef kept(xs):\n    return set(xs) - {0}\n";
    Lab::new("lab.py", reference, &parts(&[&["sorted(distinct([2, 1]))", "kept([2, 1])"]]));
}

#[test]
fn no_hunt_shows_a_hidden_call_in_another_spelling() {
    let tables = parts(&[&["twice(3)", "twice(0)"], &["twice( 1 )", "twice(2,)  # even"]])
        + "hidden = true\n";
    let lab = Lab::new("lab.c", C, &tables);
    let work = lab.hand_in(&[("lab.c", "int twice(int n) { return n % 3 ? 0 : 2 * n; }")]);
    let found: serde_json::Value =
        lab.desk.run(&format!("hunt lab {work} --json --budget 100")).json();
    assert!(found["input"].is_null(), "{found}");
    lab.desk.run("init lab kit --public").exits(0);
    assert_eq!(lab.desk.sh("grep -rlE 'twice\\([12]\\)' kit || true"), "");
}

#[test]
fn a_kit_has_no_default_value_and_no_comment_of_the_reference() {
    let python = "def twice(n,  # secret\n          memo={9: 'secret'}):\n    return 2 * n\n";
    let cpp =
        "int twice(int n, const char *by = \"secret\") // secret\n{ return by ? 2 * n : 0; }\n";
    for (tool, file, reference) in [("python3", "lab.py", python), ("g++", "lab.cpp", cpp)] {
        if has_tool(tool) {
            let lab = Lab::new(file, reference, &parts(&[&["twice(4)"]]));
            lab.desk.run("init lab kit --public").exits(0);
            let signatures = lab.desk.read("kit/pathgrade-kit/signatures.json");
            assert!(signatures.contains("...)") && !signatures.contains("secret"), "{signatures}");
        }
    }
}

#[test]
fn a_call_that_needs_a_helper_of_the_reference_gets_a_warning_and_a_hold() {
    let lab = Lab::unblessed("lab.c", C, &parts(&[&["total([1], twice(0))"]]));
    lab.desk
        .run("bless lab")
        .exits(0)
        .says("an argument with `twice`, so students must define that");
    let work = C.replace("twice", "unrelated");
    let passes = "n = twice(0)\ntotal([1], n)";
    for (alone, words) in
        [("total([], 0)", "has a helper `twice`"), ("n = twice(1)", "No grade is held")]
    {
        let lab = Lab::new("lab.c", C, &parts(&[&[passes, alone]]));
        lab.hand_in(&[("lab.c", &work)]);
        lab.desk.run("batch lab class --out grades --no-explain");
        lab.desk.run("holds grades").says(words);
    }
}

#[test]
fn a_grade_that_rests_on_an_accident_of_the_reference_is_held() {
    if !has_tool("python3") {
        return;
    }
    let right = "def top(xs):\n    return max(xs) if xs else None\n";
    let wrong = "def top(xs):\n    return 7\n";
    for (body, call, words) in [
        (
            "xs.sort()\n    return xs[-1]",
            "top([2, 1])",
            "changes an argument as well as returning in `top`",
        ),
        ("print(xs)\n    return max(xs)", "top([2, 1])", "prints as well as returning"),
        ("return xs[0]", "top([])", "happens to raise IndexError"),
        ("return max(xs)\ndef ones():\n    return [1]", "top(ones())", "has a helper `ones`"),
        (
            "return max(xs)\ndef ones():\n    return [1]",
            "xs = ones()\ntop(xs)",
            "has a helper `ones`",
        ),
        ("raise KeyError()", "top([])", "No grade is held"),
        ("xs.sort()\n    return xs[-1]", "xs = [2, 1]\ntop(xs)\nxs", "No grade is held"),
    ] {
        let lab = Lab::new("lab.py", &format!("def top(xs):\n    {body}\n"), &parts(&[&[call]]));
        lab.hand_in(&[("a.py", right)]);
        lab.hand_in(&[("a.py", wrong)]);
        lab.desk.run("batch lab class --out grades --no-explain");
        lab.desk.run("holds grades").says(words);
        assert!(!lab.desk.read("grades/feedback/work-0.html").contains("the reference"));
        if call == "top([2, 1])" {
            assert!(!lab.desk.sh("$GRADER holds grades || true").contains("work-1"));
        }
    }
}
