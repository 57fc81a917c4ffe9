//! A kit holds no secret, under any name.

use crate::support::*;

const SOLUTION: &str = "print(sum(map(int, input().split())))\n";

const SUM_IN_SHELL: &str = "awk '{ print $1 + $2 + $3 }'\n";

const HIDDEN_PART: &str =
    "[[part]]\nname = 'Hidden'\npoints = 5\nhidden = true\ncases = 'hidden/*.in'\n";

fn with_checker(source: &str) -> Desk {
    let checker = "[checker]\nconvention = 'testlib'\nprogram = 'check.py'\n";
    let desk = Desk::with_sum("reference = 'solution.py'", checker);
    desk.edit("sum/assignment.toml", "\"tokens\"", "\"checker\"");
    desk.write("sum/solution.py", SOLUTION);
    desk.write("sum/numbers_in.py", "def read(path): return open(path).read().split()\n");
    desk.write("sum/check.py", source);
    desk
}

fn with_hidden_case(tables: &str) -> Desk {
    let desk = Desk::with_sum("reference = 'solution.py'", &format!("{HIDDEN_PART}{tables}"));
    desk.write("sum/solution.py", SOLUTION);
    desk.write("sum/hidden/secret.in", "table.txt 77 23\n");
    desk.write("sum/hidden/secret.out", "100\n");
    desk
}

#[test]
fn a_kit_lists_its_files_and_has_only_the_modules_that_the_checker_imports() {
    let desk = with_checker("import numbers_in\n");
    desk.run("init sum kit --public")
        .exits(0)
        .says("checker/numbers_in.py")
        .says("4 files for its cases");
    assert_eq!(desk.sh("ls kit/pathgrade-kit/checker"), "check.py\nnumbers_in.py\n");
}

#[test]
fn a_checker_that_imports_the_reference_stops_the_kit() {
    let desk = with_checker("import solution\n");
    desk.run("init sum kit --public").exits(2).says("the reference solution");
    assert!(!desk.path("kit").exists());
}

#[test]
#[ignore = "slow"]
fn a_secret_among_the_starter_files_stops_the_kit_under_any_name() {
    let generated = "[[part]]\nname = 'Random'\npoints = 1\n\
                     generate = [{ program = 'make.sh', count = 1, args = ['{seed}'] }]\n";
    for (contents, secret) in [
        (SUM_IN_SHELL.replace('\n', "\r\n"), "the reference solution"),
        ("table.txt 77 23".to_owned(), "the hidden case"),
        (RIGHT_SUM.to_owned(), "example"),
        ("echo $1 1\n".to_owned(), "the generator"),
    ] {
        let desk = with_hidden_case(&format!("{generated}[build]\nprovided = 'starter/*'\n"));
        desk.write("sum/make.sh", "echo $1 1\n");
        desk.write("sum/submissions/right-adds/sum.c", RIGHT_SUM);
        desk.write("sum/starter/notes.txt", contents);
        desk.edit("sum/assignment.toml", "solution.py", "solution.sh");
        desk.write("sum/solution.sh", SUM_IN_SHELL);
        desk.run("bless sum").exits(0);
        desk.run("init sum kit --public").exits(2).says("notes.txt").says(secret);
    }
}

#[test]
fn a_protected_file_that_only_a_hidden_case_names_stays_out() {
    let desk = with_hidden_case("[build]\nprotected = 'data/*'\n");
    desk.write("sum/data/table.txt", "for the hidden case\n");
    desk.write("sum/data/words.txt", "for everyone\n");
    desk.run("init sum kit --public").exits(0).says("Left out table.txt");
    assert_eq!(desk.sh("ls kit/pathgrade-kit/protected"), "words.txt\n");
}

/// Two commands with `files = ['tests/*']`. Each test needs `numbers`, and nothing names that.
fn with_two_commands(top: &str, visible_files: &str) -> Desk {
    let desk = Desk::new();
    let mut settings = format!("format = 1\nname = 'sum'\n{top}\n");
    for (name, files, hidden) in [("open", visible_files, false), ("closed", "'tests/*'", true)] {
        settings += &format!(
            "[[part]]\nname = '{name}'\npoints = 5\nhidden = {hidden}\nfiles = [{files}]\n\
             command = 'sh tests/{name}.sh'\n"
        );
        let test = format!("test $(cat tests/num* | sh sum.sh) = 6 # {name}\n");
        desk.write(&format!("sum/tests/{name}.sh"), test);
    }
    desk.write("sum/assignment.toml", settings);
    desk.write("sum/tests/numbers", "1 2 3\n");
    desk.write("sum/tests/unused", "only a pattern matches this\n");
    desk.write("sum/solution/sum.sh", SUM_IN_SHELL);
    desk.write("work/sum.sh", SUM_IN_SHELL);
    desk
}

