//! Files as beginners write them.

use super::*;

const TOTAL: &str = "def total(xs):\n    return sum(xs)\n";

#[test]
fn code_that_tries_out_python_functions_does_no_harm() {
    if !has_tool("python3") {
        return;
    }
    let lab = python_lab();
    for around in [
        "print(double(int(input('n? '))))\nexit()\n",
        "while True:\n    try:\n        n = int(input())\n    except:\n        print('again')\n",
        "def main():\n    while True:\n        pass\nmain()\n",
        "total = total([1])\nsum = 0\nassert double(1) == 3\n",
        "import no_such_module\nprint 'old'\nx = (\n",
        "import time\ndef wait():\n    time.sleep(1)\ntime.sleep(60)\n",
        "import sys\nsys.stdout.close()\nraise SystemExit(1)\n",
    ] {
        lab.grades(&[("my work.py", &format!("{PYTHON}{around}"))], &["", ""]);
    }
    let set_up = "TABLE = {}\ndef fill():\n    for n in range(9):\n        TABLE[n] = FACTOR * n\n\
        FACTOR = 2\nfill()\ndef double(n):\n    print('debug', n, end='')\n    return TABLE[n]\n";
    lab.grades(&[("a.py", set_up), ("b.py", TOTAL)], &["", ""]);
    let helper = "n = int(input())\ndef add(a, b):\n    return a + b\n";
    let user = format!("from helper import add\ndef double(n):\n    return add(n, n)\n{TOTAL}");
    let old = PYTHON.replace("2 *", "3 *");
    lab.grades(&[("src/helper.py", helper), ("src/z.py", &user), ("lab.py", &old)], &["", ""]);
}

#[test]
fn a_python_function_with_a_slip_costs_only_its_own_part_and_is_told_so() {
    if !has_tool("python3") {
        return;
    }
    let lab = python_lab();
    for (double, words) in [
        ("", "there is no function `double`"),
        ("def Doubel(n):\n    return 2 * n\n", "`Doubel` is nearly that name"),
        (
            "def double(a, b):\n    return a + b\n",
            "takes other parameters: yours is `double(a, b)`, and it should be `double(n)`",
        ),
        ("def double(n):\n    print('It is', 2 * n)\n", "prints \"It is 8\", but should return 8"),
        ("def double():\n    return 2 * int(input())\n", "takes other parameters"),
        ("def double(n):\n    return 2 * int(input())\n", "reads input"),
        ("def double(n)\n    return 2 * n\n", "work.py:1: error: SyntaxError"),
        ("def double(n):\n    return (2 * n\n", "work.py:2: error: SyntaxError"),
        ("def double(n):\n", "IndentationError"),
        ("def double(n):\n    n *= 2\n  return n\n", "work.py:3: error: IndentationError"),
        ("def main():\n    def double(n):\n        return 2 * n\n", "inside another function"),
        ("import nosuch\ndef double(n):\n    return nosuch.f(n)\n", "No module named 'nosuch'"),
    ] {
        lab.grades(&[("work.py", &format!("{double}{TOTAL}"))], &[words, ""]);
    }
    lab.grades(&[("lab.c", C)], &["no file in Python"; 2]);
}

#[test]
fn the_languages_own_function_is_not_taken_for_the_students() {
    let lab =
        Lab::new("lab.c", "int abs(int n) { return n < 0 ? -n : n; }", &parts(&[&["abs(-2)"]]));
    lab.grades(&[("lab.c", "#include <stdlib.h>\n")], &["there is no function `abs`"]);
    lab.grades(&[("lab.c", "int abs(int n) { return n; }")], &["returns -2, but should return 2"]);
    if has_tool("python3") {
        let lab =
            Lab::new("lab.py", "def abs(n):\n    return max(n, -n)\n", &parts(&[&["abs(-2)"]]));
        lab.grades(&[("lab.py", "print(1)\n")], &["there is no function `abs`"]);
    }
}

