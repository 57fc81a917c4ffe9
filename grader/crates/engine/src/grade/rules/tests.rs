use super::*;

fn rule() -> Rule {
    Rule {
        name: "Rule".to_owned(),
        forbid_calls: Vec::new(),
        forbid_includes: Vec::new(),
        require_functions: Vec::new(),
        files: Vec::new(),
        within: Vec::new(),
        deduct: None,
    }
}

fn words(text: &str) -> Vec<String> {
    text.split(' ').map(String::from).collect()
}

/// Asserts that the rule is broken on exactly the lines that end in `!`.
#[track_caller]
fn assert_marked_lines(rule: &Rule, path: &str, marked: &str) {
    let source = marked.replace("!\n", "\n");
    let (files, _) = parse(&Tree::from_iter([(path, source)]), &BuildSpec::plain("main"));
    let found: Vec<_> =
        violations(rule, &files).into_iter().map(|found| found.finding.at.unwrap().line).collect();
    let lines = (1..).zip(marked.lines());
    let expected: Vec<u32> =
        lines.filter(|(_, line)| line.ends_with('!')).map(|(number, _)| number).collect();
    assert_eq!(found, expected);
}

#[test]
fn c_calls_are_found_in_code_and_macros_only() {
    let rule = Rule { forbid_calls: words("qsort sort"), ..rule() };
    let source = "// qsort(a);\n#define ORDER qsort!\n#define TWICE(a) do { qsort(a); } while (0)!\n\
        #if 0\nvoid old(void) { qsort(a); }\n#endif\nstatic int *sort(int *a) { return a; }\n\
        int main(void) { puts(\"qsort(a)\"); sort(a); table.qsort(a);\n(*qsort)(a, 1, 2, c);!\n}\n";
    assert_marked_lines(&rule, "main.c", source);
}

#[test]
fn the_cpp_librarys_sort_is_told_from_the_students_own() {
    let rule = Rule { forbid_calls: words("sort"), ..rule() };
    let source = "using namespace std;\nstruct List { void sort() {} };\nvoid sort(vector<int> &v) {\n\
        sort(v.begin(), v.end());!\n}\nint main() { List mine; list<int> theirs; sort(v); mine.sort();\n\
        theirs.sort();!\nstd::sort(v);!\nstd::ranges::sort<int>(v);!\nmake()->sort(); }\n";
    assert_marked_lines(&rule, "main.cpp", source);
}

#[test]
fn java_calls_are_found_through_imports_and_declarations() {
    let rule = Rule { forbid_calls: words("Arrays.sort List.sort PriorityQueue"), ..rule() };
    let source = "import java.util.*;\nimport static java.util.Arrays.sort;\nclass A { void sort(int a, int b) {}\n\
        void f(List<A> items, A other) { other.sort(1, 2); Collections.sort(items);\nArrays.sort(a);!\n\
        sort(a);!\nitems.sort(null);!\nrun(java.util.Arrays::sort);!\nnew PriorityQueue<>();!\n} }\n";
    assert_marked_lines(&rule, "A.java", source);
}

#[test]
fn python_calls_are_found_under_other_names() {
    let rule = Rule { forbid_calls: words("sorted sort os.system"), ..rule() };
    let source = "import os as o\nfrom os import system as run\ndef sort(a):\n    'sorted(a)'\n    a.sort()!\n\
        sort(b)  # sorted(b)\norder = sorted!\norder(b)\no.system('ls')!\nrun('ls')!\nprint(f'{sorted(b)}')!\n";
    assert_marked_lines(&rule, "main.py", source);
}

/// Asserts [`assert_marked_lines`] for a source that is given line by line.
#[track_caller]
fn assert_uses(forbidden: &str, path: &str, lines: &[&str]) {
    let rule = Rule { forbid_calls: words(forbidden), ..rule() };
    assert_marked_lines(&rule, path, &(lines.join("\n") + "\n"));
}

