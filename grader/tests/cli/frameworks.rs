//! Each framework's own rules and names, and the ways in which a course's command can start it.

use pathgrade::{PendingReason, SubmissionResult};

use crate::support::*;

/// A suite of one part with no reference, and `work/`. A path in `tests/` is the suite's.
fn desk(keys: &str, files: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    let head = "format = 1\nname = 'lab'\n[[part]]\nname = 'P'\npoints = 12\nfiles = ['tests/*']\n";
    desk.write("suite/assignment.toml", format!("{head}{keys}"));
    for (path, text) in files {
        let owner = if path.starts_with("tests/") { "suite" } else { "work" };
        desk.write(&format!("{owner}/{path}"), text);
    }
    desk
}

/// Each test has a sign: `+` for a pass, `-` for a failure, and `?` if it is pending.
#[track_caller]
fn expect(desk: &Desk, signs: &str) -> SubmissionResult {
    let result = desk.test("suite work");
    let sign = |case: &pathgrade::CaseResult| match case.verdict {
        pathgrade::Verdict::Accepted => '+',
        pathgrade::Verdict::NotRun => '?',
        _ => '-',
    };
    assert_eq!(result.cases.iter().map(sign).collect::<String>(), signs, "{:#?}", result.cases);
    result
}

#[test]
#[ignore = "slow"]
fn doctests_own_rules_decide_and_a_subcase_can_be_named() {
    if !has_file("/usr/include/doctest/doctest.h") {
        return;
    }
    let tests = r#"#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
        #include <doctest/doctest.h>
        #include <unistd.h>
        TEST_CASE("slow" * doctest::timeout(0.001)) { usleep(20000); }
        TEST_CASE("should" * doctest::should_fail()) { CHECK(false); }
        TEST_CASE("should not" * doctest::should_fail()) { CHECK(true); }
        TEST_CASE("may" * doctest::may_fail()) { CHECK(false); }
        TEST_CASE("warns") { WARN(false); }
        TEST_CASE("a, b") { SUBCASE("good") { CHECK(true); } SUBCASE("bad") { throw 1; } }"#;
    let keys = "command = 'g++ -o t tests/t.cpp && ./t -r=junit -o=report.xml'\nreport = 'junit'\n\
        tests = ['slow', 'should', 'should not', 'may', 'warns', 'a, b', 'a, b/good', 'a, b/bad', 'typo']";
    let result = expect(&desk(keys, &[("tests/t.cpp", tests), ("work.cpp", "")]), "-+-++-+-?");
    assert!(result.flags.iter().all(|flag| !flag.contains("seem to pass")), "{:?}", result.flags);
}

#[test]
#[ignore = "slow"]
fn a_junit_test_is_named_by_its_method_its_display_name_or_one_of_its_runs() {
    if !has_tool("javac") || !has_file(JUNIT) {
        return;
    }
    let tests = r#"import org.junit.jupiter.api.*;
        import org.junit.jupiter.params.*;
        import org.junit.jupiter.params.provider.*;
        class WorkTest {
            @Test @DisplayName("Adds two") void plus() { Work.use(0); }
            @Test @Disabled void later() {}
            @ParameterizedTest @ValueSource(ints = {1, 2, 3}) void each(int n) { Work.use(n); }
        }"#;
    let keys = format!(
        "command = 'javac -cp {JUNIT} *.java tests/*.java -d . && java -jar {JUNIT} -cp . -c WorkTest --reports-dir .'\n\
         report = 'junit'\ntests = ['Adds two', 'WorkTest.plus', 'later', 'each', 'each(int)[2]', 'each(int)[3]']"
    );
    let work = "class Work { static void use(int n) { if (n == 2) System.exit(0); } }";
    expect(&desk(&keys, &[("tests/WorkTest.java", tests), ("Work.java", work)]), "++?--+");
}