#[test]
fn a_notebook_is_read_as_the_code_of_its_cells() {
    if !has_tool("python3") {
        return;
    }
    let code = |source: &str| serde_json::json!({ "cell_type": "code", "source": Vec::from_iter(source.split_inclusive('\n')) });
    let cells = [
        serde_json::json!({ "cell_type": "markdown", "source": "def total(xs): return 0" }),
        code("%matplotlib inline\n!pip install x\ndef double(n):\n    return n"),
        code("%%bash\nfor x in 1; do echo; done"),
        code("%%time\ndef double(n):\n    return 2 * n\ndouble(2)"),
        code(TOTAL),
        code("def total(xs)\n    return 0"),
    ];
    let notebook = serde_json::json!({ "nbformat": 4, "cells": cells }).to_string();
    let rule = "[[rule]]\nname = \"No sum\"\nforbid_calls = \"sum\"\ndeduct = 0.5\n";
    let lab = Lab::new("lab.py", PYTHON, &(parts(&[&["double(4)"], &["total([1, 2])"]]) + rule));
    lab.grades(&[("Untitled.ipynb", &notebook)], &["", ""]);
    assert_eq!(lab.desk.test("lab class/work-0/Untitled.ipynb").score, 1.5);
}

fn slips_in_c_cost_only_their_own_part(file: &str) {
    let lab = c_lab(file);
    let total = C.split_once('\n').unwrap().1;
    for (twice, words) in [
        (
            "static long twice(long n) { printf(\"debug\"); return 2 * n; }\nint main() { for (;;) getchar() }",
            "",
        ),
        ("", "there is no function `twice`"),
        ("int Twice(int n) { return 2 * n; }", "`Twice` is nearly that name"),
        (
            "int twice(int a, int b) { return a + b; }",
            "takes other parameters: yours is `int twice(int a, int b)`",
        ),
        ("int twice() { return 8; }", "takes other parameters"),
        ("int twice(int *n) { return 2 * *n; }", "takes other parameters"),
        ("void twice(int n) { printf(\"%d\\n\", 2 * n); }", "prints \"8\", but should return 8"),
        ("double twice(int n) { return 2.1 * n; }", "returns 8.4"),
        ("int twice(int n) {\n    return 2 * n\n}", ":3: error: expected"),
        ("int twice(int n) {\n    if (n) {\n        return 2 * n;\n}", "build failed"),
        ("int twice(integer n) {\n    return 2 * n;\n}", ":2: error"),
        ("int add(int, int);\nint twice(int n) {\n    return add(n, n);\n}", "undefined reference"),
        ("int twice(int n) { return *(volatile int *)0 + n; }", "segmentation fault"),
        ("#include <stdlib.h>\nint twice(int n) { exit(0); return n; }", "ends the program"),
    ] {
        lab.grades(&[(file, &format!("#include <stdio.h>\n{twice}\n{total}"))], &[words, ""]);
    }
    let [one, other, old, adder] =
        ["one", "other", "other_old", "adder"].map(|name| file.replace("lab", name));
    let helped = "#include \"adder.h\"\nint helper(int n) { return add(n, n); }\nint twice(int n) { return helper(n); }\nint main() {}";
    let total = format!(
        "int helper(int n) {{ return n; }}\n{}\nint main() {{}}",
        total.replace("return sum", "return helper(sum)")
    );
    let files = [
        (&*one, helped),
        (&other, &total),
        (&old, &total.replace("+=", "-=")),
        (&adder, "int add(int a, int b) { return a + b; }"),
        ("adder.h", "int add(int a, int b);"),
    ];
    lab.grades(&files, &["", ""]);
}

#[test]
fn a_c_function_with_a_slip_costs_only_its_own_part_and_is_told_so() {
    slips_in_c_cost_only_their_own_part("lab.c");
}

#[test]
#[ignore = "slow"]
fn so_does_one_in_cpp() {
    slips_in_c_cost_only_their_own_part("lab.cpp");
}