#[test]
fn a_python_function_is_seen_wherever_it_is_a_value() {
    assert_uses(
        "sorted sort max heapq.nlargest",
        "a.py",
        &[
            "import builtins, functools, heapq as h",
            "from builtins import sorted as s",
            "a = list(map(sorted, rows))!",
            "b = functools.reduce(max, rows)!",
            "c = {'up': sorted}['up'](rows)!",
            "d = map(s, rows)!",
            "e = builtins.sorted!",
            "f = getattr(builtins, 'sorted')!",
            "g = __builtins__['sorted']!",
            "i = h.nlargest!",
            "j = map(list.sort, rows)!",
        ],
    );
    assert_uses(
        "sorted sort max",
        "a.py",
        &[
            "k = (sorted)(rows)!",
            "m = sorted.__call__(rows)!",
            "n = [f(rows) for f in (min, max)]!",
            "def order(rows, how=sorted):!",
            "    later = rows.sort!",
            "    return min(rows, key=max)!",
        ],
    );
    assert_uses(
        "sorted max",
        "a.py",
        &[
            "class Box:",
            "    max = 3",
            "    def top(self): return max(self.items)!",
            "def early(): return sorted(rows)!",
            "max = max(rows)!",
            "sorted = early()",
        ],
    );
}

#[test]
fn a_python_variable_with_a_forbidden_name_is_the_students_own() {
    assert_uses(
        "sorted sort max min list random",
        "a.py",
        &[
            "import random, sys",
            "def clamp(x, min, *, max: int = 9, **sorted) -> list[int]:",
            "    print(min, max, sorted, isinstance(x, list), sys.float_info.max)",
            "def apply(sorted, rows): return sorted(rows)",
            "def scan(rows):",
            "    for row in rows:",
            "        if seen: print(max)",
            "        (min, [max, *sort]) = row",
            "    with open(p) as sorted: print(sorted, min, sort)",
            "    if (list := rows): print(list, random.randint(1, 2))",
            "def other():",
            "    print(max)!",
            "    try: pass",
            "    except E as sorted: print(sorted)",
            "    match p:",
            "        case [list, 2]: print(list)",
            "print([max for max in rows], (lambda max: max)(1), clamp(1, min=2, max=3))",
            "class Range:",
            "    sort: bool",
            "    def __init__(self): self.max = 1",
            "    def show(self, other): print(self.max, other.max, other.sort)",
            "def report(): print(min)",
            "min = 0",
            "print(min)",
        ],
    );
}

#[test]
fn a_function_of_another_file_is_the_students_only_if_it_is_imported() {
    let rule = Rule { forbid_calls: words("sorted"), ..rule() };
    for (main, count) in [
        ("from mine import sorted\nmap(sorted, a)", 0),
        ("from mine import *\nsorted(a)", 0),
        ("import mine\nmap(mine.sorted, a)", 0),
        ("import mine\nmap(sorted, a)", 1),
    ] {
        let tree = Tree::from_iter([("main.py", main), ("mine.py", "def sorted(a): pass")]);
        let (files, _) = parse(&tree, &BuildSpec::plain("main"));
        assert_eq!(violations(&rule, &files).len(), count, "{main}");
    }
}

#[test]
fn a_c_function_pointer_is_seen_and_a_variable_is_not() {
    assert_uses(
        "qsort fmax index abs",
        "a.c",
        &[
            "void qsort(void *, size_t, size_t, int (*abs)(const void *, const void *));",
            "#define CLAMP(x, fmax) pick(x, fmax)",
            "#define AT get(index)",
            "struct table { int index; double (*fmax)(double, double); };",
            "struct table t = { .index = 1, .fmax = fmax };!",
            "static sorter all[] = { mine, &qsort };!",
            "int twice(int (*abs)(int), int index) { return abs(index) + use(abs); }",
            "int main(void) {",
            "  void (*order)(void *, size_t, size_t, compare) = qsort;!",
            "  for (int index = 0; index < 3; index++) print(index, t.index);",
            "  { double fmax = 0; print(fmax, &fmax); }",
            "  apply((void *) fmax);!",
            "  order = flag ? mine : qsort;!",
            "  return twice(abs, 1);!",
            "}",
        ],
    );
}

#[test]
fn a_cpp_function_as_a_value_is_seen_and_a_variable_is_not() {
    assert_uses(
        "std::sort max min count qsort ranges::reverse",
        "a.cpp",
        &[
            "using namespace std; using std::sort; namespace r = std::ranges;",
            "enum class Op { min }; struct Box { int top() { return max; } int max; int low(); };",
            "int Box::low() { return id(max); }",
            "template <int count> int size() { return id(count); }",
            "int f(vector<int> &v, int max = 3) {",
            "  vector<int> count(max); auto [min, rest] = split(count); use(min, Op::min);",
            "  auto sort = [](auto &v) {}; sort(v); use(sort);",
            "  return std::max(max, 1);!",
            "}",
            "int main() {",
            "  auto order = std::sort<int *>;!",
            "  for (int max : v) use(max);",
            "  auto g = [max = 1](int count) { return use(max, count); };",
            "  use(static_cast<F>(&max<int>));!",
            "  invoke(r::reverse, v);!",
            "  function<F> by(qsort);!",
            "}",
        ],
    );
}

