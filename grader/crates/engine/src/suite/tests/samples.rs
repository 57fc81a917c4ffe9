//! Small suites that between them use every key, each with the hash that release 0.1.0 gives it.
//!
//! The hashes are from the `suite` field of that release's `results.json`. Never change one.

/// The files beside each sample's `assignment.toml`.
pub const FILES: &[(&str, &str)] = &[
    ("cases/t10.in", "1 2"),
    ("cases/t10.out", "3"),
    ("cases/t2.in", ""),
    ("cases/t2.out", "0"),
    ("kattis/deep/a.in", "4 5"),
    ("kattis/deep/a.ans", "9"),
    ("old/input1.txt", "2 2"),
    ("old/output1.txt", "4"),
    ("tools/check.py", "import common"),
    ("tools/common.py", "exit(42)"),
    ("unit/test.c", "int main(void) { return 0; }"),
    ("unit/unit.h", "// unit"),
    ("starter/sum.h", "// header"),
    ("starter/lib/list.c", "// list"),
    ("driver/main.sh", ". ./sum.sh"),
    ("course/lib.sh", "# library"),
    ("course/sum.sh", "# skeleton"),
    ("gen.sh", "echo $1 $2"),
];

/// The text of an `assignment.toml`, and the hash of its suite.
pub struct Sample {
    pub settings: &'static str,
    pub hash: &'static str,
}

/// Every sample.
pub const ALL: [Sample; 6] = [
    EVERY_BUILD_KEY,
    EVERY_PART_KEY,
    SUPPLIED_HARNESS,
    STAND_IN_HARNESS,
    MISSING_SUPPLY,
    OWN_FILES,
];

const EVERY_BUILD_KEY: Sample = Sample {
    hash: "129a45cb76aff54e689202e42be85ef8",
    settings: r#"
format = 1
name = "sum"
title = "Adding up"
program = "sum"
judge = "Exact"
limits = { time = 0.3, memory = 100.5, output = 1, stack = 16, processes = 7 }
evidence = { required = ["README*"], table_rows = [10, 200] }
part = [{ name = "Tests", points = 20, cases = "cases/*.in" }]
deduction = [{ name = "Style", max = 2.5 }]

[build]
command = "make all && true"
run = "./sum 'two words' '' '#'"
makefile = true
c = ["cc -o {program} {sources} -lm", '''cc -DNAME='"it'\''s"' -o {program} {sources}''']
cpp = "c++ -std=c++17 -o {program} {sources}"
java = "javac {sources}"
rust = "rustc -o {program} {sources}"
other_programs = ["generate"]
provided = "starter/**"
protected = ["starter/*.h"]
pass_args = false
limits = { time = 30, processes = 300 }
"#,
};

/// It also has `[late]`, with a date that is not a string.
pub const EVERY_PART_KEY: Sample = Sample {
    hash: "ab386a5b84724199b741d3eb7514ec1a",
    settings: r#"
format = 1
name = "sum"
program = "sum"
judge = "tokens"
tolerance = 0.001
reference = "gen.sh"
limits = { time = 2 }

[late]
deadline = 2026-03-01T23:59:00
time_zone = "America/New_York"
grace = 15
penalty = "10%"
extensions = { ada = 2, bo = 2026-03-09 }

[[part]]
name = "Tests"
points = 7.5
cases = ["cases/*.in", "kattis/**/*.in"]
args = ["-v", "two words"]
weights = { t2 = 3, "deep/a" = 0.5 }
limits = { time = 5, stack = 8 }

[[part]]
name = "Memory"
points = 2
bonus = true
scoring = "all-or-nothing"
cases = "cases/*.in"
valgrind = true
leaks = ["reachable", "possible", "indirect", "definite"]

[[part]]
name = "Secret"
points = 3
hidden = true
inputs = "old/input*.txt"
outputs = "old/output*.txt"
valgrind = true

[[part]]
name = "Unit"
points = 4
unit = { harness = "unit/test.c", sources = ["list.c"], tests = ["push", "pop"] }

[[part]]
name = "Advice"
advisory = true
cases = "cases/t2.in"

[[part]]
name = "Report"
points = 5
manual = true
each_person = true
"#,
};

const SUPPLIED_HARNESS: Sample = Sample {
    hash: "3435293ea56dc186e563abf523f44a1c",
    settings: r#"
format = 1
name = "sum"
program = "sum"
judge = "checker"
checker = { convention = "kattis", program = "tools/check.py", args = ["strict"] }
part = [{ name = "Tests", points = 20, cases = "cases/*.in", needs_harness = true }]

[build.harness]
for = "sum.sh"
files = "driver/*"
build = ["sh -n main.sh", "sh -n sum.sh"]
run = "sh main.sh"
pace = 300
time = 200
supply = [
    { name = "sample_library", about = "the library", files = "*.sh", path = "course" },
    { name = "sample_file", about = "one file", files = "renamed.h", path = "starter/sum.h" },
]
"#,
};

const STAND_IN_HARNESS: Sample = Sample {
    hash: "adb221597fc221c0a89ade593f5ae6c5",
    settings: r#"
format = 1
name = "sum"
program = "sum"
judge = "checker"
checker = { convention = "testlib", program = "tools/check.py" }
part = [{ name = "Tests", points = 20, cases = "cases/*.in" }]

[build.harness]
for = "sum.sh"
files = []
build = []
run = "sh lib.sh"
supply = [{ name = "sample_library", about = "the library", files = "*.sh", stand_in = "course" }]
"#,
};

const MISSING_SUPPLY: Sample = Sample {
    hash: "d6906fff850c5f0904a51c8b491c8385",
    settings: r#"
format = 1
name = "sum"
program = "sum"
judge = "tokens"
part = [{ name = "Tests", points = 20, cases = "cases/*.in" }]

[build.harness]
for = "sum.sh"
files = "driver/*"
build = "true"
run = "sh main.sh"
supply = [{ name = "sample_library", about = "the library", files = ["lib.sh"] }]
"#,
};

const OWN_FILES: Sample = Sample {
    hash: "e8b0f8b52c2e88f61267fa9c0927f6dc",
    settings: r#"
format = 1
name = "sum"
program = "sum"
judge = "tokens"
only_own_files = true

[[part]]
name = "Mixed"
points = 10
scoring = "all-or-nothing"
inputs = "old/input*.txt"
outputs = "old/output*.txt"
cases = "cases/*.in"

[[part]]
name = "Removed"
points = 5
cases = "cases/*.in"

[[part]]
name = "Removed bonus"
points = 1
bonus = true
cases = "cases/*.in"

[[part]]
name = "Memory"
points = 3
valgrind = true
cases = "cases/*.in"

[[part]]
name = "Folders"
points = 2
inputs = "kattis/*/a.in"
outputs = "kattis/*/a.ans"

[[part]]
name = "Report"
points = 5
manual = true
"#,
};

/// A suite with its own generator, whose inputs are not written.
pub const OWN_GENERATOR: &str = r#"
format = 1
name = "sum"
program = "sum"
judge = "tokens"
reference = "gen.sh"
seed = 7

[[part]]
name = "Random"
points = 20
generate = [
    { count = 2, program = "gen.sh", args = ["{seed}", "9"] },
    { count = 1, program = "gen.sh", args = ["--seed={seed}"] },
]
"#;