#[test]
#[ignore = "slow"]
fn so_does_a_java_method() {
    if !has_tool("javac") {
        return;
    }
    let lab = java_lab();
    for (old, new, words) in [
        (
            "public class Lab {",
            "package a.b;\npublic class Main {\n    public static void main(String[] a) { oops }",
            "",
        ),
        (
            "static int twice(int n) {",
            "private static long twice(long n) { System.out.print(n);",
            "",
        ),
        ("twice", "Twice", "`Twice` is nearly that name"),
        (
            "int n",
            "int n, int m",
            "takes other parameters: yours is `static int twice(int n, int m)`",
        ),
        ("static int twice", "int twice", "it is not static"),
        (
            "int twice(int n) {\n        return 2 * n;",
            "void twice(int n) {\n System.out.println(2 * n);",
            "prints \"8\", but should return 8",
        ),
        ("2 * n;", "2 * n", "Lab.java:3: error: ';' expected"),
        ("return 2 * n;", "if (n > 0) {\n return 2 * n;", "build failed"),
        ("return 2 * n;", "System.exit(0); return 0;", "ends the program"),
        ("2 * n", "(new int[1])[n]", "raises ArrayIndexOutOfBoundsException"),
    ] {
        lab.grades(&[("Lab.java", &JAVA.replace(old, new)), ("notes.txt", "")], &[words, ""]);
    }
}

#[test]
fn a_students_own_tests_leave_nothing_in_their_globals() {
    if !has_tool("python3") {
        return;
    }
    let reference = "seen = []\ndef note(x):\n    seen.append(x)\n    return len(seen)\n\
        class Ticket:\n    count = 0\n    @classmethod\n    def take(cls):\n        cls.count += 1\n        return cls.count\n\
        def reset():\n    global limit\n    limit = 3\ndef most():\n    return limit\nreset()\n";
    let lab = Lab::new(
        "lab.py",
        reference,
        &parts(&[&["note(1)", "Ticket.take()", "most()", "reset()\nmost()"]]),
    );
    let tests = "note(5)\nfor n in range(3):\n    note(n)\ndef test():\n    note(7)\ntest()\n\
        Ticket.take()\ncount = Ticket.take()\nassert note(9) == 6\n";
    lab.grades(&[("lab.py", &format!("{reference}{tests}"))], &[""; 4]);
}

#[test]
fn c_that_forgets_its_includes_runs_as_it_would_alone() {
    let work = "char *copy(const char *text) { return strcpy(malloc(strlen(text) + 1), text); }\n";
    let reference = format!("#include <stdlib.h>\n#include <string.h>\n{work}");
    Lab::new("lab.c", &reference, &parts(&[&["copy('abc')"]])).grades(&[("lab.c", work)], &[""]);
}

#[test]
#[ignore = "slow"]
fn a_template_may_be_spread_over_files_in_any_usual_way() {
    let class = "template <class T> class Box { public: T same(T item); };\n";
    let method = "template <class T> T Box<T>::same(T item) { return item; }\n";
    let lab = Lab::new("Box.h", &format!("{class}{method}"), &parts(&[&["Box().same(1)"]]));
    let guarded = |text: String| format!("#ifndef BOX_H\n#define BOX_H\n{text}#endif\n");
    let included = format!("#include \"Box.h\"\n{method}");
    for (name, text) in [("Box.cpp", method), ("Box.cpp", &included), ("Box.tpp", method)] {
        let header = guarded(format!("{class}#include \"{name}\"\n"));
        lab.grades(&[("Box.h", &header), (name, text)], &[""]);
    }
    lab.grades(&[("Box.h", &guarded(class.into())), ("Box.cpp", &included)], &[""]);
    let inside = format!("namespace mine {{\n{class}{method}}}\n");
    lab.grades(&[("Box.h", &inside)], &["is inside another function, class or namespace"]);
}