#[test]
#[ignore = "slow"]
fn a_file_that_both_parts_match_is_public_only_if_it_is_listed_or_the_reference_needs_it() {
    for (top, files, in_kit) in [
        ("reference = 'solution'", "'tests/*'", "numbers open.sh\n"),
        ("reference = 'solution'", "'tests/*', 'tests/unused'", "numbers open.sh unused\n"),
        ("", "'tests/*', 'tests/numbers'", "numbers open.sh\n"),
        ("", "'tests/*'", "open.sh\n"),
    ] {
        let desk = with_two_commands(top, files);
        desk.run("init sum kit --public").exits(0).says("Left out tests/closed.sh");
        assert_eq!(desk.sh("ls kit/pathgrade-kit/parts/*/*/tests | xargs"), in_kit, "{top}");
        assert_eq!(desk.test("sum work").score, 10.0, "{top} {files}");
    }
}

#[test]
fn a_header_of_a_hidden_unit_harness_is_not_in_a_visible_build() {
    let unit = |name: &str, hidden: bool| {
        format!(
            "[[part]]\nname = '{name}'\npoints = 5\nhidden = {hidden}\n\
             unit = {{ harness = 'unit/{name}.c', sources = ['sum.c'], tests = ['t'] }}\n"
        )
    };
    let desk = Desk::with_sum("", &(unit("open", false) + &unit("closed", true)));
    desk.write("sum/unit/open.c", "int main(void) {}\n");
    desk.write("sum/unit/closed.c", "#include \"table.h\"\nint main(void) {}\n");
    desk.write("sum/unit/table.h", "#error 777123\n");
    desk.write("work/sum.c", format!("#include \".harness/table.h\"\n{RIGHT_SUM}"));
    assert!(!desk.run("test sum work --json").stdout.contains("777123"));
    desk.run("test sum work --json --show-hidden").says("777123");
}

#[test]
fn bless_lists_no_hidden_test_for_a_command_that_finds_its_own() {
    let desk = with_two_commands("reference = 'solution'", "'tests/*'");
    let finds = "for test in tests/*.sh; do echo ok - $(basename $test .sh); done";
    desk.edit("sum/assignment.toml", "'sh tests/open.sh'", &format!("'{finds}'\nreport = 'tap'"));
    desk.run("bless sum").exits(0);
    assert_eq!(desk.sh("cat sum/generated/tests-*"), "open\n");
}

#[test]
fn without_a_reference_a_visible_test_keeps_what_it_imports_and_nothing_else() {
    if !has_tool("python3") {
        return;
    }
    let hidden = "[[part]]\nname = 'Hidden'\npoints = 10\nhidden = true\nfiles = ['tests/*']\n\
                  command = 'python3 -m unittest tests.test_secret'\n";
    for tests in ["tests/test_stats.py", "tests.test_stats", "discover -s tests -t ."] {
        let desk = Desk::with_recipe("unittest");
        desk.edit("suite/assignment.toml", "-b tests/test_stats.py", &format!("{tests} -v"));
        desk.write("suite/assignment.toml", desk.read("suite/assignment.toml") + hidden);
        let visible = desk.read("suite/tests/test_stats.py");
        let visible = format!("# Like test_secret.py.\nfrom tests import helper\n{visible}");
        desk.write("suite/tests/test_stats.py", visible);
        desk.write("suite/tests/test_secret.py", "from tests import helper, table\n");
        desk.write("suite/tests/helper.py", "SHARED = 1\n");
        desk.write("suite/tests/table.py", "SECRET = 2\n");
        desk.run("init suite kit --public").exits(0);
        let in_kit = desk.sh("ls kit/pathgrade-kit/parts/*/*/tests");
        assert_eq!(in_kit, "helper.py\ntest_stats.py\n", "{tests}");
    }
}

const DRIVER: &str = "#include <stdio.h>\n#include \"add.h\"\n\
    int main(void) { int a, b; if (scanf(\"%d %d\", &a, &b) == 2) printf(\"%d\\n\", add(a, b)); }\n";
const ADD: &str = "int add(int a, int b) { return a + b; }\n";
const DECLARATION: &str = "int add(int, int);\n";

/// Each file of the suite's that has `ADD`, `RIGHT_SUM` or `SUM_IN_SHELL` gets a marker.
fn with_swept(reference: &str, tables: &str, files: &[(&str, &str)]) -> Desk {
    let top =
        if reference.is_empty() { String::new() } else { format!("reference = '{reference}'") };
    let desk = Desk::with_sum(&top, &format!("{HIDDEN_PART}{tables}"));
    desk.write("sum/hidden/secret.in", "77 23\n");
    desk.write("sum/hidden/secret.out", "100\n");
    for &(path, text) in files {
        let marker = match text {
            ADD | RIGHT_SUM => "// MARKsecret\n",
            SUM_IN_SHELL => "# MARKsecret\n",
            _ => "",
        };
        desk.write(&format!("sum/{path}"), format!("{text}{marker}"));
    }
    desk.write("none/README", "I did not do it\n");
    desk
}