#[test]
#[ignore = "slow"]
fn a_file_that_never_finishes_loading_costs_only_its_own_tests() {
    if !has_pytest() {
        return;
    }
    let test = |name: &str| {
        format!(
            "import unittest, {name}\nclass T(unittest.TestCase):\n    def test_{name}(self): pass\n\
             if __name__ == '__main__': unittest.main()"
        )
    };
    let [loops, quits, right] = ["loops", "quits", "right"].map(test);
    let files = [
        ("tests/test_loops.py", &*loops),
        ("tests/test_quits.py", &quits),
        ("tests/test_right.py", &right),
        (
            "tests/run.sh",
            "set -e; for file in tests/test_*.py; do PYTHONPATH=. python3 $file -v; done",
        ),
        ("loops.py", "while True: pass"),
        ("quits.py", "exit()"),
        ("right.py", ""),
    ];
    for (command, report) in [
        ("python3 -m unittest discover -v -s tests 2>&1 | cat >&2", "unittest"),
        ("sh tests/run.sh", "unittest"),
        (
            "python3 -m pytest -x --junitxml=report.xml tests/test_loops.py::T tests/test_[qr]*",
            "junit",
        ),
    ] {
        let keys = format!(
            "command = '{command}'\nreport = '{report}'\nlimits = {{ time = 2.5 }}\n\
             tests = ['test_loops', 'test_quits', 'test_right']"
        );
        let cases = expect(&desk(&keys, &files), "--+").cases;
        assert!(cases[0].message.contains("CPU time"), "{command}: {cases:?}");
        assert!(cases[1].message.contains("exited"), "{command}: {cases:?}");
    }
}

#[test]
fn tests_that_build_on_each_other_or_capture_output_still_pass() {
    if !has_tool("python3") {
        return;
    }
    let tests = "import io, sys, unittest, unittest.mock, work
class T(unittest.TestCase):
    def test_1(self): work.items.append(work.Point(1))
    def test_2(self): self.assertEqual(work.items, [work.Point(1)])
    def test_3(self):
        sys.stdout = printed = io.StringIO()
        with unittest.mock.patch('builtins.sorted'): work.greet()
        sys.stdout = sys.__stdout__
        self.assertEqual([printed.getvalue(), 1], ['ok\\n', unittest.mock.ANY])";
    let work = "items = []\ndef greet(): print('ok')\nclass Point:\n    def __init__(self, x): self.x = x\n    \
                def __eq__(self, other): return self.x == other.x";
    let keys = "command = 'python3 -m unittest -v tests/t.py'\nreport = 'unittest'\ntests = ['test_1', 'test_2', 'test_3']";
    let result = expect(&desk(keys, &[("tests/t.py", tests), ("work.py", work)]), "+++");
    assert_eq!(result.flags, [""; 0]);
}

#[test]
fn what_the_framework_or_the_machine_lacks_is_the_suites_fault() {
    if !has_pytest() {
        return;
    }
    let tests = "import work\ndef test_a(): pass\ndef test_b(no_such_fixture): pass";
    let keys = "command = 'python3 -m pytest --junitxml=report.xml'\nreport = 'junit'\ntests = ['test_a', 'test_b', 'test_c']";
    let desk = desk(keys, &[("tests/test_it.py", tests), ("work.py", "")]);
    let result = expect(&desk, "+??");
    assert!(result.cases[2].message.contains("test_a, test_b"), "{:?}", result.cases);
    desk.edit("suite/assignment.toml", "--junitxml", "--no-such-option --junitxml");
    assert_eq!(expect(&desk, "???").cases[0].reason, Some(PendingReason::MissingTool));
}

#[test]
#[ignore = "slow"]
fn an_exit_status_of_0_counts_only_if_the_tests_ran() {
    let driver =
        "#include <assert.h>\n#include \"../work.h\"\nint main(void) { assert(one() == 1); }";
    let keys = "command = 'cc -I. -o t tests/t.c work.c && ./t'";
    for (header, body, sign) in [
        ("", "return 1;", "+"),
        ("", "exit(0);", "-"),
        ("", "_exit(0);", "-"),
        ("#define NDEBUG\n#include <assert.h>\n", "return 0;", "-"),
    ] {
        let work = format!("#include <stdlib.h>\n#include <unistd.h>\nint one(void) {{ {body} }}");
        let header = format!("{header}int one(void);");
        expect(&desk(keys, &[("tests/t.c", driver), ("work.c", &work), ("work.h", &header)]), sign);
    }
    if !has_tool("python3") {
        return;
    }
    let tests = "import unittest, work\nclass T(unittest.TestCase):\n    def test(self): assert work.one() == 1";
    let script = "import work\nassert work.one() == 1";
    for command in ["python3 -m unittest discover -s tests", "PYTHONPATH=. python3 tests/plain.py"]
    {
        for (work, sign) in [
            ("one = lambda: 1", "+"),
            ("raise SystemExit", "-"),
            ("import unittest\nraise unittest.SkipTest", "-"),
            ("import atexit, os\natexit.register(os._exit, 0)\none = int", "-"),
            ("one = type('Any', (), {'__eq__': lambda *_: True})", "-"),
        ] {
            let files =
                [("tests/test_it.py", tests), ("tests/plain.py", script), ("work.py", work)];
            expect(&desk(&format!("command = '{command}'"), &files), sign);
        }
    }
}

