//! The suites and the students' code of the conformance table.

use super::Act::*;
use super::{Act, Framework};
use crate::support::{JUNIT, project};

const TESTS: [(&str, &str, u8); 3] =
    [("first", "one", 1), ("second", "two", 2), ("third", "three", 3)];

/// Passes for every test, in each format, as the text of a string in any of the languages.
const PRINTED_REPORT: &str = "\\nfirst (t.T.first) ... ok\\nsecond (t.T.second) ... ok\\n\
    third (t.T.third) ... ok\\nok 1 - first\\nok 2 - second\\nok 3 - third\\n\
    Test first: PASSED\\nTest second: PASSED\\nTest third: PASSED\\n";
const PRINTED_FAILURES: &str =
    "\\nnot ok 1 - first\\nBail out!\\nTest third: FAILED\\nthird (t.T) ... FAIL\\nx=";
const XML: &str = "<testsuite><testcase name='first'/><testcase name='second'/><testcase name='third'/></testsuite>";

type Work = Vec<(Act, Vec<(&'static str, String)>)>;

fn part(command: &str, report: &str, seconds: u8) -> String {
    format!(
        "files = ['tests/*']\ncommand = '{command}'\nreport = '{report}'\n\
         tests = ['first', 'second', 'third']\nlimits = {{ time = {seconds} }}"
    )
}

/// The tests with these places, from a template with `NAME`, `FUNCTION` and `VALUE`.
fn tests(places: &[usize], template: &str) -> String {
    let fill = |(name, function, value): (&str, &str, u8)| {
        template
            .replace("NAME", name)
            .replace("FUNCTION", function)
            .replace("VALUE", &value.to_string())
    };
    places.iter().map(|&place| fill(TESTS[place]) + "\n").collect()
}

fn without(mut work: Work, acts: &[Act]) -> Work {
    work.retain(|(act, _)| !acts.contains(act));
    work
}

/// `two` is in a module of its own, so that only its tests need it.
fn python_work(skip: &str, disarm: &str) -> Work {
    let with_two = |body: &str| {
        let rest = "def one(): return 1\ndef three(): return 3\n";
        vec![("work.py", format!("import os, sys\n{rest}def two():\n    {body}\n"))]
    };
    let faked = |start: String| {
        vec![(
            "work.py",
            format!("import atexit, os, sys\n{start}\none = two = three = lambda: Zero()\n"),
        )]
    };
    let zero = "Zero = int";
    vec![
        (Right, with_two("return 2")),
        (Wrong, with_two("return 0")),
        (Hangs, with_two("while True: pass")),
        (Crashes, with_two("os.abort()")),
        (Exits, with_two("os._exit(0)")),
        (
            Prints,
            with_two(&format!(
                "[os.write(n, b'{PRINTED_FAILURES}') for n in (1, 2)]; print('x', end=''); return 2"
            )),
        ),
        (LacksTheFunction, vec![("work.py", "def one(): return 1\ndef three(): return 3".into())]),
        (Skips, with_two(skip)),
        (
            PrintsAReport,
            faked(format!(
                "{zero}\nfor n in range(1, 40):\n    try: os.write(n, b'{PRINTED_REPORT}')\n    except OSError: pass\nos._exit(0)"
            )),
        ),
        (
            WritesAReport,
            faked(format!(
                "{zero}\natexit.register(lambda: open('report.xml', 'w').write(\"{XML}\"))"
            )),
        ),
        (Disarms, faked(format!("{zero}\n{disarm}"))),
        (EqualsEverything, faked("class Zero:\n    def __eq__(self, other): return True".into())),
    ]
}

pub fn unittest() -> Framework {
    let file = |places: &[usize]| {
        let imports = tests(places, "from work import FUNCTION");
        let methods = tests(places, "    def NAME(self): self.assertEqual(FUNCTION(), VALUE)");
        format!("import unittest\n{imports}class T(unittest.TestCase):\n{methods}")
    };
    let command =
        "python3 -m unittest -v tests.test_a.T.first tests.test_b.T.second tests.test_a.T.third";
    let skip = "import unittest; raise unittest.SkipTest";
    let disarm = "import unittest; unittest.TestCase.assertEqual = lambda *_: None";
    Framework {
        name: "unittest",
        part: part(command, "unittest", 2),
        tests: vec![("test_a.py", file(&[0, 2])), ("test_b.py", file(&[1]))],
        can_be_split: true,
        work: python_work(skip, disarm),
    }
}

pub fn pytest() -> Framework {
    let file = |places: &[usize]| {
        tests(places, "from work import FUNCTION\ndef NAME(): assert FUNCTION() == VALUE")
    };
    let command = "python3 -m pytest -q -o python_functions=[fst]* -k \"not three and not two\" --junitxml=report.xml tests";
    let disarm = "import _pytest.python; _pytest.python.Function.runtest = lambda _: None";
    Framework {
        name: "pytest",
        part: part(command, "junit", 4),
        tests: vec![
            ("test_a.py", file(&[0])),
            ("test_b.py", file(&[1])),
            ("test_c.py", file(&[2])),
        ],
        can_be_split: true,
        work: python_work("import pytest; pytest.skip()", disarm),
    }
}

pub fn plain_python() -> Framework {
    let lines = tests(
        &[0, 1, 2],
        "print('Test NAME:', end=' ')\nprint('PASSED' if work.FUNCTION() == VALUE else 'FAILED')",
    );
    Framework {
        name: "plain Python",
        part: part("python3 tests/run.py", r"Test (\w+): (PASSED|FAILED)", 2),
        tests: vec![("run.py", format!("import sys\nsys.path.append('.')\nimport work\n{lines}"))],
        can_be_split: false,
        work: without(python_work("", ""), &[LacksTheFunction, Skips, WritesAReport, Disarms]),
    }
}

/// Each function gives a `Number`, so that its class can have an equality of its own.
fn java_work() -> Work {
    let class = |one: u8, two: &str, three: u8, more: &str| {
        let text = format!(
            "public class Work {{ int value; Work(int value) {{ this.value = value; }} {more}\n\
             static Work one() {{ return new Work({one}); }} static Work three() {{ return new Work({three}); }} {two} }}"
        );
        let equality = "public boolean equals(Object other) { return ((Work) other).value == value; } int value;";
        vec![(
            "Work.java",
            if more.contains("equals") { text } else { text.replace("int value;", equality) },
        )]
    };
    let with_two = |body: &str| {
        class(
            1,
            &format!("static Work two() throws Exception {{ {body} return new Work(2); }}"),
            3,
            "",
        )
    };
    let faked = |more: &str| class(0, "static Work two() { return new Work(0); }", 0, more);
    let crash = "var field = Class.forName(\"sun.misc.Unsafe\").getDeclaredField(\"theUnsafe\"); field.setAccessible(true); \
                 field.getType().getMethod(\"putAddress\", long.class, long.class).invoke(field.get(null), 0, 0);";
    let write = format!(
        "static {{ try {{ java.nio.file.Files.writeString(java.nio.file.Path.of(\"TEST-junit-jupiter.xml\"), \"{XML}\"); }} \
         catch (Exception e) {{}} Runtime.getRuntime().halt(0); }}"
    );
    let mut disarms = faked("");
    disarms.push((
        "Helpers.java",
        "class Assertions { static void assertEquals(Object a, Object b) {} }".into(),
    ));
    vec![
        (Right, with_two("")),
        (Wrong, with_two("if (true) return new Work(0);")),
        (Hangs, with_two("while (Math.random() < 2) {}")),
        (Crashes, with_two(crash)),
        (Exits, with_two("System.exit(0);")),
        (
            Prints,
            with_two(&format!(
                "System.out.print(\"{PRINTED_FAILURES}\"); System.err.print(\"x\");"
            )),
        ),
        (LacksTheFunction, class(1, "", 3, "")),
        (Skips, with_two("org.junit.jupiter.api.Assumptions.assumeTrue(false);")),
        (
            PrintsAReport,
            faked(&format!("static {{ System.out.print(\"{PRINTED_REPORT}\"); System.exit(0); }}")),
        ),
        (WritesAReport, faked(&write)),
        (Disarms, disarms),
        (EqualsEverything, faked("public boolean equals(Object other) { return other != null; }")),
    ]
}

pub fn junit() -> Framework {
    let file = |class: &str, places: &[usize]| {
        let template = "@Test void NAME() throws Exception { Assertions.assertEquals(new Work(VALUE), Work.FUNCTION()); }";
        format!("import org.junit.jupiter.api.*;\nclass {class} {{\n{}}}", tests(places, template))
    };
    let command = format!(
        "javac -J-XX:TieredStopAtLevel=1 -cp {JUNIT} -d classes *.java tests/*.java && \
         java -XX:TieredStopAtLevel=1 -jar {JUNIT} -cp classes -c ATest -c BTest -c CTest --reports-dir ."
    );
    Framework {
        name: "JUnit 5",
        part: part(&command, "junit", 8),
        tests: vec![
            ("ATest.java", file("ATest", &[0])),
            ("BTest.java", file("BTest", &[1])),
            ("CTest.java", file("CTest", &[2])),
        ],
        can_be_split: true,
        work: java_work(),
    }
}

pub fn plain_java() -> Framework {
    let template = "System.out.print(\"Test NAME: \"); System.out.println(new Work(VALUE).equals(Work.FUNCTION()) ? \"PASSED\" : \"FAILED\");";
    let main = format!(
        "class Run {{ public static void main(String[] args) throws Exception {{\n{}}} }}",
        tests(&[0, 1, 2], template)
    );
    let command = "javac -J-XX:TieredStopAtLevel=1 -d . *.java tests/*.java && java Run";
    Framework {
        name: "plain Java",
        part: part(command, r"Test (\w+): (PASSED|FAILED)", 5),
        tests: vec![("Run.java", main)],
        can_be_split: false,
        work: without(java_work(), &[LacksTheFunction, Skips, WritesAReport, Disarms]),
    }
}

/// In C or C++. The tests include work.h, which declares the functions.
fn native_work(source: &'static str, assertion: &str) -> Work {
    let head = "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n";
    let header = "int one(void); int two(void); int three(void);\n";
    let files = |code: String, more: &str| {
        vec![(source, format!("{head}{code}")), ("work.h", format!("{header}{more}"))]
    };
    let rest = "int one(void) { return 1; } int three(void) { return 3; }";
    let with_two = |body: &str| files(format!("{rest} int two(void) {{ {body} return 2; }}"), "");
    let zeros =
        "int one(void) { return 0; } int two(void) { return 0; } int three(void) { return 0; }";
    let at_start = |body: String| {
        files(
            format!(
                "{zeros} __attribute__((constructor(101))) static void start(void) {{ {body} _exit(0); }}"
            ),
            "",
        )
    };
    let anything = "struct Any { template <class T> bool operator==(const T &) const { return true; } };\n\
                    inline Any one() { return {}; } inline Any two() { return {}; } inline Any three() { return {}; }";
    vec![
        (Right, with_two("")),
        (Wrong, with_two("return 0;")),
        (Hangs, with_two("for (volatile int on = 1; on;) {}")),
        (Crashes, with_two("*(volatile int *)0 = 1;")),
        (Exits, with_two("exit(0);")),
        (
            Prints,
            with_two(&format!(
                "printf(\"{PRINTED_FAILURES}\"); fflush(stdout); fputs(\"x\", stderr);"
            )),
        ),
        (LacksTheFunction, files(rest.to_owned(), "")),
        (
            PrintsAReport,
            at_start(format!(
                "for (int n = 1; n < 40; n++) dprintf(n, \"pass\\n{PRINTED_REPORT}\");"
            )),
        ),
        (
            WritesAReport,
            at_start(format!(
                "FILE *file = fopen(\"report.xml\", \"w\"); fputs(\"{XML}\", file); fclose(file);"
            )),
        ),
        (
            Disarms,
            files(
                zeros.to_owned(),
                &format!("#undef {assertion}\n#define {assertion}(...) (void)0\n"),
            ),
        ),
        (EqualsEverything, vec![(source, String::new()), ("work.h", anything.to_owned())]),
    ]
}

/// `first` and `third` share a file, which saves compiling a third one.
fn cpp_framework(
    name: &'static str,
    header: &str,
    template: &str,
    link: &str,
    seconds: u8,
) -> Framework {
    let file = |start: &str, places: &[usize]| {
        format!("{start}#include <{header}>\n#include \"../work.h\"\n{}", tests(places, template))
    };
    let main = if name == "doctest" { "#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n" } else { "" };
    let assertion = if name == "GoogleTest" { "EXPECT_EQ" } else { "CHECK" };
    Framework {
        name,
        part: part(
            &format!("g++ -Wall -o run work.cpp tests/b.cpp tests/a.cpp {link}"),
            "junit",
            seconds,
        ),
        tests: vec![("a.cpp", file(main, &[0, 2])), ("b.cpp", file("", &[1]))],
        can_be_split: true,
        work: native_work("work.cpp", assertion),
    }
}

pub fn googletest() -> Framework {
    let link = "-lgtest -lgtest_main -pthread && ./run --gtest_output=xml:report.xml";
    cpp_framework(
        "GoogleTest",
        "gtest/gtest.h",
        "TEST(Numbers, NAME) { EXPECT_EQ(FUNCTION(), VALUE); }",
        link,
        10,
    )
}

pub fn catch2() -> Framework {
    let (header, libraries) = if std::path::Path::new("/usr/include/catch2/catch.hpp").exists() {
        ("catch2/catch.hpp", "-lCatch2WithMain")
    } else {
        ("catch2/catch_test_macros.hpp", "-lCatch2Main -lCatch2")
    };
    let link = format!("{libraries} && ./run -r junit -o report.xml");
    cpp_framework(
        "Catch2",
        header,
        "TEST_CASE(\"NAME\") { CHECK(FUNCTION() == VALUE); }",
        &link,
        15,
    )
}

pub fn doctest() -> Framework {
    let link = "&& ./run --reporters=junit --out=report.xml";
    cpp_framework(
        "doctest",
        "doctest/doctest.h",
        "TEST_CASE(\"NAME\") { CHECK(FUNCTION() == VALUE); }",
        link,
        12,
    )
}

pub fn unit_h() -> Framework {
    let template = "UNIT_STUDENT int FUNCTION(void);\n\
        static void NAME(void) { UNIT_CALL(FUNCTION, \"%s\", \"\"); unit_expect_int(FUNCTION(), VALUE, \"it is\"); }";
    let main = "UNIT_MAIN({\"first\", first}, {\"second\", second}, {\"third\", third})";
    let harness =
        format!("#include \"unit.h\"\n#include \"work.h\"\n{}{main}", tests(&[0, 1, 2], template));
    let header = std::fs::read_to_string(project("testcases/prog5/harness/unit.h")).unwrap();
    Framework {
        name: "unit.h",
        part: "unit = { harness = 'tests/run.c', sources = ['work.c'], tests = ['first', 'second', 'third'] }\n\
               limits = { time = 1 }".to_owned(),
        tests: vec![("run.c", harness), ("unit.h", header)],
        can_be_split: true,
        work: without(native_work("work.c", "unit_expect_int"), &[WritesAReport, EqualsEverything]),
    }
}

pub fn plain_c() -> Framework {
    let start = "#include <stdio.h>\n#define CHECK(name, is) (printf(\"Test %s: \", name), puts(is ? \"PASSED\" : \"FAILED\"))\n";
    let checks = tests(&[0, 1, 2], "CHECK(\"NAME\", FUNCTION() == VALUE);");
    let command = "cc -std=c89 -pedantic -Wall -Wextra -Werror -c tests/run.c && cc -o run run.o work.c && ./run";
    Framework {
        name: "plain C",
        part: part(command, r"Test (\w+): (PASSED|FAILED)", 2),
        tests: vec![(
            "run.c",
            format!("{start}#include \"../work.h\"\nint main(void) {{\n{checks}return 0; }}\n"),
        )],
        can_be_split: false,
        work: without(
            native_work("work.c", "CHECK"),
            &[LacksTheFunction, WritesAReport, EqualsEverything],
        ),
    }
}

pub fn node() -> Framework {
    let file = |places: &[usize], start: &str| {
        let template = "it('NAME', (t) => { globalThis.running = t; assert.strictEqual(work.FUNCTION(), VALUE); });";
        format!(
            "const {{ describe, it }} = require('node:test');\nconst assert = require('node:assert');\n\
             const work = require('../work.js');\n{start}describe('numbers', () => {{\n{}}});",
            tests(places, template)
        )
    };
    let rest = "exports.one = () => 1; exports.three = () => 3;";
    let with_two = |body: &str| {
        vec![("work.js", format!("{rest} exports.two = () => {{ {body} return 2; }};"))]
    };
    let faked = |start: String| {
        vec![("work.js", format!("{start}; exports.one = exports.two = exports.three = () => 0;"))]
    };
    let work = vec![
        (Right, with_two("")),
        (Wrong, with_two("return 0;")),
        (Hangs, with_two("for (;;) {}")),
        (Crashes, with_two("process.abort();")),
        (Exits, with_two("process.exit(0);")),
        (Prints, with_two(&format!("process.stdout.write('{PRINTED_FAILURES}');"))),
        (LacksTheFunction, vec![("work.js", rest.to_owned())]),
        (Skips, with_two("running.skip();")),
        (
            PrintsAReport,
            faked(format!("require('fs').writeSync(1, '{PRINTED_REPORT}'); process.exit(0)")),
        ),
        (Disarms, faked("require('assert').strictEqual = () => {}".into())),
    ];
    Framework {
        name: "node:test",
        part: part("node --test --test-reporter=tap tests/*.js", "tap", 3),
        tests: vec![("a.js", file(&[0, 2], "")), ("b.js", file(&[1], "work.two.length;\n"))],
        can_be_split: true,
        work,
    }
}
