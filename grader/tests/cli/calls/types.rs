//! The types of C, C++ and Java, each as a course would use it.

use super::*;

#[track_caller]
fn answers(file: &str, reference: &str, calls_and_answers: &[(&str, &str)]) -> Lab {
    let calls = Vec::from_iter(calls_and_answers.iter().map(|it| it.0));
    let lab = Lab::new(file, reference, &parts(&[&calls]));
    let mut wanted = calls_and_answers.to_vec();
    wanted.sort_by_key(|(call, _)| call.replace('\n', "\n>>> ") + "\n");
    assert_eq!(lab.answers(), Vec::from_iter(wanted.iter().flat_map(|it| it.1.lines())));
    lab.grades(&[(file, reference)], &vec![""; calls.len()]);
    lab
}

#[test]
fn c_has_arrays_strings_and_structs() {
    let reference = r#"#include <stdlib.h>
#include <string.h>
#include <stdbool.h>
#define WIDE 2
typedef struct { int x, y; char name[8]; } Point;
struct stack { int items[9]; int count; };
enum turn { LEFT, RIGHT };
Point moved(Point p, int by) { p.x += by; return p; }
void flip(Point *p) { p->y = -p->y; }
void begin(struct stack *s, int item) { s->items[0] = item; s->count = 1; }
int top(const struct stack *s) { return s->items[s->count - 1]; }
void corner(int grid[][WIDE]) { grid[1][1] = 9; }
void last(int rows, int columns, double grid[rows][columns]) { grid[rows - 1][columns - 1] = 0.5; }
size_t letters(const char *words[], size_t n) { return n ? strlen(*words) + letters(words + 1, n - 1) : 0; }
void greet(const char *name, char *out) { strcat(strcpy(out, "hi "), name); }
void split(int n, int *half) { *half = n / 2; }
int *squares(int n) { int *all = malloc(n * sizeof *all); while (n--) all[n] = n * n; return all; }
int *ones(const int *xs, int n, int *count) { static int all[9]; for (*count = 0; n--;) if (xs[n]) all[(*count)++] = n; return all; }
int drop_first(int xs[], int n) { memmove(xs, xs + 1, --n * sizeof *xs); return n; }
bool is_left(enum turn turn) { return turn == LEFT; }
char upper(char letter) { return letter - 32; }
float third(float x) { return x / 3; }
"#;
    let lab = answers(
        "lab.c",
        reference,
        &[
            ("moved(Point(1, 2, 'a'), 3)", r#"Point(x=4, y=2, name="a")"#),
            (
                "flip({'x': 1, 'y': 2, 'name': ''})",
                r#"changes argument 1 to [Point(x=1, y=-2, name="")]"#,
            ),
            (
                "p = moved((0, 5, ''), 1)\nflip(p)\np.y",
                "changes argument 1 to Point(x=1, y=-5, name=\"\")\n-5",
            ),
            ("s = stack()\nbegin(s, 6)\ntop(s)", "6"),
            ("corner([[1, 2], [3, 4]])", "changes argument 1 to [[1, 2], [3, 9]]"),
            ("last(1, 2, [[1, 2]])", "changes argument 3 to [[1.0, 0.5]]"),
            ("letters(['ab', 'é'], 2)", "4"),
            ("greet('you', '')", r#"changes argument 2 to "hi you""#),
            ("split(9, 0)", "changes argument 2 to [4]"),
            ("squares(3)[:3]", "[0, 1, 4]"),
            ("ones([1, 0, 1], 3, 0)", "[2, 0]\nchanges argument 3 to [2]"),
            ("xs = [1, 2, 3]\ndrop_first(xs, 3)\nxs[:2]", "2\n[2, 3]"),
            ("is_left(0)", "True"),
            ("upper('a')", r#""A""#),
            ("third(1)", "0.3333333"),
        ],
    );
    let other = reference
        .replace("items", "data")
        .replace("bool is_left", "int is_left")
        .replace("const char *words", "char *words");
    lab.grades(&[("lab.c", &other.replace("return n; }", "xs[n] = 0; return n; }"))], &[""; 15]);
}

#[test]
fn a_returned_array_and_a_string_end_where_they_say() {
    let reference = "#include <stdlib.h>\n\
        int *upto(int n, int *count) { int *all = malloc(4 * n); *count = n; while (n--) all[n] = n; return all; }\n\
        int *first(const int *xs, int n, int k) { int *all = malloc(4 * k); for (n = 0; n < k; n++) all[n] = xs[n]; return all; }\n\
        void stars(char *out, int n) { out[n] = 0; while (n--) out[n] = '*'; }\n";
    let calls =
        ["upto(0, 9)", "first([7, 8, 9], 3, 2)[:2]", "stars('', 2)", "s = ''\nstars(s, 2)\ns[:2]"];
    let lab = Lab::new("lab.c", reference, &parts(&[&calls]));
    let work = reference
        .replace("*count = n;", "*count = n; if (!n) return 0;")
        .replace("out[n] = 0;", "");
    lab.grades(&[("lab.c", &work)], &["", "", "no zero at its end", ""]);
    lab.desk.edit("lab/assignment.toml", "2)[:2]", "2)");
    lab.desk.run("bless lab").exits(2).says("end the line with a slice");
}

#[test]
#[ignore = "slow"]
fn cpp_has_references_templates_overloads_and_exceptions() {
    let reference = r#"#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>
using namespace std;
struct Point { int x, y; };
struct Empty : runtime_error { Empty() : runtime_error("empty") {} };
template <class T> class Box {
public:
    Box &put(const T &item) { items.push_back(item); return *this; }
    T take() { if (items.empty()) throw Empty(); T item = items.back(); items.pop_back(); return item; }
    static int limit() { return 3; }
private:
    vector<T> items;
};
class Counter { public: Counter(int start = 0); int next(); int count; };
Counter::Counter(int start) : count(start) {}
int Counter::next() { return ++count; }
struct Named { string name = "x"; };
class Shape { public: virtual ~Shape() {} virtual int sides() const { return 0; } };
class Square : public Named, public Shape { public: int sides() const override { return 4; } };
int corners(const Shape &one, Shape *other) { return one.sides() + other->sides(); }
template <typename T> T larger(T a, T b) { return a < b ? b : a; }
namespace lab { void exchange(int &a, int &b) { swap(a, b); } }
int size(const string &text) { return text.size(); }
int size(vector<Point> points) { return points.size(); }
optional<int> half(int n) { if (n % 2) return nullopt; return n / 2; }
void show(int xs[], int n) { ios::sync_with_stdio(false); while (n--) cout << xs[n]; }
"#;
    answers(
        "lab.cpp",
        reference,
        &[
            ("b = Box()\nb.put('x').put('y')\nb.take()", r#""y""#),
            ("c = Box()\nc.take()\nc.put(1.5)\nc.take()", "raises Empty\n1.5"),
            ("n = Counter(4)\nn.next()\nn.count", "5\n5"),
            ("Counter().next()", "1"),
            ("corners(Square(), Square())", "8"),
            ("larger(1, 2)", "2"),
            ("larger('b', 'a')", r#""b""#),
            ("exchange(1, 2)", "changes argument 1 to 2\nchanges argument 2 to 1"),
            ("size('abc')", "3"),
            ("size([Point(1, 2), (3, 4)])", "2"),
            ("half(3)", "None"),
            ("show([1, 2], 2)", r#"prints "21""#),
        ],
    );
}

#[test]
#[ignore = "slow"]
fn java_has_generics_records_enums_and_inheritance() {
    if !has_tool("javac") {
        return;
    }
    let reference = r#"import java.util.*;
public class Lab {
    record Point(int x, int y) {}
    enum Turn { LEFT, RIGHT }
    interface Named { default String name() { return "it"; } }
    static class Box<T> implements Named {
        final List<T> items;
        Box(List<T> items) { this.items = items; }
        void put(T item) { items.add(item); }
        public String toString() { return "Box" + items; }
    }
    static class Bag extends Box<String> { Bag() { super(new ArrayList<>()); } }
    static Point moved(Point p, int by) { return new Point(p.x() + by, p.y()); }
    static Turn other(Turn turn) { return turn == Turn.LEFT ? Turn.RIGHT : Turn.LEFT; }
    static String kind(int n) { return "int"; }
    static String kind(double n) { return "double"; }
    static int sum(int... all) { return Arrays.stream(all).sum(); }
    static void order(char[] letters) { Arrays.sort(letters); }
    static int length(String text) { if (text == null) throw new IllegalArgumentException(); return text.length(); }
    static java.math.BigInteger power(int n) { return java.math.BigInteger.TEN.pow(n); }
    static { System.out.println("Welcome"); }
    static void greet() { System.out.print("hi"); }
    static int count(Point[] points) { return points.length; }
}
"#;
    answers(
        "Lab.java",
        reference,
        &[
            ("xs = [1]\nb = Box(xs)\nb.put('a')\nxs", r#"[1, "a"]"#),
            ("b = Bag()\nb.put('a')\nb.toString()", r#""Box[a]""#),
            ("Bag().name()", r#""it""#),
            ("greet()", r#"prints "hi""#),
            ("moved(Point(1, 2), 3)", "Point(x=4, y=2)"),
            ("Lab.other('LEFT')", r#""RIGHT""#),
            ("kind(1)", r#""int""#),
            ("kind(1.0)", r#""double""#),
            ("sum([1, 2])", "3"),
            ("order('ba')", r#"changes argument 1 to ["a", "b"]"#),
            ("length(None)", "raises IllegalArgumentException"),
            ("power(40)", &format!("1{}", "0".repeat(40))),
            ("count([Point(1, 2)])", "1"),
        ],
    );
}

#[test]
fn a_python_call_can_be_any_python() {
    if !has_tool("python3") {
        return;
    }
    let reference = "from dataclasses import dataclass\nfrom fractions import Fraction\nLIMIT = 3\n\
        @dataclass\nclass Point:\n    x: int\n    def __add__(self, other): return Point(self.x + other.x)\n\
        def apply(f, xs, *, times=1):\n    for x in xs * times: yield f(x)\n\
        def half(n): return Fraction(n, 2)\n";
    let lab = answers(
        "lab.py",
        reference,
        &[
            ("Point(1) + Point(2)", "Point(x=3)"),
            ("apply(lambda x: -x, [1], times=2)", "iter([-1, -1])"),
            (
                "import math\n[half(n) for n in (1, math.floor(2.5))]",
                r#"[Fraction("1/2"), Fraction("1")]"#,
            ),
            ("LIMIT", "3"),
        ],
    );
    let plain = reference
        .replace("@dataclass\n", "")
        .replace("x: int", "def __init__(self, x): self.x = x");
    lab.grades(&[("lab.py", &plain)], &[""; 4]);
}

#[test]
fn a_structs_field_may_be_an_array_or_a_pointer() {
    let text = |name: &str, marks: &str| {
        format!(
            "typedef struct {{ {name}; {marks}; }} Pupil;\nint code(Pupil p) {{ return p.name[1] + p.marks[1]; }}\n"
        )
    };
    let all = [
        ("char name[9]", "int marks[2]"),
        ("char *name", "int marks[3]"),
        ("const char *name", "int *marks"),
    ];
    for (name, marks) in &all[..2] {
        let lab = answers("lab.c", &text(name, marks), &[("code(('ab', [1, 2]))", "100")]);
        all.iter().for_each(|(name, marks)| lab.grades(&[("lab.c", &text(name, marks))], &[""]));
    }
}

#[test]
fn a_new_block_is_not_zero() {
    let reference = "#include <stdlib.h>\nint *zeros(int n) { return calloc(n, 4); }\n";
    let lab = answers("lab.c", reference, &[("zeros(9)[:2]", "[0, 0]")]);
    lab.grades(
        &[("lab.c", &reference.replace("calloc(n, 4)", "malloc(n * 4)"))],
        &["should be [0, 0]"],
    );
}

#[test]
#[ignore = "slow"]
fn a_student_may_give_a_plain_struct_a_constructor() {
    let reference = "#include <string>\n#include <vector>\nstruct Point { int x; std::string name; };\n\
        Point last(std::vector<Point> all, Point other) { return all.empty() ? other : all.back(); }\n";
    let lab = answers(
        "lab.cpp",
        reference,
        &[("last([(1, 'a')], Point(2, 'b'))", r#"Point(x=1, name="a")"#)],
    );
    let work = reference.replace("name; ", "name; Point(int a, std::string b) : x(a), name(b) {} ");
    lab.grades(&[("lab.cpp", &work)], &[""]);
}