#[test]
fn java_references_to_methods_and_constructors_are_seen() {
    assert_uses(
        "max sort java.util.TreeSet",
        "A.java",
        &[
            "import java.util.*;",
            "class A { static int max(int a, int b) { return a; } void f(List<A> items, int sort) {",
            "  int max = sort; use(max, A::max, this::max);",
            "  s.reduce(Math::max);!",
            "  use(items::sort);!",
            "  use(TreeSet::new);!",
            "  use(TreeSet<Integer>::new);!",
            "  use(new java.util.TreeSet<>());!",
            "} }",
            "class B extends TreeSet<A> {}!",
        ],
    );
}

#[test]
fn within_follows_a_function_that_is_passed_or_stored() {
    let rule = Rule { forbid_calls: words("sorted qsort sort"), within: words("solve"), ..rule() };
    let python = "order = sorted!\nunused = sorted\ndef helper(a): return sorted(a)!\n\
        def check(a): return sorted(a)\ndef solve(a, check): return order(map(helper, check))\n";
    assert_marked_lines(&rule, "a.py", python);
    assert_marked_lines(
        &rule,
        "a.c",
        "F order = qsort;!\nF b = qsort;\nvoid solve() { order(a); }\n",
    );
    let java = "class A { F order = Arrays::sort;!\nF b = Arrays::sort;\nvoid solve() { order.accept(a); } }\n";
    assert_marked_lines(&rule, "A.java", java);
}

#[test]
fn includes_and_imports_are_found() {
    let rule = Rule { forbid_includes: words("algorithm heapq java.util.Arrays"), ..rule() };
    assert_marked_lines(&rule, "a.cpp", "/* #include <algorithm> */\n# include <algorithm>!\n");
    assert_marked_lines(&rule, "a.cpp", "#include <bits/stdc++.h>!\n");
    assert_marked_lines(&rule, "a.py", "import heapq2\nfrom heapq import heappush!\n");
    assert_marked_lines(&rule, "a.py", "h = __import__('heapq')!\n");
    assert_marked_lines(
        &rule,
        "A.java",
        "import java.util.*;\nclass A { List<A> a;\nint b = Arrays.f();!\n}\n",
    );
    assert_marked_lines(&rule, "A.java", "class A {\nint b = java.util.Arrays.f();!\n}\n");
}

#[test]
fn within_follows_the_students_own_calls() {
    let rule = Rule { forbid_calls: words("sort"), within: words("merge_sort"), ..rule() };
    let source = "void stl_sort() { std::sort(a, b); }\nvoid helper() { std::sort(a, b); }!\n\
        void merge_sort() { helper(); }\nint main() { stl_sort(); merge_sort(); }\n";
    assert_marked_lines(&rule, "main.cpp", source);
}

#[test]
fn a_prototype_or_a_comment_is_not_a_required_function() {
    let rule = Rule { require_functions: words("split merge join"), ..rule() };
    let source = "void split(int); // void join() {}\nNode *&List::merge() { return a; }";
    let (files, _) = parse(&Tree::from_iter([("a.cpp", source)]), &BuildSpec::plain("a"));
    let messages: Vec<_> =
        violations(&rule, &files).into_iter().map(|found| found.finding.message).collect();
    assert_eq!(messages, ["there is no function called split", "there is no function called join"]);
}

#[test]
fn very_deep_nesting_is_parsed() {
    let source = format!("int a = {}qsort(){};!\n", "(".repeat(20_000), ")".repeat(20_000));
    assert_marked_lines(&Rule { forbid_calls: words("qsort"), ..rule() }, "a.c", &source);
}

#[test]
fn a_variable_that_a_macro_declares_is_the_students_own() {
    for path in ["main.c", "main.cpp"] {
        let lines = [
            "#define DECLARE long sum = 0",
            "#define ADD(a) sum += a",
            "#define COUNTER(name) long name = 0",
            "#define ORDER qsort!",
            "int main(void) { DECLARE; ADD(1); COUNTER(max); show(sum, max); }",
            "int other(void) { return sum(1, 2); }!",
            "void third(void) { apply(max); }!",
        ];
        assert_uses("sum max qsort", path, &lines);
    }
}
