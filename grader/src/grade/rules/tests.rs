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
        sort(b)  # sorted(b)\norder = sorted\norder(b)!\no.system('ls')!\nrun('ls')!\nprint(f'{sorted(b)}')!\n";
    assert_marked_lines(&rule, "main.py", source);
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