#[test]
#[ignore = "slow"]
fn a_solution_that_a_pattern_sweeps_in_earns_nothing_and_its_scaffolding_is_given() {
    let harness = "[build.harness]\nfor = 'add.c'\nfiles = 'ref/*'\n\
                   build = 'cc -o add main.c add.c'\nrun = './add'";
    let command = "[[part]]\nname = 'C'\npoints = 5\nhidden = true\nfiles = ['*.sh']\n\
                   command = 'sh check.sh'";
    let provided = "[build]\nprovided = 'ref/*'";
    let in_three = [("ref/main.c", DRIVER), ("ref/add.h", DECLARATION), ("ref/add.c", ADD)];
    let in_header = [("ref/main.c", DRIVER), ("ref/add.h", ADD), ("ref/add.h~", ADD)];
    let with_makefile = [&in_three[..], &[("ref/Makefile", "sum:\n\tcc -o sum *.c\n")]].concat();
    let in_one = [("ref/sum.c", RIGHT_SUM)];
    let flat = [("sum.sh", SUM_IN_SHELL), ("check.sh", "test $(echo 4 5 | sh sum.sh) = 9")];
    let example = [("submissions/right/sum.c", RIGHT_SUM)];
    for (reference, tables, files, (name, right)) in [
        ("ref", provided, &with_makefile[..], ("add.c", ADD)),
        ("ref", provided, &in_header, ("add.h", ADD)),
        ("ref/add.c", harness, &in_three, ("add.c", ADD)),
        ("ref", "[build]\nprotected = 'ref/*'", &in_one, ("sum.c", RIGHT_SUM)),
        ("ref/sum.c", provided, &in_one, ("main.c", RIGHT_SUM)),
        ("sum.sh", command, &flat, ("sum.sh", SUM_IN_SHELL)),
        ("", "[build]\nprovided = 'submissions/**'", &example, ("sum.c", RIGHT_SUM)),
    ] {
        let desk = with_swept(reference, tables, files);
        desk.write(&format!("right/{name}"), right);
        let wrong = right.replace("a + b", "0").replace("+= n", "+= 0").replace("$1 +", "");
        desk.write(&format!("wrong/{name}"), wrong);
        for work in ["none", "wrong"] {
            let result = desk.test(&format!("sum {work}"));
            assert_eq!((result.score, result.pending), (0.0, 0.0), "{work} {reference} {tables}");
        }
        assert!(!desk.run("test sum wrong --no-explain").stdout.contains("details are not shown"));
        desk.run("init sum kit --public").exits(0).says("matches it, but it belongs to");
        assert_eq!(desk.sh("grep -rl MARKsecret kit || true"), "", "{reference} {tables}");
        let has_makefile = desk.path("kit/pathgrade-kit/provided/Makefile").exists();
        assert_eq!(has_makefile, desk.path("sum/ref/Makefile").exists());
        for suite in ["sum", "kit/pathgrade-kit"] {
            let result = desk.test(&format!("{suite} right"));
            assert_eq!(result.score, result.max_score, "{suite} {reference} {tables}");
        }
    }
}

#[test]
fn a_header_that_does_all_the_references_work_is_in_no_build_and_no_kit() {
    let caller = "#include \"algo.h\"\nint main(void) { go(); }\n";
    let algo = RIGHT_SUM.replace("int main", "void go");
    let files = [("sum.c", caller), ("algo.h", &algo), ("io.h", "int io;\n")];
    let desk = with_swept("sum.c", "[build]\nprovided = '*.h'", &files);
    desk.write("work/sum.c", caller);
    assert_eq!(verdicts(&desk.test("sum work")), [pathgrade::Verdict::BuildFailed; 3]);
    desk.run("init sum kit --public").exits(0).says("Left out algo.h");
    assert_eq!(desk.sh("ls kit/pathgrade-kit/provided"), "io.h\n");
}

