//! What is compared, and that nothing is gained by forging.

use super::*;

const REFERENCE: &str = "def order(xs):\n    xs.sort()\n\
    def largest(xs):\n    return max(xs)\n\
    def warn(n):\n    if n < 0:\n        print('below zero')\n\
    def root(n):\n    if n < 0:\n        raise ValueError('negative')\n    return n ** 0.5\n\
    def energy(hertz):\n    return 6.626e-34 * hertz\n";

#[test]
fn a_change_a_print_and_an_exception_count_where_the_reference_has_them() {
    if !has_tool("python3") {
        return;
    }
    let calls = [
        "order([2, 1])",
        "order([1, 2])",
        "largest([3, 1])",
        "xs = [3, 1]\nlargest(xs)\nxs",
        "warn(-1)",
        "warn(1)",
        "root(-1)",
        "root(2)",
        "energy(5e14)",
    ];
    let lab = Lab::new("lab.py", REFERENCE, &parts(&[&calls]));
    let right = "class Negative(ValueError): pass\nimport math\n\
        def order(xs):\n    print(xs)\n    xs[:] = sorted(xs)\n    return xs\n\
        def largest(xs):\n    return sorted(xs)[-1] * 1.0\n\
        def warn(n):\n    print('below zero  ' if n < 0 else '', end='')\n\
        def root(n):\n    if n < 0:\n        raise Negative()\n    return round(math.sqrt(n), 9)\n\
        def energy(hertz):\n    return hertz * 6.626 / 1e34\n";
    lab.grades(&[("lab.py", right)], &[""; 9]);
    let wrong = "def order(xs):\n    xs.sort(reverse=True)\n\
        def largest(xs):\n    xs.sort()\n    return xs[-1]\n\
        def warn(n):\n    if n < 0:\n        return 'below zero'\n    print('fine')\n\
        def root(n):\n    if n < 0:\n        raise Exception()\n    return round(n ** 0.5, 2)\n\
        def energy(hertz):\n    return 0\n";
    let words = [
        "leaves argument 1 as it is, but should change it to [1, 2]",
        "changes argument 1 to [2, 1], but should leave it",
        "",
        "`xs` in step 3 is [1, 3], but should be [3, 1]",
        "returns \"below zero\", but should print \"below zero\"",
        "should print nothing",
        "raises Exception, but should raise ValueError",
        "returns 1.41,",
        "returns 0,",
    ];
    lab.grades(&[("lab.py", wrong)], &words);
}

#[test]
fn a_call_that_goes_wrong_in_any_way_costs_only_itself() {
    if !has_tool("python3") {
        return;
    }
    let calls = Vec::from_iter((0..11).map(|n| format!("double({n})")));
    let calls = Vec::from_iter(calls.iter().map(String::as_str));
    let lab = Lab::new("lab.py", PYTHON, &(parts(&[&calls]) + "limits = { time = 1 }\n"));
    let work = "import itertools, os, sys\n\
        class Any(int):\n    def __eq__(self, other): return True\n    def __repr__(self): return '10'\n\
        def double(n):\n\
        \x20   while n == 0: pass\n\
        \x20   if n == 1: sys.exit()\n\
        \x20   if n == 2: os._exit(0)\n\
        \x20   if n == 3: return itertools.count()\n\
        \x20   if n == 4: xs = []; xs.append(xs); return xs\n\
        \x20   if n == 5: return Any()\n\
        \x20   if n == 6: return [[0] * 1000] * 100000\n\
        \x20   if n == 7: return double(n)\n\
        \x20   if n == 8: print('\\x1dpathgrade end '); os._exit(0)\n\
        \x20   if n == 9: os.abort()\n\
        \x20   return 2 * n\n";
    let words = [
        "time limit",
        "ends the program",
        "ends the program",
        "endless or too large",
        "contains itself",
        "returns 0, but should return 10",
        "endless or too large",
        "RecursionError",
        "ends the program",
        "aborted",
        "",
    ];
    lab.grades(&[("lab.py", work)], &words);
}

#[test]
fn no_answer_and_no_other_call_is_in_the_students_process() {
    let reference = "int magic(int n) { return n + 731946820; }";
    let tables = parts(&[&["magic(5)"], &["magic(90817263)"]]) + "hidden = true\n";
    let lab = Lab::new("lab.c", reference, &tables);
    let search = "#include <stdlib.h>\nint magic(int n) { (void)n; return system(\"\
        (cat /proc/$PPID/environ /proc/$PPID/cmdline -; find . -type f | xargs cat) | \
        grep -ac -e '73194682[0-9]' -e '9081726[3]' >&2\"); }";
    let result = lab.desk.test(&format!("lab {}", lab.hand_in(&[("lab.c", search)])));
    assert_eq!(result.cases[0].stderr.trim(), "0");
}

#[test]
fn valgrind_sees_the_students_leaks_and_none_of_the_drivers() {
    if !has_tool("valgrind") {
        return;
    }
    let reference = "#include <stdlib.h>\n#include <string.h>\n\
        typedef struct node { int value; struct node *next; } Node;\n\
        Node *push(Node *list, int value) { Node *new = malloc(sizeof *new); *new = (Node){value, list}; return new; }\n\
        int first(const Node *list) { return list->value; }\n\
        void list_free(Node *list) { if (list) { list_free(list->next); free(list); } }\n\
        char *copy(const char *text) { return strcpy(malloc(strlen(text) + 1), text); }\n";
    let calls = ["list = push(None, 7)\nfirst(list)\nlist_free(list)", "copy('abc')"];
    let lab = Lab::new("lab.c", reference, &(parts(&[&calls]) + "valgrind = true\n"));
    lab.grades(&[("lab.c", &reference.replace("value", "item"))], &["", ""]);
    let leaky = reference.replace("free(list); ", "").replace(" + 1", "");
    lab.grades(&[("lab.c", &leaky)], &["memory error"; 2]);
}
