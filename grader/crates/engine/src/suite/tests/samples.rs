//! Small suites that between them use every key, each with its hash.
//!
//! Batch folders store hashes. If one here changes, they would say that their suite has changed.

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
    ("include/c/extra.h", "// extra"),
    ("gen.sh", "echo $1 $2"),
];

/// The text of an `assignment.toml`, and the hash of its suite.
pub struct Sample {
    pub settings: &'static str,
    pub hash: &'static str,
}

/// Every sample.
pub const ALL: [Sample; 7] = [
    EVERY_BUILD_KEY,
    EVERY_PART_KEY,
    SUPPLIED_HARNESS,
    STAND_IN_HARNESS,
    MISSING_SUPPLY,
    OWN_FILES,
    LATER_KEYS,
];

const EVERY_BUILD_KEY: Sample = Sample {
    hash: "f4ddb6611378c5c9f36840f3a39bc34b",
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
    hash: "a6a2b76b785220f605f472fa0b07b0d7",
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
    hash: "a107ebd4d74f5f55d6d6743916eb7519",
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
    hash: "4cb000c87d5506e3251c20bc9930277b",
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
    hash: "6dff2a6487a8fb1b8283b60c8ecb332e",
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
    hash: "f3d7782eab9534b8a950f3ce27fc2bbc",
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

/// The keys that came after the first release.
pub const LATER_KEYS: Sample = Sample {
    hash: "6f62ec86983209a871dae6088ce7abfc",
    settings: r#"
format = 1
name = "sum"
program = "sum"
judge = "tokens"
ignore_case = true
ignore_prompts = ["Sum:", "Password:"]
any_order = true
hints = "input"
seed = 7
packages = ["ruby"]
validator = "gen.sh"
small_cases = { bytes = 100, time = 0.25 }
build = { languages = ["C++", "ruby"], provided_fallback = "starter/*.h", include = "include/" }
language = [{ name = "Ruby", endings = "*.RB", run = "ruby {main}" }]
rule = [{ name = "No sort", forbid_calls = "qsort", within = "main", files = "*.c", deduct = 1 }]

[[part]]
name = "Whole"
points = 4
scoring = "capped"
cap = 0.5
exit = 0
program = "other"
validator_args = ["strict"]
generate = [{ count = 0, program = "gen.sh", args = ["{seed}"] }]
case = [
    { name = "a", args = ["-v"], stdout = "Sum: 3", stderr_matches = "^$", writes.log = "ok" },
    { each = "cases/*.in", stdin.file = "cases/*.in", stdout_contains = "3", folder = "driver" },
]

[[part]]
name = "Talk"
points = 2
scoring = "lowest"
requires = ["Whole"]
full_score = 10
interactor = { convention = "kattis", program = "tools/check.py" }
case = [{ each = "cases/*.in", checker_args = ["*"], exit = 3 }]

[[part]]
name = "Command"
points = 2
command = "sh lib/list.c"
files = "lib/*"
files_from = "starter/"
report = "TAP"
tests = ["one"]

[[part]]
name = "Unit"
points = 1
unit = { harness = "unit/test.c", sources = [], tests = ["push"], flags = "-lm '-DA=a b'" }

[[part]]
name = "Style"
points = 2
manual = true
items = [{ text = "No comments", deduct = 1 }]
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