#[test]
#[ignore = "slow"]
fn a_suite_is_refused_if_its_solution_cannot_be_told_from_its_starter_files() {
    let files = [
        ("ref/main.c", DRIVER),
        ("ref/add.h", DECLARATION),
        ("ref/add.c", ADD),
        ("ref/list.c", "int length(void) { return 0; }\n"),
    ];
    let desk = with_swept("ref", "[build]\nprovided = 'ref/*'", &files);
    desk.run("test sum none").exits(2).says("ref/list.c (matched by \"ref/*\")");
    desk.edit("sum/assignment.toml", "'ref/*'", "'ref/{main.c,add.h,add.c,list.c}'");
    for command in ["test sum none", "init sum kit --public"] {
        desk.run(command).exits(2).says("an empty submission passes").says("ref/add.c");
    }
    desk.edit(
        "sum/assignment.toml",
        "'ref/{main.c,add.h,add.c,list.c}'",
        "['ref/main.c', 'ref/*.h', 'ref/list.*']",
    );
    desk.write(
        "work/add.c",
        "int length(void);\nint add(int a, int b) { return a + b + length(); }",
    );
    assert_eq!(desk.test("sum work").score, 25.0);
}

#[test]
fn a_unit_harness_that_has_a_hidden_test_too_stops_the_kit() {
    let unit = |name: &str, hidden: bool| {
        format!(
            "[[part]]\nname = '{name}'\npoints = 5\nhidden = {hidden}\n\
             unit = {{ harness = 'unit/both.c', sources = ['sum.c'], tests = ['{name}'] }}\n"
        )
    };
    let desk = Desk::with_sum("", &(unit("open", false) + &unit("closed", true)));
    desk.write("sum/unit/both.c", "int main(void) {}\n");
    desk.run("init sum kit --public").exits(2).says("the harness of the hidden part \"closed\"");
    assert!(!desk.path("kit").exists());
}

#[test]
fn the_kit_says_which_hidden_file_students_get_and_why() {
    with_two_commands("reference = 'solution'", "'tests/*'").run("init sum kit --public").says(
        "Students get tests/numbers, which is a file of the hidden part \"closed\", because the \
         reference fails a visible part without it",
    );
}

#[test]
fn a_visible_exit_status_that_equals_a_hidden_answer_is_no_leak() {
    let desk = with_hidden_case("");
    desk.edit("sum/assignment.toml", "points = 20", "points = 20\nexit = 0");
    desk.write("sum/hidden/secret.out", "0\n");
    desk.run("init sum kit --public").exits(0);
}

#[test]
fn what_a_compiler_or_an_editor_made_from_a_hidden_test_stays_out() {
    let desk = with_two_commands("", "'tests/**', 'tests/numbers'");
    let hidden = "true\nfiles = ['tests/closed.sh', 'tests/numbers']";
    desk.edit("sum/assignment.toml", "true\nfiles = ['tests/*']", hidden);
    for name in ["__pycache__/closed.cpython-311.pyc", "closed$1.class", "closed.sh~", "open.o"] {
        desk.write(&format!("sum/tests/{name}"), name);
    }
    desk.run("init sum kit --public").exits(0).says("Left out tests/closed.sh~");
    let in_kit = desk.sh("ls kit/pathgrade-kit/parts/*/*/tests | xargs");
    assert_eq!(in_kit, "numbers open.o open.sh unused\n");
}

#[test]
fn a_program_or_a_report_that_was_made_from_a_hidden_test_stays_out_under_any_name() {
    let desk = with_two_commands("", "'tests/**', 'tests/numbers'");
    let hidden = "true\nfiles = ['tests/closed.*', 'tests/numbers']";
    desk.edit("sum/assignment.toml", "true\nfiles = ['tests/*']", hidden);
    desk.write("sum/tests/closed.c", "int main(void) { return 77; }");
    desk.write("tool.c", "int main(void) { return 0; }");
    desk.sh("cc -o sum/tests/tool tool.c; cd sum/tests; cc -s -o closed closed.c; cc closed.c");
    for (name, class) in [("results.xml", "closed"), ("sample.xml", "open")] {
        let report = format!("<testsuite><testcase classname='tests.{class}'/></testsuite>");
        desk.write(&format!("sum/tests/{name}"), report);
    }
    desk.run("init sum kit --public").exits(0);
    let in_kit = desk.sh("ls kit/pathgrade-kit/parts/*/*/tests | xargs");
    assert_eq!(in_kit, "numbers open.sh sample.xml tool unused\n");
}

#[test]
fn a_visible_part_with_only_a_hidden_parts_cases_is_left_out_but_copied_samples_are_not() {
    let desk = with_hidden_case("[[part]]\nname = 'Again'\npoints = 1\ncases = 'hidden/*.in'\n");
    desk.sh("cp sum/cases/* sum/hidden");
    desk.run("init sum kit --public").exits(0).says("Left out of \"Again\"");
    assert_eq!(desk.sh("grep -rl -e Again -e '77 23' kit || true"), "");
    assert_eq!(desk.sh("cat kit/pathgrade-kit/parts/*/*.in"), "5 -7\n1 2\n");
}