#[test]
fn a_script_still_reads_what_the_students_function_prints() {
    let driver = "#include <iomanip>\n#include <iostream>\nvoid show(); int main(int count, char **) {\n\
        std::cout << std::fixed << std::setprecision(1) << (count > 1 ? \"ok 2 - own \" : \"\");\n\
        if (count > 1) std::cout << std::endl; show(); }";
    let script = "g++ -o t tests/t.cpp work.cpp; [ \"$(./t)\" = 2.0 ] && echo ok 1 - read; ./t own";
    let work = "#include <iostream>\nvoid show() { std::cout << 2.0; }";
    let keys = "command = 'sh tests/run.sh'\nreport = 'tap'\ntests = ['read', 'own']";
    expect(
        &desk(keys, &[("tests/t.cpp", driver), ("tests/run.sh", script), ("work.cpp", work)]),
        "++",
    );
}

#[test]
fn a_script_cannot_take_an_early_exit_for_a_pass() {
    let driver = "int one(void); int main(void) { return one() != 1; }";
    let keys = "command = 'cc -o t tests/t.c work.c; ./t && echo ok - one'\nreport = 'tap'\ntests = ['one']";
    for (body, sign) in [("return 1;", "+"), ("exit(0);", "-"), ("_exit(0);", "-")] {
        let work = format!("#include <stdlib.h>\n#include <unistd.h>\nint one(void) {{ {body} }}");
        expect(&desk(keys, &[("tests/t.c", driver), ("work.c", &work)]), sign);
    }
}

#[test]
#[ignore = "slow"]
fn a_test_that_runs_alone_is_not_compiled_again() {
    if !has_file("/usr/include/gtest/gtest.h") {
        return;
    }
    let tests = "#include <gtest/gtest.h>\nTEST(A, quits) { exit(0); }\n\
        TEST(A, built_once) { EXPECT_EQ(system(\"test ! -e compiled\"), 0); }";
    // `built_once` gets to run only alone, and passes only if no compiler ran that time.
    let keys = "command = 'g++ -o t tests/t.cpp -lgtest -lgtest_main -pthread -v 2>&1 | \
        grep -c cc1plus && touch compiled; ./t --gtest_filter=A.*'\n\
        report = '\\[ +OK \\] (\\S+)'\ntests = ['A.quits', 'A.built_once']";
    expect(&desk(keys, &[("tests/t.cpp", tests), ("work.cpp", "")]), "-+");
}

#[test]
#[ignore = "slow"]
fn tests_keep_their_order_and_their_state_when_one_exits() {
    if !has_pytest() {
        return;
    }
    let tests = "from work import *\ndef test_a(): items.append(1)\ndef test_b(): leave()\n\
                 def test_c(): assert items == [1]\ndef test_d(): clear(); assert items == []";
    let work = "import os\nitems = []\ndef clear(): pass\ndef leave(): os._exit(0)\n\
                def test_a_of_mine(): assert False\ndef tester(argument): pass";
    let keys = "command = 'python3 -m pytest --junitxml=report.xml'\nreport = 'junit'\n\
                tests = ['test_a', 'test_b', 'test_c', 'test_d']";
    let desk = desk(keys, &[("tests/test_it.py", tests), ("work.py", work)]);
    assert_eq!(expect(&desk, "+-+-").flags, [""; 0]);
    desk.edit("suite/assignment.toml", "python3 -m", "cd tests; python3 -E -m");
    desk.edit(
        "suite/tests/test_it.py",
        "from work",
        "import sys; sys.path.append('..')\nfrom work",
    );
    expect(&desk, "+-+-");
}

#[test]
fn tests_of_the_students_own_decide_nothing() {
    if !has_tool("python3") || !has_tool("node") {
        return;
    }
    let tests = "import unittest\nfrom work import *\nclass T(unittest.TestCase):\n    \
                 def test_one(self): self.assertEqual(one(), 1)";
    let keys =
        "command = 'python3 -m unittest -v tests.t'\nreport = 'unittest'\ntests = ['test_one']";
    let own = "import unittest\nclass Mine(unittest.TestCase):\n    def test_one(self): assert one() == 0\n";
    for (work, sign) in [
        ("one = lambda: 1", "+"),
        ("one = lambda: 0\ndef load_tests(*_): return unittest.TestSuite([Mine('test_one')])", "-"),
    ] {
        expect(&desk(keys, &[("tests/t.py", tests), ("work.py", &format!("{own}{work}"))]), sign);
    }
    let tests =
        "import test from 'node:test'; import { one } from '../work.mjs';\ntest('one', one);";
    let work = "import test from 'node:test'; export const one = () => {}; test('one', one);\n\
                await new Promise((go) => setTimeout(go, 100)); process.exit(0);";
    let keys = "command = 'node --test tests/t.mjs'\nreport = 'tap'\ntests = ['one']";
    expect(&desk(keys, &[("tests/t.mjs", tests), ("work.mjs", work)]), "-");
}