#[test]
#[ignore = "slow"]
fn a_java_class_with_a_slip_in_its_first_line_spares_the_rest() {
    if !has_tool("javac") {
        return;
    }
    let area = "    int area() { return 4; }\n";
    let reference = format!(
        "abstract class Shape {{\n    abstract int area();\n}}\n\
         class Square extends Shape {{\n{area}    int sides() {{ return 4; }}\n}}\n\
         class Lab {{\n    static int twice(Shape shape) {{ return 2 * shape.area(); }}\n    \
         static int one() {{ return 1; }}\n}}\n"
    );
    let calls = ["Square().sides()", "twice(Square())", "one()"];
    let lab = Lab::new("Lab.java", &reference, &parts(&[&calls]));
    for (old, new, words) in [
        (area, "", ["", "does not override abstract method area()", ""]),
        (" extends Shape", "", ["", "what their classes extend", ""]),
        ("extends Shape", "extends Shap", ["Lab.java:4: error", "Lab.java:4: error", ""]),
    ] {
        lab.grades(&[("Lab.java", &reference.replace(old, new))], &words);
    }
    let wrapped = reference.replace(area, "").replace("int area();", "int area(\n\t);");
    lab.grades(&[("Lab.java", &wrapped)], &["", "does not override abstract method area()", ""]);
}

#[test]
fn set_up_that_works_in_plain_python_works_here() {
    if !has_tool("python3") {
        return;
    }
    let lab = python_lab();
    let uses = format!("ROWS = [[]]\ndef double(n):\n    return ROWS[0][0] * n\n{TOTAL}");
    for set_up in [
        "def start():\n    print('Loading')\n    ROWS[0].append(2)\nstart()\n",
        "for row in ROWS:\n    row.append(2)\n",
        "try:\n    ROWS[0] = [2]\n    input()\nexcept EOFError:\n    pass\n",
        "def main():\n    ROWS[0] += [2]\n    print(double(int(input())))\nif __name__ == '__main__':\n    main()\n",
    ] {
        let work = lab.hand_in(&[("lab.py", &format!("{uses}{set_up}"))]);
        let result = lab.desk.test(&format!("lab {work}"));
        assert_eq!((result.score, result.notes.len()), (2.0, 0), "{set_up}");
    }
    let reference = format!("{uses}for row in ROWS:\n    row.append(2)\n");
    let lab = Lab::unblessed("lab.py", &reference, &parts(&[&["double(4)"]]));
    lab.desk.run("bless lab").exits(2).says("the code at the top of the reference");
}

#[test]
#[ignore = "slow"]
fn a_cpp_field_that_is_never_set_is_not_zero() {
    let class = |start: &str| {
        format!(
            "class Tally {{\n    int n;\npublic:\n{start}\n    int next() {{ return ++n; }}\n}};\n"
        )
    };
    let tables =
        parts(&[&["Tally().next()"]]) + if has_tool("valgrind") { "valgrind = true\n" } else { "" };
    let lab = Lab::new("tally.cpp", &class("Tally() : n(0) {}"), &tables);
    for (start, words) in [
        ("Tally() { n = 0; }", ""),
        ("Tally() { int n = 0; }", "should return 1"),
        ("", "should return 1"),
    ] {
        lab.grades(&[("tally.cpp", &class(start))], &[words]);
    }
}

#[test]
fn a_recursion_limit_is_set_however_it_is_imported() {
    if !has_tool("python3") {
        return;
    }
    let tables = parts(&[&["double(1)"], &["double(3000)"]]) + "hidden = true\n";
    let work = "from sys import *\nsetrecursionlimit(9000)\ndef double(n):\n    return n and 2 + double(n - 1)\n";
    Lab::new("lab.py", PYTHON, &tables).grades(&[("lab.py", work)], &["", ""]);
}

#[test]
fn a_choice_among_versions_that_fails_hidden_calls_is_held() {
    let tables = parts(&[&["twice(4)"], &["total([1, 2], 2)"]]) + "hidden = true\n";
    let lab = Lab::new("lab.c", C, &tables);
    lab.hand_in(&[("lab.c", &C.replace("return sum", "return 0")), ("lab_final.c", C)]);
    lab.hand_in(&[("lab.c", C)]);
    lab.desk.run("batch lab class --out grades --no-explain");
    lab.desk.run("holds grades").says("another version may pass them");
    assert!(!lab.desk.read("grades/feedback/work-0.html").contains("another version"));
}