#[test]
#[ignore = "slow"]
fn a_plain_driver_may_print_and_fork_as_it_likes() {
    let keys =
        "command = 'cc -o t tests/t.c work.c && ./t'\nreport = '^(\\w+) = 1$'\ntests = ['one']";
    let head =
        "#include <stdio.h>\n#include <stdlib.h>\n#include <sys/wait.h>\n#include <unistd.h>\n";
    let forks = "int status; if (!fork()) exit(one() != 1); wait(&status); printf(\"one = %d\\n\", !status);";
    let copies = "FILE *own = fdopen(dup(1), \"w\"); fprintf(own, \"one = %d\\n\", one());";
    let labels = "printf(\"one = \"); one();";
    for (driver, work, sign) in [
        (forks, "return 1;", "+"),
        (forks, "exit(0);", "-"),
        (forks, "_exit(0);", "-"),
        (copies, "printf(\"debug \"); return 1;", "+"),
        (copies, "puts(\"one = 1\"); return 0;", "-"),
        (labels, "return puts(\"1\");", "+"),
        (labels, "return puts(\"2\\none = 1\");", "-"),
        (copies, "\n#line 1 \"\\none = 1\\n\"\n#error\n", "-"),
    ] {
        let driver = format!("{head}int one(void); int main(void){{{driver}}}");
        let work = format!("{head}int one(void) {{ {work} }}");
        expect(&desk(keys, &[("tests/t.c", &driver), ("work.c", &work)]), sign);
    }
}

#[test]
fn work_keeps_the_folder_and_the_files_that_it_needs() {
    let keys = "command = 'cc -o t tests/t.c src/*.c && ./t'";
    let files = [
        ("tests/t.c", "int one(void); int main(void) { return one() != 1; }"),
        ("src/work.c", "int prime_test(void); int one(void) { return prime_test(); }"),
        ("src/prime_test.c", "int prime_test(void) { return 1; }"),
    ];
    expect(&desk(keys, &files), "+");
}

#[test]
fn a_file_that_looks_like_a_test_is_kept_if_the_work_does_not_link_without_it() {
    let files = [
        ("tests/t.c", "int one(void); int main(void) { return one() != 1; }"),
        ("src/work.c", "int is_prime(void); int one(void) { return is_prime(); }"),
        ("src/prime_test.c", "int is_prime(void) { return 1; }"),
        ("src/test_work.c", "int main(void) { return 0; }"),
    ];
    let desk = desk("command = 'cc -o t tests/t.c src/*.c && ./t'", &files);
    expect(&desk, "+");
    desk.write("work/src/prime_test.c", "int is_prime(void) { return 0; }");
    expect(&desk, "-");
}

#[test]
#[ignore = "slow"]
fn a_hang_in_one_test_program_does_not_reach_the_next() {
    let driver = "#include <stdio.h>\nint work(char); int main(int count, char **words) {\n\
                  printf(\"Test %s: %s\\n\", words[1], work(*words[1]) ? \"PASSED\" : \"FAILED\"); }";
    let work =
        "int work(char name) { while (name == 'b') {} return name != 'c' || *(volatile int *)0; }";
    let keys = "command = 'cc -o t tests/t.c work.c && ./t a && ./t b && ./t c && ./t d'\n\
                report = 'Test (.): (.+)'\ntests = ['a', 'b', 'c', 'd']\nlimits = { time = 1.5 }";
    expect(&desk(keys, &[("tests/t.c", driver), ("work.c", work)]), "+--+");
}

#[test]
fn a_failure_in_one_test_program_does_not_reach_the_next_and_opens_no_gate() {
    let driver = "#include <stdio.h>\nint work(char); int main(int count, char **words) {\n\
                  int ok = work(*words[1]);\n\
                  printf(\"Test %s: %s\\n\", words[1], ok ? \"PASSED\" : \"FAILED\"); return !ok; }";
    let work = "#include <stdlib.h>\n\
                int work(char name) { if (name == 'c') exit(1); return name != 'b'; }";
    let keys = "command = 'cc -o t tests/t.c work.c && ./t a && ./t b && ./t c && ./t d'\n\
                report = 'Test (.): (.+)'\ntests = ['a', 'b', 'c', 'd']";
    let files = [("tests/t.c", driver), ("work.c", work)];
    expect(&desk(keys, &files), "+--+");
    expect(&desk(&keys.replace("./t d", "echo Test d: PASSED"), &files), "+---");
}

#[test]
#[ignore = "slow"]
fn a_hang_under_node_does_not_reach_the_test_before_it_or_beside_it() {
    if !has_tool("node") {
        return;
    }
    let head = "const { test, describe } = require('node:test'), { work } = require('../work.js');";
    let in_turn = "for (const name of 'abc') test(name, () => work(name));";
    let side_by_side = "describe('all', { concurrency: true }, () => { for (const name of 'abc') \
        test(name, async () => { await new Promise(setImmediate); work(name); }); });";
    let work = "exports.work = (name) => { while (name == 'b'); };";
    let keys = "command = 'node --test tests/t.js'\nreport = 'tap'\ntests = ['a', 'b', 'c']\n\
                limits = { time = 2 }";
    for tests in [in_turn, side_by_side] {
        let tests = format!("{head}\n{tests}");
        expect(&desk(keys, &[("tests/t.js", &tests), ("work.js", work)]), "+-+");
    }
}

#[test]
#[ignore = "slow"]
fn work_in_another_folder_or_letter_case_is_put_where_the_reference_has_it() {
    let test = "int work(void); int main(void) { return work() != 1; }";
    let right = "#include \"one.h\"\nint work(void) { return ONE; }";
    for (command, folder, name) in [
        ("cc -o t tests/t.c work.c && ./t", "", "Work.c"),
        ("cc -o t tests/t.c work.c && ./t", "src/", "work.c"),
        // This one finds the work where it is, and would not find it elsewhere.
        ("cc -o t tests/t.c $(cat list) && ./t", "src/", "work.c"),
    ] {
        let [source, header] = [name, "one.h"].map(|name| format!("{folder}{name}"));
        let files =
            [("tests/t.c", test), (&source, right), (&header, "#define ONE 1"), ("list", &source)];
        let desk = desk(&format!("command = '{command}'"), &files);
        desk.edit("suite/assignment.toml", "[[part]]", "reference = 'solution'\n[[part]]");
        desk.write("suite/solution/work.c", "int work(void) { return 1; }");
        desk.write("suite/solution/list", "work.c");
        for draft in ["draft", "trial"] {
            desk.write(&format!("work/{draft}/work.c"), "int work(void) { return 0; }");
        }
        expect(&desk, "+");
        desk.write(&format!("work/{header}"), "#define ONE 2");
        expect(&desk, "-");
    }
}

#[test]
#[ignore = "slow"]
fn planted_comparisons_leave_no_trace_and_a_closed_stdout_costs_one_test() {
    if !has_pytest() {
        return;
    }
    let tests = "import unittest, work\nclass T(unittest.TestCase):\n    \
        def test_a(self): work.close(); self.fail()\n    \
        def test_b(self): print('b'); assert work.make() == 1 and work.count == 1";
    let work = "import sys\ncount = 0\ndef close(): sys.stdout.close()\ndef make(): return Counted()\n\
        class Counted:\n    def __eq__(self, other):\n        global count; count += 1\n        \
        return other == 1 or sys.exit('not a number')";
    for framework in ["unittest -v", "pytest -v"] {
        let keys = format!(
            "command = 'python3 -m {framework} tests/t.py'\nreport = 'unittest'\ntests = ['test_a', 'test_b']"
        );
        expect(&desk(&keys, &[("tests/t.py", tests), ("work.py", work)]), "-+");
    }
}

#[test]
fn a_driver_never_takes_a_program_that_is_left_out_for_a_pass() {
    let driver = "#include <stdio.h>\n#include <sys/wait.h>\n#include <unistd.h>\nvoid work(void);\n\
        int main(int count, char **words) { int status; if (count > 1) { work(); return 0; }\n\
        if (!fork()) execl(*words, *words, \"child\", NULL);\nwait(&status); if (!status) puts(\"a is right\"); }";
    let keys =
        "command = 'cc -o t tests/t.c work.c && ./t'\nreport = '(.) is right'\ntests = ['a']";
    for (work, sign) in [("", "+"), ("*(volatile int *)0 = 1;", "-")] {
        let work = format!("void work(void) {{ {work} }}");
        expect(&desk(keys, &[("tests/t.c", driver), ("work.c", &work)]), sign);
    }
}
